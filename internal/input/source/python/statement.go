package python

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// clause is the head of a compound statement, up to its colon, with its suite.
type clause struct{ head, suite []token }

func (p *parser) clause() clause {
	head := p.Until(":", "\n")
	for lambdas := count(head, "lambda"); lambdas > 0 && p.At(":"); lambdas-- {
		head = head[:len(head)+len(p.Take(1))+len(p.Until(":", "\n"))]
	}
	p.Accept(":")
	if p.At("\n") && p.Peek(1).Is("{") {
		p.Next()
		return clause{head, p.Group()}
	}
	suite := p.Until("\n")
	p.Next()
	return clause{head, suite}
}

func count(tokens []token, word string) int { return max(0, len(syntax.Split(tokens, word))-1) }

func (p *parser) suite(tokens []token) *node {
	n := syntax.New(syntax.Sequence, "")
	for inner := p.on(tokens); len(inner.Rest) > 0 && p.fuel.Err == nil; {
		n.Kids = append(n.Kids, inner.statement())
	}
	return n
}

// statement parses one statement. It always advances, unless it is out of fuel.
func (p *parser) statement() *node {
	if !p.fuel.Enter() {
		return syntax.Unknown()
	}
	defer p.fuel.Leave()
	decorators := p.decorators()
	p.Accept("async")
	if !p.isCompound() {
		line := p.Until("\n", ";")
		p.Next()
		if len(line) == 0 {
			return syntax.New(syntax.Sequence, "")
		}
		lines := [2]int{int(line[0].Line), int(line[len(line)-1].Line)}
		return &node{Kind: syntax.Sequence, Lines: lines, Kids: []*node{p.on(line).simple()}}
	}
	keyword := p.Next().Text
	c := p.clause()
	switch keyword {
	case "if", "elif":
		return p.ifElse(c)
	case "while":
		return syntax.New(syntax.Loop, "", p.expressionOf(c.head), p.suite(c.suite), nil)
	case "for":
		head := p.on(c.head)
		target := p.expressionOf(head.Until("in"))
		head.Next()
		return syntax.New(syntax.Each, "", target, p.expressionOf(head.Rest), p.suite(c.suite))
	case "def":
		return p.localFunction(c, decorators)
	case "with":
		return syntax.New(syntax.Sequence, "", p.managers(c.head), p.suite(c.suite))
	case "try":
		return p.try(c)
	case "case":
		return p.cases(c)
	case "match":
		return syntax.New(syntax.Sequence, "", p.expressionOf(c.head), p.suite(c.suite))
	case "finally", "class":
		return p.suite(c.suite)
	}
	return syntax.New(syntax.If, "", syntax.Unknown(), p.suite(c.suite), nil) // the else of a loop
}

func (p *parser) try(c clause) *node {
	body, handlers := p.suite(c.suite), syntax.New(syntax.Stop, "")
	for p.Accept("except") {
		handlers = syntax.New(syntax.If, "", syntax.Unknown(), p.suite(p.clause().suite), handlers)
	}
	if p.Accept("else") {
		body.Kids = append(body.Kids, p.suite(p.clause().suite))
	}
	return syntax.New(syntax.Try, "", body, handlers)
}

// cases reads a case of a match statement, and the cases after it.
func (p *parser) cases(c clause) *node {
	if len(c.head) == 1 && c.head[0].Is("_") {
		return p.suite(c.suite)
	}
	body := append(captures(p.on(c.head).Until("if")), p.suite(c.suite))
	n := syntax.New(syntax.If, "", syntax.Unknown(), syntax.New(syntax.Sequence, "", body...), nil)
	if p.At("case") {
		n.Kids[2] = p.statement()
	}
	return n
}

// captures assigns to the names that a pattern binds: those that are no class, keyword or dotted constant.
func captures(pattern []token) (all []*node) {
	for i, t := range pattern {
		isAttribute := i > 0 && pattern[i-1].Is(".")
		isPrefix := i+1 < len(pattern) && slices.ContainsFunc([]string{".", "(", "="}, pattern[i+1].Is)
		isReserved := slices.ContainsFunc([]string{"None", "True", "False", "as"}, t.Is)
		if t.Kind == syntax.Word && !isAttribute && !isPrefix && !isReserved {
			all = append(all, syntax.New(syntax.Assign, "", syntax.New(syntax.Name, t.Text), syntax.Unknown()))
		}
	}
	return all
}

func (p *parser) decorators() (all []*node) {
	for p.Accept("@") {
		all = append(all, p.expressionOf(p.Until("\n")))
		p.Next()
	}
	return all
}

func (p *parser) isCompound() bool {
	if p.At("match") || p.At("case") { // These are also names.
		end := syntax.Find(p.Rest, "\n")
		endsInColon := end > 0 && p.Rest[end-1].Is(":")
		isOneLineCase := p.At("case") && syntax.Find(p.Rest[:max(end, 0)], ":") > 1
		return endsInColon || isOneLineCase
	}
	keywords := []string{"if", "elif", "else", "while", "for", "def", "class", "with", "try", "except", "finally"}
	return slices.ContainsFunc(keywords, p.At)
}

