package safety

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gpucfg/gpucfg/pkg/launch"
)

const (
	mostThreads, mostZ = 1024, 64
	// mostHints bounds the sides that are tried because the kernel mentions them.
	mostHints = 12
)

// ordinaryBlock returns a block that the kernel is likely to be run with.
func (a *analysis) ordinaryBlock() launch.Dim3 {
	if required, given := a.Program.RequiredBlock.Get(); given && fits(required) {
		return required
	}
	if only, given := a.Only.Get(); given && fits(only) {
		return only
	}
	sides := [3]int64{1, 1, 1}
	usual := [...][3]int64{{}, {128}, {16, 16}, {8, 8, 4}}[bits.OnesCount8(uint8(a.code.threadAxes))]
	next := 0
	for axis := range sides {
		if a.code.threadAxes.Has(axis) {
			sides[axis], next = usual[next], next+1
		}
	}
	return launch.Dim(sides[:]...)
}

func fits(block launch.Dim3) bool {
	return block.Count() >= 1 && block.Count() <= mostThreads && block.Z <= mostZ
}

// shapes returns the blocks to try: those that an advisor would, and those that the kernel hints at.
func (a *analysis) shapes() []launch.Dim3 {
	if a.Program.RequiredBlock.IsGiven() {
		return []launch.Dim3{a.ordinaryBlock()}
	}
	rank, hints := bits.OnesCount8(uint8(a.code.threadAxes)), a.hints()
	usual := []int64{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}
	switch rank {
	case 1:
		usual = append(usual[3:], 48, 96, 100, 160, 192, 224, 250, 288, 320, 384, 500, 640, 768, 992, 1000)
	case 2:
		usual = append(usual, 3, 6, 12, 24, 48, 96)
	default:
		usual, hints = append(usual[:7], 6), hints[:min(len(hints), 2)]
	}
	shapes := []launch.Dim3{launch.Dim()}
	for axis := range 3 {
		if a.code.threadAxes.Has(axis) {
			shapes = withSides(shapes, axis, slices.Concat(usual, hints))
		}
	}
	shapes = slices.DeleteFunc(shapes, func(block launch.Dim3) bool {
		hinted := slices.Contains(hints, block.X) && (slices.Contains(hints, block.Y) || block.Y == 1)
		return block.Count() > a.Program.MaxThreads.Or(mostThreads) || rank > 1 && block.Count()%launch.WarpSize != 0 && !hinted
	})
	if rank > 1 && a.code.threadAxes.Has(0) {
		shapes = append(shapes, launch.Dim(48), launch.Dim(100), launch.Dim(192), launch.Dim(250))
	}
	if only, given := a.Only.Get(); given && fits(only) {
		shapes = append(shapes, a.withoutUnusedSides(only))
	}
	slices.SortFunc(shapes, func(x, y launch.Dim3) int {
		return cmp.Or(cmp.Compare(a.oddness(x), a.oddness(y)), cmp.Compare(y.X, x.X), cmp.Compare(y.Y, x.Y), cmp.Compare(y.Z, x.Z))
	})
	return slices.Compact(shapes)
}

func (a *analysis) withoutUnusedSides(block launch.Dim3) launch.Dim3 {
	return keeping(block, a.code.threadAxes)
}

func withSides(shapes []launch.Dim3, axis int, lengths []int64) (longer []launch.Dim3) {
	for _, shape := range shapes {
		for _, length := range lengths {
			sides := shape.Array()
			sides[axis] = length
			if fits(launch.Dim(sides[:]...)) {
				longer = append(longer, launch.Dim(sides[:]...))
			}
		}
	}
	return longer
}

// oddness is least for 256 threads in a shape that people write.
func (a *analysis) oddness(block launch.Dim3) float64 {
	threads := block.Count()
	odd := math.Abs(math.Log2(float64(threads)/256)) + float64(bits.OnesCount64(uint64(threads)))*4
	odd += 2 * math.Abs(float64(block.Rank()-max(1, bits.Len8(uint8(a.code.blockAxes)))))
	if block.Rank() > 1 {
		odd += math.Abs(math.Log2(float64(block.X) / 20))
	}
	return odd
}

