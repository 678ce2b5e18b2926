package cpp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func isTypeWord(word string) bool {
	switch word {
	case "int", "unsigned", "signed", "long", "short", "char", "float", "double", "bool", "void", "auto":
		return true
	}
	return false
}

func isSpecifier(word string) bool {
	switch word {
	case "const", "constexpr", "static", "inline", "extern", "volatile", "register", "typename", "struct", "class", "enum",
		"union", "mutable", "thread_local", "virtual", "explicit", "friend", "restrict":
		return true
	}
	return strings.HasPrefix(word, "__") && (strings.HasSuffix(word, "__") || word == "__restrict")
}

// isAttribute is true of words whose brackets are no list of parameters.
func isAttribute(word string) bool {
	switch word {
	case "alignas", "noexcept", "throw", "decltype", "requires", "__declspec":
		return true
	}
	return strings.HasPrefix(word, "__") && strings.HasSuffix(word, "__")
}

// endOfTemplate returns the place of the > that closes the < at the start, or -1 if that looks like a comparison.
func endOfTemplate(tokens []token, mayPrecedeName bool) int {
	const mostTokens = 512
	depth, isSpaced := 0, tokens[0].IsSpaced
	for i := 0; i < min(len(tokens), mostTokens); i += int(tokens[i].Span) + 1 {
		t := &tokens[i]
		if t.Kind != syntax.Mark {
			continue
		}
		switch t.Text {
		case ";", ")", "]", "}", "<<<":
			return -1
		case "&&", "||", "?":
			if isSpaced {
				return -1
			}
		case "<":
			if i == 0 || tokens[i-1].Kind == syntax.Word {
				depth++
			}
		case ">":
			depth--
			if depth == 0 {
				return whereItCloses(tokens, i, mayPrecedeName && !isSpaced)
			}
		}
	}
	return -1
}

func whereItCloses(tokens []token, at int, mayPrecedeName bool) int {
	if at+1 == len(tokens) {
		return at
	}
	switch next := &tokens[at+1]; {
	case next.Kind == syntax.Word && !mayPrecedeName, next.Kind == syntax.Numeral:
		return -1
	case next.Is("=") && !next.IsSpaced, next.Is("-") && tokens[0].IsSpaced, next.Is(">") && tokens[0].IsSpaced:
		return -1
	}
	return at
}

// instance reads the template arguments of a name, if it has any.
func (p *parser) instance(name *node, isType bool) *node {
	if !p.At("<") {
		return name
	}
	end := endOfTemplate(p.Rest, isType)
	if end < 0 {
		return name
	}
	n := &node{Kind: syntax.Instance, At: name.At, Kids: []*node{name}}
	for _, part := range splitList(p.Take(end + 1)[1:end]) {
		n.Kids = append(n.Kids, p.typeOrValue(part))
	}
	return n
}

func (p *parser) typeOrValue(tokens []token) *node {
	if len(tokens) > 0 && (tokens[len(tokens)-1].Is("*") || tokens[len(tokens)-1].Is("&")) {
		return syntax.New(syntax.Name, "void*")
	}
	for len(tokens) > 1 && isSpecifier(tokens[0].Text) {
		tokens = tokens[1:]
	}
	return p.expressionOf(tokens)
}

// qualifiedName reads a::b<c>::d, or the words of a built-in type.
func (p *parser) qualifiedName(isType bool) *node {
	p.Accept("typename")
	p.Accept("::")
	first := p.Peek(0)
	if first.Kind != syntax.Word {
		return p.Fail()
	}
	n := &node{Kind: syntax.Name, Text: p.Next().Text, At: first.Position()}
	if isTypeWord(first.Text) {
		n.Text = p.builtInType(first.Text)
	}
	n = p.instance(n, isType)
	for p.At("::") && p.Peek(1).Kind == syntax.Word {
		p.Next()
		p.Accept("template")
		n = p.instance(&node{Kind: syntax.Scoped, Text: p.Next().Text, At: n.At, Kids: []*node{n}}, isType)
	}
	return n
}

// builtInType reads the rest of a type of several words, in one spelling: "unsigned long" for long unsigned int.
func (p *parser) builtInType(first string) string {
	words := []string{first}
	for isTypeWord(p.Peek(0).Text) {
		words = append(words, p.Next().Text)
	}
	name := ""
	for _, word := range words {
		if word != "int" && word != "signed" && word != "unsigned" {
			name = word
		}
	}
	if slices.Contains(words, "unsigned") {
		return strings.TrimSpace("unsigned " + name)
	}
	return cmp.Or(name, "int")
}

// typeName reads a type. If a declarator follows, a run of names is taken for macros, the type and the declared name.
func (p *parser) typeName(hasDeclarator bool) *syntax.Type {
	written := &syntax.Type{}
	for !p.Failed {
		switch t := p.Peek(0); {
		case t.Is("[") && p.Peek(1).Is("["):
			p.Group()
		case t.Kind == syntax.Word && isAttribute(t.Text) && p.Peek(1).Is("("):
			if p.Next().Is("decltype") {
				written.Name = syntax.New(syntax.Name, "auto")
			}
			p.Group()
		case t.Kind == syntax.Word && isSpecifier(t.Text):
			written.IsConst = written.IsConst || t.Is("const") || t.Is("constexpr")
			written.IsStatic = written.IsStatic || t.Is("static") || t.Is("thread_local")
			written.IsShared = written.IsShared || t.Is("__shared__")
			written.IsVolatile = written.IsVolatile || t.Is("volatile") || t.Is("__managed__")
			p.Next()
		case t.Kind != syntax.Word && !t.Is("::"), written.Name != nil && hasDeclarator && !p.isNameAfterNext():
			p.pointers(written)
			return written
		default:
			written.Name = p.qualifiedName(true)
		}
	}
	return written
}

