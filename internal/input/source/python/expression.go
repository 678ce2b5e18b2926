package python

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

type node = syntax.Node

// parser reads tokens. What a bracket encloses is read by a parser of its own, so a failure stays inside.
type parser struct {
	syntax.Cursor
	fuel *syntax.Fuel
	file *syntax.File
}

func newParser(file *syntax.File) *parser { return &parser{fuel: &syntax.Fuel{}, file: file} }

func (p *parser) on(tokens []token) *parser {
	return &parser{Cursor: syntax.Cursor{Rest: tokens}, fuel: p.fuel, file: p.file}
}

// expressionOf reads tokens as an expression, a tuple or a comprehension.
func (p *parser) expressionOf(tokens []token) *node {
	items, hasComma := p.on(tokens).items()
	if len(items) == 1 && !hasComma {
		return items[0]
	}
	return syntax.New(syntax.Tuple, "", items...)
}

// items reads all that is left as a list. An item that cannot be read, such as a slice, leaves the others whole.
func (p *parser) items() (all []*node, hasComma bool) {
	for len(p.Rest) > 0 && p.fuel.Err == nil {
		item := p.item()
		if p.At("for") || p.At("async") {
			return []*node{p.comprehension(item)}, false
		}
		isAtEnd := len(p.Rest) == 0 || p.At(",")
		if p.Failed || !isAtEnd {
			p.Until(",")
			item, p.Failed = syntax.New(syntax.Unread, "", item), false
		}
		all = append(all, item)
		hasComma = p.Accept(",") || hasComma
	}
	return all, hasComma
}

func (p *parser) item() *node {
	switch first := p.Peek(0); {
	case first.Is("*") || first.Is("**"):
		return syntax.New(syntax.Spread, p.Next().Text, p.expression())
	case first.Kind == syntax.Word && p.Peek(1).Is("="), first.Kind == syntax.Quoted && p.Peek(1).Is(":"):
		return syntax.New(syntax.Keyword, unquoted(&p.Take(2)[0]), p.expression())
	}
	return p.expression()
}

func unquoted(t *token) string {
	if t.Kind != syntax.Quoted {
		return t.Text
	}
	return strings.Trim(t.Text[strings.IndexAny(t.Text, `"'`):], `"'`)
}

func (p *parser) comprehension(item *node) *node {
	n := syntax.New(syntax.Comprehension, "", item)
	for p.Accept("async") || p.At("for") || p.At("if") {
		if p.Next().Is("if") {
			n.Kids = append(n.Kids, syntax.New(syntax.Assume, "", p.expressionOf(p.Until("for", "if"))))
			continue
		}
		target := p.expressionOf(p.Until("in"))
		p.Next()
		n.Kids = append(n.Kids, syntax.New(syntax.Each, "", target, p.expressionOf(p.Until("for", "if"))))
	}
	return n
}

func (p *parser) expression() *node {
	if !p.fuel.Enter() {
		return p.Fail()
	}
	defer p.fuel.Leave()
	if p.Accept("lambda") {
		parameters := p.Until(":")
		p.Next()
		start := p.Rest
		body := syntax.New(syntax.Return, "", p.expression())
		return p.lambda("", p.parameters(parameters), start[:len(start)-len(p.Rest)], body)
	}
	n := p.binary(1)
	switch {
	case p.Accept(":="):
		return syntax.New(syntax.Assign, "", n, p.expression())
	case p.Accept("if"):
		condition := p.binary(1)
		if !p.Accept("else") {
			return p.Fail()
		}
		return syntax.New(syntax.Choice, "", condition, n, p.expression())
	}
	return n
}

func (p *parser) lambda(name string, parameters []syntax.Parameter, tokens []token, body *node, decorators ...*node) *node {
	signature := &syntax.Signature{Parameters: parameters, Decorators: decorators}
	return &node{Kind: syntax.Lambda, Function: &syntax.Function{
		Name: name, File: p.file, Tokens: tokens,
		Signature: func() *syntax.Signature { return signature },
		Body:      func() (*node, error) { return body, nil },
	}}
}

