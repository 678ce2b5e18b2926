package cpp

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/internal/support/precedence"
)

type node = syntax.Node

// parser reads expanded tokens. What a bracket encloses is read by a parser of its own, so a failure stays inside.
type parser struct {
	syntax.Cursor
	fuel *syntax.Fuel
	// outer is the function that is being read, or nil.
	outer *syntax.Function
}

func newParser(outer *syntax.Function) *parser { return &parser{fuel: &syntax.Fuel{}, outer: outer} }

func (p *parser) on(tokens []token) *parser {
	return &parser{Cursor: syntax.Cursor{Rest: tokens}, fuel: p.fuel, outer: p.outer}
}

// expressionOf reads tokens as one expression, or saves what it can of them.
func (p *parser) expressionOf(tokens []token) *node {
	inner := p.on(tokens)
	n := inner.assignment()
	for !inner.Failed && inner.Accept(",") {
		n = syntax.New(syntax.Binary, ",", n, inner.assignment())
	}
	if inner.Failed || len(inner.Rest) > 0 {
		return p.salvage(tokens)
	}
	return n
}

// listOf reads arguments. Each that cannot be read leaves the others whole.
func (p *parser) listOf(tokens []token) (items []*node) {
	for _, part := range splitList(tokens) {
		switch {
		case len(part) > 2 && part[0].Is(".") && part[2].Is("="):
			items = append(items, syntax.New(syntax.Keyword, part[1].Text, p.expressionOf(part[3:])))
		case syntax.Find(part, ";") >= 0:
			items = append(items, p.codeAsArgument(part))
		case len(part) > 0:
			items = append(items, p.expressionOf(part))
		}
	}
	return items
}

// splitList cuts at the commas outside brackets, template arguments and <<<>>>.
func splitList(tokens []token) (parts [][]token) {
	start := 0
	for i := 0; i < len(tokens); i += int(tokens[i].Span) + 1 {
		switch t := &tokens[i]; {
		case t.Is(","):
			parts, start = append(parts, tokens[start:i]), i+1
		case t.Is("<<<"):
			i += max(0, endOfChevrons(tokens[i:]))
		case t.Is("<") && i > 0 && tokens[i-1].Kind == syntax.Word:
			i += max(0, endOfTemplate(tokens[i:], true))
		case t.Is("<") && i > 0 && tokens[i-1].Is("]") && startsTemplateParameters(tokens[i+1:]):
			i += max(0, closingAngle(tokens[i:]))
		}
	}
	if start < len(tokens) {
		parts = append(parts, tokens[start:])
	}
	return parts
}

// startsTemplateParameters tells those of a lambda from the rest of a comparison.
func startsTemplateParameters(tokens []token) bool {
	return len(tokens) > 1 && tokens[0].Kind == syntax.Word && (tokens[1].Kind == syntax.Word || tokens[1].Is("..."))
}

// operator returns the binary or assigning operator that is next, and its count of tokens.
func (p *parser) operator() (string, int) {
	first := p.Peek(0)
	switch {
	case first.Is("and"):
		return "&&", 1
	case first.Is("or"):
		return "||", 1
	case first.Kind != syntax.Mark:
		return "", 0
	}
	text, count := first.Text, 1
	for _, follower := range []string{">", "="} {
		if next := p.Peek(count); first.Is(">") && next.Is(follower) && !next.IsSpaced {
			text, count = text+follower, count+1
		}
	}
	return text, count
}

func (p *parser) assignment() *node {
	if !p.fuel.Enter() {
		return p.Fail()
	}
	defer p.fuel.Leave()
	left := p.binary(1)
	operator, count := p.operator()
	switch {
	case p.Failed:
	case p.Accept("?"):
		then := p.assignment()
		if !p.Accept(":") {
			return p.Fail()
		}
		return syntax.New(syntax.Choice, "", left, then, p.assignment())
	case strings.HasSuffix(operator, "="):
		at := p.Take(count)[0].Position()
		return syntax.New(syntax.Assign, strings.TrimSuffix(operator, "="), left, p.assignment()).Placed(at)
	}
	return left
}

func (p *parser) binary(least int) *node {
	left := p.unary()
	for !p.Failed {
		operator, count := p.operator()
		level := precedence.Of(operator)
		if level < least {
			break
		}
		at := p.Take(count)[0].Position()
		left = syntax.New(syntax.Binary, operator, left, p.binary(level+1)).Placed(at)
	}
	return left
}

func step(operator string, target *node) *node {
	return syntax.New(syntax.Assign, operator[:1], target, syntax.New(syntax.Number, "1"))
}

