package safety

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/gpucfg/gpucfg/internal/trace/ir"
	"github.com/gpucfg/gpucfg/internal/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

func (a *analysis) infer(format string, values ...any) {
	a.report.Inferred = append(a.report.Inferred, fmt.Sprintf(format, values...))
}

// findLayout holds the problem's axes against the kernel's.
func (a *analysis) findLayout() {
	p, used := &a.report.Problem, bits.Len8(uint8(a.code.blockAxes|a.code.threadAxes))
	switch {
	case len(p.Extent) > 1 && used <= 1 && p.Layout == "":
		p.Layout = launch.Flat
		a.infer("it numbers its threads in one line")
	case len(p.Extent) > 0 && len(p.Extent) < bits.Len8(uint8(a.code.blockAxes)) && a.Grid == nil:
		a.doubt("The kernel reads blockIdx.%s, but the extent has no such axis, so the grid has 1 there.", axisNames[bits.Len8(uint8(a.code.blockAxes))-1])
	}
	unstrided := a.code.blockAxes &^ a.code.strideAxes & (1<<len(p.Extent) - 1)
	switch name := axisNames[bits.TrailingZeros8(uint8(unstrided))%len(axisNames)]; {
	case a.code.strides && unstrided != 0 && a.Only.IsGiven():
		p.GridStride = true
		a.doubt("The kernel has no grid-stride loop along %s, and whether the grid covers that axis was not checked.", name)
	case a.code.strides && unstrided != 0:
		p.GridStride = false
		a.infer("it has no grid-stride loop along %s, so the grid covers the extent", name)
	case len(p.Extent) > 0 && a.code.strides && !p.GridStride:
		p.GridStride = true
		a.infer("it has a grid-stride loop")
	case p.GridStride && !a.code.readsGrid:
		p.GridStride = false
		a.infer("it never reads gridDim, so though it is said to loop, the grid has to cover the extent")
	}
}

// findDivision finds how much of the problem a block covers, and whether it checks the bound.
func (a *analysis) findDivision(base launch.Dim3) {
	p := &a.report.Problem
	if a.code.strides || p.GridStride {
		return
	}
	if len(p.Extent) == 0 {
		a.findExtent(base)
		return
	}
	stated := p.Tile.IsGiven() || p.PerThread.IsGiven()
	if !stated && (!a.anyMadeUp() || !a.Only.IsGiven()) {
		a.findSpans(base)
	}
	for axis := range 3 {
		if a.code.blockAxes.Has(axis) && a.extent()[axis] > 1 {
			a.checkBound(base, axis, stated)
		}
	}
}

// span returns the elements that a block covers on an axis.
func (a *analysis) span(block launch.Dim3, axis int) int64 {
	if tile, tiled := a.report.Problem.Tile.Get(); tiled {
		return max(1, tile.Array()[axis])
	}
	return max(1, launch.Dim(block.Array()[axis], a.report.Problem.PerThread.Or(launch.Dim()).Array()[axis]).Count())
}

// at runs the block that is this far along one axis, and near the start on the others.
func (a *analysis) at(block launch.Dim3, axis int, position int64) *trial {
	index := a.inner(block)[0].Array()
	index[axis] = position
	return a.prober.run(block, launch.Dim(index[:]...))
}

// reach returns the threads along an axis up to the last that has an element, or 0 if they never end.
func (a *analysis) reach(block launch.Dim3, axis int) int64 {
	side := block.Array()[axis]
	// Further out, an index of 32 bits would wrap round.
	far := int(math.MaxInt32 / (32 * max(side, a.span(block, axis))))
	if len(a.at(block, axis, int64(far)).indexed) > 0 {
		return 0
	}
	end := int64(sort.Search(far, func(position int) bool { return position > 1 && len(a.at(block, axis, int64(position)).indexed) == 0 }))
	for ; end > 0; end-- {
		if last := a.at(block, axis, end-1).lastThread[axis]; last > 0 {
			return (end-1)*side + last
		}
	}
	return 0
}

