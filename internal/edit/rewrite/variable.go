package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// variable is a local one, with each place at which it is named.
type variable struct {
	name string
	// declared is the token that declares it.
	declared int
	scope    span
	uses     []int
	sets     []setting
}

// setting gives a variable, or one side of a dim3, a value.
type setting struct {
	at int
	// axis is wholeValue unless it sets a side.
	axis  int
	value span
	// isList says that the value is what the brackets of a declaration enclose.
	isList bool
}

const wholeValue = -1

var axisNames = []string{"x", "y", "z"}

// variableAt returns the local variable that a token names, or nil.
func (f *function) variableAt(at int) *variable {
	if !f.isName(at) {
		return nil
	}
	v := &variable{name: f.tokens[at].Text, declared: -1}
	for i := 0; i <= at; i++ {
		switch {
		case !f.tokens[i].Is(v.name) || !f.isName(i):
		case f.file.IsPython && v.declared < 0 && f.is(i+1, "=") && f.statement(i).from == i:
			v.declared, v.scope = i, span{0, len(f.tokens)}
		case !f.file.IsPython && f.declares(i) && f.scopeOf(i).has(at):
			v.declared, v.scope = i, f.scopeOf(i)
		}
	}
	if v.declared < 0 {
		return nil
	}
	for i := v.scope.from; i < v.scope.to; i++ {
		if !f.tokens[i].Is(v.name) || !f.isName(i) {
			continue
		}
		switch set, isSet := f.settingAt(i, i == v.declared); {
		case isSet && i != v.declared && f.readsOption(set.value):
		case isSet:
			v.sets = append(v.sets, set)
		case i != v.declared:
			v.uses = append(v.uses, i)
		}
	}
	return v
}

// scopeOf takes the branches of an #if for a scope too, so that a name which is used after them has no declaration.
func (f *function) scopeOf(declared int) span { return span{declared, f.around(declared).to} }

func (f *function) declares(at int) bool {
	if !f.is(at+1, "=", "(", "{", ";", ",") || f.is(f.parents[at], "(", "[") {
		return false
	}
	first := f.statement(at).from
	isType := func(i int) bool {
		return i >= first && f.tokens[i].Kind == syntax.Word && !f.is(i, "return", "else", "do", "case", "goto", "delete")
	}
	isInList := f.is(at-1, ",") && isType(first) && f.tokens[first+1].Kind == syntax.Word
	return isType(at-1) || isInList
}

func (f *function) settingAt(at int, isDeclaration bool) (_ setting, isSet bool) {
	set, equals := setting{at: at, axis: wholeValue}, at+1
	if f.is(at+1, ".") && f.is(at+2, axisNames...) {
		set.axis, equals = slices.Index(axisNames, f.tokens[at+2].Text), at+3
	}
	switch {
	case isDeclaration && f.is(at+1, "(", "{"):
		set.value, set.isList = f.inside(at+1), true
		return set, true
	case !f.is(equals, "="):
		return set, false
	}
	rest := f.tokens[equals+1 : f.around(at).to]
	if end := syntax.Find(rest, ";", "\n"); end >= 0 {
		rest = rest[:end]
	}
	set.value = f.spanOf(rest)
	if items := f.items(set.value); !f.file.IsPython && len(items) > 0 {
		set.value = f.defaultOf(items[0])
	}
	return set, set.value.count() > 0
}

// lastSet returns what gives the variable, or a side of it, its value before a token.
func (v *variable) lastSet(axis, before int) (_ setting, isSet bool) {
	for _, set := range slices.Backward(v.sets) {
		if set.axis == axis && set.value.to <= before {
			return set, true
		}
	}
	return setting{}, false
}

func (v *variable) isSetOnce() bool {
	seen := map[int]bool{}
	for _, set := range v.sets {
		if seen[set.axis] {
			return false
		}
		seen[set.axis] = true
	}
	return true
}

// ownership knows which of a function's variables serve only to compute some operands.
type ownership struct {
	*function
	editor   Editor
	operands []span
	// hidden are the words in the macros that the function uses.
	hidden map[string]bool
	known  map[int]bool
}

