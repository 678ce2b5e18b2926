package eval

import (
	"maps"
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (r *run) unknownFor(cell int) value {
	v := r.variables[cell]
	o := r.opaque(v.name)
	o.isArray = v.isArray
	if p := pointerOf(r.state.get(cell)); p != nil {
		o.pointer = p.somewhere()
	}
	return r.convert(o, v.of)
}

// unknownLike returns an unknown value of the same type as another.
func (r *run) unknownLike(v value, name string) *object {
	o := r.opaque(name)
	o.isArray = isArray(v)
	switch v := v.(type) {
	case number:
		if v.over == nil {
			o.class, o.typed = integer, v.typed
		}
	case *object:
		o.class, o.typed, o.record = v.class, v.typed, v.record
	}
	return o
}

// forget makes unknown a place that is written to by code which is not followed.
func (r *run) forget(p place) {
	p.isInexact = false
	if r.variables[p.cell].isConst {
		return
	}
	old := r.load(p)
	var unknown value
	if owner, last, isPart := p.split(); isPart {
		unknown = r.unknownLike(old, r.spell(p))
		r.storePart(owner, last, unknown)
	} else {
		unknown = r.unknownFor(p.cell)
		r.put(p, unknown)
	}
	r.mayAlias(unknown, old)
}

// forgetTarget makes unknown what an assignment may change, without running it.
func (r *run) forgetTarget(target *node) {
	if target.Kind == syntax.Tuple || target.Kind == syntax.Spread {
		for _, item := range target.Kids {
			r.forgetTarget(item)
		}
		return
	}
	switch l := r.mentioned(target); {
	case !l.isPlace:
	case l.place.isInexact:
		r.forgetIf(l.place, isAnyKnown)
	default:
		r.forget(l.place)
	}
}

// forgetIf handles a place that may have been written to. It forgets the values that isStale picks, and keeps the rest.
func (r *run) forgetIf(p place, isStale staleness) {
	p.isInexact = false
	if r.variables[p.cell].isConst || r.state.get(p.cell) == nil {
		return
	}
	old := r.load(p)
	switch v := r.withoutStale(old, r.spell(p), isStale); {
	case v == old:
	case p.path == "":
		r.put(p, r.convert(v, r.variables[p.cell].of))
	default:
		r.put(p, v)
	}
	r.escapeReplaced()
}

// withoutStale returns a value with its stale parts unknown, or the same value. The caller must then call escapeReplaced.
func (r *run) withoutStale(v value, name string, isStale staleness) value {
	switch v := v.(type) {
	case *object:
		if v.members != nil {
			return r.withoutStaleMembers(v, name, isStale)
		}
		if !isStale(v, name) {
			return v
		}
	case number:
		if !isStale(v, name) {
			return v
		}
	case *either:
		if r.withoutStale(v.then, name, isStale) == v.then && r.withoutStale(v.otherwise, name, isStale) == v.otherwise {
			return v
		}
	case *tuple, *spreadTuple, text, none, reference:
	default:
		return v
	}
	unknown := r.unknownLike(v, name)
	r.replaced = append(r.replaced, replacement{v, unknown})
	return unknown
}

type replacement struct{ old, unknown value }

// escapeReplaced lets the values that withoutStale has replaced escape. That waits until they are out of their places, as
// their pointers may lead back there.
func (r *run) escapeReplaced() {
	for len(r.replaced) > 0 {
		next := r.replaced[0]
		r.replaced = r.replaced[1:]
		r.mayAlias(next.unknown, next.old)
	}
}

func (r *run) withoutStaleMembers(o *object, name string, isStale staleness) *object {
	if !r.enter() {
		return o
	}
	defer r.leave()
	result := *o
	result.isComplete = o.isComplete && o.class == shape
	changes := map[string]value{}
	for _, member := range slices.Sorted(maps.Keys(o.members)) {
		r.steps++
		isShapeOfTensor := member == "shape" && r.traits().hasProperties && !o.isComplete
		if isShapeOfTensor || member == rawKernelName || member == rawKernelCooperates {
			continue
		}
		if v := r.withoutStale(o.members[member], partName(name, member), isStale); v != o.members[member] {
			changes[member] = v
		}
	}
	if len(changes) == 0 && result.isComplete == o.isComplete {
		return o
	}
	result.members = maps.Clone(o.members)
	maps.Copy(result.members, changes)
	return &result
}

// staleness picks the values to forget. Use isAnyKnown after a likely write, affectsVerdict after a possible one, and
// hasConstant after a call that was not even passed the variable.
type staleness func(v value, name string) bool

// isAnyKnown spares only what is unknown already.
func isAnyKnown(v value, _ string) bool {
	o, isObject := v.(*object)
	return !isObject || o.isParameter
}

// affectsVerdict reports whether a launch could be found illegal because of this value. An unconstrained input cannot do
// that, so it keeps its name, which is more use to the reader than a new unknown.
func (r *run) affectsVerdict(v value, name string) bool {
	key := ""
	switch v := v.(type) {
	case number:
		if key = v.of.Variable(); key == "" || r.inputs[key].IsBounded {
			return true
		}
	case *object:
		if key = v.key; v.class != integer && r.inputs[key] == nil {
			return false
		}
		// A range that is declared for the other variable would still hold for this one.
		if v.isParameter && formula.IsName(v.text) && v.text != name && lastMember(v.text) == v.text {
			return true
		}
	}
	return r.inputs[key] != nil && slices.ContainsFunc(r.state.path, func(s step) bool {
		return s.holds.Replace(formula.Name(key), one).Same(formula.Const(0))
	})
}

func hasConstant(v value, _ string) bool {
	n, isNumber := v.(number)
	return isNumber && mayBeConstant(n.of)
}

func mayBeConstant(e expr) bool {
	if spelling, operands := e.Parts(); spelling == "?" {
		return mayBeConstant(operands[1]) || mayBeConstant(operands[2])
	}
	_, isConstant := e.Constant()
	return isConstant
}
