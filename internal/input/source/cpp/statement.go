package cpp

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (p *parser) statements(tokens []token) (all []*node) {
	for inner := p.on(tokens); len(inner.Rest) > 0 && p.fuel.Err == nil; {
		all = append(all, inner.statement())
	}
	return all
}

func (p *parser) block(tokens []token) *node {
	return syntax.New(syntax.Block, "", p.statements(tokens)...)
}

func nothing() *node { return syntax.New(syntax.Sequence, "") }

// statement parses one statement. It always advances, unless it is out of tokens or of fuel.
func (p *parser) statement() *node {
	if len(p.Rest) == 0 || !p.fuel.Enter() {
		return nothing()
	}
	defer p.fuel.Leave()
	switch t := p.Peek(0); {
	case t.Kind == conditional || t.Kind == alternative:
		return p.conditional()
	case t.Is("{"):
		return p.block(p.Group())
	case t.Is("[") && p.Peek(1).Is("["):
		p.Group()
		return nothing()
	case t.Kind != syntax.Word:
		return p.simple()
	case t.Is("_Pragma") || t.Is("__pragma"):
		p.Next()
		p.Group()
		return p.statement()
	case t.Is("asm") || t.Is("__asm__") || t.Is("__asm"):
		return p.assembly()
	case isInstantiation(p.Rest):
		return p.instantiation(p.Until(";"))
	}
	if n := p.control(); n != nil {
		return n
	}
	if n := p.jump(); n != nil {
		return n
	}
	return p.simple()
}

// assembly reads an asm statement for its operands: the outputs are assigned to, and the others are handed on.
func (p *parser) assembly() *node {
	p.Until("(", ";")
	n := syntax.Unknown()
	for operands := p.on(p.Group()); len(operands.Rest) > 0; {
		constraint := operands.Next()
		if constraint.Kind != syntax.Quoted || !operands.At("(") {
			continue
		}
		operand := p.expressionOf(operands.Group())
		if strings.ContainsAny(constraint.Text, "=+") {
			operand = syntax.New(syntax.Assign, "", operand, syntax.Unknown())
		}
		n.Kids = append(n.Kids, operand)
	}
	return n
}

// conditional reads an #if that the build decides. Its branches have no scope of their own.
func (p *parser) conditional() *node {
	condition := p.Next().Text
	then := syntax.New(syntax.Sequence, "", p.statements(p.Group())...)
	if condition == "" {
		return then
	}
	n := syntax.New(syntax.If, "", syntax.New(syntax.Unread, condition), then, nil)
	if p.Peek(0).Kind == alternative {
		n.Kids[2] = p.statement()
	}
	return n
}

func (p *parser) control() *node {
	switch {
	case p.Accept("if"):
		return p.ifElse()
	case p.Accept("for"):
		return p.forLoop()
	case p.Accept("while"):
		return syntax.New(syntax.Loop, "", p.expressionOf(p.Group()), p.statement(), nil)
	case p.Accept("do"):
		return p.doLoop()
	case p.Accept("switch"):
		subject := p.expressionOf(p.Group())
		return syntax.New(syntax.Block, "",
			syntax.New(syntax.Switch, "", append([]*node{subject}, p.statement().Kids...)...))
	case p.Accept("try"):
		return syntax.New(syntax.Try, "", p.statement(), p.handlers())
	case p.Accept("else"):
		return p.statement()
	}
	return nil
}

// handlers reads the catch clauses, of which one runs. An exception that none takes leaves the function.
func (p *parser) handlers() *node {
	all := syntax.New(syntax.Stop, "")
	for p.Accept("catch") {
		p.Group()
		all = syntax.New(syntax.If, "", syntax.Unknown(), p.statement(), all)
	}
	return all
}

func (p *parser) jump() *node {
	switch {
	case p.Accept("case"):
		label := p.expressionOf(p.Until(":"))
		p.Next()
		return syntax.New(syntax.Case, "", label)
	case p.Peek(1).Is(":"):
		name := p.Take(2)[0].Text
		if name == "default" {
			return syntax.New(syntax.Case, "")
		}
		return syntax.New(syntax.Label, name)
	}
	kinds := map[string]syntax.Kind{
		"return": syntax.Return, "break": syntax.Break, "continue": syntax.Continue, "throw": syntax.Stop, "goto": syntax.Goto,
	}
	kind, isJump := kinds[p.Peek(0).Text]
	if !isJump {
		return nil
	}
	n := &node{Kind: kind, Lines: [2]int{int(p.Next().Line)}}
	switch value := p.Until(";"); {
	case len(value) == 0:
	case kind == syntax.Return:
		n.Kids = []*node{p.expressionOf(value)}
	case kind == syntax.Goto:
		n.Text = value[0].Text
	}
	n.Lines[1] = int(p.Next().Line)
	return n
}

func (p *parser) ifElse() *node {
	if !p.At("(") {
		p.Next() // constexpr, or a macro for it
	}
	all := syntax.New(syntax.Block, "")
	condition := syntax.Unknown()
	for _, part := range syntax.Split(p.Group(), ";") {
		if syntax.Find(part, "=") > 1 {
			if declared := p.declaration(part); declared != nil {
				all.Kids = append(all.Kids, declared)
				continue
			}
		}
		condition = p.expressionOf(part)
	}
	n := syntax.New(syntax.If, "", condition, p.statement(), nil)
	if p.Accept("else") {
		n.Kids[2] = p.statement()
	}
	all.Kids = append(all.Kids, n)
	return all
}

