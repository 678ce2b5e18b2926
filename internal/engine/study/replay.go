package study

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/gpu/measure"
	"github.com/gpucfg/gpucfg/internal/input/capture"
	"github.com/gpucfg/gpucfg/internal/model/gain"
	"github.com/gpucfg/gpucfg/internal/model/tie"
	"github.com/gpucfg/gpucfg/internal/model/usual"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

const (
	rounds = 3
	// A call of slowUS or more is steady enough for one round.
	slowUS = 20_000
	// mostScrambled is how many of the fastest launches are compared again, in case some fail.
	mostScrambled = 3
)

func roundsFor(l *capture.Launch) int {
	if l.CallUS >= slowUS {
		return 1
	}
	return rounds
}

// replay times the model's best few launches on the captured data, and takes the fastest that keeps the results.
func (s *Study) replay(ctx context.Context, l *resolve.Loaded) error {
	captured, hasPTX := s.Site.Captured.Launch, l.Kernel.On(l.Fleet.Devices[0]).Program != nil
	q := search.QuestionOfTiming(&l.Spec.Options)
	if !hasPTX {
		q.Candidates = spec.List[[]spec.Shape]{{Value: shapesWithoutPTX(captured), Source: l.Spec.Block.Source}}
	}
	plan, err := search.PlanBlocks(ctx, l, q)
	if err != nil || (hasPTX && s.endsWithoutChoice(plan.Ranking)) {
		return err
	}
	plan.AddExtremes()
	job, err := plan.Job(roundsFor(captured))
	if err != nil {
		s.cannotReplay(plan.Ranking, hasPTX, err)
		return nil
	}
	job.IsStrict = true
	results := s.measure(ctx, job)
	ordered, own := plan.Record(results), plan.Launches[0]
	if !own.Measured.IsKnown() {
		s.cannotReplay(plan.Ranking, hasPTX, results.Stopped)
		return nil
	}
	// Beside other kernels, its time in the program includes waiting for them.
	isFarOff := isFarLonger(own.Measured.Typical, captured.CallUS) ||
		(isFarLonger(captured.CallUS, own.Measured.Typical) && !captured.Overlaps())
	if isFarOff && captured.IsDataApproximate() {
		s.Reasons.Add(diag.NotReplayable, "On the data that could be kept it takes %s, and in the program %s.",
			words.Duration(own.Measured.Typical), words.Duration(captured.CallUS))
		return nil
	}
	s.ReplayedUS = own.Measured.Typical
	s.choose(ctx, replayed{plan.Ranking, job, own, hasPTX}, ordered)
	return nil
}

// replayed is a kernel whose current launch ran again.
type replayed struct {
	ranking *search.Ranking
	job     measure.Job
	own     *search.Timed
	hasPTX  bool
}

// faster returns copies of the ranking's candidates that measured clearly faster, with their times and gains.
func (r replayed) faster(ordered []*search.Timed) (all []*search.Candidate) {
	for _, t := range ordered {
		speedup := r.own.Measured.Typical / t.Measured.Typical
		isFaster := speedup >= leastMeasuredGain && !r.own.Measured.Ties(t.Measured)
		ranked := r.ranking.Find(advisor.Shape{Block: t.Block, Grid: launch.Given(t.Outcome().Launch.Grid)})
		if isFaster && ranked != nil {
			c := *ranked
			c.Measured, c.Speedup, c.Tied, c.Notes = t.Measured, gain.Exactly(speedup), true, nil
			all = append(all, &c)
		}
	}
	return all
}

func (s *Study) measure(ctx context.Context, job measure.Job) measure.Results {
	s.runner.gpu.Lock()
	defer s.runner.gpu.Unlock()
	options := measure.Options{Patience: s.runner.Patience, Progress: s.runner.Progress.Of("Replaying launches")}
	return measure.Measure(ctx, job, options)
}

func (s *Study) cannotReplay(ranking *search.Ranking, hasPTX bool, cause error) {
	if hasPTX {
		s.recommendByModel(ranking)
	}
	s.Reasons.Add(diag.NotReplayable, "It could not be replayed: %v.", cause)
}

// choose takes the launches fastest first.
func (s *Study) choose(ctx context.Context, r replayed, ordered []*search.Timed) {
	agreeing := slices.DeleteFunc(slices.Clone(ordered), func(t *search.Timed) bool { return !t.Measured.IsKnown() })
	faster, uncompared := r.faster(agreeing), r.own.Trial.Uncompared
	switch {
	case len(uncompared) > 0 && !r.hasPTX:
		s.Reasons.Add(diag.NoPTX, "There is no PTX of it, and a replay cannot vouch for another launch: %s.", uncompared[0])
		return
	case len(agreeing) == 1:
		s.Reasons.Add(diag.ShapeConstraint, "No other launch kept its results in the replay.")
		return
	case len(faster) == 0:
		s.Reasons.Add(diag.AlreadyBest, "It measured %s. Of the %d launches that were timed, none is %s faster.",
			words.Duration(s.ReplayedUS), len(agreeing), words.Percent(leastMeasuredGain-1))
		return
	}
	best, data := s.firstOnScrambled(ctx, r, familiarFirst(faster)[:min(len(faster), mostScrambled)])
	if best == nil {
		s.Reasons.Add(diag.ShapeConstraint,
			"Faster launches kept its results on the captured data, but could not be shown to on scrambled floats.")
		return
	}
	if !r.hasPTX {
		s.noteUnproved(best, data)
		return
	}
	if s.Current != nil {
		s.Current.Tied = false
	}
	verified := "It is proved for any data, and left the same results on " + data + "."
	if len(uncompared) > 0 {
		verified = "It is proved for any data; on the GPU, " + uncompared[0] + "."
	}
	if len(uncompared) == 0 {
		best.Evidence = diag.MeasuredEvidence
	}
	s.Reasons.Add(diag.Measured, "It measured %s, against %s. %s",
		words.Duration(best.Measured.Typical), words.Duration(s.ReplayedUS), verified)
	s.Faster = slices.DeleteFunc(familiarFirst(faster), func(c *search.Candidate) bool { return c == best })
	s.recommend(best)
	s.noteOtherCalls()
}

