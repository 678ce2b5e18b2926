package judge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/effect"
	"github.com/gpucfg/gpucfg/internal/analysis/safety"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/ptx/args"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// examination is the run of a case's code at one size, from which the rules get their observations.
type examination struct {
	*resolve.Case
	ctx context.Context // The rules ask about fixes later, through an interface
	// there is the case at point, the size that is run. stated has its launch and problem in numbers.
	there  *resolve.Case
	point  diag.Point
	stated resolve.Numbers
	// reference is nil until one is found, from the problem or else from the launch itself.
	reference *safety.Reference
}

// examineCode runs the kernel's code, if there is any. Over ranges that is done at their largest values.
func examineCode(ctx context.Context, c *resolve.Case) error {
	if c.Site.Kernel.On(c.Device).Program == nil || c.Site.InSource.SkipsCode {
		return nil
	}
	largest, isLaunched := c.Largest()
	if !isLaunched {
		return nil
	}
	x := &examination{Case: c, ctx: ctx, point: largest}
	var err error
	if x.there, x.stated, err = analyzedAt(c, largest); err != nil || x.there.Analysis == nil {
		return err
	}
	analysis := x.there.Analysis
	c.Analysis, c.Notes, c.Code = analysis, x.there.Notes, x
	c.IndexIsExamined = len(analysis.Arguments.Wanted) == 0
	if len(largest) > 0 {
		c.Notes.Add(diag.RangeEnds, "The kernel's code was examined only at %s.", largest)
	}
	if overflow, found := overflowOf(x.there, x.stated.Launch); found {
		c.Extent, c.Code = nil, nil
		return x.observeOverflow(overflow)
	}
	seen := analysis.Examine(x.stated.Launch)
	if c.DynamicSmem == nil || (!c.DynamicSmem.Varies() && !c.Block[0].Varies()) {
		c.UsedSmem = seen.UsedSmem
	}
	if seen.SmemFollowsData {
		c.Notes.Add(diag.MadeUpValues,
			"The kernel's data decides how much dynamic shared memory it uses; the launch's is taken to be enough.")
	}
	if seen.Unfollowed != "" {
		c.Notes.Add(diag.UnprovedShape, "Not all of the kernel was examined: %s.", seen.Unfollowed)
	}
	faults := seen.Faults
	if len(x.stated.Problem.Extent) > 0 {
		faults = x.followDivision(faults)
	}
	for _, f := range faults {
		if f.Rule == safety.KernelShape && f.IsCertain {
			c.UsedSmem = 0 // More of it would not mend a broken block.
		}
		x.observe(f)
	}
	return ctx.Err()
}

func analyzedAt(c *resolve.Case, point diag.Point) (*resolve.Case, resolve.Numbers, error) {
	there, err := c.At(point)
	if err != nil {
		return nil, resolve.Numbers{}, err
	}
	if err := there.Analyze(); err != nil {
		return nil, resolve.Numbers{}, err
	}
	numbers, err := there.Evaluate(nil)
	return there, numbers, err
}

func (x *examination) observe(fault safety.Fault) {
	o := rules.Observation{Finding: findingOf(fault)}
	if fault.Rule == safety.KernelShape {
		verb := "breaks"
		if !fault.IsCertain {
			verb = "may break"
		}
		o.Message = fmt.Sprintf("block %s %s the kernel: %s", x.stated.Launch.Block, verb, fault.Message)
		o.Fix = cmp.Or(x.referenceAsFix(), o.Fix)
	}
	if len(x.point) > 0 && fault.Rule != safety.GridBarrier {
		o.Where, o.IsSample = resolve.Compared(x.point, formula.Equal), true
	}
	x.Observed = append(x.Observed, o)
}

