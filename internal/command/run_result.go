package command

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/gpucfg/gpucfg/internal/command/convert"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/revise"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/engine/study"
	"github.com/gpucfg/gpucfg/internal/input/build"
	"github.com/gpucfg/gpucfg/internal/input/capture"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// checkSource fails early, before a program is run for nothing.
func checkSource(asked *spec.Spec) error {
	if _, err := os.Stat(asked.Source.OrElse(".")); err != nil && asked.Source.IsGiven() {
		return asked.Source.Errorf("%w", err)
	}
	return nil
}

// findLines looks in the source for the launches of a program that was studied to its end, and edits them.
func (s *Session) findLines(ctx context.Context, asked *spec.Spec, p *study.Program) (revise.Found, *convert.Patch, error) {
	if len(p.Studies) == 0 || p.Stopped != "" {
		return nil, &convert.Patch{}, nil
	}
	own := p.Studies[0].Site.Spec
	inSource := spec.Spec{Facts: spec.Facts{CC: own.CC, GPU: own.GPU, SMs: own.SMs, DeviceFiles: own.DeviceFiles}}
	a, err := s.adviser(ctx, inSource, []string{asked.Source.OrElse(".")})
	if err != nil {
		p.Assumptions.Add(diag.NothingScanned, "The source was not read: %v.", err)
		return nil, &convert.Patch{}, nil
	}
	found := a.Revise(ctx, p.Studies)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		p.Assumptions.Add(diag.NotEdited, "The time for edits ran out, so some may be missing; --budget gives more.")
	}
	var lines []*revise.Line
	for _, one := range p.Studies {
		if one.Best != nil && len(found[one]) == 0 {
			one.Reasons.Add(diag.NotEdited, "Its launch was not found in %s; --source names the folder.",
				asked.Source.OrElse("the working folder"))
		}
		lines = append(lines, found[one]...)
	}
	edits, err := convert.NewPatch(a.Source.Project, revise.Edits(lines))
	return found, edits, err
}

func (s *Session) programResult(ctx context.Context, asked *spec.Spec, c *capture.Capture, p study.Program) (result.Run, error) {
	lines, edits, err := s.findLines(ctx, asked, &p)
	if err != nil {
		return result.Run{}, err
	}
	r := result.Run{
		Envelope: result.NewEnvelope(),
		Program:  result.Program{Command: append([]string{}, c.Command...), ExitStatus: c.ExitStatus},
		Devices:  append([]string{}, p.Devices...), GPUTimeUS: result.Significant(p.GPUTimeUS),
		RunTimeUS: result.UnlessZero(result.Significant(c.RunUS)),
		Kernels:   []result.RunKernel{}, Stopped: p.Stopped, Assumptions: p.Assumptions,
	}
	p.Settle()
	var savedUS, editedUS float64
	for _, one := range p.Studies {
		k := studiedKernel(one, lines[one], p.GPUTimeUS)
		k.Edited = edits.Of(revise.Edits(lines[one]))
		r.Kernels, savedUS = append(r.Kernels, k), savedUS+one.SavedUS
		if len(k.Edits) > 0 {
			editedUS += one.SavedUS
		}
	}
	r.Speedup, r.EditSpeedup = speedupOf(p.GPUTimeUS, savedUS), speedupOf(p.GPUTimeUS, editedUS)
	// A program that failed may not have made all of its launches.
	r.Changes, err = edits.Finish(asked.Fix.Value && c.ExitStatus == 0 && !errors.Is(ctx.Err(), context.Canceled))
	if err != nil { // The program's run is not repeated cheaply, so its report is kept.
		r.Stopped = cmp.Or(r.Stopped, err.Error())
	}
	return r, nil
}

func speedupOf(allUS, savedUS float64) float64 {
	if savedUS <= 0 {
		return 1
	}
	return result.Significant(allUS / (allUS - savedUS))
}

func studiedKernel(s *study.Study, lines []*revise.Line, gpuTimeUS float64) result.RunKernel {
	symbol := s.Site.Captured.Kernel.Symbol
	k := result.RunKernel{
		Name: build.Name(symbol), Symbol: symbol, Launch: s.Site.Name, Source: s.Source, Calls: s.Calls,
		TimeUS: result.Significant(s.TimeUS), SavedUS: result.Significant(s.SavedUS),
		Current: *cmp.Or(convert.Candidate(s.Current), asCaptured(s.Site.Captured.Launch)), Best: convert.Candidate(s.Best),
		Findings: convert.Findings(diag.CUDA, s.Findings...), Reasons: s.Reasons, Snippet: []string{},
		Unproved: candidates(s.Unproved), LaunchedAt: []diag.Position{},
		Diagnosis: convert.Diagnosis(s.Diagnosis), Library: s.Site.Captured.Kernel.Library(),
	}
	k.Current.MeasuredUS = result.UnlessZero(result.Significant(s.ReplayedUS))
	if gpuTimeUS > 0 {
		k.Share = result.Significant(s.TimeUS / gpuTimeUS)
	}
	if k.Diagnosis != nil && s.Best != nil {
		k.AtRoof = false
	}
	for _, l := range lines {
		k.LaunchedAt, k.Rebuilds = append(k.LaunchedAt, l.Position), l.Rebuilds
	}
	if s.Best != nil {
		k.Best.MeasuredUS = result.UnlessZero(result.Significant(s.Best.Measured.Typical))
	}
	switch {
	case s.Best != nil && s.Bounds != nil:
		k.Rebuilds, k.LaunchBounds = true, &[2]int64{s.Bounds.Threads, s.Bounds.Blocks}
	case s.Best != nil && len(lines) == 0:
		k.Snippet = s.Best.Snippet()
	}
	return k
}

// asCaptured describes a launch that was not searched.
func asCaptured(l *capture.Launch) *result.Candidate {
	return &result.Candidate{
		Block: l.Block, Layout: string(launch.Axes), Evidence: diag.CurrentEvidence, PerDevice: []result.Outcome{},
		Outcome: result.Outcome{
			Vars: map[string]int64{}, Grid: l.Grid, DynamicSmem: l.DynamicSmem,
			TimeUS: result.Significant(l.CallUS), Bottleneck: "none",
		},
	}
}