// noteUnproved is for a faster launch that only the replay supports.
func (s *Study) noteUnproved(c *search.Candidate, data string) {
	c.Evidence = diag.NoEvidence
	c.Notes.Add(diag.UnprovedShape, "It left the same results on %s, but with no PTX it cannot be proved.", data)
	s.Unproved = []*search.Candidate{c}
	s.Reasons.Add(diag.NoPTX, "There is no PTX of it, so no other launch can be proved right. Keep the PTX in the build.")
}

// isFarLonger allows for what the timers in a program add.
func isFarLonger(us, otherUS float64) bool {
	const farApart, timersOwnUS = 2, 10
	return us > farApart*otherUS+timersOwnUS
}

func (s *Study) noteOtherCalls() {
	if l := s.Site.Captured.Launch; isFarLonger(l.CallUS, s.ReplayedUS) && !l.Overlaps() {
		s.Reasons.Add(diag.Measured,
			"In the program a call of this shape took %s on average, so others may do more work than this one.",
			words.Duration(l.CallUS))
	}
}

// familiarFirst moves the first power of two of whole warps that is tied with the fastest launch before it.
func familiarFirst(all []*search.Candidate) []*search.Candidate {
	for _, c := range all {
		if usual.IsPowerOfTwo(c.Block) && tie.Estimated(c.Measured.Typical).Ties(tie.Estimated(all[0].Measured.Typical)) {
			return search.ToFront(all, c)
		}
	}
	return all
}

// firstOnScrambled returns the first shape that also agrees on random floats, since zeros hide faults, and names the
// data on which it did.
func (s *Study) firstOnScrambled(ctx context.Context, r replayed, shapes []*search.Candidate) (*search.Candidate, string) {
	const capturedData = "the captured data"
	if !r.job.HasFloats() {
		return shapes[0], capturedData
	}
	job := r.job
	job.Rounds, job.Scrambles, job.Shapes = 1, true, slices.Clone(job.Shapes[:1])
	for _, shape := range shapes {
		other := job.Shapes[0]
		l := shape.Outcome().Launch
		other.Block, other.Grid, other.DynamicSmem = l.Block, l.Grid, l.DynamicSmem
		job.Shapes = append(job.Shapes, other)
	}
	outcomes := s.measure(ctx, job).Outcomes
	isComparable := outcomes[0].Status == measure.Agrees && len(outcomes[0].Uncompared) == 0
	if !isComparable && r.hasPTX {
		return shapes[0], capturedData // The kernel needs floats of some kind, and the CPU has vouched.
	}
	for i, outcome := range outcomes[1:] {
		if isComparable && outcome.Status == measure.Agrees {
			return shapes[i], capturedData + " and on scrambled floats"
		}
	}
	return nil, ""
}

// shapesWithoutPTX returns launches to try on a kernel without PTX. Each block gets the grid that covers as many threads, and
// the same grid.
func shapesWithoutPTX(l *capture.Launch) (all []spec.Shape) {
	for _, other := range usual.Alternatives(launch.Dim(l.Block[:]...)) {
		block, covering := other.Array(), l.Grid
		for axis, side := range block {
			covering[axis] = (l.Grid[axis]*l.Block[axis] + side - 1) / cmp.Or(side, 1)
		}
		for _, grid := range slices.Compact([][3]int64{covering, l.Grid}) {
			all = append(all, spec.Shape{Block: formula.Consts(block[:]...), Grid: formula.Consts(grid[:]...)})
		}
	}
	return append(all, spec.Shape{Block: formula.Consts(l.Block[:]...), Grid: formula.Consts(l.Grid[:]...)})
}

// Time gives two candidates for one of the kernel's launches their times on the GPU, if it can be replayed.
// They may be of different builds. It fails if they leave different results.
func (s *Study) Time(ctx context.Context, captured *capture.Launch, current, other *search.Candidate) error {
	if !s.isReplayable || !captured.HasData() {
		return nil
	}
	plan := search.PlanBuild(current, other)
	job, err := plan.Job(roundsFor(captured))
	if err != nil {
		return err
	}
	plan.Record(s.measure(ctx, job))
	current.Measured, other.Measured = plan.Launches[0].Measured, plan.Launches[1].Measured
	if !current.Measured.IsKnown() || !other.Measured.IsKnown() {
		return errors.New("it did not leave the same results in a replay")
	}
	other.Speedup = gain.Exactly(current.Measured.Typical / other.Measured.Typical)
	return nil
}