func (p *parser) unary() *node {
	if !p.fuel.Enter() {
		return p.Fail()
	}
	defer p.fuel.Leave()
	switch t := p.Peek(0); {
	case t.Is("++") || t.Is("--"):
		return step(p.Next().Text, p.unary())
	case p.Accept("not"):
		return syntax.New(syntax.Unary, "!", p.unary())
	case t.Kind == syntax.Mark && slices.Contains([]string{"-", "+", "!", "~", "*", "&"}, t.Text):
		return syntax.New(syntax.Unary, p.Next().Text, p.unary())
	case p.Accept("sizeof"):
		return p.sizeOf()
	case t.Is("(") && isCast(p.Rest):
		cast := &node{Kind: syntax.Cast, Type: p.on(p.Group()).typeName(false)}
		cast.Kids = []*node{p.unary()}
		return cast
	}
	return p.postfix(p.primary())
}

func (p *parser) sizeOf() *node {
	switch {
	case p.Accept("..."):
		p.Group()
		return syntax.Unknown()
	case p.At("("):
		return syntax.New(syntax.SizeOf, "", p.typeOrValue(p.Group()))
	}
	return syntax.New(syntax.SizeOf, "", p.unary())
}

// isCast tells (int)n from (n), and (T)(n) from (f)(n) as far as a name shows it.
func isCast(tokens []token) bool {
	inside, after := syntax.Inside(tokens, 0), tokens[min(len(tokens), int(tokens[0].Span)+1):]
	isTypeLike := len(inside) > 0 && len(after) > 0 && !slices.ContainsFunc(inside, func(t token) bool {
		return t.Kind != syntax.Word && !slices.ContainsFunc([]string{"::", "*", "&", "<", ">", ","}, t.Is)
	})
	if !isTypeLike {
		return false
	}
	last := &inside[len(inside)-1]
	isSurelyType := last.Is("*") || last.Is("&") || isTypeWord(last.Text) || strings.HasSuffix(last.Text, "_t")
	if isSurelyType {
		return true
	}
	next := &after[0]
	if next.Is("(") {
		isTypeParameter := len(inside) == 1 && len(last.Text) == 1
		return isTypeParameter && len(splitList(syntax.Inside(after, 0))) == 1
	}
	isName := next.Kind == syntax.Word && !next.Is("and") && !next.Is("or")
	return isName || next.Kind == syntax.Numeral
}

func (p *parser) primary() *node {
	switch t := p.Peek(0); {
	case t.Kind == syntax.Numeral:
		return syntax.New(syntax.Number, p.Next().Text)
	case t.Kind == syntax.Quoted:
		for p.Peek(0).Kind == syntax.Quoted {
			p.Next()
		}
		return syntax.New(syntax.String, strings.Trim(t.Text, `"`))
	case t.Is("("):
		return p.expressionOf(p.Group())
	case t.Is("{") && isCode(syntax.Inside(p.Rest, 0)):
		return p.codeAsArgument(p.Group())
	case t.Is("{"):
		return syntax.New(syntax.Tuple, "", p.listOf(p.Group())...)
	case t.Is("["):
		return p.lambda()
	case p.Accept("@"):
		return syntax.Unknown()
	case t.Is("new") && p.Peek(1).Kind == syntax.Word && p.Peek(2).Is("("):
		p.Next()
		return syntax.New(syntax.Unread, "", p.call(p.qualifiedName(true)))
	case t.Is("new") || t.Is("delete") || t.Is("throw"):
		return p.salvage(p.Until(",", ";"))
	case strings.HasSuffix(t.Text, "_cast") && p.Peek(1).Is("<"):
		return p.namedCast()
	case t.Kind == syntax.Word || t.Is("::"):
		return p.qualifiedName(false)
	}
	return p.Fail()
}

func isCode(tokens []token) bool {
	return syntax.Find(tokens, ";", "if", "for", "switch", "while") >= 0
}

func (p *parser) namedCast() *node {
	p.Next()
	end := endOfTemplate(p.Rest, true)
	if end < 0 {
		return p.Fail()
	}
	written := p.on(p.Take(end + 1)[1:end]).typeName(false)
	return &node{Kind: syntax.Cast, Type: written, Kids: []*node{p.expressionOf(p.Group())}}
}

func (p *parser) postfix(n *node) *node {
	for !p.Failed {
		switch t := p.Peek(0); {
		case t.Is("("), t.Is("{") && n.LastName() != "":
			n = p.call(n)
		case t.Is("["):
			n = syntax.New(syntax.Index, "", n, p.expressionOf(p.Group())).Placed(t.Position())
		case t.Is(".") || t.Is("->"):
			n = p.instance(p.member(n), false)
		case t.Is("++") || t.Is("--"):
			undo := map[string]string{"++": "-", "--": "+"}[t.Text]
			n = syntax.New(syntax.Binary, undo, step(p.Next().Text, n), syntax.New(syntax.Number, "1"))
		case p.Accept("..."):
			n = syntax.New(syntax.Spread, "", n)
		case t.Is("<<<"):
			n = p.chevrons(n)
		default:
			return n
		}
	}
	return n
}

