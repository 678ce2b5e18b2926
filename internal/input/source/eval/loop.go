package eval

import (
	"maps"
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// loop runs the body as an arbitrary iteration: whatever an iteration may change is unknown at its start.
func (r *run) loop(n *node) {
	if n.Kind == syntax.Loop && r.kernel == nil {
		n.Walk(func(part *node) bool {
			if part.Kind == syntax.Assign && part.Text != "" {
				r.counterNames = append(r.counterNames, part.Kids[0].Text)
			}
			return true
		})
	}
	noteCounters := r.countersOf(n)
	eachAssigned(n, false, r.forgetTarget)
	var item value
	if n.Kind == syntax.Each {
		item = r.itemOfLoop(n)
	}
	r.loops++
	r.repeat(func() (again, last []exit) {
		noteCounters()
		return r.iterate(n, item)
	})
	r.loops--
}

func (r *run) itemOfLoop(n *node) value {
	target, collection := n.Kids[0], r.locate(n.Kids[1])
	if counted, isRange := collection.value.(countedRange); isRange {
		return counted.counter
	}
	if isWritableReference(n.Type) && collection.isPlace && r.mayChangeThrough(target, n.Kids[2]) {
		r.forgetIf(collection.place, isAnyKnown)
		return r.opaque(target.String())
	}
	return r.anyItem(collection.value, target.String())
}

func (r *run) mayChangeThrough(target, code *node) bool {
	reader := r.newChangeReader(r.frame.file)
	reader.read(code)
	isChanged := func(name *node) bool { return reader.mayChange(name.Text, false) }
	return isChanged(target) || slices.ContainsFunc(target.Kids, isChanged)
}

// iterate runs one iteration. It returns the paths that lead to the next, and those that leave the loop.
func (r *run) iterate(n *node, item value) (again, last []exit) {
	f := r.frame
	outerBreaks, outerContinues := f.breaks, f.continues
	f.breaks, f.continues = &[]exit{}, nil
	if n.Kind == syntax.Each {
		r.assign(n.Kids[0], item)
		r.execute(n.Kids[2])
	} else {
		if condition := n.Kids[0]; len(condition.Kids) > 0 || condition.Kind != syntax.Unread {
			r.state.assume(r.condition(condition), true)
		}
		r.execute(n.Kids[1])
		r.execute(n.Kids[2])
	}
	again = append(slices.Clip(f.continues), exit{state: r.state})
	last = *f.breaks
	f.breaks, f.continues = outerBreaks, outerContinues
	return again, last
}

// repeat handles code that runs any number of times. If an iteration changes a known value through a call or a
// pointer, it was only the first, so it is run again with that value unknown. repeat returns what may have changed.
func (r *run) repeat(iterate func() (again, last []exit)) (changed []place) {
	const mostPasses = 8
	launches := len(r.found)
	for i := 1; ; i++ {
		before, cells := r.fork(), len(r.variables)
		again, last := iterate()
		r.state = before
		start := slices.Clone(before.cells)
		changed = append(changed, r.forgetChanged(start, again, cells)...)
		isFirstOnly := false
		for cell, v := range start {
			isFirstOnly = isFirstOnly || losesMuch(v, r.state.get(cell), len(r.found) > launches && i == 1)
		}
		if !isFirstOnly || i == mostPasses {
			return append(changed, r.forgetChanged(start, last, cells)...)
		}
		r.found = r.found[:launches]
	}
}

// losesMuch reports whether a constant was forgotten, or with anyFormula whether any formula was.
func losesMuch(before, after value, anyFormula bool) bool {
	if before == after {
		return false
	}
	old, wasObject := before.(*object)
	now, isObject := after.(*object)
	if !wasObject || !isObject || old.key != now.key {
		isOwnUnknown := wasObject && isObject && old.kind == source.Opaque && old.text == now.text
		losesFormula := before != nil && !isOwnUnknown
		return isKnown(before) || (anyFormula && losesFormula)
	}
	for name, member := range old.members {
		if losesMuch(member, now.members[name], anyFormula) {
			return true
		}
	}
	return old.isComplete != now.isComplete
}

// forgetChanged forgets what differs between the start of an iteration and any of its ends.
func (r *run) forgetChanged(start []value, ends []exit, cellsInScope int) (changed []place) {
	if len(ends) == 0 {
		return nil
	}
	before := state{cells: start}
	r.steps += len(r.variables) * len(ends) / cellsPerStep
	for cell := range r.variables {
		isInScope := cell < cellsInScope || !r.traits().hasBlocks || r.variables[cell].outside != nil
		var values []value
		for _, end := range ends {
			if v := end.state.get(cell); isInScope && v != before.get(cell) {
				values = append(values, v)
			}
		}
		if values != nil {
			r.put(place{cell: cell}, r.afterLoop(cell, before.get(cell), values))
			changed = append(changed, place{cell: cell})
		}
	}
	return changed
}

// afterLoop returns the value of a variable that a loop changes. A struct keeps the members that stayed the same.
func (r *run) afterLoop(cell int, start value, ends []value) value {
	values := append(slices.Clip(ends), start, r.state.get(cell))
	o, isObject := start.(*object)
	isOther := func(v value) bool {
		changed, isStillObject := v.(*object)
		return !isStillObject || changed.key != o.key
	}
	if !isObject || slices.ContainsFunc(values, isOther) {
		unknown := r.unknownFor(cell)
		r.mayAlias(unknown, values...)
		return unknown
	}
	after := *o
	for _, v := range values {
		changed := v.(*object)
		after.isComplete = after.isComplete && changed.isComplete
		for _, name := range slices.Sorted(maps.Keys(changed.members)) {
			if member := changed.members[name]; member != o.members[name] {
				unknown := r.unknownLike(member, partName(r.variables[cell].name, name))
				r.mayAlias(unknown, member, o.members[name])
				after = *after.with(name, unknown)
			}
		}
	}
	return &after
}

// isKnown is true of a value that is or holds a constant.
func isKnown(v value) bool {
	switch v := v.(type) {
	case number:
		return mayBeConstant(v.of)
	case *tuple, text, none, reference:
		return true
	}
	return slices.ContainsFunc(partsOf(v), isKnown)
}

// anyItem returns a value that may be any item of a collection.
func (r *run) anyItem(collection value, name string) value {
	t, isTuple := collection.(*tuple)
	isListed := isTuple && !slices.ContainsFunc(t.items, func(item value) bool {
		_, isConstant := constantOf(item)
		return !isConstant
	})
	if isListed {
		return r.oneOf(name, t.items)
	}
	return r.drawnFrom(collection, r.opaque(name))
}

// drawnFrom records that an unknown value may be any part of a collection, and returns it.
func (r *run) drawnFrom(collection value, unknown *object) *object {
	r.mayAlias(unknown, partsOf(collection)...)
	if o, isObject := collection.(*object); isObject && o.members == nil && r.isShared(o) {
		r.mayAlias(unknown, o)
	}
	return unknown
}
