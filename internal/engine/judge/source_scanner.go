package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/fleet"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/internal/support/memo"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// scanner is what the sites of one scan share. Goroutines may share it.
type scanner struct {
	asked *spec.Spec
	judge *Judge
	fleet fleet.Fleet
	// build is nil without --from.
	build   *scannedBuild
	domains memo.Map[*spec.Source, formula.Domain]
	largest memo.Map[kernelAttributes, map[diag.Figure]int64]
	trials  memo.Map[string, []diag.Finding]
}

func (j *Judge) scannerOf(ctx context.Context, scan *site.Site) (*scanner, error) {
	return j.scans.Get(scan, func() (_ *scanner, err error) {
		sc := &scanner{asked: &scan.Spec, judge: j}
		if sc.fleet, err = j.Resolver.Fleets.Choose(sc.asked); err == nil {
			sc.build, err = sc.openBuild(ctx)
		}
		return sc, err
	})
}

// AssumptionsOfScan says what the verdicts on a scan's sites rest on. It fails if the scan's build cannot be read.
func (j *Judge) AssumptionsOfScan(ctx context.Context, scan *site.Site, found []site.Written) (diag.Notes, error) {
	sc, err := j.scannerOf(ctx, scan)
	if err != nil {
		return nil, err
	}
	notes := slices.Clone(sc.fleet.Notes)
	notes.Add(diag.SourceInputs,
		"An input with no range is taken to be at least 1, and small enough for grid.x, which holds 2,147,483,647 blocks.")
	if sc.build == nil {
		notes.Add(diag.RegistersNotGiven,
			"The kernels were not compiled, so registers and static shared memory are taken to fit; give the build with --from.")
	} else if missing := sc.build.missing(found); len(missing) > 0 {
		notes.Add(diag.NotInBuild, "The build lacks %s: %s.", words.Plural(int64(len(missing)), "kernel"), words.Some(missing))
	}
	if slices.ContainsFunc(found, func(w site.Written) bool { return w.Form == source.Triton }) {
		notes.Add(diag.StaticSmemNotGiven,
			"Triton chooses a kernel's shared memory itself, which is taken to fit unless its tiles plainly do not.")
	}
	return notes, nil
}

// kernelAttributes are what the source shows of a kernel that bears on its limits.
type kernelAttributes struct {
	maxThreads, optIn int64
	optsIn            bool
}

// largestFor returns the largest value of each figure that the rules allow on all of the scan's devices.
func (sc *scanner) largestFor(a kernelAttributes) map[diag.Figure]int64 {
	largest, _ := sc.largest.Get(a, func() (map[diag.Figure]int64, error) {
		all := map[diag.Figure]int64{}
		for _, device := range sc.fleet.Devices {
			var k launch.Kernel
			if a.maxThreads > 0 {
				k.MaxThreads = launch.Given(a.maxThreads)
			}
			if a.optsIn {
				k.MaxDynamicSmem = launch.Given(cmp.Or(a.optIn, device.SmemPerBlockOptin))
			}
			for figure, limit := range rules.Limits(device, k) {
				all[figure] = min(limit, cmp.Or(all[figure], limit))
			}
		}
		return all, nil
	})
	return largest
}

type variable = spec.Value[spec.Variable]

func (sc *scanner) domainOf(v variable, w *site.Written) (formula.Domain, error) {
	return sc.domains.Get(v.Source, func() (formula.Domain, error) { return resolve.DomainOf(v, w.Vars) })
}

// variableOver is the variable that takes the values of a domain.
func variableOver(d formula.Domain) spec.Variable {
	switch {
	case d.Low == d.High:
		return spec.Variable{Name: d.Name, Values: formula.Consts(d.Low)}
	case d.List != nil:
		return spec.Variable{Name: d.Name, Values: formula.Consts(d.List...)}
	}
	return spec.Variable{Name: d.Name, Values: formula.Consts(d.Low, d.High), IsRange: true}
}

func (sc *scanner) isEnabled(audit string) bool {
	return slices.Contains(slices.Concat(sc.asked.Enable.Values()...), audit)
}

// tightest returns the least of a figure among the devices that were named, and without any the most among all.
func (sc *scanner) tightest(of func(devices.Device) int64) int64 {
	var all []int64
	for _, device := range sc.fleet.Devices {
		all = append(all, of(device))
	}
	if sc.fleet.IsNamed {
		return slices.Min(all)
	}
	return slices.Max(all)
}
