package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

var errNotPlain = errors.New("the code is not of the plain form that is repaired")

func (f *function) inserting(before int, text string) patch.Edit {
	at := f.file.Offset(&f.tokens[before])
	return patch.Edit{File: f.file.Path, Start: at, End: at, Text: text}
}

// functionAround returns the function that has a token at a position, and that token.
func (e Editor) functionAround(at diag.Position) (*function, int, error) {
	if at.Line == 0 {
		return nil, 0, errNotPlain
	}
	file, err := e.Project.Text(at.File)
	if err != nil {
		return nil, 0, err
	}
	f, token := functionAt(file, at.Line, at.Column)
	if f == nil {
		return nil, 0, errNotPlain
	}
	return f, token, nil
}

// SkipEmpty puts a launch under a test of an input. It does not return from the function, as what follows may be needed.
func (e Editor) SkipEmpty(place *source.Place, in *source.Input) ([]patch.Edit, error) {
	c, err := findCall(e.Project, place)
	if err != nil {
		return nil, err
	}
	start := c.statement(c.at).from
	isAlone := start == c.kernel || (c.is(start+1, "::") && !c.is(start, "else"))
	names := append([]string{in.Name}, in.Aliases...)
	at := slices.IndexFunc(names, func(name string) bool { return c.canName(name, start) })
	if place.Form != source.Chevron || !isAlone || at < 0 || c.tokens[start].Column == 0 {
		return nil, errNotPlain
	}
	return []patch.Edit{c.inserting(start, fmt.Sprintf("if (%s > 0) ", names[at]))}, nil
}

// canName reports whether a parameter or a variable that is set once has a name at a token.
func (c *call) canName(name string, at int) bool {
	for i := at - 1; i >= 0; i-- {
		if c.is(i, name) && c.isName(i) && (c.is(i+1, "=", "+=", "-=", "*=", "/=", "++", "--") || c.is(i-1, "&")) {
			v := c.variableAt(i)
			return v != nil && v.declared == i && v.scope.has(at)
		}
	}
	return slices.Contains(c.parameters, name)
}

// RoundUp rewrites the division that gives a side of a launch's grid, if its result goes nowhere else.
func (e Editor) RoundUp(place *source.Place, division diag.Position) ([]patch.Edit, error) {
	c, err := findCall(e.Project, place)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(c.tokens, func(t syntax.Token) bool { return t.Position() == division })
	if !c.is(at, "/", "//") {
		return nil, errNotPlain
	}
	count, unit := c.productBefore(at), c.termAfter(at)
	owned := e.ownedBy([]*call{c}, false)
	isWhole := c.is(count.from-1, "=", "(", ",", "[", "{", "<<<") && c.is(unit.to, ",", ")", "]", "}", ";", "\n")
	if !isWhole || count.count() == 0 || unit.count() == 0 || !owned.serves(at) || owned.hasEffects(unit) {
		return nil, errNotPlain
	}
	raised := fmt.Sprintf("(%s + %s - 1)", c.text(count), c.text(unit))
	if size, _, isNumeral := numeralOf(c.tokens[unit.from]); isNumeral && unit.count() == 1 {
		raised = fmt.Sprintf("(%s + %d)", c.text(count), size-1)
	}
	return []patch.Edit{c.replacing(count, raised)}, nil
}

// termBefore returns the name, with its members and subscripts, or the bracket that ends before a token.
func (f *function) termBefore(end int) span {
	from := end
	for from > 0 {
		switch last := from - 1; {
		case f.is(last, ")", "]"):
			for from = last; from > 0 && (f.tokens[from].Span == 0 || from+int(f.tokens[from].Span) != last); {
				from--
			}
			if f.is(from-1, "if", "while", "for", "return", "in", "and", "or", "else") {
				return span{from, end}
			}
		case f.tokens[last].Kind == syntax.Mark:
			return span{from, end}
		case f.is(last-1, ".", "->", "::"):
			from = last - 1
		default:
			return span{last, end}
		}
	}
	return span{from, end}
}

func (f *function) productBefore(end int) span {
	product := f.termBefore(end)
	for f.is(product.from-1, "*") && f.termBefore(product.from-1).count() > 0 {
		product.from = f.termBefore(product.from - 1).from
	}
	return product
}

// termAfter is termBefore for what follows a token.
func (f *function) termAfter(operator int) span {
	term := span{operator + 1, operator + 1}
	if term.to < len(f.tokens) && f.tokens[term.to].Kind != syntax.Mark {
		term.to++
	}
	for {
		switch {
		case f.is(term.to, "(", "["):
			term.to += int(f.tokens[term.to].Span) + 1
		case f.is(term.to, ".", "->", "::"):
			term.to += 2
		default:
			return term
		}
	}
}
