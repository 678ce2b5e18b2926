package revise

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/rewrite"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/study"
	"github.com/gpucfg/gpucfg/internal/input/build"
	"github.com/gpucfg/gpucfg/internal/input/capture"
	"github.com/gpucfg/gpucfg/internal/model/tie"
	"github.com/gpucfg/gpucfg/internal/model/usual"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// An edit must save leastSavedShare of the kernels' time, and a kernel take leastRebuiltShare of it to be rebuilt.
const leastSavedShare, leastRebuiltShare = 0.01, 0.05

// Found has the lines of each study.
type Found map[*study.Study][]*Line

// Revise finds the lines that made a program's launches, and edits them. A study whose line is edited then has the
// launch that the edit gives as its best.
func (a *Adviser) Revise(ctx context.Context, studies []*study.Study) Found {
	a.begin()
	a.timer = timerOf(studies)
	totalUS := 0.0
	for _, s := range studies {
		totalUS += s.TimeUS
		name := build.PlainName(s.Site.Captured.Kernel.Symbol)
		for _, l := range a.lines {
			if l.kernel().Name == name[strings.LastIndexAny(name, ":.")+1:] && s.Site.Spec.From.IsGiven() {
				l.captured = append(l.captured, s.Shapes...)
			}
		}
	}
	found := Found{}
	var unchanged []*Line
	for _, s := range studies {
		if s.Current == nil || ctx.Err() != nil {
			continue
		}
		found[s] = a.linesOf(ctx, s)
		switch code := s.Reasons[0].Code; {
		case s.Best != nil && s.SavedUS < leastSavedShare*totalUS:
			s.Reasons.Add(diag.NotEdited, "It is not edited, as that saves under 1%% of the kernels' time.")
		case s.Bounds != nil:
			a.writeBounds(s, found[s])
		case s.Best != nil:
			a.writeFastest(ctx, s, found[s])
		case s.Site.Captured.Launch.Overlaps(): // A time alone says little about it.
		case s.TimeUS >= leastRebuiltShare*totalUS && (code == diag.ShapeConstraint || code == diag.AlreadyBest):
			unchanged = append(unchanged, found[s]...)
		}
	}
	a.changeConstants(ctx, unchanged)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		ctx = context.WithoutCancel(ctx) // What was found in time is kept.
	}
	a.finishEdits(ctx)
	for _, s := range studies {
		if found[s] == nil {
			found[s] = slices.DeleteFunc(a.linesNaming(s), func(l *Line) bool { return l.sizeOf(s.Site.Captured.Launch) == nil })
		}
		credit(s, found[s])
		if len(found[s]) == 0 {
			found[s] = a.unmatchedLinesOf(ctx, s)
		}
	}
	return found
}

// timerOf measures a captured launch against its edit, unless its study has.
func timerOf(studies []*study.Study) func(context.Context, *sized, *search.Candidate, *search.Candidate) error {
	return func(ctx context.Context, at *sized, current, other *search.Candidate) error {
		captured := at.captured.Captured
		s := studies[slices.IndexFunc(studies, func(s *study.Study) bool { return s.Site.Captured.Kernel == captured.Kernel })]
		for _, c := range s.Faster {
			isSame := other.Sweep == current.Sweep && c.Outcome().Launch == other.Outcome().Launch
			if isSame && c.Measured.IsKnown() && captured.Launch == s.Site.Captured.Launch {
				current.Measured, other.Measured, other.Speedup = tie.Measured(s.ReplayedUS, s.ReplayedUS), c.Measured, c.Speedup
				return nil
			}
		}
		return s.Time(ctx, captured.Launch, current, other)
	}
}

// writeFastest edits all the lines that may have made a study's launch, with the best launch that suits them all.
func (a *Adviser) writeFastest(ctx context.Context, s *study.Study, lines []*Line) {
	const mostTried = 6
	if len(lines) == 0 || slices.ContainsFunc(lines, func(l *Line) bool { return l.Edits != nil }) {
		return
	}
	obstacle, wording := errors.New("no formula was found for its new grid"), ""
	tried := map[rewrite.Goal]bool{}
	for g := range lines[0].sizeOf(s.Site.Captured.Launch).goalsFor(ctx, s) {
		if tried[g] {
			continue
		}
		tried[g] = true
		changes, err := a.writeEach(ctx, lines, g)
		for _, c := range changes {
			c.adopt()
		}
		if err == nil {
			return
		}
		if wording == "" {
			obstacle, wording = err, " "+inWords(g)
		}
		if len(tried) == mostTried || errors.As(err, new(lineError)) {
			break
		}
	}
	lines[0].Reasons.Add(diag.NotEdited, "It is not edited, as %s.%s", bare(obstacle), wording)
}

