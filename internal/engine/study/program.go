// Package study judges and searches the many sites of a captured program, and finds those that are worth changing.
package study

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/judge"
	"github.com/gpucfg/gpucfg/internal/engine/kernel"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/input/capture"
	"github.com/gpucfg/gpucfg/internal/support/parallel"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// leastShare is that of the GPU's time from which something matters.
const leastShare = 0.01

func isOutOfTime(ctx context.Context) bool { return errors.Is(ctx.Err(), context.DeadlineExceeded) }

// Runner studies the kernels of one capture.
type Runner struct {
	Judge *judge.Judge
	// Count is how many of the user's own kernels to study. Without it they are the ten costliest, and all that matter.
	Count launch.Optional[int64]
	// IsKernelNamed says that the user asked for the kernels, be they a library's.
	IsKernelNamed bool
	// IsLive says that the sites name the attached GPUs that ran them.
	IsLive bool
	// Measures says that launches are replayed, on the sites' attached GPUs. Patience is how long one may take.
	Measures bool
	Patience time.Duration
	Progress kernel.Progress

	// gpu is held during a replay.
	gpu sync.Mutex
}

// Program is the studies of all kernels of a program.
type Program struct {
	// Studies are costliest first.
	Studies []*Study
	// GPUTimeUS is how long kernels kept the GPU busy.
	GPUTimeUS float64
	// Devices are those that the advice is for.
	Devices     []string
	Assumptions diag.Notes
	// Stopped says why the work ended early, or is empty.
	Stopped string
}

// Run studies the sites of a capture, which are costliest first. A kernel that cannot be studied says why, and so does
// one for which the context's deadline leaves no time.
func (r *Runner) Run(ctx context.Context, c *capture.Capture, sites []site.Site) Program {
	p := Program{Studies: r.studiesOf(sites), GPUTimeUS: c.BusyUS()}
	chosen := r.choose(p.Studies, p.GPUTimeUS)
	for _, s := range chosen {
		s.othersBytes = c.BytesUsedBeside(s.kernel)
	}
	r.each(ctx, "Diagnosing kernels", chosen, (*Study).diagnose)
	r.each(ctx, "Studying kernels", chosen, (*Study).run)
	for _, s := range p.Studies {
		if s.Diagnosis == nil {
			s.diagnoseShape()
		}
		if l := s.Site.Captured.Launch; l.GraphCalls == l.Calls && l.CallUS == 0 {
			s.Reasons.Add(diag.InGraph, "This launch ran only in graphs, and was counted but not timed.")
		}
		p.Assumptions.Merge(s.assumptions)
		for _, id := range s.devices {
			if !slices.Contains(p.Devices, id) {
				p.Devices = append(p.Devices, id)
			}
		}
	}
	if c.GraphUS > leastShare*p.GPUTimeUS {
		p.Assumptions.Add(diag.InGraph, "Of the time, %s is in graphs, and counts for no kernel.",
			words.Percent(c.GraphUS/p.GPUTimeUS))
	}
	for _, why := range c.Stopped {
		p.Assumptions.Add(diag.PartialCapture, "The capturing stopped early in a process, as %s.", why)
	}
	if c.Missed > 0 {
		p.Assumptions.Add(diag.PartialCapture, "Totals leave out %s that the driver would not describe.",
			words.Plural(c.Missed, "call"))
	}
	if len(chosen) > 0 && !slices.ContainsFunc(chosen, func(s *Study) bool { return s.failure == nil }) {
		p.Stopped = "no kernel could be studied: " + chosen[0].failure.Error()
	}
	if ctx.Err() != nil && !isOutOfTime(ctx) {
		p.Stopped = "the study of the kernels was interrupted"
	}
	return p
}

// studiesOf groups sites by kernel, costliest first.
func (r *Runner) studiesOf(sites []site.Site) (all []*Study) {
	byKernel := map[*capture.Function]*Study{}
	for _, one := range sites {
		k, l := one.Captured.Kernel, one.Captured.Launch
		if byKernel[k] == nil {
			byKernel[k] = &Study{runner: r, kernel: k, Site: one}
			all = append(all, byKernel[k])
		}
		s := byKernel[k]
		s.Calls += l.Calls
		s.TimeUS += l.TimeUS()
		s.Shapes = append(s.Shapes, one)
		held := s.Site.Captured.Launch
		addsData := l.HasData() && !held.HasData()
		if l.Refused > 0 {
			s.refused = append(s.refused, one)
		} else if held.Refused > 0 || addsData {
			s.Site = one
		}
	}
	slices.SortStableFunc(all, func(a, b *Study) int {
		return cmp.Or(cmp.Compare(b.TimeUS, a.TimeUS), cmp.Compare(b.Calls, a.Calls))
	})
	return all
}

// choose returns the studies that are worth making, and gives the others their reason.
func (r *Runner) choose(all []*Study, gpuTimeUS float64) (chosen []*Study) {
	const usualCount = 10
	for _, s := range all {
		matters := !r.Count.IsGiven() && s.TimeUS > leastShare*gpuTimeUS
		switch {
		case s.belongsToLibrary() && len(s.refused) == 0:
			s.noteLibrary()
		case int64(len(chosen)) < r.Count.Or(usualCount) || matters || len(s.refused) > 0:
			chosen = append(chosen, s)
		default:
			s.Reasons.Add(diag.NotStudied, "It is not among the costliest; --kernel or --kernels takes it in.")
		}
	}
	return chosen
}

func (r *Runner) each(ctx context.Context, title string, chosen []*Study, do func(*Study, context.Context)) {
	// A study takes much memory, so only a few run at once.
	const studiesAtOnce = 3
	var taken atomic.Int64
	countOne := r.Progress.Counter(title, len(chosen))
	// Each study keeps its own error, also that of an interruption.
	_ = parallel.Each(context.WithoutCancel(ctx), studiesAtOnce, func(int) error {
		for next := int(taken.Add(1)); next <= len(chosen); next = int(taken.Add(1)) {
			do(chosen[next-1], ctx)
			countOne()
		}
		return nil
	})
}
