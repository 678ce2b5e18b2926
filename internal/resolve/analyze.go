package resolve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/kernel"
	"github.com/gpucfg/gpucfg/internal/spec"
	"github.com/gpucfg/gpucfg/internal/trace/args"
	"github.com/gpucfg/gpucfg/internal/trace/safety"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Analyze examines the kernel's code, if there is any, and adds to the case what it shows.
// Over ranges that is done at their largest values, and only what does not depend on the size is kept.
func (c *Case) Analyze(ctx context.Context) error {
	if c.Site.Kernel.On(c.Device).Program == nil {
		return nil
	}
	if len(c.Space.Domains) == 0 {
		return diag.At(c.Site.Position, c.analyzeOneSize(ctx))
	}
	largest, isLaunched := c.Largest()
	if !isLaunched {
		return nil
	}
	there, err := c.Site.Case(c.Device, Binding{At: largest})
	if err != nil {
		return err
	}
	if err := there.Analyze(ctx); err != nil || there.Analysis == nil {
		return err
	}
	c.Analysis, c.Notes = there.Analysis, there.Notes
	c.applyOverRanges()
	c.Notes.Add(diag.RangeEnds, "The kernel's code was examined only at %s.", largest)
	if c.DynamicSmem == nil || !c.DynamicSmem.Varies() {
		c.UsedSmem = there.UsedSmem // It was seen at one size only.
	}
	return nil
}

func (c *Case) analyzeOneSize(ctx context.Context) error {
	var e evaluator
	query := kernel.Query{Audience: c.Audience, Shape: fmt.Sprint(c.Grid, c.Block, c.DynamicSmem)}
	query.Problem = c.problem(&e)
	if e.err != nil || slices.Contains(query.Problem.Extent, 0) {
		return e.err
	}
	list, err := c.Arguments()
	if err == nil {
		query.Binding, query.Arguments, err = args.Bind(c.Site.Kernel.On(c.Device).Program, list, query.Problem.Extent)
	}
	if err != nil {
		return c.Site.ArgumentError(err)
	}
	c.describeShape(&query.Input)
	if c.Analysis, err = c.Site.Kernel.Analyze(ctx, c.Device, query); err != nil {
		return err
	}
	c.Notes = c.Analysis.Notes()
	c.Extent = formula.Consts(c.Analysis.Safety.Problem.Extent...)
	c.applyDivision()
	if need, _ := c.Analysis.Safety.Smem.Get(); len(c.Analysis.Arguments.Wanted) == 0 {
		c.UsedSmem = need.Fixed
	}
	return nil
}

// Arguments parses the kernel's arguments, whose formulas see the names of the case.
func (c *Case) Arguments() (args.List, error) { return args.Parse(c.Site.Kernel.Args, c.names.integer) }

// ArgumentError places a fault in the kernel's arguments.
func (l *Loaded) ArgumentError(cause error) error {
	source := l.Spec.Args.Or("args", l.Audience)
	err := source.Errorf("%w", cause)
	if l.Spec.Args.Value.File == "" {
		return err
	}
	return l.Spec.Discreet(err, source)
}

// integer evaluates a formula among the arguments.
func (s *scope) integer(text string) (int64, error) {
	expr, err := formula.Parse(text, formula.Counts)
	if err == nil {
		expr, err = expr.Bind(func(name string) (*formula.Expr, error) { return s.resolve(name, len(s.variables)) })
	}
	if err != nil {
		return 0, err
	}
	if HasSlots(expr) {
		return 0, fmt.Errorf("%s depends on the grid or the block, which are being chosen", text)
	}
	value, err := expr.Eval(nil)
	if small, fits := value.Int64(); err != nil || fits {
		return small, err
	}
	return 0, fmt.Errorf("%s does not fit 64 bits", text)
}

// describeShape tells the analysis what is fixed of the launch.
func (c *Case) describeShape(input *safety.Input) {
	if !HasSlots(c.Block[:]...) {
		input.Only = new(evaluator).dims(nil, c.Block[:])
	}
	if c.Site.Spec.Grid.IsGiven() {
		input.Grid = func(block launch.Dim3) launch.Dim3 {
			if input.Only.Or(block) != block && len(input.Problem.Extent) > 0 && !input.Problem.GridStride {
				return launch.Dim(0) // that grid was made for another block
			}
			grid, _ := c.GridUnder(block) // the rules report a fault in it
			return grid
		}
	}
	if smem := c.DynamicSmem; smem != nil && !input.Only.IsGiven() {
		input.DynamicSmem = func(block launch.Dim3) int64 {
			e := evaluator{slots: ShapeSlots(launch.Dim(), block)}
			return e.number(nil, smem).Or(0)
		}
	}
}

// applyOverRanges keeps the extent's formulas, and leaves out what holds only for the size that was examined.
func (c *Case) applyOverRanges() {
	c.applyDivision()
	if sharing := c.Analysis.Safety.Sharing; sharing > 1 {
		c.Extent = spec.Axes{formula.Mul(c.Extent[0], formula.Const(sharing))}
	}
	var kept []launch.Constraint
	for _, constraint := range c.Constraints {
		axis := slices.Index([]launch.Measure{launch.BlockX, launch.BlockY, launch.BlockZ}, constraint.Measure)
		if constraint.Relation == launch.DivisorOf && axis >= 0 {
			c.Unguarded[axis] = constraint.Reason
		} else {
			kept = append(kept, constraint)
		}
	}
	c.Constraints = kept
}

func (c *Case) applyDivision() {
	problem := c.Analysis.Safety.Problem
	c.Layout, c.GridStride = problem.Layout, problem.GridStride
	if tile, given := problem.Tile.Get(); given && c.Tile == nil {
		c.Tile = formula.Consts(tile.X, tile.Y, tile.Z)[:max(tile.Rank(), min(len(problem.Extent), 3))]
	}
	if per, given := problem.PerThread.Get(); given && c.PerThread == nil {
		c.PerThread = formula.Consts(per.X, per.Y, per.Z)[:per.Rank()]
	}
	if len(c.Constraints) == 0 && !c.Site.Spec.BlockRule.IsGiven() && !c.Site.Spec.Candidates.IsGiven() {
		c.Constraints = c.Analysis.Safety.Constraints
	}
}

// AssumeSmem gives a launch that states none the dynamic shared memory that the code uses.
func (c *Case) AssumeSmem() {
	if c.Analysis == nil || c.DynamicSmem != nil {
		return
	}
	need, uses := c.Analysis.Safety.Smem.Get()
	if !uses {
		return
	}
	c.DynamicSmem = formula.Add(formula.Const(need.Fixed), formula.Mul(formula.Const(need.PerThread), formula.Mul(c.Block[:]...)))
	text := strings.TrimPrefix(strings.TrimSuffix(fmt.Sprintf("%d*threads+%d", need.PerThread, need.Fixed), "+0"), "0*threads+")
	c.Notes.Add(diag.InferredProblem, "The code uses %s '%s'.", c.Audience.Name("dynamic-smem"), text)
}
