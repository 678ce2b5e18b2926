package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/project"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// arithmetic matches the functions of languages and libraries that only compute, and the words that look like calls.
var arithmetic = regexp.MustCompile(`(?i)^(dim3|f?(min|max)f?|(ceil|floor|round|sqrt)f?|abs|sizeof|len|size|numel|dim|length|` +
	`u?int(32|64)?(_t)?|size_t|unsigned|long|float|double|if|return|assert|\w*(ceil_?div|div_?up|cdiv|round_?up|ceil)\w*|` +
	`get_blocks)$`)

// opensCallWithEffects reports whether a token starts the arguments of a call that may do more than compute.
func (o *ownership) opensCallWithEffects(at int) bool {
	if !o.is(at, "(") || at == 0 || o.tokens[at-1].Kind != syntax.Word {
		return false
	}
	if v := o.variableAt(at - 1); v != nil {
		return v.declared != at-1 || !o.isNumber(v)
	}
	return !o.editor.onlyComputes(o.file, o.tokens[at-1].Text, 0)
}

// isPassedOn reports whether a token of an operand is among the arguments of such a call.
func (o *ownership) isPassedOn(at int) bool {
	for bracket := o.parents[at]; o.is(bracket, "(", "["); bracket = o.parents[bracket] {
		isOfLaunch := slices.ContainsFunc(o.operands, func(s span) bool { return s.count() > 0 && o.parents[s.from] == bracket })
		if isOfLaunch {
			return false
		}
		if o.opensCallWithEffects(bracket) {
			return true
		}
	}
	return false
}

// canRestate reports whether a variable's value can be written out where the variable is used.
func (o *ownership) canRestate(v *variable, value span, use int) bool {
	if !o.isNumber(v) || o.hasEffects(value) || o.isInNarrowLambda(use) {
		return false
	}
	meanwhile := span{value.to, o.statement(use).from}
	if slices.ContainsFunc(o.of(span{value.to, max(value.to, use)}), func(t syntax.Token) bool {
		return t.Is("for") || t.Is("while") || t.Is("do") || t.Is("[")
	}) {
		meanwhile.to = v.scope.to // A loop or a lambda comes to the use again.
	}
	return o.readsOnlyLocals(value) || !o.hasEffects(meanwhile)
}

// readsOnlyLocals is false of a value that a call may change without being handed anything.
func (o *ownership) readsOnlyLocals(value span) bool {
	for i := value.from; i < value.to; i++ {
		name := o.tokens[i].Text
		isMember := o.is(i, "->", "[") || (o.is(i, ".") && !o.is(i+1, axisNames...))
		isKnown := !o.isName(i) || o.is(i+1, "(", "::") || o.variableAt(i) != nil || slices.Contains(o.parameters, name) ||
			numberWords.MatchString(name) || o.editor.isConstant(o.file, name)
		if isMember || !isKnown || (o.is(i, "(") && o.is(i+1, ")")) {
			return false
		}
	}
	return true
}

// isConstant is true of a macro or a const global that is a numeral.
func (e Editor) isConstant(file *project.Text, name string) bool {
	c := e.global(file, name)
	return c != nil && (c.specifiers == nil || countWord(c.specifiers, "const")+countWord(c.specifiers, "constexpr") > 0)
}

// hasEffects reports whether a value could not be computed twice.
func (o *ownership) hasEffects(value span) bool {
	for i := value.from; i < value.to; i++ {
		if o.opensCallWithEffects(i) || o.is(i, "++", "--") {
			return true
		}
	}
	return false
}

func isAssignment(t syntax.Token) bool {
	isComparison := slices.Contains([]string{"==", "!=", "<=", ">="}, t.Text)
	return t.Kind == syntax.Mark && strings.HasSuffix(t.Text, "=") && !isComparison
}

// dropsEffects reports whether a text lacks an assignment, a step or a call that the value which it replaces has.
func (o *ownership) dropsEffects(value span, text string) bool {
	for i := value.from; i < value.to; i++ {
		effect := o.tokens[i].Text
		isEndOfComparison := o.is(i-1, ">") && !o.tokens[i].IsSpaced
		switch {
		case o.opensCallWithEffects(i) && i > value.from:
			effect = o.tokens[i-1].Text
		case !o.is(i, "++", "--") && (!isAssignment(o.tokens[i]) || isEndOfComparison):
			continue
		}
		if strings.Count(text, effect) < strings.Count(o.text(value), effect) {
			return true
		}
	}
	return false
}

// onlyComputes goes by the definitions of a name, or else by the name.
func (e Editor) onlyComputes(file *project.Text, name string, depth int) bool {
	var bodies [][]syntax.Token
	for _, m := range e.macrosOf(file)[name] {
		bodies = append(bodies, m.freeWords())
	}
	for _, text := range append(e.visible(file), file) {
		for _, f := range text.Functions {
			if f.Name == name && f.IsExpanded == nil {
				bodies = append(bodies, f.Tokens)
			}
		}
	}
	if bodies == nil || depth == mostDepth {
		return arithmetic.MatchString(name)
	}
	return !slices.ContainsFunc(bodies, func(body []syntax.Token) bool { return e.mayHaveEffects(file, body, depth) })
}

func (e Editor) mayHaveEffects(file *project.Text, body []syntax.Token, depth int) bool {
	marks := []string{"++", "--", "+=", "-=", "*=", "/=", "|=", "static", "new", "global", "nonlocal", "<<<"}
	for i := 1; i < len(body); i++ {
		isWord := body[i-1].Kind == syntax.Word
		// A declaration has its type before its name.
		isLocal := isWord && (i < 2 || !body[i-2].Is(".")) && (file.IsPython || (i > 1 && body[i-2].Kind == syntax.Word))
		switch {
		case slices.ContainsFunc(marks, body[i].Is), slices.ContainsFunc(marks, body[i-1].Is), body[i].Is("=") && !isLocal:
			return true
		case body[i].Is("(") && isWord && !e.onlyComputes(file, body[i-1].Text, depth+1):
			return true
		}
	}
	return false
}

// isInNarrowLambda reports whether a token is in a lambda that captures only what it names.
func (f *function) isInNarrowLambda(at int) bool {
	for i := 0; i < at && !f.file.IsPython; i++ {
		if !f.is(i, "[") || !f.is(i-1, "=", "(", ",", ")", ";", "{", "return") || (f.is(i+1, "&", "=") && f.is(i+2, "]", ",")) {
			continue
		}
		if i+int(f.tokens[i].Span) < at && f.statement(i).has(at) {
			return true
		}
	}
	return false
}
