package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
)

// mostWraps is how many are kept for one launch.
const mostWraps = 24

// noteIndex adds a hazard for each 32-bit value that goes into an index or a size.
func (r *run) noteIndex(e expr) {
	if r.state.reach == live && e != nil {
		r.noteWrapsIn(e, nil, true)
	}
}

// noteWrapsIn passes over what only adds to a larger value of the same statement. holders are the types that the value
// goes through on its way to the index.
func (r *run) noteWrapsIn(e expr, holders []source.Narrow, isOutermost bool) {
	spelling, operands := e.Parts()
	if o := r.origins[e]; o != nil && o.most > 0 {
		holders = slices.Concat(holders, slices.DeleteFunc(slices.Clone(o.narrow), func(n source.Narrow) bool { return !n.IsType }))
		if isOutermost || o.isHeld {
			r.noteWrap(e, o, holders)
		}
		isOutermost = false
	}
	switch spelling {
	case "%", "//": // A hash is meant to wrap.
		operands = slices.DeleteFunc(slices.Clone(operands), func(operand expr) bool {
			return r.origins[operand] != nil && r.origins[operand].most == cUnsigned.most()
		})
	case "?":
		operands = operands[1:]
	}
	for _, operand := range operands {
		r.noteWrapsIn(operand, holders, isOutermost || (spelling != "+" && spelling != "*"))
	}
}

func (r *run) noteWrap(e expr, o *origin, holders []source.Narrow) {
	k := r.kernel
	if at := slices.Index(k.wrapped, e); at >= 0 && k.wrapGuards[at] == len(r.state.path) && len(holders) == 0 {
		return
	}
	k.wrapped, k.wrapGuards = append(k.wrapped, e), append(k.wrapGuards, len(r.state.path))
	b := r.newBounder(e)
	most := b.ofParts(e)
	if most == nil {
		return
	}
	k.addWrap(source.Hazard{
		Value: most, Limit: formula.Const(o.most), When: b.uniformGuards(), At: o.at, Text: o.text,
		IsDoubtful: b.isDoubtful(), Narrow: append(r.firstProducts(e, true), holders...),
	})
}

// noteCounterEnd is for a 32-bit counter that must get to some end.
func (r *run) noteCounterEnd(own counter, t intType, end expr) {
	if r.state.reach != live {
		return
	}
	h := source.Hazard{Value: end, Limit: formula.Const(t.most()), When: r.newBounder(end).uniformGuards(), At: own.at, Text: own.name}
	if o := r.origins[own.start]; o != nil {
		h.Narrow = append(r.firstProducts(own.start, true), o.narrow...)
	}
	r.kernel.addWrap(h)
}

func (k *reading) addWrap(h source.Hazard) {
	if fixed, isConstant := h.Value.Constant(); isConstant && fixed.Cmp(formula.NewInt(cInt.most())) <= 0 {
		return
	}
	at := slices.IndexFunc(k.hazards, func(other source.Hazard) bool {
		return other.Kind == source.Wraps && other.At == h.At && other.Value.Same(h.Value)
	})
	switch {
	case at >= 0:
		for _, narrow := range h.Narrow {
			if !slices.Contains(k.hazards[at].Narrow, narrow) {
				k.hazards[at].Narrow = append(k.hazards[at].Narrow, narrow)
			}
		}
	case len(k.hazards) < mostWraps && h.Value.Nodes() < maxNodes:
		k.hazards = append(k.hazards, h)
	}
}

// firstProducts finds the products that a statement computes first. With those in 64 bits, all that follows is too.
func (r *run) firstProducts(e expr, isWhole bool) (all []source.Narrow) {
	o := r.origins[e]
	if o != nil && o.isHeld && !isWhole {
		return nil
	}
	spelling, operands := e.Parts()
	for _, operand := range operands {
		if spelling == "+" || spelling == "*" || spelling == "-" {
			all = append(all, r.firstProducts(operand, false)...)
		}
	}
	isSmall := !slices.ContainsFunc(e.Names(), func(key string) bool {
		own, isID := r.kernel.ids[key]
		return !isID || own.isBlock
	})
	if all != nil || o == nil || !o.isProduct || len(o.narrow) == 0 || o.narrow[0].IsType || isSmall {
		return all
	}
	return o.narrow[:1:1]
}

