package command

import (
	"context"
	"fmt"

	"github.com/gpucfg/gpucfg/internal/analysis/diagnosis"
	"github.com/gpucfg/gpucfg/internal/command/convert"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

const defaultTop = 5

// Suggest recommends a grid and a block.
func (s *Session) Suggest(ctx context.Context, asked spec.Spec, files []string) (result.Suggest, error) {
	if err := refuseEditing(&asked); err != nil {
		return result.Suggest{}, err
	}
	one, err := s.one(ctx, asked, files)
	if err != nil {
		return result.Suggest{}, err
	}
	return s.suggest(ctx, one, search.QuestionOf(&one.Spec.Options, defaultTop))
}

func (s *Session) suggest(ctx context.Context, one site.Site, q search.Question) (result.Suggest, error) {
	if one.IsKernelUnread && !one.Spec.BlockRule.IsGiven() && !one.Spec.Candidates.IsGiven() {
		return result.Suggest{}, diag.At(one.Position, fmt.Errorf(
			"the code of %s was not read, and another launch may break it; give its build with --from, "+
				"put nvcc on PATH if it is C++, or say which blocks are right with --block-rule", one.Name))
	}
	ranking, err := s.searcher.Rank(ctx, one, q)
	if err != nil {
		return result.Suggest{}, err
	}
	return suggestion(ranking), nil
}

func suggestion(ranking *search.Ranking) result.Suggest {
	r := result.Suggest{
		Cures:    []result.Cure{},
		Envelope: result.NewEnvelope(), Devices: ranking.Fleet.IDs(),
		TimeBasis: diag.GenericBasis, Confidence: diag.LowConfidence,
		Candidates: candidates(ranking.Candidates), NeedsHostChange: candidates(ranking.NeedsHostChange),
		Unproved: candidates(ranking.Unproved),
		Current:  convert.Candidate(ranking.Current), Variants: convert.Variants(ranking.Variants),
		Legal: ranking.Legal, Tied: ranking.Tied, Extent: []int64{}, Snippet: []string{},
		Obstacles: ranking.Obstacles, Assumptions: ranking.Assumptions(ranking.Best()),
	}
	if ranking.Sweep == nil {
		return r
	}
	r.Kernel, r.ExtentAssumed = ranking.Site.KernelName(), ranking.IsExtentAssumed
	if ranking.Variants != nil {
		r.LeftOut = ranking.Variants.LeftOut()
	} else {
		r.CurrentFaults, r.Constraints = ranking.Rejections, ranking.Demands()
	}
	if best := ranking.Best(); best != nil {
		r.Best, r.TimeBasis = &r.Candidates[0], ranking.Basis
		describeBest(&r, best)
	}
	return r
}

func candidates(all []*search.Candidate) []result.Candidate {
	converted := []result.Candidate{}
	for _, c := range all {
		converted = append(converted, *convert.Candidate(c))
	}
	return converted
}

func describeBest(r *result.Suggest, best *search.Candidate) {
	worst := best.Scenario()
	r.Snippet, r.Extent = best.Snippet(), append(r.Extent, worst.Extent...)
	if scope := best.HoldsFor(); scope != "" {
		r.HoldsFor = &scope
	}
	if worst.Target.Work == nil {
		return
	}
	r.Confidence, r.TimeFollowsData = best.Confidence(), best.TimeFollowsData()
	if d := convert.Diagnosis(best.Diagnose(diagnosis.Seen{})); d != nil {
		r.Cures = d.Cures
	}
	if r.TimeFollowsData {
		r.Best.Reasons = search.WithoutTimes(best.Notes)
	} else if r.TimeBasis == diag.TracedBasis {
		r.Best.Reasons = nil
		r.Best.Reasons.Add(diag.Bound, "It takes about %s, bound by %s.",
			words.Duration(r.Best.TimeUS), diag.BoundText(r.Best.Bottleneck))
		r.Best.Reasons = append(r.Best.Reasons, best.Notes...)
	}
}
