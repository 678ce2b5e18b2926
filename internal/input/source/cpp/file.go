// Package cpp is the front end for C, C++ and CUDA. It runs no preprocessor and knows no types: it matches brackets,
// notes what a file declares, and parses a function only when asked, with the macros of the project's own headers.
// What it cannot read becomes an unread node, which still holds any launch.
package cpp

import (
	"maps"
	"slices"
	"sync"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/internal/support/memo"
)

// File is a parsed file, with its macros.
type File struct {
	syntax.File
	tokens    []token
	macros    map[string][]*macro
	included  func() []*File
	isBuiltIn func(name string) bool
	// packs says that a #pragma pack may change the layout of its records.
	packs          bool
	includedMacros memo.Map[string, []*macro]
}

// Parse reads a file. included gives all the headers that it reaches, and is not called before Parse returns.
// isBuiltIn reports the names that keep their meaning even where a macro redefines them.
func Parse(path, text string, included func() []*File, isBuiltIn func(name string) bool) (*File, error) {
	f := &File{File: syntax.File{Path: path}, macros: map[string][]*macro{}, included: included, isBuiltIn: isBuiltIn}
	var err error
	if f.tokens, err = (&preprocessor{file: f}).run(lex(&f.File, text)); err != nil {
		return nil, err
	}
	if err := syntax.Match(f.tokens); err != nil {
		return nil, err
	}
	f.noteChevrons(f.tokens)
	f.declareAll(f.tokens, place{})
	for _, name := range slices.Sorted(maps.Keys(f.macros)) {
		for _, m := range f.macros[name] {
			f.declareMacro(m)
		}
	}
	return f, nil
}

func (f *File) noteChevrons(tokens []token) {
	for i := range tokens {
		if tokens[i].Is("<<<") {
			f.Chevrons = append(f.Chevrons, tokens[i].Position())
		}
	}
}

// declareMacro declares a macro as a constant, if the build chooses among its definitions, and as a function, so that
// a launch in an unused macro is still found.
func (f *File) declareMacro(m *macro) {
	if len(m.body) == 0 {
		return
	}
	if !m.hasParameters && m.isOpen {
		f.Declare(&syntax.Declaration{Name: m.name, Variable: sync.OnceValue(func() *node {
			tokens, _ := f.expanded(m.body) // Without tokens the value is unread.
			return syntax.New(syntax.Declare, m.name, newParser(nil).expressionOf(tokens))
		})})
	}
	if len(m.body) < len("f()") {
		return
	}
	function := &syntax.Function{Name: m.name, File: &f.File, Tokens: m.body, IsExpanded: m.isExpanded.Load}
	function.Signature = func() *syntax.Signature { return &syntax.Signature{} }
	function.Body = func() (*node, error) {
		return f.parseBody(function, slices.DeleteFunc(slices.Clone(m.body), func(t token) bool { return t.Is("##") }))
	}
	f.Functions = append(f.Functions, function)
}

func (f *File) parseBody(function *syntax.Function, tokens []token) (*node, error) {
	tokens, err := f.expanded(tokens)
	if err != nil {
		return nil, err
	}
	p := newParser(function)
	body := p.block(tokens)
	return body, p.fuel.Err
}

// isAliased reports whether the file seems to take a variable's address, or to bind a reference to it.
func (f *File) isAliased(name string) bool {
	for i := len("&r="); i < len(f.tokens); i++ {
		if !f.tokens[i].Is(name) {
			continue
		}
		isAddress := f.tokens[i-1].Is("&") && f.tokens[i-2].Kind == syntax.Mark
		isBound := f.tokens[i-1].Is("=") && f.tokens[i-3].Is("&")
		if isAddress || isBound {
			return true
		}
	}
	return false
}