// bounder finds about the most that a formula of a kernel gets, as a formula of the host's inputs.
type bounder struct {
	*run
	subject expr
	guards  []expr
	// used are the guards that a bound has taken into account.
	used  []expr
	depth int
}

func (r *run) newBounder(subject expr) *bounder {
	return &bounder{run: r, subject: subject, guards: r.guards()}
}

// uniformGuards joins those that hold for the whole launch or for none of it.
func (b *bounder) uniformGuards() expr {
	all := one
	for _, guard := range b.guards {
		if b.isUniform(guard) && all.Nodes() < maxNodes {
			all = formula.And(all, guard)
		}
	}
	return all
}

func (b *bounder) isDoubtful() bool {
	return slices.ContainsFunc(b.guards, func(guard expr) bool {
		smaller, _ := boundIn(guard)
		isHarmless := smaller != nil && (b.isUniform(smaller) || smaller.Same(b.subject))
		return !b.isUniform(guard) && !isHarmless && !slices.Contains(b.used, guard)
	})
}

// boundIn reads a comparison as smaller <= most. It returns nil for any other condition.
func boundIn(guard expr) (smaller, most expr) {
	switch spelling, operands := guard.Parts(); spelling {
	case "<":
		return operands[0], formula.Sub(operands[1], one)
	case ">":
		return operands[1], formula.Sub(operands[0], one)
	case "<=", "==":
		return operands[0], operands[1]
	case ">=":
		return operands[1], operands[0]
	}
	return nil, nil
}

// of returns nil if there is no bound.
func (b *bounder) of(e expr) expr {
	const mostDepth = 24
	if b.isUniform(e) {
		return e
	}
	if b.depth == mostDepth || !b.hasFuel() {
		return nil
	}
	b.depth, b.steps = b.depth+1, b.steps+1
	defer func() { b.depth-- }()
	most := b.ofParts(e)
	for _, guard := range b.guards {
		smaller, limit := boundIn(guard)
		if smaller == nil || !smaller.Same(e) {
			continue
		}
		// What the limit bounds in its turn is not needed, and could go round.
		inner := bounder{run: b.run, depth: b.depth}
		if limit = inner.of(limit); limit != nil {
			most, b.used = least(most, limit), append(b.used, guard)
		}
	}
	return most
}

func least(a, b expr) expr {
	// A bound such as INT_MAX only stands for none.
	isNone := func(e expr) bool {
		size, _ := cmp.Or(e, one).Small()
		return e == nil || size >= math.MaxInt32/2
	}
	switch {
	case isNone(a) && isNone(b):
		return nil
	case isNone(a):
		return b
	case isNone(b):
		return a
	}
	return formula.Min(a, b)
}

// ofParts leaves out the guards on the whole formula, which cannot keep that from wrapping.
func (b *bounder) ofParts(e expr) expr {
	spelling, operands := e.Parts()
	orZero := func(e expr) expr { return cmp.Or(e, formula.Const(0)) }
	switch {
	case b.isUniform(e):
		return e
	case len(operands) == 0:
		end := cmp.Or(b.kernel.ids[e.Variable()].count, b.kernel.counters[e.Variable()].end)
		if end == nil || b.of(end) == nil {
			return nil
		}
		return formula.Sub(b.of(end), one)
	case len(operands) == 1:
		return nil
	case spelling == "?" && b.isUniform(operands[0]):
		return formula.If(operands[0], orZero(b.of(operands[1])), orZero(b.of(operands[2])))
	}
	left, right := b.of(operands[0]), b.of(operands[1])
	isRightUniform := right == operands[1]
	switch {
	case spelling == "min":
		return least(left, right)
	case spelling == "%" && isRightUniform:
		return least(left, formula.Sub(right, one))
	case spelling == "+" && (left != nil || right != nil):
		return formula.Add(orZero(left), orZero(right))
	case left == nil || right == nil:
	case spelling == "*" || spelling == "max", isRightUniform && slices.Contains([]string{"-", "/", "//", "cdiv"}, spelling):
		return formula.Operate(spelling, left, right)
	}
	return nil
}