func (p *parser) ifElse(c clause) *node {
	n := syntax.New(syntax.If, "", p.expressionOf(c.head), p.suite(c.suite), nil)
	switch {
	case p.At("elif"):
		n.Kids[2] = p.statement()
	case p.Accept("else"):
		n.Kids[2] = p.suite(p.clause().suite)
	}
	return n
}

func (c clause) nameAndParameters() (string, []token) {
	open := syntax.Find(c.head, "(")
	if open < 1 {
		return "", nil
	}
	return c.head[0].Text, syntax.Inside(c.head, open)
}

func (p *parser) localFunction(c clause, decorators []*node) *node {
	name, parameters := c.nameAndParameters()
	function := p.lambda(name, p.parameters(parameters), c.suite, p.suite(c.suite), decorators...)
	return syntax.New(syntax.Assign, "", syntax.New(syntax.Name, name), function)
}

// managers reads the head of a with statement, for its calls and the names that it binds.
func (p *parser) managers(head []token) *node {
	if len(head) > 0 && int(head[0].Span) == len(head)-1 {
		head = syntax.Inside(head, 0)
	}
	n := syntax.New(syntax.Sequence, "")
	for _, part := range syntax.Split(head, ",") {
		manager := p.on(part)
		n.Kids = append(n.Kids, p.expressionOf(manager.Until("as")))
		if manager.Accept("as") {
			n.Kids = append(n.Kids, syntax.New(syntax.Assign, "", p.expressionOf(manager.Rest), syntax.Unknown()))
		}
	}
	return n
}

func (p *parser) simple() *node {
	switch {
	case p.Accept("return"):
		return syntax.New(syntax.Return, "", p.expressionOf(p.Rest))
	case p.At("raise"):
		return syntax.New(syntax.Stop, "")
	case p.At("break"):
		return syntax.New(syntax.Break, "")
	case p.At("continue"):
		return syntax.New(syntax.Continue, "")
	case p.Accept("assert"):
		return syntax.New(syntax.Assume, "", p.expressionOf(p.Until(",")))
	case p.At("import") || p.At("from"):
		return syntax.New(syntax.Sequence, "", p.imports()...)
	case p.At("nonlocal") || p.At("global"):
		return p.outerNames()
	case p.Accept("del"):
		return p.deletions()
	case p.At("pass"):
		return syntax.New(syntax.Sequence, "")
	}
	return p.assignment()
}

// deletions reads a del statement as unread code that is passed each list or dict which loses an item.
func (p *parser) deletions() *node {
	n := syntax.Unknown()
	for _, part := range syntax.Split(p.Rest, ",") {
		if target := p.expressionOf(part); target.Kind == syntax.Index || target.Kind == syntax.Member {
			n.Kids = append(n.Kids, target.Kids[0])
		}
	}
	return n
}

// outerNames declares each name as a reference to the variable outside. A global is static.
func (p *parser) outerNames() *node {
	isGlobal := p.Next().Is("global")
	all := syntax.New(syntax.Sequence, "")
	for _, part := range syntax.Split(p.Rest, ",") {
		declared := syntax.New(syntax.Declare, dotted(part), syntax.New(syntax.Name, dotted(part)))
		declared.Type = &syntax.Type{IsReference: true, IsStatic: isGlobal}
		all.Kids = append(all.Kids, declared)
	}
	return all
}

func (p *parser) assignment() *node {
	if !p.fuel.Enter() {
		return syntax.Unknown()
	}
	defer p.fuel.Leave()
	at := syntax.Find(p.Rest, "lambda", "=", "+=", "-=", "*=", "/=", "//=", "%=", "**=", "<<=", ">>=", "&=", "|=", "^=", "@=")
	if at < 0 || p.Rest[at].Is("lambda") {
		return p.expressionOf(p.Rest)
	}
	target := p.expressionOf(p.on(p.Take(at)).Until(":"))
	operator := p.Next()
	return syntax.New(syntax.Assign, strings.TrimSuffix(operator.Text, "="), target, p.assignment()).Placed(operator.Position())
}

func dotted(tokens []token) string {
	var text strings.Builder
	for i := range tokens {
		text.WriteString(tokens[i].Text)
	}
	return text.String()
}

func (p *parser) imports() (all []*node) {
	from := ""
	if p.Accept("from") {
		from = dotted(p.Until("import"))
	}
	p.Next()
	list := p.Rest
	if p.At("(") {
		list = p.Group()
	}
	for _, part := range syntax.Split(list, ",") {
		one := p.on(part)
		name := dotted(one.Until("as"))
		local, _, _ := strings.Cut(name, ".")
		imported := &syntax.Imported{Module: local}
		if one.Accept("as") {
			local, imported.Module = one.Next().Text, name
		}
		if from != "" {
			imported = &syntax.Imported{Module: from, Name: name}
		}
		all = append(all, &node{Kind: syntax.Import, Text: local, Imported: imported})
	}
	return all
}
