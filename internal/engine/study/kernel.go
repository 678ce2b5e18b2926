package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/diagnosis"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/fleet"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/input/capture"
	"github.com/gpucfg/gpucfg/internal/ptx/ir"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

// A change is recommended from these speedups on: less is not worth an edit, and an estimate is less sure.
const leastMeasuredGain, leastEstimatedGain = 1.03, 1.1

// estimatesKept leaves a choice where the best launch cannot be written into the source.
const estimatesKept = 4

// Study is what was found about one kernel.
type Study struct {
	// Site is the costliest launch whose data was kept, or else the costliest.
	Site site.Site
	// Source is the kernel's FILE:LINE, or is empty.
	Source string
	Calls  int64
	// TimeUS is that of all calls, and SavedUS how much less it is with Best.
	TimeUS, SavedUS float64
	// Current is nil unless a search was made, and Best unless a launch is clearly faster.
	Current, Best *search.Candidate
	// Unproved are faster launches that only samples or a replay support.
	Unproved []*search.Candidate
	// Faster are all that are proved and clearly faster, Best first.
	Faster []*search.Candidate
	// Shapes are all of its launches, costliest first.
	Shapes []site.Site
	// Diagnosis is that of its launch as it is, or nil if the device would refuse that.
	Diagnosis *diagnosis.Diagnosis
	// Bounds is nil unless Best is its launch as it is, with fewer registers.
	Bounds *Bounds
	// ReplayedUS is the time of its own launch in a replay, or 0.
	ReplayedUS float64
	Findings   []diag.Finding
	// Reasons start with the one that sums up.
	Reasons diag.Notes

	runner *Runner
	kernel *capture.Function
	// loaded is nil if its code could not be read, and traced unless that could be run.
	loaded *resolve.Loaded
	traced *search.Candidate
	// othersBytes is the memory that the program's other kernels use.
	othersBytes int64
	// refused are the launches that the driver refused.
	refused []site.Site
	// isReplayable says that a launch of it can be, if its data was kept.
	isReplayable bool
	// failure is why it could not be made.
	failure error
	// devices and assumptions are for the whole report.
	devices     []string
	assumptions diag.Notes
}

func (s *Study) run(ctx context.Context) {
	if slices.ContainsFunc(s.Findings, func(f diag.Finding) bool { return f.Verdict.Fails() }) {
		s.Reasons.Add(diag.CurrentLaunch, "A launch of it has an error, which comes first.")
		return
	}
	s.failure = cmp.Or(s.failure, ctx.Err())
	if s.failure == nil {
		s.failure = s.advise(ctx)
	}
	if s.failure == nil && s.Best != nil {
		s.creditOtherShapes(ctx)
	}
	switch {
	case isOutOfTime(ctx) && s.Best == nil:
		s.failure, s.Unproved, s.Reasons = nil, nil, nil
		s.Reasons.Add(diag.NotStudied, "No time was left to try other launches; --budget gives more.")
	case s.failure != nil:
		s.Best, s.Unproved, s.SavedUS, s.Reasons = nil, nil, 0, nil
		s.Reasons.Add(diag.NotStudied, "It could not be studied: %v.", s.failure)
	}
}

func (s *Study) advise(ctx context.Context) error {
	l := s.loaded
	loaded, captured := l.Kernel.On(l.Fleet.Devices[0]), s.Site.Captured.Launch
	s.isReplayable = s.runner.Measures && loaded.Code != nil && !readsTextures(loaded.Program) && !s.ranOnPartOfGPU()
	switch {
	case captured.Refused == captured.Calls:
		s.Reasons.Add(diag.CurrentLaunch, "The driver refused this launch, for a reason that the capture does not show.")
	case s.belongsToLibrary():
		s.noteLibrary()
	case s.kernel.Generated() != "":
		s.Reasons.Add(diag.Rebuild, "torch.compile made it, as %s, and chooses its launch.", s.kernel.Generated())
	case captured.Varies:
		s.Reasons.Add(diag.NotStudied, "Most of its time is in shapes beyond the 256 that are listed.")
	case loaded.RequiredBlock.IsGiven():
		s.Reasons.Add(diag.Rebuild, "Its block is fixed at compile time, as Triton's num_warps and __block_size__ do.")
	case captured.Cooperative:
		s.Reasons.Add(diag.ShapeConstraint, "Its launch is cooperative, and the grid must follow from the occupancy API.")
	case s.isReplayable && captured.HasData():
		return s.replayAndCap(ctx, l.WithScaledSmem())
	case loaded.Program != nil && captured.Call != nil && captured.Call.Lack != "pointers":
		return s.estimate(ctx, l.WithScaledSmem())
	case s.runner.Measures || loaded.Program != nil:
		s.Reasons.Add(diag.NotReplayable, "It cannot be replayed, as %s.", s.whyNoReplay())
	default:
		s.Reasons.Add(diag.NoPTX, "There is no PTX of it, so no other launch can be proved right.")
	}
	return nil
}

