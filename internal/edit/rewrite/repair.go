package rewrite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/cpp"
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

// SkipEmpty puts a launch under a test of its grid. It does not return from the function, as what follows may be needed.
// An input is tested in its place if the grid is empty exactly when that is.
func (e Editor) SkipEmpty(place *source.Place, emptying *source.Input) ([]patch.Edit, error) {
	c, err := findCall(e.Project, place)
	if err != nil {
		return nil, err
	}
	if place.Form != source.Chevron || !e.isOnlyEffect(c) {
		return nil, errNotPlain
	}
	tests := c.sidesThatVary()
	if tests == nil && emptying != nil {
		tests = c.steadyName(append([]string{emptying.Name}, emptying.Aliases...))
	}
	if tests == nil && c.isGridScalar() {
		tests = []string{c.text(c.grid)}
	}
	if tests == nil {
		return nil, errNotPlain
	}
	return []patch.Edit{c.inserting(c.statement(c.at).from, "if ("+strings.Join(tests, " > 0 && ")+" > 0) ")}, nil
}

// accessors only give what a tensor, a container or a context holds.
var accessors = regexp.MustCompile(`^(data|get|stride|stream|\w*data_ptr|\w*accessor\d*|\w+_cast|getCurrent\w*Stream)$`)

// isOnlyEffect reports whether a launch is a statement of its own, whose operands only compute.
func (e Editor) isOnlyEffect(c *call) bool {
	s, owned := c.statement(c.at), e.ownedBy([]*call{c}, false)
	isFirst := s.from == c.kernel || (c.is(s.from+1, "::") && !c.is(s.from, "else"))
	arguments := c.at + len(cpp.Chevrons(c.tokens[c.at:])) + 1
	for c.is(arguments, ">") {
		arguments++
	}
	if !isFirst || c.tokens[s.from].Column == 0 || !c.is(arguments, "(") || !c.is(c.inside(arguments).to+1, ";") {
		return false
	}
	if c.isBesideDirective(s) {
		return false
	}
	for i := c.at; i < s.to; i++ {
		isCall := i != arguments && owned.opensCallWithEffects(i) && !accessors.MatchString(c.tokens[i-1].Text)
		isAssigned := isAssignment(c.tokens[i]) && !c.is(i-1, ">")
		if isCall || isAssigned || c.is(i, "++", "--") {
			return false
		}
	}
	return true
}

// sidesThatVary spells them, if the grid is a local variable of a known type.
func (c *call) sidesThatVary() (sides []string) {
	v := c.variableAt(c.grid.from)
	if c.grid.count() != 1 || v == nil || !c.isNumber(v) || countWord(c.specifiersOf(v), "auto") > 0 {
		return nil
	}
	if countWord(c.specifiersOf(v), "dim3") == 0 {
		return []string{v.name}
	}
	for axis, side := range c.place.Launches[0].Grid {
		if side != nil && len(side.Names()) > 0 {
			sides = append(sides, v.name+"."+axisNames[axis])
		}
	}
	return sides
}

// isGridScalar is true of arithmetic that binds tighter than a comparison.
func (c *call) isGridScalar() (hasOperator bool) {
	for i := c.grid.from; i < c.grid.to; i += int(c.tokens[i].Span) + 1 {
		isOperator := c.is(i, "+", "-", "*", "/", "%")
		if c.tokens[i].Kind == syntax.Mark && !isOperator && !c.is(i, "(", "[", ".", "->", "::") {
			return false
		}
		hasOperator = hasOperator || (isOperator && i > c.grid.from)
	}
	return hasOperator
}

// isBesideDirective looks between a statement and its neighbours, where an #if may hide an if or an else.
func (c *call) isBesideDirective(s span) bool {
	for s.from > 0 {
		if s.from--; c.tokens[s.from].Line > 0 {
			break
		}
	}
	for s.to < len(c.tokens) {
		if s.to++; c.tokens[s.to-1].Line > 0 {
			break
		}
	}
	return c.directivesIn(s) != nil
}

// steadyName returns the one of some names that the grid is written with, if nothing in the function changes it.
func (c *call) steadyName(names []string) []string {
	body, err := c.parsed.Body()
	if err != nil {
		return nil
	}
	settings := settingsIn(body)
	for i := c.grid.from; i < c.grid.to; i++ {
		if name := c.tokens[i].Text; c.isName(i) && slices.Contains(names, name) && settings[name].count == 0 {
			return []string{name}
		}
	}
	return nil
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
	// The same division elsewhere, as in the size of a buffer, shows that it is meant to round down.
	operands := func(division int) [2]string {
		return [2]string{c.text(c.termBefore(division)), c.text(c.termAfter(division))}
	}
	for i := range c.tokens {
		if i != at && c.is(i, "/", "//") && operands(i) == operands(at) {
			return nil, errNotPlain
		}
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