// findingOf makes an error of a fault that is certain, and a warning of any other.
func findingOf(fault safety.Fault) diag.Finding {
	verdict := diag.OK
	switch {
	case fault.IsCertain:
		verdict = diag.Wrong
	case fault.DependsOnData:
		verdict = diag.Unknown
	}
	return rules.NewFinding(string(fault.Rule), verdict, fault.Message, fault.Fix)
}

// referenceAsFix offers the reference that the problem gave, if the device takes it.
func (x *examination) referenceAsFix() (fix diag.Fix) {
	r, own := x.reference, x.stated.Launch
	if r == nil || r.IsDoubtful || r.Launch.Block == own.Block {
		return fix
	}
	l := own
	l.Block, l.Grid = r.Launch.Block, r.Launch.Grid
	if r.Strided != 0 && r.Strided == r.Axes() {
		l.Grid = own.Grid
	}
	need := x.Analysis.SmemNeed(l)
	if need.FollowsData {
		need = safety.SmemNeed{}
	}
	l.DynamicSmem = max(own.DynamicSmem, need.Fixed+need.PerThread*l.Block.Count())
	refusals, err := Refusals(rules.Plain(x.Device, x.stated.Kernel, l, launch.Optional[launch.Problem]{}))
	if err != nil || len(refusals) > 0 {
		return fix
	}
	if !x.Analysis.Compare(r, l).IsProved() {
		return fix
	}
	fix.Block = launch.Given(l.Block)
	if len(x.point) > 0 {
		fix.Suffix = ", with a grid to match"
	} else {
		fix.Grid = launch.Given(l.Grid)
	}
	if l.DynamicSmem > own.DynamicSmem {
		fix.Suffix += fmt.Sprintf(" and %s of dynamic shared memory", words.Bytes(l.DynamicSmem))
	}
	if r.HasResultPerBlock() && l.Grid != own.Grid {
		fix.Suffix += "; each block writes one result, so change the host code to match"
	}
	return fix
}

// withAmpleSmem keeps a lack of dynamic shared memory out of a comparison, since that has its own rule.
func withAmpleSmem(l launch.Launch) launch.Launch {
	l.DynamicSmem = effect.AmpleSmem
	return l
}

// followDivision finds how the kernel divides the problem, for the rule about coverage.
// It also compares the launch's block with the reference's.
func (x *examination) followDivision(faults []safety.Fault) []safety.Fault {
	own, problem := x.stated.Launch, x.stated.Problem
	isStated := problem.Tile.IsGiven() || problem.PerThread.IsGiven()
	query := safety.Query{Extent: problem.Extent, IsExtentGiven: true}
	if isStated {
		query.Stated = launch.Given(problem)
	}
	if own.Block.Count() >= 1 && own.Block.Count() <= x.Device.MaxThreadsPerBlock {
		query.Own = launch.Given(own)
	}
	r, err := x.Analysis.FromProblem(x.ctx, query)
	if err != nil {
		if !isStated {
			x.leaveCoverageOpen(err.Error())
		}
		return faults
	}
	x.reference = r
	if !isStated {
		x.Notes.Merge(resolve.DivisionNotes(r, problem.Extent))
		x.Restate(r)
	}
	has := func(rule safety.Rule) bool {
		return slices.ContainsFunc(faults, func(f safety.Fault) bool { return f.Rule == rule && f.IsCertain })
	}
	if has(safety.OutOfBounds) {
		x.Unguarded = [3]string{}
	}
	if !query.Own.IsGiven() || has(safety.KernelShape) {
		return faults
	}
	own.Grid = r.Grid(own.Block)
	switch c := x.Analysis.Compare(r, withAmpleSmem(own)); c.Verdict {
	case safety.Unproved, safety.Undecided:
		x.leaveCoverageOpen(c.Why)
	case safety.Differs:
		faults = slices.DeleteFunc(slices.Clone(faults),
			func(f safety.Fault) bool { return f.Rule == safety.KernelShape })
		faults = append(faults, safety.Fault{
			Rule: safety.KernelShape, Message: fmt.Sprintf("unlike with block %s, %s", r.Launch.Block, c.Why),
			Fix: "make the kernel handle this block", IsCertain: c.Loses && len(x.Analysis.Arguments.Wanted) == 0,
		})
	}
	return faults
}

