// Package judge gives launches from any source their verdicts. It applies package rules to each case, adds what the
// kernel's code, its build and its source show, and then applies the waivers.
//
// A launch that a scan found has free inputs. It has an error only if it fails whatever they are, or inside a range
// that the user declared. Where just some inputs would pass a limit, likely bugs are warnings and the rest are Limits.
package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/fleet"
	"github.com/gpucfg/gpucfg/internal/engine/kernel"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/internal/support/memo"
	"github.com/gpucfg/gpucfg/internal/support/parallel"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Judge judges sites. Goroutines may share it.
type Judge struct {
	Resolver resolve.Resolver
	// Compare estimates a launch against the best for the same work. Unless it is nil, --perf calls it.
	Compare  func(context.Context, *resolve.Case) (*rules.Comparison, diag.Notes, error)
	Progress kernel.Progress

	sources memo.Map[string, string]
	scans   memo.Map[*site.Site, *scanner]
}

// Judgement is all that is said of one launch: on one device, or on all of them if a scan found it.
type Judgement struct {
	Site    *resolve.Loaded
	Device  devices.Device
	Verdict diag.Verdict
	// Findings has the errors first, then warnings, then notes.
	Findings []diag.Finding
	Notes    diag.Notes
	// Launch is not given for one that has no single size.
	Launch launch.Optional[launch.Launch]
	// Safe is nil unless a launch that fails has a range of values at which it does not.
	Safe *rules.SafeRange
	// Branch is nil unless a scan found the launch.
	*Branch
	// MayBeUnknown lets it pass --strict with that verdict, as when a baseline had it so.
	MayBeUnknown bool
	// isOpen says that it is unknown for a reason that is no finding.
	isOpen bool
}

// Sites judges each site on its devices, on all cores.
// It goes on after a site that cannot be resolved, to report every problem at once.
func (j *Judge) Sites(ctx context.Context, sites []site.Site) ([]*Judgement, error) {
	bySite, errs := make([][]*Judgement, len(sites)), make([]error, len(sites))
	countOne := j.Progress.Counter("Checking launches", len(sites))
	cancelled := parallel.Each(ctx, len(sites), func(i int) error {
		if sites[i].Spec.From.IsGiven() && sites[i].Written != nil {
			defer countOne() // Only running the code takes long.
		}
		bySite[i], errs[i] = j.site(ctx, &sites[i])
		errs[i] = diag.At(sites[i].Position, errs[i])
		return nil
	})
	if err := cmp.Or(cancelled, diag.JoinDistinct(errs...)); err != nil {
		return nil, err
	}
	return conclude(slices.Concat(bySite...)), nil
}

// Loaded judges one site whose kernel is loaded already.
func (j *Judge) Loaded(ctx context.Context, l *resolve.Loaded) ([]*Judgement, error) {
	all, err := j.onEachDevice(ctx, l)
	if err != nil {
		return nil, diag.At(l.Position, err)
	}
	return conclude(all), nil
}

func (j *Judge) site(ctx context.Context, s *site.Site) (all []*Judgement, err error) {
	if s.Written != nil {
		return j.eachBranch(ctx, s)
	}
	if err := s.RequireShape("check"); err != nil && !s.Spec.From.IsGiven() {
		return nil, err
	}
	instances, err := j.Resolver.LoadEach(ctx, *s)
	if err != nil {
		return nil, err
	}
	for _, instance := range instances {
		judged, err := j.onEachDevice(ctx, instance.WithOwnBlock())
		if err != nil {
			return nil, err
		}
		all = append(all, judged...)
	}
	return all, nil
}

func (j *Judge) onEachDevice(ctx context.Context, l *resolve.Loaded) (all []*Judgement, err error) {
	if err := l.RequireShape("check"); err != nil {
		return nil, err
	}
	for _, device := range l.Fleet.Devices {
		judged, usesSMs, err := j.applyRules(ctx, l, device)
		if err == nil && usesSMs && !fleet.KnowsSMs(device) {
			judged, err = j.onEachSMCount(ctx, l, device)
		}
		if err != nil {
			return nil, err
		}
		judged.Notes = slices.Concat(l.Fleet.Notes, generalized(judged.Notes, l.Fleet), l.NotesOn(device))
		judged.Findings = slices.Concat(findMissingImage(judged), findNewerPTX(judged), j.findDrift(l), judged.Findings)
		all = append(all, judged)
	}
	return all, nil
}

// generalized replaces the notes that name each capability's typical product with one sentence, if there are many.
func generalized(notes diag.Notes, chosen fleet.Fleet) diag.Notes {
	const mostNamed = 2
	for i, note := range notes {
		if note.Code == diag.StandIn && len(chosen.Devices) > mostNamed {
			notes[i].Message = "The notes take the SM count of the stand-in ('gpucfg devices' lists them)."
		}
	}
	return notes
}
