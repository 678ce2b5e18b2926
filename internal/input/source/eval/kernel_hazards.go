package eval

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// findHazards reads a launch's kernel, unless that is nil, and the host's arithmetic.
func (r *run) findHazards(l *source.Launch, s launchCall, kernel *syntax.Function) {
	var read *reading
	switch {
	case kernel == nil || hasSpread(s.arguments):
	case s.form == source.Triton:
		read = r.readKernel(l, kernel, func(k *run) { triton{python{k}}.bindKernel(kernel, s.meta) })
	case !kernel.File.IsPython:
		read = r.readKernel(l, kernel, func(k *run) { device{cpp{k}}.bindKernel(kernel, s) })
	}
	sizes := l.Figures()
	if read == nil {
		read, sizes = &reading{launch: l, hostKeys: r.made, isPartial: true}, append(sizes, l.Arguments...)
	}
	after := *r
	after.kernel, after.state = read, state{}
	for _, size := range sizes {
		after.noteIndex(size)
	}
	l.Hazards = slices.Concat(read.hazards, r.staleIn(append(l.Figures(), l.Arguments...)))
	if read.sharedBytes > 0 && !l.Kernel.OptsIn {
		l.Hazards = append(l.Hazards, source.Hazard{Kind: source.SharedTotal, Value: formula.Const(read.sharedBytes), When: one})
	}
	if read.strides || (kernel != nil && strides(kernel)) {
		return
	}
	for axis, side := range l.Grid {
		if side == nil {
			continue
		}
		// Another turn of the host's loop may do the rest.
		if r.loops == 0 {
			l.Hazards = append(l.Hazards, after.shortGrid(axis)...)
		}
		l.Hazards, l.Guarded[axis] = append(l.Hazards, after.spareThreads(axis)...), after.isGuarded(axis)
	}
}

// atCorner puts a value in the place of each id. It returns nil if the formula then still varies within the launch.
func (r *run) atCorner(e expr, valueOf func(id) expr) expr {
	at, err := e.Bind(func(key string) (expr, error) {
		if own, isID := r.kernel.ids[key]; isID {
			return valueOf(own), nil
		}
		if start := r.kernel.counters[key].start; start != nil {
			return r.atCorner(start, valueOf), nil
		}
		return nil, nil
	})
	if err != nil || !r.isUniform(at) {
		return nil
	}
	return at
}

func (k *reading) readsCounter(e expr) bool {
	return slices.ContainsFunc(e.Names(), func(key string) bool { return k.counters[key].name != "" })
}

// boundsAlong returns the guards of an access that hold its block along an axis below some size of the host's.
func (r *run) boundsAlong(a memoryAccess, axis int) []expr {
	return slices.DeleteFunc(slices.Clone(a.guards), func(guard expr) bool {
		smaller, most := boundIn(guard)
		spelling, _ := guard.Parts()
		return smaller == nil || spelling == "==" || !r.kernel.reads(smaller, isBlockAlong(axis)) || !r.isUniform(most)
	})
}

// shortGrid asks whether the first thread of one more block would still get to an access.
func (r *run) shortGrid(axis int) []source.Hazard {
	k := r.kernel
	beyond := func(own id) expr {
		if isBlockAlong(axis)(own) {
			return own.count
		}
		return formula.Const(0)
	}
	// A loop over blocks' worth of work may take its stride from an argument.
	if slices.ContainsFunc(k.accesses, func(a memoryAccess) bool {
		return slices.ContainsFunc(r.boundsAlong(a, axis), k.readsCounter)
	}) {
		return nil
	}
	for _, a := range k.accesses {
		bounds := r.boundsAlong(a, axis)
		if len(bounds) == 0 {
			continue
		}
		isMirror := func(other memoryAccess) bool {
			spelling, operands := other.index.Parts()
			return other.name == a.name && spelling == "-" && k.reads(operands[len(operands)-1], isBlockAlong(axis))
		}
		when, isKnown := one, !slices.ContainsFunc(k.accesses, isMirror)
		for _, guard := range a.guards {
			at := r.atCorner(guard, beyond)
			if !r.isUniform(guard) && !k.reads(guard, isBlockAlong(axis)) {
				continue
			}
			if isKnown = isKnown && at != nil && k.risesWithBlock(guard, axis); isKnown {
				when = formula.And(when, at)
			}
		}
		if !isKnown {
			return nil
		}
		smaller, most := boundIn(bounds[0])
		return []source.Hazard{{
			Kind: source.ShortGrid, Value: plusOne(most), Limit: r.atCorner(smaller, beyond), When: when,
			At: a.at, Text: a.name, Axis: axis,
		}}
	}
	return r.cappedAtLimit(axis)
}

// cappedAtLimit finds a side such as min(rows, 65535), under a kernel that takes one row for each block and tests none.
func (r *run) cappedAtLimit(axis int) []source.Hazard {
	const leastLimit = 65535
	k, side := r.kernel, r.kernel.launch.Grid[axis]
	spelling, operands := side.Parts()
	capAt := slices.IndexFunc(operands, func(e expr) bool { return e.Same(formula.Const(leastLimit)) })
	at := slices.IndexFunc(k.accesses, func(a memoryAccess) bool { return k.reads(a.index, isBlockAlong(axis)) })
	isTold := slices.ContainsFunc(k.launch.Arguments, func(e expr) bool { return e != nil && strings.Contains(e.String(), side.String()) })
	if spelling != "min" || capAt < 0 || at < 0 || k.isPartial || k.compared[axis] || isTold {
		return nil
	}
	return []source.Hazard{{
		Kind: source.ShortGrid, Value: operands[1-capAt], Limit: operands[capAt], When: one,
		At: k.accesses[at].at, Text: k.accesses[at].name, Axis: axis,
	}}
}

