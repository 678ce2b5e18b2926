package study

import (
	"context"
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/diagnosis"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// diagnose loads the kernel, looks for its faults and traces its launch. That is quick, so it comes before any search.
func (s *Study) diagnose(ctx context.Context) {
	if len(s.refused) > 0 && isOutOfTime(ctx) {
		ctx = context.WithoutCancel(ctx) // An error that the driver saw is always reported.
	}
	if s.failure = ctx.Err(); s.failure != nil {
		return
	}
	if s.loaded, s.failure = s.runner.Judge.Resolver.Load(ctx, s.Site); s.failure != nil {
		return
	}
	targets := s.loaded.Fleet
	s.devices, s.Source = targets.IDs(), sourceOf(s.loaded.Kernel.On(targets.Devices[0]).Program)
	s.assumptions = slices.DeleteFunc(s.loaded.BuildNotes(targets.Devices...),
		func(note diag.Note) bool { return note.Code != diag.NoImage })
	if s.failure = s.findFaults(ctx); s.failure != nil || s.Site.Call() == nil {
		return
	}
	// Whatever stops this is reported by the search.
	if trial, err := search.NewTrial(ctx, s.loaded, true); err == nil {
		s.traced, _ = trial.Current(ctx)
	}
	if s.traced != nil {
		s.diagnoseAt(diagnosis.Seen{MeasuredUS: s.programsUS(), OthersBytes: s.othersBytes})
	}
}

func (s *Study) diagnoseAt(seen diagnosis.Seen) {
	s.Diagnosis = s.traced.Diagnose(seen)
	if l := s.Site.Captured.Launch; s.Diagnosis != nil && l.Overlaps() && !l.FillsGPU() {
		s.Diagnosis.Discount(func(speedup float64) float64 { return 1 / (1 - l.SavedUS(l.CallUS, speedup)/l.TimeUS()) })
	}
}

// programsUS is the time of a call in the program, or 0 if that says little about the launch alone on the device.
func (s *Study) programsUS() float64 {
	const shortestUS = 10 // Timers add a few.
	l := s.Site.Captured.Launch
	if flags, _ := s.Site.Spec.Split(); l.Overlaps() || l.CallUS < shortestUS || (flags.NamesDevice() && !s.runner.IsLive) {
		return 0
	}
	return l.CallUS
}

// diagnoseShape needs no code.
func (s *Study) diagnoseShape() {
	chosen, err := s.runner.Judge.Resolver.Fleets.Choose(&s.Site.Spec)
	if err != nil {
		return
	}
	l := s.Site.Captured.Launch
	kernel := launch.Kernel{
		Regs: launch.Given(s.kernel.Regs), StaticSmem: launch.Given(s.kernel.StaticSmem),
		MaxDynamicSmem: launch.Given(l.DynamicSmem),
	}
	s.Diagnosis = diagnosis.Of(diagnosis.Subject{
		Device: chosen.Devices[0], Kernel: kernel,
		Launch: launch.Launch{Grid: launch.Dim(l.Grid[:]...), Block: launch.Dim(l.Block[:]...), DynamicSmem: l.DynamicSmem},
	})
}

// findFaults keeps what check says is or may be wrong, and leaves out its advice on speed.
func (s *Study) findFaults(ctx context.Context) (err error) {
	l := s.loaded
	if s.Site.Captured.Launch.IsDataApproximate() {
		if l, err = s.runner.Judge.Resolver.Load(ctx, s.Site.ForVerdict()); err != nil {
			return err
		}
	}
	judgements, err := s.runner.Judge.Loaded(ctx, l)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(s.refused), func(other site.Site) bool { return other.Name == s.Site.Name })
	more, err := s.runner.Judge.Sites(ctx, others)
	for _, judged := range append(judgements, more...) {
		for _, f := range judged.Findings {
			isKnown := slices.ContainsFunc(s.Findings, func(other diag.Finding) bool { return other.Rule == f.Rule })
			class := rules.Named(f.Rule).Class
			isAdvice := class == rules.Speed || class == rules.Slip
			// As in suggest, a build that lacks code for a device is taken to be rebuilt.
			if !isAdvice && !isKnown && f.Rule != rules.NoImage {
				f.Position = diag.Position{} // The capture may be gone by the time that this is read.
				s.Findings = append(s.Findings, f)
			}
		}
	}
	return err
}
