package cpp

import (
	"strings"
	"sync"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// Some functions exist only through a line outside any: the use of a macro, or an explicit instance of a template.
// Each such line is read as the body of a function of its own.

func (f *File) declareLine(name string, tokens []token, at place) {
	function := &syntax.Function{Name: name, Scope: at.scope, File: &f.File, Tokens: tokens, IsGenerating: true}
	function.Signature = func() *syntax.Signature { return &syntax.Signature{} }
	function.Body = sync.OnceValues(func() (*node, error) { return f.parseBody(function, tokens) })
	f.Functions = append(f.Functions, function)
}

// startsWithMacro reports whether a declaration starts with NAME(...), and that is not the head of a function.
func startsWithMacro(tokens []token) bool {
	if len(tokens) < len("M()") || !mayBeMacro(&tokens[0]) || !tokens[1].Is("(") {
		return false
	}
	after := tokens[2+int(tokens[1].Span):]
	endsThere := len(after) == 0 || after[0].Is(";") || after[0].Line > tokens[1+int(tokens[1].Span)].Line
	hasBody := len(after) > 0 && (after[0].Is("{") || after[0].Is(":"))
	return strings.ContainsAny(tokens[0].Text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") && endsThere && !hasBody
}

func isInstantiation(tokens []token) bool {
	return len(tokens) > 1 && tokens[0].Is("template") && !tokens[1].Is("<")
}

// instantiation reads template void f<a, b>(...) as a call whose arguments are not known.
func (p *parser) instantiation(tokens []token) *node {
	open := parametersAt(tokens)
	if open < 0 || has(tokens, "__global__") {
		return nothing()
	}
	_, _, start := nameBefore(tokens[:open])
	call := syntax.New(syntax.Call, "", p.expressionOf(tokens[start:open])).Placed(tokens[start].Position())
	for range p.parameters(syntax.Inside(tokens, open)) {
		call.Kids = append(call.Kids, syntax.Unknown())
	}
	return call
}
