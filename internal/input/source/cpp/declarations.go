package cpp

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// place is the scope of a declaration.
type place struct {
	scope []string
	owner *syntax.Record
	// isLocal is true in a namespace without a name.
	isLocal bool
}

func (at place) within(name string) place {
	at.scope = append(slices.Clip(at.scope), name)
	return at
}

func (f *File) declare(d *syntax.Declaration, at place) {
	d.Scope, d.Owner = at.scope, at.owner
	f.Declare(d)
	if at.owner != nil {
		at.owner.Members = append(at.owner.Members, d)
	}
}

// declareAll reads what stands outside functions. Macros are not expanded here, so a head may start with stray words.
func (f *File) declareAll(tokens []token, at place) {
	start, afterMacro := 0, 0
	for i := 0; i < len(tokens); i += int(tokens[i].Span) + 1 {
		t, head := &tokens[i], tokens[start:i]
		if (i == start || i == afterMacro) && at.owner == nil && startsWithMacro(tokens[i:]) {
			afterMacro = i + 2 + int(tokens[i+1].Span)
			f.declareLine(t.Text, tokens[i:afterMacro], at)
		}
		switch {
		case t.Is(";") && isInstantiation(head):
			f.declareLine("", head, at)
		case t.Is(";"):
			f.declareVariables(head, at)
		case t.Is(":") && i > 0 && slices.ContainsFunc([]string{"public", "private", "protected"}, tokens[i-1].Is):
		case t.Is("{") && i > 0 && (tokens[i-1].Kind == conditional || tokens[i-1].Kind == alternative):
			f.declareAll(syntax.Inside(tokens, i), at)
		case t.Is("{") && f.declareBraced(head, syntax.Inside(tokens, i), tokens[i+int(t.Span)+1:], at):
		default:
			continue
		}
		start = i + int(t.Span) + 1
	}
}

// withoutTemplate cuts the parameters of a template off a head.
func withoutTemplate(head []token) (parameters, rest []token) {
	for {
		at := syntax.Find(head, "template")
		if at < 0 || at+1 == len(head) || !head[at+1].Is("<") {
			return parameters, head
		}
		end := closingAngle(head[at+1:])
		if end < 0 {
			return parameters, head
		}
		parameters, head = head[at+2:at+1+end], head[at+2+end:]
	}
}