// owns reports whether a variable's value goes nowhere but into the operands.
func (o *ownership) owns(v *variable) bool {
	if owned, isKnown := o.known[v.declared]; isKnown {
		return owned
	}
	o.known[v.declared] = false // in case it needs itself
	isShared := o.hidden[v.name] || o.hasUnparsedUse(v) || o.isOfModule(v) || !o.isNumber(v)
	o.known[v.declared] = v.isSetOnce() && !isShared && !slices.ContainsFunc(v.uses, func(at int) bool { return !o.serves(at) })
	return o.known[v.declared]
}

// isOfModule is true of a global of Python that is named anywhere else.
func (o *ownership) isOfModule(v *variable) bool {
	return o.file.IsPython && len(o.file.Declared[v.name]) > 0 && countWord(o.file.Tokens, v.name) > countWord(o.tokens, v.name)
}

// hasUnparsedUse looks in the branches of #if that the parser left out, and in Python's f-strings.
func (o *ownership) hasUnparsedUse(v *variable) bool {
	if o.file.IsPython {
		return slices.ContainsFunc(o.tokens, func(t syntax.Token) bool {
			return t.Kind == syntax.Quoted && strings.Contains(t.Text, "{") && strings.Contains(t.Text, v.name)
		})
	}
	first, last := o.tokens[v.scope.from], o.tokens[v.scope.to-1]
	if last.Line == 0 {
		return true
	}
	all := 0
	for _, t := range o.file.Tokens {
		isAfter := t.Line > first.Line || (t.Line == first.Line && t.Column >= first.Column)
		if isAfter && t.Line <= last.Line && t.Is(v.name) {
			all++
		}
	}
	return all > countWord(o.of(v.scope), v.name)
}

func countWord(tokens []syntax.Token, word string) (count int) {
	for i := range tokens {
		if tokens[i].Is(word) {
			count++
		}
	}
	return count
}

// serves reports whether a token is in an operand, or in the value of a variable that is owned.
func (o *ownership) serves(at int) bool {
	if slices.ContainsFunc(o.operands, func(s span) bool { return s.has(at) }) {
		return !o.isPassedOn(at)
	}
	statement := o.statement(at)
	for i := statement.from; i < at; i++ {
		v := o.variableAt(i)
		if v != nil && slices.ContainsFunc(v.sets, func(set setting) bool { return set.at == i && set.value.has(at) }) {
			return !o.isInStatementWithEffects(statement) && o.owns(v)
		}
	}
	return false
}

// isInStatementWithEffects is true of a = b = c, and where a call may do more than compute.
func (o *ownership) isInStatementWithEffects(s span) bool {
	for i := s.from + 2; i < s.to; i++ {
		isChained := o.is(i, "=") && (o.is(i-2, "=") || (o.is(i-2, ".") && o.is(i-4, "=")))
		takesAddress := o.is(i, "&") && o.is(i-1, "(", ",")
		if isChained || takesAddress || o.opensCallWithEffects(i) {
			return true
		}
	}
	return false
}

// isNumber reports whether a variable is an integer of 32 bits or more, a float or a dim3. Any other may narrow a
// value, or have a constructor.
func (f *function) isNumber(v *variable) bool {
	return f.file.IsPython || !slices.ContainsFunc(f.specifiersOf(v), func(t syntax.Token) bool {
		return t.Kind == syntax.Word && !numberWords.MatchString(t.Text)
	})
}

var numberWords = regexp.MustCompile(
	`^(const|constexpr|static|auto|std|dim3|u?int|unsigned|long|float|double|s?size_t|u?int(32|64)_t|[iu](32|64))$`)

// specifiersOf returns what stands before the first name of a variable's declaration.
func (f *function) specifiersOf(v *variable) []syntax.Token {
	start := f.statement(v.declared).from
	end := start
	for end < v.declared && !f.declares(end) {
		end++
	}
	return f.tokens[start:end]
}
