package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/rank"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/spec"
	"github.com/gpucfg/gpucfg/internal/words"
)

const defaultTop = 5

// Suggest recommends a grid and a block.
func (s *Session) Suggest(ctx context.Context, asked spec.Spec, files []string) (result.Suggest, error) {
	l, err := s.loadOne(ctx, asked, files)
	if err != nil {
		return result.Suggest{}, err
	}
	sweep, err := rank.NewSweep(ctx, l.With((*spec.Spec).OpenFileShape))
	if err != nil {
		return result.Suggest{}, err
	}
	ranking, err := sweep.Rank(ctx, int(l.Spec.Top.OrElse(defaultTop)))
	if err != nil {
		return result.Suggest{}, err
	}
	return suggestion(ranking), nil
}

func suggestion(ranking *rank.Ranking) result.Suggest {
	r := result.Suggest{
		Envelope: result.NewEnvelope(), Devices: ranking.Site.Fleet.IDs(), Kernel: ranking.Site.KernelName(),
		TimeBasis: result.GenericBasis, Confidence: result.LowConfidence, ExtentAssumed: ranking.IsExtentAssumed,
		Legal: ranking.Legal, Tied: ranking.Tied, Obstacles: rank.NotesOf(ranking.Obstacles), Assumptions: ranking.Assumptions(),
		Candidates: []result.Candidate{}, NeedsHostChange: []result.Candidate{},
		Extent: []int64{}, Snippet: []string{},
	}
	if ranking.Site.Kernel != nil {
		r.Constraints = ranking.Demands()
	}
	if ranking.Current != nil {
		r.Current = new(ranking.Shown(*ranking.Current))
	}
	for _, candidate := range ranking.NeedsHostChange {
		r.NeedsHostChange = append(r.NeedsHostChange, ranking.Shown(candidate))
	}
	for _, candidate := range ranking.Candidates {
		r.Candidates = append(r.Candidates, ranking.Shown(candidate))
	}
	if len(r.Candidates) > 0 {
		describeBest(&r, ranking)
	}
	return r
}

func describeBest(r *result.Suggest, ranking *rank.Ranking) {
	best := ranking.Candidates[0]
	worst := ranking.Scenarios[best.Worst]
	r.Best, r.TimeBasis, r.Snippet = &r.Candidates[0], ranking.Basis(), ranking.Snippet(best)
	r.Extent = append(r.Extent, worst.Extent...)
	if worst.Target.Work == nil {
		return
	}
	r.Confidence = worst.Confidence(best.Outcomes[best.Worst].Launch)
	for _, cure := range worst.Analysis.Tracer.Cures(best.Outcomes[best.Worst].Launch) {
		r.Cures = append(r.Cures, diag.Note(cure))
	}
	if r.TimeBasis == result.TracedBasis {
		bound := fmt.Sprintf(
			"It takes about %s, bound by %s.",
			words.Duration(r.Best.TimeUS),
			result.BoundText(r.Best.Bottleneck),
		)
		r.Best.Reasons = slices.Insert(r.Best.Reasons, 0, diag.Note{Code: diag.Bound, Message: bound})
	}
}
