package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/spec"
	"github.com/gpucfg/gpucfg/internal/trace"
	"github.com/gpucfg/gpucfg/internal/trace/args"
	"github.com/gpucfg/gpucfg/internal/trace/safety"
	"github.com/gpucfg/gpucfg/internal/trace/simt"
	"github.com/gpucfg/gpucfg/internal/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/sim"
)

// study is what a kernel's PTX shows, for one problem and one set of arguments.
type study struct {
	choices args.Report
	safety  safety.Report
	kernel  trace.Kernel
	tracer  *trace.Tracer
	debug   bool
	// assumedSmem says that the dynamic shared memory was taken from the code.
	assumedSmem bool
}

// examine studies the kernel for a description and puts what it finds there.
// It returns nil without PTX. The description's block is open if it has slots.
func (k *builtKernel) examine(ctx context.Context, names *scope, d *description) (*study, error) {
	device, _ := names.device.Get()
	if k.fill(d, device); !k.hasCode(device) {
		return nil, nil
	}
	loaded := k.loaded[device.CC]
	input := safety.Input{Program: loaded.Program}
	var err error
	if input.Problem, err = d.problem(); err != nil || slices.Contains(input.Problem.Extent, 0) {
		return nil, err
	}
	source, _ := d.asked.Get("args")
	list, err := args.Parse(k.arguments, func(text string) (int64, error) { return names.integer(source, text) })
	s := &study{debug: loaded.Debug}
	if err == nil {
		input.Binding, s.choices, err = args.Bind(loaded.Program, list, input.Problem.Extent)
	}
	if err != nil {
		return nil, discreet(d.asked, "args", source.Errorf("%w", err))
	}
	input.MadeUp = s.choices.Wanted
	d.describeLaunch(&input)
	// Devices that share the PTX and the figures share the study.
	key := fmt.Sprintf("%p %v %v %v %v", loaded.Program, input.Binding, input.Problem, d.grid, []any{d.block, d.dynamicSmem, loaded.Regs})
	if known := k.studies[key]; known != nil {
		s = known
	} else if s.safety, err = safety.Analyze(ctx, input); err != nil {
		return nil, err
	}
	s.kernel = trace.Kernel{Program: loaded.Program, Binding: input.Binding, Problem: s.safety.Problem, Regs: loaded.Regs.Or(0)}
	k.studies[key] = s
	s.apply(d)
	return s, nil
}

// integer evaluates a formula within --args.
func (s *scope) integer(source spec.Value, text string) (int64, error) {
	expr, err := formula.Parse(text, formula.Counts)
	if err == nil {
		expr, err = expr.Bind(func(name string) (*formula.Expr, error) { return s.resolve(name, len(s.variables)) })
	}
	if err != nil {
		return 0, err
	}
	if dependsOnShape(expr) {
		return 0, fmt.Errorf("%s depends on the grid or the block, which are being chosen", text)
	}
	value, err := expr.Eval(nil)
	if small, fits := value.Int64(); err != nil || fits {
		return small, err
	}
	return 0, fmt.Errorf("%s does not fit 64 bits in --%s", text, source.Key)
}

// describeLaunch tells the analysis what is fixed of the launch.
func (d description) describeLaunch(input *safety.Input) {
	if !dependsOnShape(d.block...) {
		e := evaluator{asked: d.asked}
		input.Only = e.dims("block", d.block)
	}
	if d.asked.Has("grid") {
		input.Grid = func(block launch.Dim3) launch.Dim3 {
			e := evaluator{asked: d.asked, slots: shapeSlots(launch.Dim(), block)}
			grid := launch.Dim(e.sides("grid", d.grid)...)
			if only, given := input.Only.Get(); given && only != block && len(input.Problem.Extent) > 0 && !input.Problem.GridStride {
				return launch.Dim(0) // that grid was made for another block
			}
			return grid
		}
	}
	if d.dynamicSmem != nil && !input.Only.IsGiven() {
		input.DynamicSmem = func(block launch.Dim3) int64 {
			e := evaluator{asked: d.asked, slots: shapeSlots(launch.Dim(), block)}
			return e.number("dynamic-smem", d.dynamicSmem).Or(0)
		}
	}
}