// risesWithBlock is false of a formula that takes a block's number apart, as into a row and a column.
func (k *reading) risesWithBlock(e expr, axis int) bool {
	spelling, operands := e.Parts()
	varying := slices.DeleteFunc(slices.Clone(operands), func(operand expr) bool { return !k.reads(operand, isBlockAlong(axis)) })
	if len(varying) == 0 {
		return true
	}
	isRising := isComparison(spelling) || spelling == "+" || spelling == "*" ||
		(slices.Contains([]string{"-", "/", "//"}, spelling) && len(operands) == 2 && varying[0] == operands[0])
	return isRising && len(varying) == 1 && k.risesWithBlock(varying[0], axis)
}

func plusOne(e expr) expr {
	if spelling, operands := e.Parts(); spelling == "-" && len(operands) == 2 && operands[1].Same(one) {
		return operands[0]
	}
	return formula.Add(e, one)
}

// roundedUp reads a side of the grid as cdiv(count, unit), (count - 1) / unit + 1 or count / unit + 1.
func roundedUp(side expr) (count, unit expr) {
	spelling, operands := side.Parts()
	if spelling == "cdiv" {
		return operands[0], operands[1]
	}
	if at := slices.IndexFunc(operands, one.Same); spelling == "+" && at >= 0 {
		if inner, parts := operands[1-at].Parts(); inner == "/" || inner == "//" {
			if sumOf(parts[0]).constant == -1 {
				return plusOne(parts[0]), parts[1]
			}
			return parts[0], parts[1]
		}
	}
	return nil, nil
}

// atFirstThread joins guards that are about other axes, for the first thread along those. It returns nil for any other guard.
func (r *run) atFirstThread(guards []expr, axis int) expr {
	all := formula.And(guards...)
	if r.kernel.reads(all, func(own id) bool { return own.axis == axis || r.kernel.stages != nil }) || r.kernel.readsCounter(all) {
		return nil
	}
	return r.atCorner(all, func(id) expr { return formula.Const(0) })
}

// spareThreads finds an access for each thread that no test of its block along an axis comes before.
func (r *run) spareThreads(axis int) []source.Hazard {
	k, side := r.kernel, r.kernel.launch.Grid[axis]
	count, unit := roundedUp(side)
	if count == nil || k.isPartial {
		return nil
	}
	// A kernel that is not told the count, and has several elements for a thread, most likely gets whole blocks of them.
	isTold := slices.ContainsFunc(namesIn(k.launch.Arguments), func(key string) bool { return slices.Contains(count.Names(), key) })
	if threads := k.launch.Block[axis]; !isTold && k.stages == nil && (threads == nil || !threads.Same(unit)) {
		return nil
	}
	for _, a := range k.accesses {
		// A test elsewhere may cover it, unless the kernel shows that this very index needs one.
		isCheckedTwin := func(other memoryAccess) bool {
			return other.index.Same(a.index) && other.name != a.name && len(r.boundsAlong(other, axis)) > 0
		}
		mayBeCovered := k.compared[axis] && (!k.risesWithBlock(a.index, axis) || !slices.ContainsFunc(k.accesses, isCheckedTwin))
		if !k.isOfThread(a) || !k.reads(a.index, isBlockAlong(axis)) || mayBeCovered {
			continue
		}
		if when := r.atFirstThread(a.guards, axis); when != nil {
			return []source.Hazard{{
				Kind: source.SpareThreads, Value: formula.Mul(side, unit), Limit: count, When: when,
				At: a.at, Text: a.name, Axis: axis,
			}}
		}
	}
	return nil
}

func (r *run) isGuarded(axis int) bool {
	k := r.kernel
	isOpen := func(a memoryAccess) bool { return len(r.boundsAlong(a, axis)) == 0 || !k.isOfThread(a) }
	return !k.isPartial && len(k.accesses) > 0 && !slices.ContainsFunc(k.accesses, isOpen)
}

// noteSharedIndex tries the last thread of a block on one dimension of a shared array, or else the last warp's first.
func (r *run) noteSharedIndex(p *pointer, index expr, written *node) {
	k := r.kernel
	if r.state.reach != live || k.addressing > 0 || !k.reads(index, isThread) || k.has(source.SharedOverrun, p.name) > 2 {
		return
	}
	for _, stride := range []int64{1, launch.WarpSize} {
		last := func(own id) expr {
			switch {
			case own.isBlock || own.count == nil:
				return formula.Const(0)
			case own.axis > 0 || stride == 1:
				return formula.Sub(own.count, one)
			}
			return formula.Mul(formula.Div(formula.Sub(own.count, one), formula.Const(stride)), formula.Const(stride))
		}
		h := source.Hazard{
			Kind: source.SharedOverrun, Value: r.atCorner(index, last), Limit: formula.Sub(p.lengths[0], one),
			When: r.atCorner(formula.And(r.guards()...), last), At: written.At, Text: p.name,
		}
		if h.Value == nil || h.When == nil || !r.isUniform(h.Limit) {
			return // Data may keep that thread out.
		}
		if passes, isKnown := formula.And(h.When, formula.Less(h.Limit, h.Value)).Small(); !isKnown || passes != 0 {
			k.hazards = append(k.hazards, h)
			return
		}
	}
}

// has counts the hazards of a kind that have some text.
func (k *reading) has(kind source.HazardKind, text string) (count int) {
	for _, h := range k.hazards {
		if h.Kind == kind && h.Text == text {
			count++
		}
	}
	return count
}