// findExtent takes the extent from the kernel's own bounds, so that a fixed grid is not given too few threads.
func (a *analysis) findExtent(base launch.Dim3) {
	if a.code.scalingSides() == 0 || a.code.hasFixedTile() || a.anyMadeUp() {
		return
	}
	var extent []int64
	for axis := range bits.Len8(uint8(a.code.blockAxes)) {
		extent = append(extent, a.reach(base, axis))
		if extent[axis] == 0 || !a.code.scaledBy[axis].Has(axis) {
			a.doubt("The block decides how many elements the grid covers; give the extent to have that checked.")
			return
		}
	}
	a.report.Problem.Extent, a.report.Problem.Layout = extent, launch.Axes
	a.infer("its bounds make the extent %s", launch.Dim(extent...))
}

// findSpans sets the tile, or the elements of each thread, where a block does not cover one for each thread.
func (a *analysis) findSpans(base launch.Dim3) {
	sides, tile, perThread := base.Array(), base.Array(), [3]int64{1, 1, 1}
	anyScales, allDivide := false, true
	for axis, side := range sides {
		scales := a.code.scaledBy[axis].Has(axis)
		switch {
		case !a.code.blockAxes.Has(axis):
			tile[axis] = max(side, a.extent()[axis])
		case !scales:
			tile[axis] = a.tileSide(base, axis)
		case axis == 0:
			tile[axis] = a.confirmedStep(base)
		}
		anyScales, allDivide = anyScales || scales, allDivide && tile[axis]%side == 0 && (scales || a.code.scaledBy[axis] == 0)
		perThread[axis] = tile[axis] / side
	}
	switch p := &a.report.Problem; {
	case anyScales && allDivide:
		var spanned ir.Axes
		for axis, length := range a.extent() {
			if length > 1 {
				spanned |= 1 << axis
			}
		}
		a.pinSides(base, spanned&^a.code.scalingSides(), "the grid was sized for it; a formula for the grid frees it")
		if per := launch.Dim(perThread[:]...); per != launch.Dim() {
			p.PerThread = launch.Given(per)
			a.infer("each thread covers %s elements", per)
		}
	default:
		a.pinSides(base, a.code.scalingSides(), "what a block covers depends on it in a way that only a formula for the grid can state")
		p.Tile = launch.Given(launch.Dim(tile[:]...))
		a.infer("each block covers a tile of %s", launch.Dim(tile[:]...))
	}
}

// pinSides keeps sides at the length that the division of the problem was found with.
func (a *analysis) pinSides(base launch.Dim3, axes ir.Axes, reason string) {
	for axis, side := range base.Array() {
		if (axes & a.code.threadAxes).Has(axis) && a.Grid == nil {
			a.require(launch.Constraint{Measure: sideMeasures[axis], Relation: launch.Exactly, Value: side, Reason: reason})
		}
	}
}

// step returns how far an access moves, in its own elements, from one block to
// the next, and the elements of its buffer if they are known. A store says more than a load.
func (a *analysis) step(block launch.Dim3, axis int) (step, elements int64) {
	first := a.inner(block)[0].Array()[axis]
	here, next := a.at(block, axis, first).indexed, a.at(block, axis, first+1).indexed
	for _, pc := range slices.Sorted(maps.Keys(here)) {
		in := &a.Program.Instrs[pc]
		moved := int64(next[pc].address-here[pc].address) / int64(in.Bytes)
		if next[pc].address == 0 || next[pc].thread != here[pc].thread || moved <= 0 || step > 0 && in.Kind != ir.Store {
			continue
		}
		step, elements = moved, 0
		if buffer, _ := ir.BufferAt(here[pc].address); buffer >= 0 && buffer < len(a.Binding.Buffers) {
			elements = a.Binding.Buffers[buffer].Bytes / int64(in.Bytes)
		}
		if in.Kind == ir.Store {
			break
		}
	}
	return step, elements
}

// confirmedStep returns the x step of a block if the kernel's bound agrees that it is so many elements, else its side.
func (a *analysis) confirmedStep(block launch.Dim3) int64 {
	step, _ := a.step(block, 0)
	if step <= block.X || step%block.X != 0 {
		return block.X
	}
	if past := a.at(block, 0, (a.extent()[0]-1)/step+1); len(past.indexed) > 0 && past.faults[bufferOverrun] == nil {
		return block.X
	}
	return step
}