func (p *parser) member(owner *node) *node {
	isArrow := p.Next().Is("->")
	p.Accept("template")
	if p.At("operator") && p.Peek(1).Is("(") && p.Peek(2).Is(")") { // It is the call of the owner itself.
		p.Take(len("o()"))
		return owner
	}
	return &node{Kind: syntax.Member, Text: p.Next().Text, Kids: []*node{owner}, IsArrow: isArrow}
}

func (p *parser) call(callee *node) *node {
	at := p.Peek(0).Position()
	if callee.At.Line > 0 && callee.LastName() != "" {
		at = callee.At
	}
	tokens := p.Group()
	arguments := p.listOf(tokens)
	n := &node{Kind: syntax.Call, At: at, Kids: append([]*node{callee}, arguments...)}
	g, isGuard := guardOf(callee.LastName(), splitList(tokens))
	if isGuard && len(arguments) > 0 && callee.Kind == syntax.Name {
		return g.assumption(n)
	}
	return n
}

// endOfChevrons returns the place of the last > of the >>> that closes the <<< at the start, or -1.
func endOfChevrons(tokens []token) int {
	const mostTokens = 1024
	for i, run := 1, 0; i < min(len(tokens), mostTokens) && !tokens[i].Is(";"); i += int(tokens[i].Span) + 1 {
		if !tokens[i].Is(">") {
			run = 0
			continue
		}
		run++
		if run >= len(">>>") && (i+1 == len(tokens) || !tokens[i+1].Is(">")) {
			return i
		}
	}
	return -1
}

func (p *parser) chevrons(kernel *node) *node {
	at, end := p.Peek(0).Position(), endOfChevrons(p.Rest)
	if end < 0 {
		return p.Fail()
	}
	figures := syntax.New(syntax.Tuple, "", p.listOf(p.Take(end + 1)[1:end-2])...)
	arguments := syntax.New(syntax.Tuple, "")
	if p.At("(") {
		arguments.Kids = p.listOf(p.Group())
	}
	return &node{Kind: syntax.Chevron, At: at, Kids: []*node{kernel, figures, arguments}}
}

// salvage keeps what it can of tokens that do not parse: launches, what brackets enclose, and assigned names.
func (p *parser) salvage(tokens []token) *node {
	n := syntax.Unknown()
	if !p.fuel.Enter() {
		return n
	}
	defer p.fuel.Leave()
	lastName := syntax.Unknown()
	for rest := p.on(tokens); len(rest.Rest) > 0; {
		switch t := rest.Peek(0); {
		case t.Is("<<<") && endOfChevrons(rest.Rest) > 0:
			n.Kids = append(n.Kids, rest.chevrons(lastName))
		case t.Is("{"):
			n.Kids = append(n.Kids, syntax.New(syntax.If, "", syntax.Unknown(), p.block(rest.Group()), nil))
		case t.Span > 0:
			n.Kids = append(n.Kids, p.listOf(rest.Group())...)
		case t.Kind == syntax.Word:
			lastName = rest.postfixName()
			if rest.isAssignedNext() {
				n.Kids = append(n.Kids, syntax.New(syntax.Assign, "", lastName, syntax.Unknown()))
			}
		default:
			rest.Next()
		}
	}
	return n
}

// isAssignedNext looks past any subscripts for an operator that assigns.
func (p *parser) isAssignedNext() bool {
	after := p.on(p.Rest)
	for after.At("[") && after.Peek(0).Span > 0 {
		after.Group()
	}
	operator, _ := after.operator()
	isAssignment := strings.HasSuffix(operator, "=") && precedence.Of(operator) == 0
	return isAssignment || operator == "++" || operator == "--"
}

// postfixName reads a name with its members, and always moves on.
func (p *parser) postfixName() *node {
	before := len(p.Rest)
	n := p.qualifiedName(false)
	for p.At(".") || p.At("->") {
		n = p.member(n)
	}
	if len(p.Rest) == before {
		p.Next()
	}
	return n
}

// Items cuts matched tokens at the commas of a list.
func Items(tokens []syntax.Token) [][]syntax.Token { return splitList(tokens) }

// Chevrons returns what the <<< at the start of some tokens encloses, or nil.
func Chevrons(tokens []syntax.Token) []syntax.Token {
	return tokens[1:max(1, endOfChevrons(tokens)-2)]
}