// hints returns lengths that the kernel mentions: its arrays', factors of its indices, and its arguments.
func (a *analysis) hints() (hints []int64) {
	add := func(value int64) {
		if value > 1 && value <= mostThreads && !slices.Contains(hints, value) && len(hints) < mostHints {
			hints = append(hints, value)
		}
	}
	add(a.Program.MaxThreads.Or(0))
	for pc := range a.Program.Instrs {
		in := &a.Program.Instrs[pc]
		if len(in.Src) < 2 || !a.Program.Regs[in.Src[1]].IsConst {
			continue
		}
		from, value := a.code.flow.Of[in.Src[0]], int64(a.Program.Regs[in.Src[1]].Value)
		switch name := in.Name(); {
		case from.Block == 0 || from.Thread != 0:
		case name == "shl":
			add(1 << (value & 63))
		case name == "mul" || name == "mad":
			add(value)
		}
	}
	for pc := range a.Program.Instrs {
		if in := &a.Program.Instrs[pc]; in.IsAccess() && a.code.symbolOf(in.Address) != nil {
			words := a.code.symbolOf(in.Address).Bytes / int64(in.Bytes)
			add(words)
			if root := int64(math.Sqrt(float64(words))); root*root == words && a.code.threadAxes > 1 {
				add(root)
			}
		}
	}
	for _, field := range a.code.flow.Fields {
		if field.Bytes == wordBytes && field.Offset >= 0 && field.Offset <= int64(len(a.Binding.Params))-wordBytes {
			add(int64(binary.LittleEndian.Uint32(a.Binding.Params[field.Offset:])))
		}
	}
	for _, side := range a.Problem.Extent {
		add(side)
	}
	return hints
}

// gridFor returns the launch's grid, or one that covers the problem.
func (a *analysis) gridFor(block launch.Dim3) launch.Dim3 {
	if a.code.strides && a.code.hasFixedTile() {
		return launch.Dim(2) // so that two blocks show all gaps and overlaps
	}
	if grid, given := a.grids[block]; given {
		return grid
	}
	const most, few = math.MaxInt32, 4
	extent, sides := a.extent(), block.Array()
	for axis := range sides {
		sides[axis] = min(most, (extent[axis]-1)/sides[axis]+1)
		if a.code.blockAxes.Has(axis) && (len(a.Problem.Extent) == 0 || a.code.scaledBy[axis] == 0) {
			sides[axis] = max(sides[axis], few)
		}
	}
	return launch.Dim(sides[:]...)
}

// extent returns the problem's, on the axes of the grid.
func (a *analysis) extent() [3]int64 {
	extent := launch.Dim(a.report.Problem.Extent...)
	if a.report.Problem.LayoutOrDefault() == launch.Flat {
		extent = launch.Dim(extent.Count())
	}
	return [3]int64{max(1, extent.X), max(1, extent.Y), max(1, extent.Z)}
}

// inner returns a block that is likely to be full, and the neighbours whose elements it might take.
func (a *analysis) inner(block launch.Dim3) []launch.Dim3 {
	grid := a.gridFor(block).Array()
	var first [3]int64
	for axis, length := range grid {
		if length > 3 && a.code.scaledBy[axis] != 0 {
			first[axis] = 1
		}
	}
	indices := []launch.Dim3{launch.Dim(first[:]...)}
	for axis, length := range grid {
		if next := first; length > 1 && a.code.blockAxes.Has(axis) && (a.code.scaledBy[axis] == 0 || a.code.strides) && a.code.hasFixedTile() {
			next[axis]++
			indices = append(indices, launch.Dim(next[:]...))
		}
	}
	return indices
}

// note asks the caller's functions about a block, which may not be done in parallel.
func (a *analysis) note(block launch.Dim3) {
	if a.Grid != nil {
		if grid := a.Grid(block); grid.Count() > 0 {
			a.grids[block] = grid
		}
	}
	if a.DynamicSmem != nil {
		a.allowances[block] = a.DynamicSmem(block)
	}
}

func (a *analysis) tryAll(ctx context.Context, shapes []launch.Dim3) ([]*trial, error) {
	const mostWorkers = 8
	for _, block := range shapes {
		a.note(block)
	}
	trials := make([]*trial, len(shapes))
	probers := sync.Pool{New: func() any { return a.newProber() }}
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostWorkers))
	for i, block := range shapes {
		group.Go(func() error {
			p := probers.Get().(*prober)
			defer probers.Put(p)
			trials[i] = p.run(block, a.inner(block)...)
			return ctx.Err()
		})
	}
	return trials, group.Wait()
}
