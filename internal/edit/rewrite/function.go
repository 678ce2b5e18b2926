// Package rewrite drafts the edits that give a launch in the source another shape, as its maintainer would write them.
//
// It works on tokens, and decides only which names are the launch's own. What a draft does to the launch's figures is
// for a new scan to show.
package rewrite

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/input/source/project"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// span is some tokens of a function, from one up to another.
type span struct{ from, to int }

func (s span) has(at int) bool { return s.from <= at && at < s.to }

func (s span) count() int { return s.to - s.from }

// function is the body of one that launches.
type function struct {
	file   *project.Text
	tokens []syntax.Token
	// parents has for each token the bracket around it, or -1.
	parents []int
	// parameters has their names.
	parameters []string
	parsed     *syntax.Function
}

func newFunction(file *project.Text, tokens []syntax.Token) *function {
	f := &function{file: file, tokens: tokens, parents: make([]int, len(tokens))}
	open := []int{-1}
	for i := range tokens {
		if last := open[len(open)-1]; last >= 0 && i == last+int(tokens[last].Span) {
			open = open[:len(open)-1]
		}
		f.parents[i] = open[len(open)-1]
		if tokens[i].Span > 0 {
			open = append(open, i)
		}
	}
	return f
}

// functionAt returns the function that has a token at a place, and which token that is. A macro is no function.
func functionAt(file *project.Text, line, column int) (*function, int) {
	for _, f := range file.Functions {
		at := slices.IndexFunc(f.Tokens, func(t syntax.Token) bool { return int(t.Line) == line && int(t.Column) == column })
		if at >= 0 && f.IsExpanded == nil && !f.IsGenerating {
			found := newFunction(file, f.Tokens)
			found.parsed = f
			for _, parameter := range f.Signature().Parameters {
				found.parameters = append(found.parameters, parameter.Name)
			}
			return found, at
		}
	}
	return nil, 0
}

func (f *function) is(at int, texts ...string) bool {
	return at >= 0 && at < len(f.tokens) && slices.ContainsFunc(texts, f.tokens[at].Is)
}

func (f *function) of(s span) []syntax.Token { return f.tokens[s.from:s.to] }

func (f *function) text(s span) string { return f.file.Spelled(f.of(s)) }

// spanOf locates a part that was cut from the function's tokens.
func (f *function) spanOf(part []syntax.Token) span {
	from := cap(f.tokens) - cap(part)
	return span{from, from + len(part)}
}

func (f *function) inside(bracket int) span {
	return span{bracket + 1, bracket + int(f.tokens[bracket].Span)}
}

// around returns what the bracket around a token encloses.
func (f *function) around(at int) span {
	if f.parents[at] < 0 {
		return span{0, len(f.tokens)}
	}
	return f.inside(f.parents[at])
}

func (f *function) replacing(s span, text string) patch.Edit {
	start, end := f.file.Span(f.of(s))
	return patch.Edit{File: f.file.Path, Start: start, End: end, Text: text}
}

// statement returns the one that a token is in, with its end. Brackets count as part of it, but braces of code do not.
func (f *function) statement(at int) span {
	for f.is(f.parents[at], "(", "[") {
		at = f.parents[at]
	}
	within := f.around(at)
	s := span{within.from, within.to}
	for i := within.from; i < within.to; i += int(f.tokens[i].Span) + 1 {
		end := i + int(f.tokens[i].Span) + 1
		endsBlock := f.is(i, "{") && !f.is(end, ",", ";")
		if !f.is(i, ";", "\n") && !endsBlock {
			continue
		}
		if end > at {
			s.to = end
			break
		}
		s.from = end
	}
	return s
}

// directivesIn returns the names of those on the lines of some tokens.
func (f *function) directivesIn(s span) (names []string) {
	first, last := f.tokens[s.from].Line, f.tokens[s.to-1].Line
	// What stands for an #if has no line.
	if written := slices.DeleteFunc(slices.Clone(f.of(s)), func(t syntax.Token) bool { return t.Line == 0 }); len(written) > 0 {
		first, last = written[0].Line, written[len(written)-1].Line
	}
	for _, line := range f.file.Directives {
		if len(line) > 1 && first < line[0].Line && line[0].Line < last {
			names = append(names, line[1].Text)
		}
	}
	return names
}

// isName reports whether a token is a name of its own, and no member or keyword argument.
func (f *function) isName(at int) bool {
	isKeyword := f.file.IsPython && f.is(at+1, "=") && f.is(f.parents[at], "(")
	return f.tokens[at].Kind == syntax.Word && !f.is(at-1, ".", "->", "::") && !isKeyword
}
