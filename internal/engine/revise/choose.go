package revise

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/diagnosis"
	"github.com/gpucfg/gpucfg/internal/analysis/safety"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/model/usual"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// merit is the gain, less a little for what a reviewer would ask about, so that a tie goes to the usual launch.
func (w *weighing) merit() float64 {
	const perFixedSide = 0.02
	penalty := oddness(w.goal.To)
	for _, side := range w.goal.Grid {
		if side.Fixed > 0 {
			penalty += perFixedSide
		}
	}
	return w.gain() / (1 + penalty)
}

// oddness is the share by which a block must be faster than the most usual one to be chosen.
func oddness(block launch.Dim3) float64 {
	const perDoubling, partialWarp, noPowerOfTwo = 0.03, 0.2, 0.08
	share := perDoubling * usual.Distance(block)
	switch {
	case block.Count() < launch.WarpSize:
		share += partialWarp
	case !usual.IsPowerOfTwo(block):
		share += noPowerOfTwo
	}
	return share
}

// chooseAmong takes the best goal that can be written, or else the best that is proved.
func (l *Line) chooseAmong(ctx context.Context, all []weighing) error {
	const mostTried = 8
	var best *weighing
	var obstacle, unproved error
	for _, w := range all[:min(len(all), mostTried)] {
		if !w.isProved(ctx) {
			continue
		}
		c, err := l.adviser.writeGoal(ctx, []*Line{l}, w.goal)
		if err == nil {
			c.adopt()
			return nil
		}
		unproved = cmp.Or(unproved, err)
		if best == nil && !errors.As(err, new(unprovedError)) && w.holdsBeyondDefaults(ctx) {
			best, obstacle = &w, err
		}
		if best != nil && errors.As(err, new(lineError)) {
			break
		}
	}
	if best != nil {
		l.Reasons = nil
		l.recommend(best.times, "Proved for any data, at the sizes that were timed.")
		l.Reasons.Add(diag.NotEdited, "It is not edited, as %s. %s", bare(obstacle), inWords(best.goal))
	}
	if best == nil && unproved != nil {
		l.Reasons.Add(diag.NotEdited, "A launch that is faster at one size is not advised, as %s.", bare(unproved))
		for _, inst := range l.weighedInstances() {
			inst.Reasons = slices.DeleteFunc(inst.Reasons, func(n diag.Note) bool { return n.Code == diag.AlreadyBest })
		}
	}
	return ctx.Err()
}

func (w *weighing) isProved(ctx context.Context) bool {
	return !slices.ContainsFunc(w.times, func(t timed) bool {
		trial, _ := t.trial(ctx, false) // It was timed.
		return trial.Prove(reached(w.goal, trial.Launches())).Verdict != safety.Same
	})
}

// holdsBeyondDefaults is false for a goal that may be right only at sizes or arguments that were made up.
func (w *weighing) holdsBeyondDefaults(ctx context.Context) bool {
	s := w.times[0].sized
	trial, _ := s.trial(ctx, false) // It was timed.
	inst := s.instance
	switch {
	case trial.Prove(reached(w.goal, trial.Launches())).HoldsAtAnySize:
		return true
	case inst.guessesArguments(s.view):
		return false
	case len(s.assumed) == 0:
		return true
	}
	probes := inst.sizerOf(s.view).probes(forSizes, trial.Scenarios[0].Analysis.Thresholds())
	return len(probes) <= mostProbes && !slices.ContainsFunc(probes, func(p point) bool {
		if !p.hasBlock(w.goal.From) {
			return false
		}
		own, err := (&sized{point: p, instance: inst}).trial(ctx, false)
		if err != nil {
			return !errors.As(err, new(search.RejectedError))
		}
		return own.Prove(reached(w.goal, own.Launches())).Verdict != safety.Same
	})
}

// recommend gives each instance the launch at the size at which it gains most.
func (l *Line) recommend(times []timed, evidence string) {
	l.times = times
	for _, inst := range l.Instances {
		inst.Best = nil
	}
	for _, t := range times {
		inst := t.instance
		if inst.line != l || !t.isMain || (inst.Best != nil && inst.Best.Speedup.Likely >= t.other.Speedup.Likely) {
			continue
		}
		inst.Current, inst.Best, inst.Sizes, inst.Reasons = t.current, t.other, t.describe(), nil
		inst.Best.Evidence, inst.Diagnosis = diag.SameWrites, t.other.Diagnose(diagnosis.Seen{})
		if t.other.Measured.IsKnown() {
			inst.Best.Evidence = diag.MeasuredEvidence
		}
	}
	l.Reasons.Add(diag.EvidencePoint, "%s", evidence)
}