// goalsFor yields those of the launches that a study found faster, and then those that the model ranks best.
func (s *sized) goalsFor(ctx context.Context, found *study.Study) iter.Seq[rewrite.Goal] {
	return func(yield func(rewrite.Goal) bool) {
		yieldAll := func(current *search.Candidate, all []*search.Candidate) (goesOn bool) {
			return !slices.ContainsFunc(all, func(c *search.Candidate) bool {
				goals := s.goalsOf(current, c)
				// A grid-stride loop has several, of which the one that was timed comes first.
				slices.SortStableFunc(goals, func(a, b rewrite.Goal) int { return gives(b, current, c) - gives(a, current, c) })
				return slices.ContainsFunc(goals[:min(len(goals), 2)], func(g rewrite.Goal) bool { return !yield(g) })
			})
		}
		merit := func(c *search.Candidate) float64 { return c.Speedup.Likely / (1 + oddness(c.Block)) }
		faster := slices.SortedStableFunc(slices.Values(found.Faster), func(a, b *search.Candidate) int {
			return cmp.Compare(merit(b), merit(a))
		})
		faster = slices.DeleteFunc(faster, func(c *search.Candidate) bool {
			return !usual.IsFamiliar(c.Block) && launch.WarpSize%c.Block.Count() != 0
		})
		if !yieldAll(found.Current, faster[:min(len(faster), mostFromStudy)]) {
			return
		}
		if r, err := s.rank(ctx); err == nil {
			isNoFaster := func(c *search.Candidate) bool { return c.Loss >= r.Current.Loss }
			yieldAll(r.Current, slices.DeleteFunc(r.Candidates, isNoFaster))
		}
	}
}

// mostFromStudy leaves some tries for the usual blocks, which a study may not have timed.
const mostFromStudy = 3

func gives(g rewrite.Goal, current, c *search.Candidate) int {
	if reached(g, []launch.Launch{current.Outcome().Launch})[0].Grid == c.Outcome().Launch.Grid {
		return 1
	}
	return 0
}

// writeEach edits lines together if they are of one function, as they may share their block, and else one by one.
func (a *Adviser) writeEach(ctx context.Context, lines []*Line, g rewrite.Goal) (all []*change, err error) {
	isElsewhere := func(l *Line) bool {
		return l.Position.File != lines[0].Position.File || l.Function != lines[0].Function
	}
	if len(lines) > 1 && !slices.ContainsFunc(lines, isElsewhere) {
		if c, err := a.writeGoal(ctx, lines, g); err == nil {
			return []*change{c}, nil
		}
	}
	for _, l := range lines {
		c, err := a.writeGoal(ctx, []*Line{l}, g)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

// credit gives a study what the edits of its lines gain.
func credit(s *study.Study, lines []*Line) {
	isEdited := len(lines) > 0 && !slices.ContainsFunc(lines, func(l *Line) bool { return l.Edits == nil })
	var times []timed
	for _, l := range lines {
		times = append(times, l.times...)
	}
	indexOf := func(l *capture.Launch) int {
		return slices.IndexFunc(times, func(t timed) bool { return t.captured != nil && t.captured.Captured.Launch == l })
	}
	main := indexOf(s.Site.Captured.Launch)
	if !isEdited || main < 0 {
		for _, l := range lines {
			s.Reasons.Merge(l.Reasons)
		}
		return
	}
	s.Current, s.Best, s.SavedUS, s.Reasons = times[main].current, times[main].other, 0, nil
	for _, one := range s.Shapes {
		l := one.Captured.Launch
		at := indexOf(l)
		if at < 0 {
			continue
		}
		aloneUS := l.CallUS
		if times[at].other.Measured.IsKnown() {
			aloneUS = times[at].current.Measured.Typical
		} else if at == main && l.Overlaps() {
			aloneUS = s.CallAloneUS()
		}
		s.SavedUS += l.SavedUS(aloneUS, times[at].other.Speedup.Likely)
	}
	s.Best.Evidence = diag.SameWrites
	if s.Best.Measured.IsKnown() {
		s.ReplayedUS, s.Best.Evidence = s.Current.Measured.Typical, diag.MeasuredEvidence
		s.Reasons.Add(diag.Measured, "It measured %s, against %s.",
			words.Duration(s.Best.Measured.Typical), words.Duration(s.ReplayedUS))
	} else {
		s.Reasons.Add(diag.EstimatedTiming, "The gain is an estimate, of %s confidence.", s.Best.Confidence())
	}
	s.Reasons.Merge(lines[0].Reasons)
}
