package rank

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/gpucfg/gpucfg/internal/snippet"
	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Snippet writes out the best candidate for the largest problem and the most
// folded grid. Where the lines hold only for that target, they name it.
func (r *Ranking) Snippet() []string {
	best := r.Candidates[0]
	at := r.mostGeneral(best)
	s, outcome := r.Scenarios[at], best.Outcomes[at]
	hasOwnGrids := slices.ContainsFunc(r.Narrowing.Shapes, func(shape advisor.Shape) bool { return shape.Grid.IsGiven() })
	// The kernel's own n may then count something other than threads.
	sharesElements := s.Analysis != nil && s.Analysis.Safety.Sharing > 1
	source := snippet.Source{
		Launch: outcome.Launch, Problem: s.Target.Problem, MaxDynamicSmem: outcome.Kernel.MaxDynamicSmem,
		FixedGrid: s.Target.Grid != nil || hasOwnGrids || sharesElements, Target: s.Target.Name, Kernel: r.Site.KernelName(),
	}
	for _, other := range best.Outcomes {
		source.Others = append(source.Others, other.Launch)
	}
	return snippet.Lines(r.Site.Spec.Lang.Value, source)
}

func (r *Ranking) mostGeneral(c advisor.Candidate) int {
	extent := func(i int) *big.Int { return launch.Dim(r.Scenarios[i].Target.Problem.Extent...).Total() }
	at := c.Worst
	for i, outcome := range c.Outcomes {
		grid, chosen := outcome.Launch.Grid, c.Outcomes[at].Launch.Grid
		// The largest grid fills every device, but only the smallest cooperative one fits them all.
		bySize := grid.Total().Cmp(chosen.Total())
		if outcome.Launch.Cooperative {
			bySize = -bySize
		}
		if cmp.Or(extent(i).Cmp(extent(at)), grid.Rank()-chosen.Rank(), bySize) > 0 {
			at = i
		}
	}
	return at
}
