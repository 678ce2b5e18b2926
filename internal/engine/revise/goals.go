package revise

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/rewrite"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// goalsIn returns those of a ranking's proved launches, and whether any promises a gain.
func (s *sized) goalsIn(r *search.Ranking) (goals []rewrite.Goal, promises bool) {
	for _, c := range r.Candidates {
		// Part of a warp only ever suits a size that is known.
		isPartial := c.Block.Count() < launch.WarpSize && len(s.assumed) > 0
		if !c.IsCurrent && c.Evidence == diag.SameWrites && !isPartial {
			goals = append(goals, s.goalsOf(r.Current, c)...)
			promises = promises || r.Current.Loss >= leastGain*c.Loss || len(c.Outcomes) > 1
		}
	}
	return goals, promises
}

// goalsOf says how a candidate's grid follows from the current one. Under a grid-stride loop there are several ways.
func (s *sized) goalsOf(current, c *search.Candidate) (all []rewrite.Goal) {
	own, other := current.Outcomes[0].Launch, c.Outcomes[0].Launch
	reference := c.Sweep.Scenarios[0].Reference
	if reference.GridRule.IsFlat && own.Grid.Rank() > 1 {
		return nil
	}
	scaled := rewrite.Goal{From: own.Block, To: other.Block}
	for axis, span := range reference.GridRule.Spans {
		if times, over := span.Of(own.Block), span.Of(other.Block); times != over {
			scaled.Grid[axis] = rewrite.Side{Times: times, Over: over}
		}
		if blocks, isConstant := s.view.Grid[axis].Small(); !isConstant || blocks > 1 {
			scaled.Rank = axis + 1
		}
	}
	kept, fixed := scaled, scaled
	for axis, blocks := range other.Grid.Array() {
		if !reference.Strided.Has(axis) {
			continue
		}
		kept.Grid[axis], fixed.Grid[axis] = rewrite.Side{}, rewrite.Side{}
		if _, isConstant := s.view.Grid[axis].Small(); isConstant && blocks != own.Grid.Array()[axis] {
			fixed.Grid[axis].Fixed = blocks
		}
	}
	return slices.DeleteFunc([]rewrite.Goal{scaled, kept, fixed}, func(g rewrite.Goal) bool {
		return g.From == g.To && g.Grid == [3]rewrite.Side{}
	})
}

// reached returns the launches that a goal makes of some.
func reached(g rewrite.Goal, launches []launch.Launch) (all []launch.Launch) {
	for _, l := range launches {
		grid := l.Grid.Array()
		for axis, side := range g.Grid {
			if side.Over > 0 {
				grid[axis] = (grid[axis]*side.Times + side.Over - 1) / side.Over
			}
			grid[axis] = cmp.Or(side.Fixed, grid[axis])
		}
		if threads := l.Block.Count(); l.DynamicSmem%threads == 0 {
			l.DynamicSmem = max(l.DynamicSmem, l.DynamicSmem/threads*g.To.Count())
		}
		l.Block, l.Grid = g.To, launch.Dim(grid[:]...)
		all = append(all, l)
	}
	return all
}

func inWords(g rewrite.Goal) string {
	parts := []string{"Use block " + g.To.String()}
	for axis, side := range g.Grid {
		switch name := diag.GridFigure(axis); {
		case side.Fixed > 0:
			parts = append(parts, fmt.Sprintf("set %s to %d", name, side.Fixed))
		case side.Over == 1:
			parts = append(parts, fmt.Sprintf("multiply %s by %d", name, side.Times))
		case side.Over > 0:
			parts = append(parts, fmt.Sprintf("divide by %d in place of %d for %s, rounding up", side.Over, side.Times, name))
		}
	}
	return words.List(parts, "and") + "."
}
