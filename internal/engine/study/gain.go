package study

import (
	"context"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

func (s *Study) recommend(best *search.Candidate) {
	l := s.Site.Captured.Launch
	s.Best, s.SavedUS = best, l.SavedUS(s.CallAloneUS(), best.Speedup.Likely)
	if l.Overlaps() && s.SavedUS < leastShare*l.TimeUS() {
		s.Best, s.Bounds, s.SavedUS, s.Reasons = nil, nil, 0, nil
		s.Reasons.Add(diag.AlreadyBest,
			"Alone it could be faster, but it runs beside other kernels, and the GPU would be busy for as long.")
		return
	}
	s.Faster = slices.Concat([]*search.Candidate{best}, s.Faster)
}

// creditOtherShapes estimates what the best block gains in the kernel's other launches that have the same block.
func (s *Study) creditOtherShapes(ctx context.Context) {
	const mostShapes = 8
	studied := s.Site.Captured.Launch
	calls := studied.Calls
	for _, one := range s.Shapes[:min(len(s.Shapes), mostShapes)] {
		l := one.Captured.Launch
		isAlike := l != studied && l.Block == studied.Block && one.Call() != nil && l.Refused == 0 && !l.Varies
		if !isAlike || s.Bounds != nil || s.Best.Block.Array() == l.Block {
			continue
		}
		if speedup, err := s.speedupOf(ctx, one); err == nil {
			s.SavedUS, calls = s.SavedUS+l.SavedUS(l.CallUS, min(speedup, s.Best.Speedup.Likely)), calls+l.Calls
		}
	}
	if calls < s.Calls {
		s.Reasons.Add(diag.CurrentLaunch, "This is for %s of its %s; the others have other shapes.",
			words.Count(calls), words.Plural(s.Calls, "call"))
	}
}

func (s *Study) speedupOf(ctx context.Context, other site.Site) (float64, error) {
	l, err := s.runner.Judge.Resolver.Load(ctx, other)
	if err != nil {
		return 0, err
	}
	trial, err := search.NewTrial(ctx, l, false)
	if err != nil {
		return 0, err
	}
	c, err := trial.TimeBlock(ctx, s.Best.Block)
	if err != nil {
		return 0, err
	}
	return c.Speedup.Likely, nil
}