// belongsToLibrary reports whether a library chooses the launch. It is false for a kernel that the user asked for.
func (s *Study) belongsToLibrary() bool {
	isAskedFor := s.kernel.Code != "" && (s.kernel.IsLibrary || s.runner.IsKernelNamed)
	return s.kernel.Library() != "" && !isAskedFor
}

// ranOnPartOfGPU reports whether the launch had only some SMs of the attached GPU, where a replay would get all.
func (s *Study) ranOnPartOfGPU() bool { return s.runner.Measures && s.Site.Spec.SMs.IsGiven() }

func (s *Study) noteLibrary() {
	s.Reasons.Add(diag.LibraryKernel, "It is in %s, which chooses its launch.", s.kernel.Library())
}

func (s *Study) whyNoReplay() string {
	switch l := s.Site.Captured.Launch; {
	case s.kernel.Code == "":
		return "its code was not captured"
	case !l.HasData():
		return l.WhyNoData()
	case s.ranOnPartOfGPU():
		return fmt.Sprintf("its context had only %s", words.Plural(s.kernel.GPU.SMs, "SM"))
	}
	return "it reads textures, or its code cannot be loaded alone"
}

func sourceOf(program *ir.Program) string {
	for pc := 0; program != nil && pc < len(program.Instrs); pc++ {
		if source := program.Instrs[pc].Source; source != "" {
			return source
		}
	}
	return ""
}

// readsTextures finds what a replay would lack, since a capture has only buffers.
func readsTextures(program *ir.Program) bool {
	return program != nil && slices.ContainsFunc(program.Instrs, func(in ir.Instr) bool {
		return slices.Contains([]string{"tex", "tld4", "suld", "sust", "sured"}, in.Name())
	})
}

func (s *Study) estimate(ctx context.Context, l *resolve.Loaded) error {
	q := search.QuestionOf(&l.Spec.Options, 0)
	q.Top = estimatesKept
	ranking, err := search.RankBlocks(ctx, l.With((*spec.Facts).OpenShape), q)
	if err != nil || s.endsWithoutChoice(ranking) {
		return err
	}
	s.recommendByModel(ranking)
	switch captured := s.Site.Captured.Launch; {
	case !captured.HasData() && s.Best == nil:
		s.Reasons = slices.Insert(s.Reasons, 0, diag.Note{Code: diag.NotReplayable, Message: madeUpBecause(captured)})
	case !captured.HasData():
		s.Reasons.Add(diag.NotReplayable, "%s", madeUpBecause(captured))
	case s.runner.Measures:
		s.Reasons.Add(diag.NotReplayable, "It was not replayed, as %s.", s.whyNoReplay())
	}
	return nil
}

func madeUpBecause(l *capture.Launch) string {
	return "It was studied only on made-up data, as " + l.WhyNoData() + "."
}

// endsWithoutChoice reports whether the model leaves no other launch to choose, and if so notes why.
func (s *Study) endsWithoutChoice(ranking *search.Ranking) bool {
	if ranking.Current == nil {
		s.Reasons.Add(diag.CurrentLaunch, "Its launch is not legal or not right there; 'gpucfg check' says why.")
		return true
	}
	s.Current, s.Unproved = ranking.Current, ranking.Unproved
	if ranking.Legal > 1 {
		return false
	}
	if len(ranking.NeedsHostChange) > 0 {
		s.Reasons.Add(diag.HostChange,
			"Block %s is estimated faster, but each block writes one result, so the host code would have to change.",
			ranking.NeedsHostChange[0].Block)
	}
	s.Reasons.Add(diag.ShapeConstraint, "No other launch was proved to keep its results.")
	s.Reasons.Merge(ranking.Demands())
	return true
}

func (s *Study) recommendByModel(ranking *search.Ranking) {
	best := ranking.Best()
	// No launch gains more than the time in the program leaves room for.
	if us := s.programsUS(); us > 0 && best != ranking.Current && !best.TimeFollowsData() {
		most := max(1, us/best.Outcome().TimeUS)
		best.Speedup.Low, best.Speedup.Likely = min(most, best.Speedup.Low), min(most, best.Speedup.Likely)
	}
	if best.Speedup.Likely < leastEstimatedGain || best.Speedup.Low <= 1 {
		s.Reasons.Add(diag.AlreadyBest, "By an estimate, no launch that keeps its results is %s faster.",
			words.Percent(leastEstimatedGain-1))
		return
	}
	s.Faster = slices.DeleteFunc(slices.Clone(ranking.Candidates[1:]), func(c *search.Candidate) bool {
		return c.Speedup.Likely < leastEstimatedGain
	})
	s.Reasons.Merge(best.EvidenceNotes)
	s.Reasons.Add(diag.EstimatedTiming, "The gain is an estimate, of %s confidence.", best.Confidence())
	s.recommend(best)
	s.assumptions.Merge(ranking.Fleet.StandIns(diag.CommandLine), fleet.EstimatedTiming(ranking.Fleet.Devices...))
}