func (s *study) apply(d *description) {
	d.extent = constants(s.safety.Problem.Extent...)
	s.applyDivision(d)
}

// applyOverRanges keeps the extent's formulas, and leaves out what holds only for the size that was studied.
func (s *study) applyOverRanges(d *description) {
	if s.applyDivision(d); s.safety.Sharing > 1 {
		d.extent = []*formula.Expr{formula.Mul(d.extent[0], formula.Const(s.safety.Sharing))}
	}
	for _, c := range d.found {
		if axis := slices.Index([]launch.Measure{launch.BlockX, launch.BlockY, launch.BlockZ}, c.Measure); c.Relation == launch.DivisorOf && axis >= 0 {
			d.unguarded[axis] = c.Reason
		}
	}
	d.found = slices.DeleteFunc(slices.Clone(d.found), func(c launch.Constraint) bool { return c.Relation == launch.DivisorOf && c.Measure != launch.Threads })
}

func (s *study) applyDivision(d *description) {
	problem := s.safety.Problem
	d.layout, d.gridStride = problem.Layout, problem.GridStride
	if tile, given := problem.Tile.Get(); given && d.tile == nil {
		d.tile = constants(tile.X, tile.Y, tile.Z)[:max(tile.Rank(), min(len(problem.Extent), 3))]
	}
	if per, given := problem.PerThread.Get(); given && d.perThread == nil {
		d.perThread = constants(per.X, per.Y, per.Z)[:per.Rank()]
	}
	if !d.asked.Has("block-rule", "candidates") {
		d.found = s.safety.Constraints
	}
}

// assumeSmem gives a launch that states none the dynamic shared memory that the code uses.
func (s *study) assumeSmem(d *description) {
	if s == nil || d.dynamicSmem != nil {
		return
	}
	if need, uses := s.safety.Smem.Get(); uses {
		d.dynamicSmem, s.assumedSmem = formula.Add(formula.Const(need.Fixed), formula.Mul(formula.Const(need.PerThread), formula.Mul(d.block...))), true
	}
}

// needsValues returns an error that asks for the arguments without which a time would be made up.
func (s *study) needsValues() error {
	if len(s.choices.Wanted) == 0 {
		return nil
	}
	var named, example []string
	for _, c := range s.choices.Wanted {
		named = append(named, fmt.Sprintf("%s (%s)", c.Name(), c.Type))
		item := fmt.Sprintf("%d=VALUE", c.Position)
		if c.Member >= 0 {
			item = fmt.Sprintf("%d={TYPE:VALUE,...}", c.Position)
		}
		example = append(example, item)
	}
	return fmt.Errorf("the kernel's loops or addresses depend on %s, counting from 0; add --args '%s'. It takes %s",
		words.List(named, "and"), strings.Join(slices.Compact(example), ","), args.Signature(s.kernel.Program))
}

type progressKey struct{}

// WithProgress returns a context through which long work reports how much of it is done.
func WithProgress(ctx context.Context, report func(task string, done, all int)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// progressOf returns nil if nobody watches.
func progressOf(ctx context.Context, task string) func(done, all int) {
	report, watched := ctx.Value(progressKey{}).(func(string, int, int))
	if !watched {
		return nil
	}
	return func(done, all int) { report(task, done, all) }
}

func (s *study) works(ctx context.Context, launches []launch.Launch) ([]sim.Work, error) {
	if err := s.needsValues(); err != nil {
		return nil, err
	}
	if s.tracer == nil {
		s.tracer = trace.New(s.kernel)
	}
	works, err := s.tracer.Works(ctx, launches, progressOf(ctx, "Tracing shapes"))
	if errors.As(err, new(*simt.BudgetError)) {
		err = fmt.Errorf("%w. The loop may be endless, or wait for another block or for values that are made up here; "+
			"try smaller --args, or --work to advise without tracing", err)
	}
	return works, err
}
