package rank

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Ranking is the legal launches of a sweep, best first.
type Ranking struct {
	*Sweep
	advisor.Advice
	// timings is nil unless some were given.
	timings *timings
}

// Rank keeps the best few launches, or all for 0. Timings that fit the case decide, and else the model does.
func (s *Sweep) Rank(ctx context.Context, top int) (*Ranking, error) {
	request := s.request()
	request.Top = top
	return s.rank(ctx, request)
}

// RankWith ranks all launches, and one more that the sweep may lack. That is dropped, with a reason, if it is not legal.
func (s *Sweep) RankWith(ctx context.Context, own advisor.Shape) (*Ranking, error) {
	r, err := s.Rank(ctx, 0)
	if err != nil || r.Find(own) >= 0 {
		return r, err
	}
	request := s.request()
	request.Pinned, request.Shapes = nil, []advisor.Shape{own}
	for _, c := range r.Candidates {
		if shape := (advisor.Shape{Block: c.Block}); !slices.Contains(request.Shapes, shape) {
			request.Shapes = append(request.Shapes, shape)
		}
	}
	return s.rank(ctx, request)
}

func (s *Sweep) rank(ctx context.Context, request advisor.Request) (r *Ranking, err error) {
	r = &Ranking{Sweep: s}
	if r.timings, err = s.readTimings(); err != nil {
		return nil, err
	}
	if r.Basis() == result.MeasuredBasis {
		r.Advice, err = r.timings.advise(ctx, request)
	} else {
		r.Advice, err = advisor.Suggest(ctx, request)
	}
	return r, diag.At(s.Site.Position, err)
}

// Basis says what the order rests on.
func (r *Ranking) Basis() string {
	switch {
	case r.timings != nil && r.timings.decide:
		return result.MeasuredBasis
	case r.Scenarios[0].Target.Work != nil:
		return result.TracedBasis
	}
	return result.GenericBasis
}

// Find returns the place of a shape among the candidates, or -1.
func (r *Ranking) Find(shape advisor.Shape) int {
	return slices.IndexFunc(r.Candidates, func(c advisor.Candidate) bool {
		grid := c.Outcomes[0].Launch.Grid
		return c.Block == shape.Block && shape.Grid.Or(grid) == grid
	})
}

// UsualBlock is what the rule of 256 threads gives, on as many axes as the candidates have.
func (r *Ranking) UsualBlock() launch.Dim3 {
	return []launch.Dim3{launch.Dim(256), launch.Dim(16, 16), launch.Dim(8, 8, 4)}[r.Axes()-1]
}

// Axes is the most that a candidate's block has.
func (r *Ranking) Axes() int {
	axes := 1
	for _, c := range r.Candidates {
		axes = max(axes, c.Block.Rank())
	}
	return axes
}

// Slowdown is a candidate's time over the best's, on the basis that decides. It is 0 for one that has no such time.
func (r *Ranking) Slowdown(c advisor.Candidate) float64 {
	if r.Basis() == result.MeasuredBasis {
		return r.timings.timeOf(c).Typical / r.timings.timeOf(r.Candidates[0]).Typical
	}
	return c.Loss / slices.MinFunc(r.Candidates, func(a, b advisor.Candidate) int { return cmp.Compare(a.Loss, b.Loss) }).Loss
}

// Confidence says how far a candidate's estimated time can be trusted.
func (r *Ranking) Confidence(c advisor.Candidate) result.Confidence {
	s := r.Scenarios[c.Worst]
	areRegsEstimated := r.Site.Kernel.On(s.Device).Estimated != "" && !r.Site.Spec.Regs.IsGiven()
	return s.Analysis.Confidence(s.Device, c.Outcomes[c.Worst].Launch, areRegsEstimated)
}

// Shown converts a candidate to what is printed.
func (r *Ranking) Shown(c advisor.Candidate) result.Candidate {
	shown := result.Candidate{
		Block: c.Block.Array(), Layout: string(r.Scenarios[c.Worst].Target.Problem.LayoutOrDefault()),
		Tied: c.Tied, Reasons: NotesOf(c.Reasons), Slowdown: result.UnlessZero(result.Significant(r.Slowdown(c))),
	}
	if r.timings != nil {
		shown.MeasuredUS = result.UnlessZero(r.timings.timeOf(c).Typical)
	}
	for i, o := range c.Outcomes {
		shown.PerDevice = append(shown.PerDevice, result.Outcome{
			Device: r.Scenarios[i].Device.ID, Vars: r.Scenarios[i].Point.ByName(),
			Grid: o.Launch.Grid.Array(), DynamicSmem: o.Launch.DynamicSmem,
			BlocksPerSM: o.Result.Occupancy.BlocksPerSM, Occupancy: o.Result.Occupancy.Occupancy,
			Waves: result.Significant(o.Result.Waves), TimeUS: result.Significant(o.Result.TimeUS),
			Bottleneck: string(o.Result.Bottleneck), Loss: result.Significant(o.Loss),
		})
	}
	shown.Outcome = shown.PerDevice[c.Worst]
	return shown
}

// NotesOf converts the advisor's reasons.
func NotesOf(reasons []advisor.Reason) (notes diag.Notes) {
	for _, reason := range reasons {
		notes = append(notes, diag.Note(reason))
	}
	return notes
}
