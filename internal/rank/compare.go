package rank

import (
	"context"
	"errors"

	"github.com/gpucfg/gpucfg/internal/check"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/fleet"
	"github.com/gpucfg/gpucfg/internal/resolve"
	"github.com/gpucfg/gpucfg/internal/spec"
	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Compare estimates a case's own launch against the best that the advisor finds for the same work.
func Compare(ctx context.Context, c *resolve.Case) (comparison *check.Comparison, notes diag.Notes, err error) {
	largest, isLaunched := c.Largest()
	if !isLaunched {
		return nil, nil, nil
	}
	numbers, err := c.Evaluate(largest.Slots())
	if err != nil {
		return nil, nil, err
	}
	if len(largest) > 0 {
		notes.Add(diag.RangeEnds, "--perf compares blocks at %s.", largest)
	}
	if !c.Site.Spec.Extent.IsGiven() && c.Site.Kernel == nil {
		return nil, nil, errors.New("--perf needs --n or --from, to know what another block would have to do")
	}
	own := numbers.Launch
	sweep := &Sweep{
		Site:      c.Site.With(func(s *spec.Spec) { s.OpenShape(); s.Candidates = nil }),
		Narrowing: resolve.Narrowing{Pinned: make([]launch.Optional[int64], own.Block.Rank())},
	}
	s, err := sweep.scenario(ctx, c.Device, largest)
	if err != nil {
		return nil, nil, err
	}
	s = gated([]Scenario{s})[0]
	s.Target.Siblings = nil
	request := advisor.Request{Targets: []advisor.Target{s.Target}, Pinned: sweep.Narrowing.Pinned, Top: 1}
	advice, err := advisor.Suggest(ctx, request)
	if err != nil || len(advice.Candidates) == 0 {
		return nil, notes, err
	}
	best := advice.Candidates[0].Outcomes[0].Launch
	comparison, err = s.compare(ctx, request, own, best)
	notes.Merge(s.Analysis.TimeNotes(best))
	if s.Target.Work == nil {
		notes.Add(diag.KindOfWork, "Without the kernel's PTX, --perf compares typical kernels.")
	}
	notes.Merge(fleet.EstimatedTiming(c.Device))
	return comparison, notes, err
}

// compare returns nil unless the launch loses.
func (s Scenario) compare(ctx context.Context, request advisor.Request, own, best launch.Launch) (*check.Comparison, error) {
	request.Top, request.Shapes = 0, []advisor.Shape{shapeOf(best), shapeOf(own)}
	advice, err := advisor.Suggest(ctx, request)
	if err != nil || len(advice.Candidates) < 2 {
		return nil, err
	}
	loser := advice.Candidates[1]
	l := loser.Outcomes[0].Launch
	if shapeOf(l) != shapeOf(own) {
		return nil, nil
	}
	comparison := &check.Comparison{Best: best, Loss: loser.Loss}
	if s.Target.Contrast != nil {
		comparison.Cause = s.Target.Contrast(l, best)
	}
	return comparison, nil
}

func shapeOf(l launch.Launch) advisor.Shape {
	return advisor.Shape{Block: l.Block, Grid: launch.Given(l.Grid)}
}
