// Package safety finds the block shapes under which a kernel is correct, and
// how its blocks divide the problem.
//
// It runs a block under many shapes and watches for faults. A fault that every
// shape has is not the shape's doing, and is passed over. The constraints are
// the fewest that allow every sound shape and forbid every faulty one.
// docs/safe-shapes.md lists what is found and what is not.
package safety

import (
	"context"
	"slices"

	"github.com/gpucfg/gpucfg/internal/trace/args"
	"github.com/gpucfg/gpucfg/internal/trace/ir"
	"github.com/gpucfg/gpucfg/internal/trace/simt"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// maxSteps is the instructions after which a warp's run is cut short.
const maxSteps = 60_000

// Input is a kernel and what is known of its launch.
type Input struct {
	Program *ir.Program
	Binding args.Binding
	// MadeUp are the values that matter but were guessed. No constraint that rests on one is certain.
	MadeUp []args.Choice
	// Problem has no extent if only the grid is known.
	Problem launch.Problem
	// Grid is nil if the grid covers the extent.
	Grid func(block launch.Dim3) launch.Dim3
	// DynamicSmem is nil if a block can have as much as it needs.
	DynamicSmem func(block launch.Dim3) int64
	// Only is the one block that is in question. The Report is then exact for it.
	Only launch.Optional[launch.Dim3]
}

// Report is what was found.
type Report struct {
	Constraints []launch.Constraint
	// Problem is the Input's, with what the code shows of how it is divided.
	Problem launch.Problem
	// Inferred says what was added to Problem, and Doubts what could not be told.
	Inferred, Doubts []string
	// Sharing, if above 1, is the threads that share an element. The extent then counts threads.
	Sharing int64
	// Rebuild says that the block is a constant of the code.
	Rebuild bool
	// Smem is the dynamic shared memory that the kernel uses, if it uses any.
	Smem launch.Optional[SmemNeed]
}

// SmemNeed is a number of bytes that grows with the block.
type SmemNeed struct{ Fixed, PerThread int64 }

// For returns the bytes for a block.
func (n SmemNeed) For(block launch.Dim3) int64 { return n.Fixed + n.PerThread*block.Count() }

type analysis struct {
	Input
	code   *code
	plan   *simt.Plan
	report Report
	// prober runs the blocks that are not run in parallel.
	prober *prober
	// grids and allowances hold the answers of Grid and DynamicSmem.
	grids      map[launch.Dim3]launch.Dim3
	allowances map[launch.Dim3]int64
}

// Analyze examines a kernel.
func Analyze(ctx context.Context, input Input) (Report, error) {
	a := &analysis{Input: input, report: Report{Problem: input.Problem}, grids: map[launch.Dim3]launch.Dim3{}, allowances: map[launch.Dim3]int64{}}
	a.plan = simt.Prepare(input.Program, simt.Options{AllValues: true, SkipLoops: true, MaxSteps: maxSteps})
	a.code = readCode(input.Program, a.plan.Loops())
	a.prober = a.newProber()
	a.findLayout()
	base := a.ordinaryBlock()
	a.note(base)
	if a.code.isFragile() {
		trials, err := a.tryAll(ctx, a.shapes())
		if err != nil {
			return Report{}, err
		}
		base = a.judge(trials, base)
	}
	a.findDivision(base)
	a.takePrecautions(base)
	return a.report, ctx.Err()
}

// require adds a constraint, unless one that says as much is there.
func (a *analysis) require(c launch.Constraint) {
	if !slices.ContainsFunc(a.report.Constraints, func(old launch.Constraint) bool {
		return old.Measure == c.Measure && (old.Relation == c.Relation && old.Value == c.Value ||
			old.Relation == launch.Exactly && c.Allows(launch.Dim3{X: old.Value, Y: old.Value, Z: old.Value}) && c.Measure != launch.Threads)
	}) {
		a.report.Constraints = append(a.report.Constraints, c)
	}
}

var (
	sideMeasures = [3]launch.Measure{launch.BlockX, launch.BlockY, launch.BlockZ}
	axisNames    = [3]string{"x", "y", "z"}
)
