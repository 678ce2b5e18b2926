package revise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/diagnosis"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/rewrite"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

const (
	// An estimate must promise leastGain, and save leastSavedUS, to be worth an edit.
	leastGain, leastSavedUS = 1.1, 1
	// A loss counts from mostLoss and leastLostUS on. Less is a tie.
	mostLoss, leastLostUS = 1.03, 0.2
	// mostWeighed is how many instances of a line are timed. The others are only proved.
	mostWeighed = 4
)

// chooseSizes gives each instance the points at which it is weighed.
func (l *Line) chooseSizes() error {
	const mostViews, mostMain, mostOthers = 12, 4, 5
	views, hasCalls := l.views(), len(live(l.Calls)) > 0
	if slices.ContainsFunc(live(l.Launches), l.hasDeclaredInput) {
		views, hasCalls = live(l.Launches), false
	}
	for _, inst := range l.Instances {
		var main, others []*sized
		for _, view := range spread(inst.served(views), mostViews) {
			points, err := inst.sizerOf(view).weighed(l)
			if err != nil {
				return err
			}
			for _, p := range points {
				// Where callers show the sizes, a default is only one that must not lose.
				p.isMain = p.isMain && (len(view.Callers) > 0 || !hasCalls || p.assumed == nil)
				s := &sized{point: p, instance: inst, weight: 1}
				if p.isMain {
					main = append(main, s)
				} else {
					others = append(others, s)
				}
			}
		}
		inst.sizes = append(spread(distinct(main), mostMain), spread(distinct(others), mostOthers)...)
	}
	if l.captured != nil {
		l.takeCapturedSizes()
	}
	return nil
}

func (l *Line) hasDeclaredInput(view *source.Launch) bool {
	return slices.ContainsFunc(slices.Concat(view.Inputs, view.ArgumentInputs), func(in source.Input) bool {
		_, isDeclared := l.Declared(&in)
		return isDeclared
	})
}

// distinct puts the largest launch first, and drops those that are like an earlier one.
func distinct(all []*sized) (kept []*sized) {
	slices.SortStableFunc(all, func(a, b *sized) int { return cmp.Compare(b.threads(), a.threads()) })
	seen := map[string]bool{}
	for _, s := range all {
		var figures []int64
		for _, e := range append(s.view.Figures(), s.instance.wanted(s.view)...) {
			value := s.of(e)
			figures = append(figures, value)
		}
		if key := fmt.Sprint(figures); !seen[key] {
			seen[key], kept = true, append(kept, s)
		}
	}
	return kept
}

func (l *Line) weighedInstances() []*Instance {
	return l.Instances[:l.weighed]
}

// weighedSizes drops those at which the launch is refused or wrong, since the program does not use them.
func (l *Line) weighedSizes(ctx context.Context, isForBuilds bool) (all []*sized, err error) {
	for _, inst := range l.weighedInstances() {
		for _, s := range inst.sizes {
			_, err := s.trial(ctx, isForBuilds)
			if err == nil {
				all = append(all, s)
			} else if !errors.As(err, new(search.RejectedError)) {
				return nil, err
			}
		}
	}
	return all, nil
}

// findBest ranks each instance at its main sizes, and takes the best launch that loses nowhere.
func (l *Line) findBest(ctx context.Context) error {
	var goals []rewrite.Goal
	isPromising := false
	for _, inst := range l.weighedInstances() {
		own, promises, err := inst.rank(ctx)
		if err != nil {
			inst.Reasons.Add(diag.NotStudied, "%s", diag.Sentence(bare(err)))
		}
		goals, isPromising = append(goals, own...), isPromising || promises
	}
	for _, inst := range l.Instances[len(l.weighedInstances()):] {
		inst.Reasons.Add(diag.NotStudied, "Only %d of the line's instances are timed.", mostWeighed)
	}
	if !isPromising {
		return nil
	}
	sizes, err := l.weighedSizes(ctx, false)
	if err != nil {
		return err
	}
	return l.chooseAmong(ctx, l.weighAll(ctx, goals, sizes))
}

// rank sets the current launch. It returns the goals that are proved, and whether any promises a gain.
func (inst *Instance) rank(ctx context.Context) (goals []rewrite.Goal, promises bool, err error) {
	failure := errors.New("no size was found at which it works; give one with --var")
	for _, s := range inst.sizes {
		if !s.isMain && inst.Current != nil {
			break
		}
		r, err := s.rank(ctx)
		if err != nil {
			if len(s.assumed) == 0 || !errors.As(err, new(search.RejectedError)) {
				failure = err
			}
			continue
		}
		if inst.Current == nil {
			s.isMain, inst.Current, inst.Sizes = true, r.Current, s.describe()
			inst.Reasons = whyUnchanged(s, r)
			if s.isArbitrary(r) == "" {
				inst.Diagnosis = r.Current.Diagnose(diagnosis.Seen{})
			}
		}
		if s.isArbitrary(r) != "" {
			continue
		}
		own, isPromising := s.goalsIn(r)
		goals, promises = append(goals, own...), promises || isPromising
	}
	if inst.Current == nil {
		return nil, false, failure
	}
	return goals, promises, nil
}

