// Package advise turns the advice for lines of source into a result, with its edits and its gate.
package advise

import (
	"cmp"
	"slices"

	"github.com/gpucfg/gpucfg/internal/command/convert"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/fleet"
	"github.com/gpucfg/gpucfg/internal/engine/revise"
	"github.com/gpucfg/gpucfg/internal/result"
)

// Result describes each instance of some lines.
func Result(a *revise.Adviser, lines []*revise.Line, edits *convert.Patch) result.Advice {
	r := result.Advice{
		Envelope: result.NewEnvelope(), Devices: a.Fleet.IDs(), Passed: true,
		Sites: []result.AdvisedSite{}, Skipped: []result.SkippedFile{},
	}
	for _, l := range lines {
		r.Sites = append(r.Sites, sitesOf(l, edits.Of(l.Edits))...)
	}
	slices.SortStableFunc(r.Sites, func(a, b result.AdvisedSite) int { return cmp.Compare(gainOf(b), gainOf(a)) })
	for _, skipped := range a.Source.Skipped {
		r.Skipped = append(r.Skipped, result.SkippedFile(skipped))
	}
	r.Assumptions = assumptions(a, r.Sites)
	return r
}

// gainOf is 1 for a launch that is left alone, and 0 for one that could not be run.
func gainOf(s result.AdvisedSite) float64 {
	switch {
	case s.Best != nil:
		return *s.Best.Speedup
	case s.Current != nil:
		return 1
	}
	return 0
}

func sitesOf(l *revise.Line, edited result.Edited) (all []result.AdvisedSite) {
	name := l.Launches[0].Kernel.Name
	line := result.AdvisedSite{
		Position: l.Position, Kernel: name, Name: name, Function: l.Function, Rebuilds: l.Rebuilds,
		Sizes: []result.Size{}, Edited: edited, Reasons: l.Reasons, Passed: true,
	}
	if l.Edits != nil {
		line.HoldsFor = new(diag.TheseArguments)
		if l.HoldsAtAnySize {
			line.HoldsFor = new(diag.AnySize)
		}
	}
	for _, inst := range l.Instances {
		s := line
		s.Name, s.Symbol = inst.Name(), result.UnlessZero(inst.Symbol())
		s.Current, s.Best = convert.Candidate(inst.Current), convert.Candidate(inst.Best)
		s.Diagnosis, s.Reasons = convert.Diagnosis(inst.Diagnosis), slices.Concat(inst.Reasons, l.Reasons)
		for _, size := range inst.Sizes {
			s.Sizes = append(slices.Clip(s.Sizes), result.Size(size))
		}
		all = append(all, s)
	}
	if all == nil {
		return []result.AdvisedSite{line}
	}
	return all
}

func assumptions(a *revise.Adviser, sites []result.AdvisedSite) (notes diag.Notes) {
	notes.Merge(a.Scan.Notes, a.Source.Notes)
	if slices.ContainsFunc(sites, func(s result.AdvisedSite) bool {
		return slices.ContainsFunc(s.Sizes, func(size result.Size) bool { return size.From == "assumed" })
	}) {
		notes.Add(diag.SourceInputs,
			"Where the source leaves sizes open, gains are for a launch of about 4 million threads, and no change is slower "+
				"in smaller ones or with longer loops. Give yours with --var, or measure them with 'gpucfg run'.")
	}
	switch asked := &a.Scan.Spec; {
	case a.Source.Database != nil:
		notes.Add(diag.BuildDoubt, "Macros and include folders are those of %s.", a.Source.Database.Path)
	case !asked.From.IsGiven() && !asked.NVCCFlags.IsGiven():
		notes.Add(diag.BuildDoubt, "The build defines no macro; give its compile_commands.json with --from, or use --nvcc-flags.")
	}
	notes.Merge(a.Fleet.Notes, a.Fleet.StandIns(diag.CommandLine), fleet.EstimatedTiming(a.Fleet.Devices...))
	return notes
}