func (p *parser) parameters(tokens []token) (all []syntax.Parameter) {
	for _, part := range syntax.Split(tokens, ",") {
		one := p.on(part)
		parameter := syntax.Parameter{IsRest: one.Accept("*") || one.Accept("**")}
		if one.Peek(0).Kind != syntax.Word {
			continue
		}
		parameter.Name = one.Next().Text
		if one.Accept(":") {
			parameter.Type = &syntax.Type{Name: p.expressionOf(one.Until("="))}
		}
		if one.Accept("=") {
			parameter.Default = p.expressionOf(one.Rest)
		}
		all = append(all, parameter)
	}
	return all
}

// The levels of precedence that have a prefix operator, or that chain.
const (
	levelNot     = 3
	levelCompare = 4
	levelSign    = 11
)

// operator returns the binary operator that is next, its level and its count of tokens.
func (p *parser) operator() (text string, level, count int) {
	first, second := p.Peek(0), p.Peek(1)
	isNotIn := first.Is("not") && second.Is("in")
	isIsNot := first.Is("is") && second.Is("not")
	if isNotIn || isIsNot {
		return first.Text + " " + second.Text, levelCompare, 2
	}
	levels := [][]string{
		{"or"}, {"and"}, {}, {"<", "<=", ">", ">=", "==", "!=", "in", "is"}, {"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"},
		{"*", "/", "//", "%", "@"}, {}, {"**"},
	}
	at := slices.IndexFunc(levels, func(texts []string) bool { return slices.ContainsFunc(texts, first.Is) })
	return first.Text, at + 1, 1
}

func (p *parser) binary(least int) *node {
	if !p.fuel.Enter() {
		return p.Fail()
	}
	defer p.fuel.Leave()
	left := p.unary()
	var compared *node
	for !p.Failed {
		operator, level, count := p.operator()
		if level < least {
			break
		}
		at := p.Take(count)[0].Position()
		right := p.binary(min(level+1, levelSign))
		switch {
		case level != levelCompare:
			left, compared = syntax.New(syntax.Binary, operator, left, right).Placed(at), nil
		case compared != nil:
			next := syntax.New(syntax.Binary, operator, compared, right)
			left, compared = syntax.New(syntax.Binary, "and", left, next), right
		default:
			left, compared = syntax.New(syntax.Binary, operator, left, right), right
		}
	}
	return left
}

func (p *parser) unary() *node {
	switch {
	case p.Accept("not"):
		return syntax.New(syntax.Unary, "!", p.binary(levelNot))
	case p.At("-") || p.At("+") || p.At("~"):
		return syntax.New(syntax.Unary, p.Next().Text, p.binary(levelSign))
	case p.Accept("await") || p.Accept("yield"):
		return syntax.New(syntax.Unread, "", p.binary(levelSign))
	}
	at := p.Peek(0).Position()
	n := p.primary()
	for !p.Failed {
		switch {
		case p.At("("):
			arguments, _ := p.on(p.Group()).items()
			n = &node{Kind: syntax.Call, At: at, Kids: append([]*node{n}, arguments...)}
		case p.At("["):
			n = syntax.New(syntax.Index, "", n, p.expressionOf(p.Group()))
		case p.Accept("."):
			n = syntax.New(syntax.Member, p.Next().Text, n)
		default:
			return n
		}
	}
	return n
}

func (p *parser) primary() *node {
	switch t := p.Peek(0); {
	case t.Kind == syntax.Word:
		return syntax.New(syntax.Name, p.Next().Text)
	case t.Kind == syntax.Numeral:
		return syntax.New(syntax.Number, p.Next().Text)
	case t.Kind == syntax.Quoted:
		for p.Peek(0).Kind == syntax.Quoted {
			p.Next()
		}
		return syntax.New(syntax.String, unquoted(t))
	case t.Is("("):
		return p.expressionOf(p.Group())
	case t.Is("[") || t.Is("{"):
		items, _ := p.on(p.Group()).items()
		if len(items) == 1 && items[0].Kind == syntax.Comprehension {
			return items[0]
		}
		return syntax.New(syntax.Tuple, t.Text, items...)
	}
	return p.Fail()
}