func (p *parser) isNameAfterNext() bool {
	next := p.Peek(1)
	isName := next.Kind == syntax.Word && !isAttribute(next.Text)
	return isName || slices.ContainsFunc([]string{"*", "&", "::", "<"}, next.Is)
}

func (p *parser) pointers(written *syntax.Type) {
	for {
		switch t := p.Peek(0); {
		case t.Is("*"):
			written.IsPointer = true
		case t.Is("&") || t.Is("&&"):
			written.IsReference, written.IsForwarding = true, t.Is("&&")
		case t.Kind != syntax.Word || !isSpecifier(t.Text):
			return
		}
		p.Next()
	}
}

// parameters reads the parameters of a function or of a template.
func (p *parser) parameters(tokens []token) (all []syntax.Parameter) {
	for _, part := range splitList(tokens) {
		one := p.on(part)
		declared := one.on(one.Until("="))
		var parameter syntax.Parameter
		if one.Accept("=") {
			parameter.Default = p.typeOrValue(one.Rest)
		}
		hasKeyword := declared.Accept("typename") || declared.Accept("class")
		if !hasKeyword || len(declared.Rest) > 2 {
			parameter.Type = declared.typeName(true)
		}
		parameter.IsRest = declared.Accept("...")
		if declared.At("(") { // a pointer to a function, or a reference to an array
			declared = p.on(declared.Group())
			if !declared.Accept("*") && declared.Accept("&") && parameter.Type != nil {
				parameter.Type.IsReference = true
			}
		}
		if declared.Peek(0).Kind == syntax.Word {
			parameter.Name = declared.Next().Text
		}
		if declared.At("[") && parameter.Type != nil {
			parameter.Type.IsPointer = true
		}
		if len(part) != 1 || !part[0].Is("void") {
			all = append(all, parameter)
		}
	}
	return all
}

// declaration reads variables. It returns nil if the tokens are something else.
func (p *parser) declaration(tokens []token) *node {
	d := p.on(tokens)
	switch {
	case d.Accept("using") && d.Peek(1).Is("="):
		return syntax.New(syntax.Declare, d.Peek(0).Text, p.typeOrValue(d.Rest[2:]))
	case d.Accept("typedef") && len(d.Rest) > 1:
		return syntax.New(syntax.Declare, d.Rest[len(d.Rest)-1].Text, p.typeOrValue(d.Rest[:len(d.Rest)-1]))
	}
	written := d.typeName(true)
	if d.Failed || written.Name == nil {
		return nil
	}
	if d.At("[") && written.Name.Text == "auto" {
		return d.bindings(written)
	}
	endsName := len(d.Rest) <= 1 || slices.ContainsFunc([]string{"=", "(", "{", "[", ",", ":"}, d.Peek(1).Is)
	if d.Peek(0).Kind != syntax.Word || !endsName {
		return nil
	}
	all := syntax.New(syntax.Sequence, "")
	for _, part := range splitList(d.Rest) {
		all.Kids = append(all.Kids, p.on(part).declarator(*written))
		written.IsPointer, written.IsReference = false, false
	}
	return all
}

func (p *parser) declarator(written syntax.Type) *node {
	p.pointers(&written)
	name := p.Next()
	n := &node{Kind: syntax.Declare, Text: name.Text, At: name.Position(), Type: &written}
	for p.At("[") {
		written.IsArray, written.Lengths = true, append(written.Lengths, p.expressionOf(p.Group()))
	}
	switch {
	case p.Accept("="):
		n.Kids = []*node{p.expressionOf(p.Rest)}
	case p.At("(") || p.At("{"):
		bracket := p.Peek(0).Text
		n.Kids = []*node{syntax.New(syntax.Tuple, bracket, p.listOf(p.Group())...)}
	}
	return n
}

// declareBlank declares variables with no type and no value.
func declareBlank(names []*node) *node {
	all := syntax.New(syntax.Sequence, "")
	for _, name := range names {
		all.Kids = append(all.Kids, &node{Kind: syntax.Declare, Text: name.Text, Type: &syntax.Type{}})
	}
	return all
}

// bindings reads the rest of auto [a, b] = value.
func (p *parser) bindings(written *syntax.Type) *node {
	names := p.listOf(p.Group())
	p.Accept("=")
	value := p.expressionOf(p.Rest)
	all := declareBlank(names)
	all.Kids = append(all.Kids, syntax.New(syntax.Assign, "", syntax.New(syntax.Tuple, "", names...), value))
	if written.IsReference && !written.IsConst && value.Kind != syntax.Call {
		// The names are read as copies, so a write to one is a write through an address that was not followed.
		all.Kids = append(all.Kids, syntax.New(syntax.Unread, "", syntax.New(syntax.Unary, "&", value)))
	}
	return all
}