func (x *examination) leaveCoverageOpen(why string) {
	fix := "say what a block covers with " + x.Audience.Name("tile")
	if slices.ContainsFunc(x.there.Analysis.Binding.Buffers, func(b args.Buffer) bool { return b.Bytes == 0 }) {
		fix += ", or give the size of each buffer in " + x.Audience.Name("args")
	}
	x.Extent = nil
	f := rules.NewFinding(rules.Coverage, diag.Unknown, "whether the launch covers the extent could not be shown: "+why, fix)
	x.Observed = append(x.Observed, rules.Observation{Finding: f})
}

// referenceForFixes takes the launch itself where the problem gave none.
func (x *examination) referenceForFixes() *safety.Reference {
	const mostRunnable = 4096
	own := x.stated.Launch
	isRunnable := own.Grid.Count() >= 1 && own.Block.Count() >= 1 && own.Block.Count() <= mostRunnable &&
		own.Grid.X <= math.MaxUint32
	isWrong := slices.ContainsFunc(x.Observed, func(o rules.Observation) bool { return o.Verdict.Fails() })
	if x.reference == nil && isRunnable && !isWrong && len(x.Analysis.Arguments.Wanted) == 0 {
		x.reference, _ = x.Analysis.FromCurrent(x.ctx, withAmpleSmem(own)) // it fails only when the work is cancelled
	}
	return x.reference
}

// Grid implements rules.Code.
func (x *examination) Grid(block launch.Dim3) (launch.Dim3, bool) {
	r := x.referenceForFixes()
	if r == nil || r.Strided != 0 {
		return launch.Dim3{}, false
	}
	return r.Grid(block), true
}

// Confirms implements rules.Code.
func (x *examination) Confirms(l launch.Launch) bool {
	r := x.referenceForFixes()
	return r != nil && len(x.point) == 0 && x.Analysis.Compare(r, l).Verdict == safety.Same
}

// overflowOf looks for an argument that cannot hold the extent, and for an index that wraps inside the kernel.
func overflowOf(c *resolve.Case, l launch.Launch) (safety.Fault, bool) {
	if c.Analysis == nil || c.Site.InSource.SkipsWraps {
		return safety.Fault{}, false
	}
	if message := c.Analysis.Overflow(); message != "" {
		return safety.Fault{Message: message, Fix: "pass the size in 64 bits, and index in 64 bits"}, true
	}
	return c.Analysis.FindWrap(l)
}

// observeOverflow bisects each variable in turn for the first values at which the index still overflows.
func (x *examination) observeOverflow(found safety.Fault) error {
	first, earlier := x.point, formula.Const(1)
	for variable, domain := range x.Space.Domains {
		slot := formula.Slot(variable, domain.Name)
		for fine := domain.Low - 1; first[variable].Value-fine > 1; {
			middle := fine + (first[variable].Value-fine)/2
			point, isLaunched := x.LargestWhere(formula.And(earlier, formula.LessEq(slot, formula.Const(middle))))
			if !isLaunched || point[variable].Value > middle {
				fine = middle
				continue
			}
			there, numbers, err := analyzedAt(x.Case, point)
			if err != nil {
				return err
			}
			if f, overflows := overflowOf(there, numbers.Launch); overflows {
				first, found = point, f
			} else {
				fine = middle
			}
		}
		earlier = formula.And(earlier, formula.Equal(slot, formula.Const(first[variable].Value)))
	}
	found.Rule, found.IsCertain = safety.IndexOverflow, true
	x.Observed = append(x.Observed, rules.Observation{
		Finding: findingOf(found), Where: resolve.Compared(first, formula.LessEq), IsSample: len(first) > 1,
	})
	return nil
}
