package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/diagnosis"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/gpu/measure"
	"github.com/gpucfg/gpucfg/internal/model/gain"
	"github.com/gpucfg/gpucfg/internal/model/tie"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

// Bounds are the figures of __launch_bounds__.
type Bounds struct{ Threads, Blocks int64 }

func (b Bounds) String() string { return fmt.Sprintf("__launch_bounds__(%d, %d)", b.Threads, b.Blocks) }

// replayAndCap tries other launches, and if none is faster, fewer registers.
func (s *Study) replayAndCap(ctx context.Context, l *resolve.Loaded) error {
	if err := s.replay(ctx, l); err != nil || s.traced == nil {
		return err
	}
	// Calls of one shape may differ in their work, and the trace is of the one that was replayed.
	const alike = 1.5
	if us := s.programsUS(); s.ReplayedUS > 0 && max(us, s.ReplayedUS) > alike*min(us, s.ReplayedUS) {
		s.diagnoseAt(diagnosis.Seen{MeasuredUS: s.ReplayedUS})
	}
	isTrusted := s.ReplayedUS > 0 || !s.Site.Captured.Launch.IsDataApproximate()
	if s.Diagnosis == nil || s.Best != nil || !isTrusted {
		return nil
	}
	if at := slices.IndexFunc(s.Diagnosis.Cures, func(c diagnosis.Cure) bool { return c.MostBlocks > 0 }); at >= 0 {
		s.capRegisters(ctx, at)
	}
	return nil
}

// capRegisters has the driver compile the kernel under a few bounds. What is measured replaces a cure's price.
func (s *Study) capRegisters(ctx context.Context, cure int) {
	job, tried := s.cappedJob(s.Diagnosis.Cures[cure].MostBlocks)
	if len(tried) == 0 {
		return
	}
	var times []tie.Time
	for _, outcome := range s.measure(ctx, job).Outcomes {
		times = append(times, outcome.Time())
	}
	own, best := slices.MinFunc(times[:unbounded], tie.Time.Compare), slices.MinFunc(times[unbounded:], tie.Time.Compare)
	if !own.IsKnown() || !best.IsKnown() {
		return
	}
	s.Diagnosis.Cures = slices.Delete(s.Diagnosis.Cures, cure, cure+1)
	bounds, speedup := tried[slices.Index(times[unbounded:], best)], own.Typical/best.Typical
	if speedup < leastMeasuredGain || own.Ties(best) {
		s.Reasons.Add(diag.Measured, "With fewer registers it is no faster: %s measured %s.",
			bounds, words.Duration(best.Typical))
		return
	}
	current, capped := *s.traced, *s.traced
	current.Measured, current.Evidence = own, diag.CurrentEvidence
	capped.Measured, capped.Speedup, capped.Evidence = best, gain.Exactly(speedup), diag.MeasuredEvidence
	s.Current, s.ReplayedUS, s.Bounds, s.Reasons = &current, own.Typical, &bounds, nil
	s.Reasons.Add(diag.Measured, "With %s it measured %s, against %s. That only caps its registers, so it computes the same.",
		bounds, words.Duration(best.Typical), words.Duration(own.Typical))
	s.recommend(&capped)
}

// unbounded counts the builds that come first in a job: the program's, and the driver's of the same PTX, so that
// another compiler is not taken for a gain.
const unbounded = 2

func (s *Study) cappedJob(mostBlocks int64) (job measure.Job, tried []Bounds) {
	job, err := search.PlanBuild(s.traced, s.traced).Job(rounds)
	if err != nil {
		return job, nil
	}
	code, least := s.loaded.Kernel.On(s.loaded.Fleet.Devices[0]), s.Diagnosis.Occupancy.BlocksPerSM
	job.Builds[1].Code = code.PTX()
	for _, blocks := range slices.Compact([]int64{(5*least + 3) / 4, (3*least + 1) / 2, 2 * least}) {
		bounds := Bounds{s.traced.Block.Count(), min(blocks, mostBlocks)}
		if ptx := code.Bounded(bounds.Threads, bounds.Blocks); ptx != nil && !slices.Contains(tried, bounds) {
			job.Builds = append(job.Builds, measure.Build{Code: ptx, Symbol: code.Symbol})
			job.Shapes, tried = append(job.Shapes, job.Shapes[0]), append(tried, bounds)
		}
	}
	return job, tried
}
