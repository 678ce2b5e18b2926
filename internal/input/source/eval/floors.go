package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// strides reports whether a kernel reads the size of its grid, as a grid-stride loop does.
func strides(kernel *syntax.Function) bool {
	return kernel.Mentions(func(word string) bool {
		return hasAny(word, "gridDim", "num_programs", "gridsize", "this_grid", "KERNEL_LOOP", "stride_range",
			"GRID_STRIDE")
	})
}

// floorsOf finds the sides of a grid that divide a count by the block's share and round down.
func floorsOf(grid [3]value, l *source.Launch, isTile func(expr) bool) (all []source.Floor) {
	for axis, side := range grid {
		n, _ := side.(number)
		if n.floor == nil {
			continue
		}
		count, unit := n.floor.count, n.floor.unit
		hasOffset := sumOf(count).constant != 0 && len(count.Names()) > 0
		isShare := isTile
		if isShare == nil {
			isShare = func(unit expr) bool { return isBlockOf(l, count, unit) }
		}
		if added := sumOf(count).constant; hasOffset && isRoundedForBlockAlone(l, added, unit) {
			all = append(all, source.Floor{Axis: axis, Count: count, Unit: unit, Added: added})
		} else if !hasOffset && (n.floor.isCeiled || isShare(unit)) {
			all = append(all, source.Floor{
				Axis: axis, Count: count, Unit: unit, IsCeiled: n.floor.isCeiled, At: n.floor.at,
				IsPlainConstant: len(count.Names())+len(unit.Names()) == 0 && !n.floor.mayBePadded,
			})
		}
	}
	return all
}

// isRoundedForBlockAlone is true of (n + 15) / 64 with a side of 16 in the block.
func isRoundedForBlockAlone(l *source.Launch, added int64, unit expr) bool {
	size, _ := unit.Small()
	return added > 0 && size > added+1 && size%(added+1) == 0 && slices.ContainsFunc(l.Block[:], func(side expr) bool {
		return side != nil && side.Same(formula.Const(added+1))
	})
}

// isBlockOf reports whether count / unit is a number of blocks. If unit is only a multiple of the block, the quotient
// may count records instead, so the kernel must also be passed the count.
func isBlockOf(l *source.Launch, count, unit expr) bool {
	isPassedCount := slices.ContainsFunc(l.Arguments, func(e expr) bool { return e != nil && e.Same(count) })
	return slices.ContainsFunc(l.Block[:], func(side expr) bool {
		return isMultiple(unit, side) && (isPassedCount || unit.Same(side))
	})
}

// isMultiple reports whether a unit is a multiple of a side of the block that has more than one thread.
func isMultiple(unit, side expr) bool {
	if side == nil || side.Same(one) {
		return false
	}
	size, isSizeKnown := unit.Small()
	threads, areThreadsKnown := side.Small()
	if isSizeKnown && areThreadsKnown {
		return threads > 0 && size%threads == 0
	}
	spelling, operands := unit.Parts()
	isProduct := spelling == "*" && slices.ContainsFunc(operands, func(e expr) bool { return isMultiple(e, side) })
	return isProduct || unit.Same(side)
}