func (p *parser) forLoop() *node {
	head := p.on(p.Group())
	if colon := syntax.Find(head.Rest, ":"); colon > 0 && syntax.Find(head.Rest, ";") < 0 {
		declarator := p.on(head.Rest[:colon])
		written, target := declarator.typeName(true), syntax.New(syntax.Name, head.Rest[colon-1].Text)
		names := []*node{target}
		if declarator.At("[") {
			names = p.listOf(declarator.Group())
			target = syntax.New(syntax.Tuple, "", names...)
		}
		each := syntax.New(syntax.Each, "", target, p.expressionOf(head.Rest[colon+1:]), p.statement())
		each.Type = written
		return syntax.New(syntax.Block, "", declareBlank(names), each)
	}
	start, condition := head.simple(), p.expressionOf(head.Until(";"))
	head.Next()
	return syntax.New(syntax.Block, "",
		start, syntax.New(syntax.Loop, "", condition, p.statement(), p.expressionOf(head.Rest)))
}

func (p *parser) doLoop() *node {
	body := p.statement()
	if !p.Accept("while") {
		return body
	}
	condition := p.expressionOf(p.Group())
	p.Accept(";")
	if condition.Text == "0" || condition.Text == "false" {
		// It runs once, and a break leaves it.
		return syntax.New(syntax.Switch, "", syntax.New(syntax.Number, "0"), syntax.New(syntax.Case, ""), body)
	}
	return syntax.New(syntax.Loop, "", syntax.Unknown(), body, condition)
}

// simple reads up to a semicolon, or to where a macro that needs none ends.
func (p *parser) simple() *node {
	end := endOfSimple(p.Rest)
	tokens := p.Take(end)
	if p.At("{") && end > 0 {
		return p.headedBlock(tokens)
	}
	if !p.Accept(";") && end == 0 {
		p.Next()
	}
	if end == 0 {
		return nothing()
	}
	n := p.declaration(tokens)
	if n == nil {
		n = p.expressionOf(tokens)
	}
	return &node{Kind: syntax.Sequence, Kids: []*node{n}, Lines: [2]int{int(tokens[0].Line), int(tokens[end-1].Line)}}
}

func endOfSimple(tokens []token) int {
	isValue := false
	for i := 0; i < len(tokens); i += int(tokens[i].Span) + 1 {
		t := &tokens[i]
		isValue = isValue || t.Is("=") || t.Is("[")
		isAfterCall := i > 0 && tokens[i-1].Is(")") && !isValue
		isAfterMacro := isAfterCall && i == 2+int(tokens[1].Span) && mayBeMacro(&tokens[0])
		switch {
		case t.Is(";"), t.Is("{") && isAfterCall, t.Kind == syntax.Word && isAfterMacro:
			return i
		case i > 0 && t.Kind == conditional, i > 0 && t.Kind == syntax.Word && startsStatement(t.Text):
			return i
		}
	}
	return len(tokens)
}

func mayBeMacro(t *token) bool { return t.Kind == syntax.Word && !isAttribute(t.Text) }

func startsStatement(word string) bool {
	return slices.Contains([]string{"if", "else", "for", "while", "do", "switch", "case", "return", "break"}, word)
}

// headedBlock reads a loop that a macro makes, or a function that a macro's body defines.
func (p *parser) headedBlock(head []token) *node {
	at := parametersAt(head)
	if at <= 1 {
		return syntax.New(syntax.Loop, "", syntax.Unknown(), p.block(p.Group()), nil)
	}
	return p.function(head[at-1].Text, syntax.Inside(head, at), p.Group())
}

func (p *parser) lambda() *node {
	captures := splitList(p.Group())
	var parameters []token
	head := p.Until("{")
	if at := syntax.Find(head, "("); at >= 0 {
		parameters = syntax.Inside(head, at)
	}
	n := p.function("", parameters, p.Group())
	n.Function.Signature().Result = p.trailingResult(head)
	if len(head) > 0 && head[0].Is("<") {
		n.Function.Signature().Templates = p.parameters(head[1:max(1, closingAngle(head))])
	}
	for _, capture := range captures {
		if len(capture) == 1 && capture[0].Is("=") {
			n.Function.CopiesTheRest = true
		} else if declared := p.on(capture).capture(); declared != nil {
			n.Function.Captures = append(n.Function.Captures, declared)
		}
	}
	return n
}

// trailingResult returns the type after the -> in a function's head, or nil.
func (p *parser) trailingResult(head []token) *syntax.Type {
	at := syntax.Find(head, "->")
	if at < 0 {
		return nil
	}
	return p.on(head[at+1:]).typeName(false)
}

// capture reads x, &x or x = value as the declaration of a variable of the lambda's. It returns nil for any other.
func (p *parser) capture() *node {
	written := &syntax.Type{IsReference: p.Accept("&")}
	name := p.Next()
	if name.Kind != syntax.Word || name.Is("this") {
		return nil
	}
	n := &node{Kind: syntax.Declare, Text: name.Text, Type: written, Kids: []*node{syntax.New(syntax.Name, name.Text)}}
	if p.Accept("=") {
		n.Kids[0] = p.expressionOf(p.Rest)
	}
	return n
}

// codeAsArgument reads statements that are handed to a macro as a lambda.
func (p *parser) codeAsArgument(tokens []token) *node { return p.function("", nil, tokens) }

func (p *parser) function(name string, parameters, body []token) *node {
	signature, parsed := &syntax.Signature{Parameters: p.parameters(parameters)}, p.block(body)
	f := &syntax.Function{
		Name: name, Tokens: body,
		Signature: func() *syntax.Signature { return signature },
		Body:      func() (*node, error) { return parsed, nil },
	}
	if p.outer != nil {
		f.File, f.Scope = p.outer.File, p.outer.Scope
	}
	return &node{Kind: syntax.Lambda, Function: f}
}
