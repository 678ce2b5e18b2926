package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// label assumes that any earlier goto may lead here. A later goto makes a loop, so what that may change is forgotten.
func (r cpp) label(n *node) {
	r.mergeAll(append(slices.Clip(r.frame.gotos), exit{state: r.state}))
	body, _ := r.frame.function.Body() // It is being run.
	isAfter, isLoop := false, false
	body.Walk(func(other *node) bool {
		isAfter = isAfter || other == n
		isJumpBack := isAfter && other.Kind == syntax.Goto && other.Text == n.Text
		isLoop = isLoop || isJumpBack
		return !isLoop
	})
	if !isLoop {
		return
	}
	for cell, v := range r.variables {
		if r.mayChangeHere(v.name, r.state.get(cell)) {
			r.forgetIf(place{cell: cell}, isAnyKnown)
		}
	}
	r.forgetExposed()
}

func (r cpp) switchOver(subject *node, statements []*node) {
	chosen := r.value(subject)
	matches, noMatch := map[*node]expr{}, one
	for _, n := range statements {
		if n.Kind == syntax.Case && len(n.Kids) > 0 {
			matches[n] = r.equal(chosen, r.value(n.Kids[0]), subject.String())
			noMatch = r.bounded(whole(formula.And(noMatch, not(matches[n]))), subject.String()).of
		}
	}
	entry, f := r.fork(), r.frame
	entered := func(condition expr) state {
		s := state{slices.Clone(entry.cells), entry.path, entry.reach}
		s.assume(condition, true)
		return s
	}
	outer := f.breaks
	f.breaks, r.state.reach = &[]exit{}, left
	for _, n := range statements {
		if n.Kind != syntax.Case {
			r.execute(n)
			continue
		}
		match, isListed := matches[n]
		if !isListed {
			match, noMatch = noMatch, formula.Const(0)
		}
		r.state, _ = r.merge(nil, entered(match), r.state)
	}
	exits := append(*f.breaks, exit{state: r.state})
	if !noMatch.Same(formula.Const(0)) {
		exits = append(exits, exit{state: entered(noMatch)})
	}
	f.breaks = outer
	r.mergeAll(exits)
}