func (s *sized) rank(ctx context.Context) (*search.Ranking, error) {
	t, err := s.trial(ctx, false)
	if err != nil {
		return nil, err
	}
	r, err := t.Rank(ctx)
	if err != nil || r.Current != nil {
		return r, err
	}
	// The current launch is not among the few that are listed.
	r.Current, _, err = t.Time(ctx, t.Launches())
	return r, err
}

// isArbitrary says why a launch at assumed sizes is no basis for advice, or is empty.
func (s *sized) isArbitrary(r *search.Ranking) string {
	switch reference := r.Scenarios[0].Reference; {
	case len(s.sides) > 0:
		return fmt.Sprintf("Its block follows %s, which the source leaves open", words.List(s.sides, "and"))
	case len(s.assumed) > 0 && reference != nil && reference.IsMostlyIdle():
		return fmt.Sprintf("The source does not show how %s go together", words.List(s.assumed, "and"))
	}
	return ""
}

func whyUnchanged(s *sized, r *search.Ranking) (notes diag.Notes) {
	switch why := s.isArbitrary(r); {
	case why != "":
		notes.Add(diag.SourceInputs, "%s; give values with --var.", why)
	case len(r.NeedsHostChange) > 0:
		notes.Add(diag.HostChange,
			"Block %s is estimated faster, but each block writes one result, so the host code would have to change.",
			r.NeedsHostChange[0].Block)
	case r.Legal <= 1:
		notes.Add(diag.ShapeConstraint, "No other launch was proved to keep its results.")
		notes.Merge(r.Demands())
	default:
		notes.Add(diag.AlreadyBest, "By an estimate, no launch that keeps its results is surely %s faster.",
			words.Percent(leastGain-1))
	}
	return notes
}

// weighing is how a change does at some sizes.
type weighing struct {
	goal  rewrite.Goal
	times []timed
}

type timed struct {
	*sized
	current, other *search.Candidate
}

func (t timed) us() (own, other float64) {
	if t.other.Measured.IsKnown() {
		return t.current.Measured.Typical, t.other.Measured.Typical
	}
	for i, o := range t.other.Outcomes {
		own, other = own+t.current.Outcomes[i].TimeUS, other+o.TimeUS
	}
	return own, other
}

// loses reports whether it is slower on any device.
func (t timed) loses() bool {
	isSlower := func(own, other float64) bool { return other > mostLoss*own && other > own+leastLostUS }
	if t.other.Measured.IsKnown() {
		return isSlower(t.us())
	}
	for i, o := range t.other.Outcomes {
		if isSlower(t.current.Outcomes[i].TimeUS, o.TimeUS) {
			return true
		}
	}
	return false
}

// promises reports whether it is surely faster.
func (t timed) promises() bool {
	if t.other.Measured.IsKnown() {
		return t.other.Speedup.Likely >= mostLoss && !t.current.Measured.Ties(t.other.Measured)
	}
	saved := t.current.Outcomes[t.other.Worst].TimeUS - t.other.Outcome().TimeUS
	return t.isMain && t.other.Speedup.Likely >= leastGain && t.other.Speedup.Low > 1 && saved >= leastSavedUS
}

// gain is over all the main sizes. One of which only the shape is known counts as much as any other.
func (w *weighing) gain() float64 {
	logs, weights := 0.0, 0.0
	for _, t := range w.times {
		if own, other := t.us(); t.isMain {
			logs, weights = logs+t.weight*math.Log(own/other), weights+t.weight
		}
	}
	return math.Exp(logs / weights)
}

var errLoses = errors.New("it is slower at another size")

// weigh times the launches that a change gives at each size. It stops at the first at which they lose.
func weigh(sizes []*sized, time func(*sized) (current, other *search.Candidate, err error)) (w weighing, err error) {
	for _, s := range sizes {
		t := timed{sized: s}
		if t.current, t.other, err = time(s); err != nil {
			return w, err
		}
		if w.times = append(w.times, t); t.loses() {
			return w, errLoses
		}
	}
	if !slices.ContainsFunc(w.times, timed.promises) {
		return w, errors.New("it gains too little")
	}
	return w, nil
}

// weighAll returns the goals that gain and lose nowhere, best first.
func (l *Line) weighAll(ctx context.Context, goals []rewrite.Goal, sizes []*sized) (all []weighing) {
	seen := map[rewrite.Goal]bool{}
	for _, g := range goals {
		if seen[g] {
			continue
		}
		seen[g] = true
		// A line with several blocks gets advice for the one with most to gain.
		own := slices.DeleteFunc(slices.Clone(sizes), func(s *sized) bool { return !s.hasBlock(g.From) })
		w, err := weigh(own, func(s *sized) (current, other *search.Candidate, err error) {
			t, _ := s.trial(ctx, false) // Only sizes that have one are weighed.
			return t.Time(ctx, reached(g, t.Launches()))
		})
		w.goal = g
		if err == nil {
			all = append(all, w)
		} else if errors.Is(err, errLoses) && slices.ContainsFunc(w.times, timed.promises) && len(l.Reasons) == 0 {
			l.Reasons.Add(diag.AlreadyBest, "Block %s would be faster at one size, but slower at another.", g.To)
		}
	}
	slices.SortStableFunc(all, func(a, b weighing) int { return cmp.Compare(b.merit(), a.merit()) })
	return all
}

func (p *point) hasBlock(block launch.Dim3) bool {
	for axis, side := range block.Array() {
		if p.of(p.view.Block[axis]) != side {
			return false
		}
	}
	return true
}