// tileSide returns the elements of a block along an axis whose index is not multiplied by its own side.
func (a *analysis) tileSide(block launch.Dim3, axis int) int64 {
	extent, side := a.extent(), block.Array()[axis]
	step, elements := a.step(block, axis)
	var guesses []int64
	if extent[1]*extent[2] == 1 && elements > 0 && step > 0 {
		guesses = append(guesses, int64(math.Round(float64(step)*float64(extent[0])/float64(elements))))
	}
	for _, pitch := range []int64{extent[0] * extent[1], extent[0], extent[1], 1} {
		if step > 0 && pitch > 0 && step%pitch == 0 {
			guesses = append(guesses, step/pitch)
		}
	}
	guesses = slices.DeleteFunc(append(guesses, side, 1), func(tile int64) bool { return tile < 1 })
	// A bound, where there is one, shows which guess is right.
	for _, tile := range guesses {
		last := (extent[axis] - 1) / tile
		if len(a.at(block, axis, last+1).indexed) == 0 && len(a.at(block, axis, max(0, last-1)).indexed) > 0 {
			return tile
		}
	}
	return guesses[0]
}

// checkBound looks at what threads beyond the extent do.
func (a *analysis) checkBound(block launch.Dim3, axis int, stated bool) {
	p, extent, span := &a.report.Problem, a.extent()[axis], a.span(block, axis)
	blocks := (extent-1)/span + 1
	past := a.at(block, axis, blocks)
	if len(past.indexed) == 0 {
		return
	}
	reach := a.reach(block, axis)
	switch times := (reach + extent/2) / extent; {
	case reach == 0 || !a.code.hasBound(axis):
		a.requireWholeBlocks(block, axis, past)
	case a.anyMadeUp():
	case times > 1 && reach == times*extent && times <= launch.WarpSize && !stated && !p.Tile.IsGiven() && len(p.Extent) == 1:
		p.Extent, a.report.Sharing = []int64{reach}, times
		a.infer("%d threads share each element, which makes %s", times, words.Plural(reach, "thread"))
	default:
		a.doubt("The kernel's own bound lets %s work along %s, more than the extent has.", words.Plural(reach, "thread"), axisNames[axis])
	}
}

// requireWholeBlocks is for a kernel that does not check its bound on an axis.
func (a *analysis) requireWholeBlocks(block launch.Dim3, axis int, past *trial) {
	p, extent := a.report.Problem, a.extent()[axis]
	further := a.at(block, axis, (extent-1)/a.span(block, axis)+2).indexed
	var stray *ir.Instr
	for _, pc := range slices.Sorted(maps.Keys(past.indexed)) {
		// A clamped index stays put. The first threads of a block always have elements.
		if in, site := &a.Program.Instrs[pc], past.indexed[pc]; further[pc].address > site.address && site.lastThread[axis] == past.lastThread[axis] && (stray == nil || in.Kind != ir.Load) && !a.code.wraps(in) {
			stray = in
		}
	}
	if stray == nil {
		return
	}
	reason := fmt.Sprintf("%s has no bounds check on %s", a.code.where(stray), axisNames[axis])
	if span := a.span(block, axis); p.Tile.IsGiven() || !a.code.threadAxes.Has(axis) {
		if extent%span != 0 {
			a.doubt("%s, and its blocks of %d elements do not divide %s.", reason, span, words.Count(extent))
		}
		return
	}
	last := a.gridFor(block)
	last = launch.Dim3{X: last.X - 1, Y: last.Y - 1, Z: last.Z - 1}
	certain := !a.Only.IsGiven() || a.prober.run(block, last).faults[bufferOverrun] != nil
	perThread := p.PerThread.Or(launch.Dim()).Array()[axis]
	a.require(launch.Constraint{Measure: sideMeasures[axis], Relation: launch.DivisorOf, Value: max(1, extent/perThread), Reason: reason, Certain: certain && !a.anyMadeUp()})
}

// hasBound reports whether a branch or a guard depends on the block's index along an axis.
func (c *code) hasBound(axis int) bool {
	return slices.ContainsFunc(c.Instrs, func(in ir.Instr) bool { return in.Guard != ir.NoReg && c.flow.Of[in.Guard].Block.Has(axis) })
}

// wraps reports whether a load's index may have been taken modulo the extent.
func (c *code) wraps(load *ir.Instr) bool {
	return load.Kind == ir.Load && slices.ContainsFunc(c.Instrs, func(in ir.Instr) bool {
		return in.Kind == ir.Compute && in.Name() == "rem" && c.flow.Of[in.Src[0]].Block != 0
	})
}