func closingAngle(tokens []token) int {
	depth := 0
	for i := 0; i < len(tokens); i += int(tokens[i].Span) + 1 {
		if tokens[i].Is("<") {
			depth++
		} else if tokens[i].Is(">") {
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// declareBraced returns false if the braces only give a value, so that the declaration goes on.
func (f *File) declareBraced(head, body, after []token, at place) bool {
	const longestHead = 4096
	if len(head) == 0 || len(head) > longestHead {
		return true
	}
	templates, head := withoutTemplate(head)
	parameters, keyword := parametersAt(head), syntax.Find(head, "namespace", "enum", "struct", "class", "union")
	switch {
	case len(head) == 0:
	case head[len(head)-1].Kind == syntax.Quoted: // extern "C"
		f.declareAll(body, at)
	case keyword >= 0 && (parameters < keyword || head[keyword].Is("namespace")) && syntax.Find(head, "=") < 0:
		f.declareScope(head[keyword:], templates, body, after, at)
	case parameters < 0:
		return false
	case syntax.Find(head[parameters:], ":") >= 0 && head[len(head)-1].Kind == syntax.Word: // as in f() : member{...}
		return false
	default:
		f.declareFunction(templates, head, body, at)
	}
	return true
}

// parametersAt finds the brackets that follow a function's name, or returns -1.
func parametersAt(head []token) int {
	found := -1
	for i := 0; i < len(head); i += int(head[i].Span) + 1 {
		switch t := &head[i]; {
		case t.Is("operator"):
			if at := syntax.Find(head[min(len(head), i+2+int(head[min(i+1, len(head)-1)].Span)):], "("); at >= 0 {
				return i + 2 + int(head[i+1].Span) + at
			}
		case t.Is("="):
			return -1
		case found >= 0 && (t.Is(":") || t.Is("->")):
			return found
		case t.Is("(") && i > 0 && !isAttribute(head[i-1].Text):
			found = i
		}
	}
	return found
}

func (f *File) declareScope(head, templates, body, after []token, at place) {
	isOpen := f.packs || hasOpenLayout(head, body, after)
	if end := syntax.Find(head, ":", "<", "final"); end >= 0 {
		head = head[:end]
	}
	name := head[len(head)-1].Text
	switch {
	case head[0].Is("namespace"):
		at.isLocal = at.isLocal || len(head) == 1
		for i := 1; i < len(head); i++ {
			if head[i].Kind == syntax.Word {
				at = at.within(head[i].Text)
			}
		}
		f.declareAll(body, at)
	case head[0].Is("enum"):
		f.declareEnumerators(body, at)
	default:
		if len(head) == 1 && len(after) > 0 {
			name = after[0].Text // typedef struct {...} name
		}
		record := &syntax.Record{Name: name, Templates: sync.OnceValue(func() []syntax.Parameter {
			return newParser(nil).parameters(templates)
		})}
		record.IsUnion, record.HasOpenLayout = head[0].Is("union"), isOpen
		f.declare(&syntax.Declaration{Name: name, Record: record}, at)
		at = at.within(name)
		at.owner = record
		f.declareAll(body, at)
	}
}

func hasOpenLayout(head, body, after []token) bool {
	isOpen := len(head) > 2 || (len(after) > 0 && isAttribute(after[0].Text))
	for i := 1; i < len(body); i += int(body[i].Span) + 1 {
		t := &body[i]
		isBitField := body[i-1].Is(":") && t.Kind == syntax.Numeral
		isUnnamedRecord := t.Is("{") && (body[i-1].Is("struct") || body[i-1].Is("union"))
		isOpen = isOpen || isBitField || isUnnamedRecord || t.Kind == conditional
	}
	return isOpen || syntax.Find(body, "virtual", "alignas", "__align__", "__attribute__") >= 0
}

// declareEnumerators declares each as a constant. One without a value is an offset from the last that has one.
func (f *File) declareEnumerators(body []token, at place) {
	word := func(text string) token { return token{Text: text, Kind: syntax.Word} }
	base, distance := token{Text: "0", Kind: syntax.Numeral}, 0
	for _, part := range syntax.Split(body, ",") {
		switch {
		case len(part) > 2 && part[1].Is("="):
			base, distance = part[0], 0
		case len(part) == 1 && part[0].Kind == syntax.Word:
			part = []token{part[0], {Text: "="}, base, {Text: "+"}, {Text: strconv.Itoa(distance), Kind: syntax.Numeral}}
		default:
			return // A macro or an #if hides the count.
		}
		distance++
		f.declareVariables(append([]token{word("constexpr"), word("auto")}, part...), at)
	}
}

// declareVariables finds the declared names from the tokens around them. Types and values are parsed on demand.
func (f *File) declareVariables(tokens []token, at place) {
	_, tokens = withoutTemplate(tokens)
	if syntax.Find(tokens, "template", "operator", "friend") >= 0 {
		return
	}
	if open := parametersAt(tokens); open > 0 && isPrototype(tokens[:open], syntax.Inside(tokens, open)) {
		name, _, start := nameBefore(tokens[:open])
		name = declaredName(name, tokens[:open])
		signature := sync.OnceValue(func() *syntax.Signature { return f.signature(nil, tokens[:start], tokens[open:]) })
		f.declare(&syntax.Declaration{Name: name, Prototype: signature}, at)
		return
	}
	parsed := sync.OnceValue(func() *node {
		expanded, _ := f.expanded(tokens) // Without tokens nothing is declared.
		return newParser(nil).declaration(expanded)
	})
	for _, part := range splitList(tokens) {
		end := syntax.Find(part, "=", "(", "{", "[")
		if end < 0 {
			end = len(part)
		}
		if end == 0 || part[end-1].Kind != syntax.Word {
			continue
		}
		name := part[end-1].Text
		d := &syntax.Declaration{Name: name, Variable: func() *node { return declaredIn(parsed(), name) }}
		isConst := syntax.Find(tokens, "const") >= 0 && syntax.Find(part[:end], "*") < 0 // not a pointer to const
		if !isConst && syntax.Find(tokens, "constexpr", "using", "typedef") < 0 {
			isVolatile := syntax.Find(tokens, "volatile", "__managed__") >= 0
			d.IsChanged = sync.OnceValue(func() bool { return isVolatile || f.isAliased(name) })
		}
		d.IsExtern = syntax.Find(tokens, "extern") >= 0
		f.declare(d, at)
	}
}

// isPrototype tells int f(int n) from dim3 block(16, 16).
func isPrototype(before, inside []token) bool {
	startsWithParameter := len(inside) > 1 && inside[0].Kind == syntax.Word && inside[1].Kind == syntax.Word
	return syntax.Find(before, "dim3", "const", "constexpr") < 0 || len(inside) == 0 || startsWithParameter
}

func declaredIn(all *node, name string) *node {
	found := &node{Kind: syntax.Declare, Text: name, Type: &syntax.Type{}}
	all.Walk(func(n *node) bool {
		if n.Kind == syntax.Declare && n.Text == name {
			found = n
		}
		return n.Kind == syntax.Sequence
	})
	return found
}

// nameBefore returns the name in which tokens end, the scopes before it, and where those start.
func nameBefore(tokens []token) (name string, scopes []string, start int) {
	i, depth := len(tokens)-1, 0
	for ; i >= 0; i-- {
		switch t := &tokens[i]; {
		case t.Is(">"):
			depth++
		case t.Is("<") && depth > 0:
			depth--
		case depth > 0 || t.Kind != syntax.Word:
		case i > 0 && tokens[i-1].Is("::"):
			scopes = append(scopes, t.Text)
		default:
			scopes = append(scopes, t.Text)
			slices.Reverse(scopes)
			return scopes[len(scopes)-1], scopes[:len(scopes)-1], i
		}
	}
	return "", nil, 0
}

// declaredName tells a destructor from the constructors.
func declaredName(name string, head []token) string {
	if has(head, "~") {
		return "~" + name
	}
	return name
}

func (f *File) declareFunction(templates, head, body []token, at place) {
	open := parametersAt(head)
	name, scopes, start := nameBefore(head[:open])
	for _, scope := range scopes {
		at = at.within(scope)
	}
	isStatic := at.owner == nil && has(head[:start], "static")
	function := &syntax.Function{
		Name: name, Scope: at.scope, File: &f.File, Tokens: body,
		IsKernel: has(head, "__global__"), IsLocal: at.isLocal || isStatic,
	}
	function.Signature = sync.OnceValue(func() *syntax.Signature {
		return f.signature(templates, head[:start], head[open:])
	})
	function.Body = sync.OnceValues(func() (*node, error) {
		return f.parseBody(function, append(initializers(head[open:]), body...))
	})
	f.declare(&syntax.Declaration{Name: declaredName(name, head[:open]), Function: function}, at)
}

// signature parses the tokens before and after a function's name.
func (f *File) signature(templates, before, after []token) *syntax.Signature {
	parameters, qualifiers := syntax.Inside(after, 0), after[min(len(after), int(after[0].Span)+1):]
	p := newParser(nil)
	expanded := func(tokens []token) []token {
		tokens, _ = f.expanded(tokens) // Without tokens the signature is empty, and matches no call.
		return tokens
	}
	before = expanded(before)
	s := &syntax.Signature{
		Templates: p.parameters(expanded(templates)), Parameters: p.parameters(expanded(parameters)),
		Result:  cmp.Or(p.trailingResult(qualifiers), p.on(before).typeName(false)),
		IsConst: len(qualifiers) > 0 && qualifiers[0].Is("const"),
	}
	for _, attribute := range []string{"__launch_bounds__", "__cluster_dims__"} {
		if at := syntax.Find(before, attribute); at >= 0 && at+1 < len(before) {
			s.Decorators = append(s.Decorators, p.expressionOf(before[at:at+2+int(before[at+1].Span)]))
		}
	}
	return s
}

// initializers rewrites a constructor's ": a(b)" as "this->a = {b};".
func initializers(head []token) (out []token) {
	colon := syntax.Find(head, ":")
	if colon < 0 {
		return nil
	}
	for _, part := range splitList(head[colon+1:]) {
		if len(part) > 2 && part[1].Span > 0 {
			out = append(out, token{Text: "this", Kind: syntax.Word}, token{Text: "->"}, part[0], token{Text: "="},
				token{Text: "{"})
			out = append(append(out, syntax.Inside(part, 1)...), token{Text: "}"}, token{Text: ";"})
		}
	}
	return out
}
