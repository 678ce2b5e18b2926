package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/command/advise"
	"github.com/gpucfg/gpucfg/internal/command/convert"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/revise"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/input/build"
	"github.com/gpucfg/gpucfg/internal/input/source/eval"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// usualCC is advised for where no device is named, as each further one needs a build of its own.
const usualCC = "8.6"

// IsAboutSource reports whether suggest was given source code, and no flag that describes one launch in it.
func IsAboutSource(asked *spec.Spec, paths []string) bool {
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !site.IsCode(path) }) &&
		launchFlag(asked) == nil
}

// launchFlag returns one that only makes sense for one launch, or nil.
func launchFlag(asked *spec.Spec) *spec.Source {
	flags, _ := asked.Split()
	keys := append(spec.Names(spec.ProblemGroup, spec.LaunchGroup, spec.KernelGroup, spec.VariantGroup),
		"current", "block-rule", "candidates", "measured", "when", "lang", "prefix")
	for _, key := range keys {
		if given := flags.Sources(key); len(given) > 0 && !slices.Contains([]string{"from", "nvcc-flags", "trust"}, key) {
			return given[0]
		}
	}
	return nil
}

// refuseEditing fails if flags ask for edits or a gate where there can be none.
func refuseEditing(asked *spec.Spec) error {
	stray := cmp.Or(asked.Fix.Source, asked.Patch.Source, asked.FailAbove.Source, asked.Source.Source)
	switch other := launchFlag(asked); {
	case !stray.IsGiven():
		return nil
	case other != nil:
		return stray.Errorf("it is for launches as the source has them, and cannot go with --%s", other.Key)
	}
	return stray.Errorf("it needs source files or folders, as in 'gpucfg suggest . --fix'")
}

// adviser scans some paths for advice.
func (s *Session) adviser(ctx context.Context, asked spec.Spec, paths []string) (*revise.Adviser, error) {
	scan, err := s.sites.Scan(asked, paths)
	if err != nil {
		return nil, err
	}
	a := &revise.Adviser{Scan: &scan, Resolver: s.resolver, Progress: s.options.Progress}
	if a.Source, err = s.sites.Search(ctx, &scan, eval.ForAdvice); err != nil {
		return nil, err
	}
	devices := scan.Spec
	if !devices.NamesDevice() {
		devices.CC = spec.List[string]{spec.Stated("cc", diag.Origin{}, usualCC)}
		scan.Notes.Add(diag.DefaultDevices, "No GPU was named, so this is for cc %s; name yours with --gpu.", usualCC)
	}
	a.Fleet, err = s.fleets.Choose(&devices)
	return a, err
}

// one returns the launch of a command that is about one.
func (s *Session) one(ctx context.Context, asked spec.Spec, files []string) (site.Site, error) {
	if len(files) != 1 || !site.IsCode(files[0]) {
		return s.sites.One(asked, files)
	}
	a, err := s.adviser(ctx, asked, files)
	if err != nil {
		return site.Site{}, err
	}
	return a.One(ctx)
}

// Advise recommends a shape for every launch in some source files and folders, with the edits that give it.
func (s *Session) Advise(ctx context.Context, asked spec.Spec, paths []string) (r result.Advice, err error) {
	gate, err := advise.NewGate(&asked)
	if err != nil {
		return r, err
	}
	a, err := s.adviser(ctx, asked, paths)
	if err != nil {
		return r, err
	}
	switch count := len(a.Source.Sites); {
	case count == 0 && len(paths) == 1 && a.Source.Files == 1:
		return r, a.Source.RequireOne(a.Scan.Scanned[0].File)
	case count == 0:
		return r, fmt.Errorf("no launch was found in %s (%s, without what git ignores)",
			words.Some(paths), words.Plural(int64(a.Source.Files), "source file"))
	case count > 1 && !build.HasNVCC() && !a.Scan.Spec.From.IsGiven():
		return r, diag.Unable(errNoCompiler)
	}
	lines, err := a.Advise(ctx)
	if err != nil {
		return r, err
	}
	edits, err := convert.NewPatch(a.Source.Project, revise.Edits(lines))
	if err != nil {
		return r, err
	}
	r = advise.Result(a, lines, edits)
	if len(lines) == 1 {
		if err := s.addOnlyLaunch(ctx, a, &r); err != nil {
			return r, err
		}
	}
	gate.Judge(&r)
	r.Changes, err = edits.Finish(asked.Fix.Value)
	return r, err
}

var errNoCompiler = errors.New("nvcc is not on PATH, and no launch is advised on without its kernel's code. " +
	"Install CUDA's compiler, which needs no GPU (conda-forge has it as cuda-nvcc), or give your build with --from")

// addOnlyLaunch adds all that suggest says of one launch. Its failure counts only if the site has no answer either.
func (s *Session) addOnlyLaunch(ctx context.Context, a *revise.Adviser, r *result.Advice) error {
	q, first := search.QuestionOf(&a.Scan.Spec.Options, defaultTop), r.Sites[0]
	if first.Best != nil && !first.Rebuilds {
		q.Lead = launch.Given(launch.Dim(first.Best.Block[:]...))
	}
	one, err := a.One(ctx)
	var only result.Suggest
	if err == nil {
		only, err = s.suggest(ctx, one, q)
	}
	switch {
	case err == nil:
		r.Suggest, r.Devices, r.IsAboutLine = &only, only.Devices, a.Scan.Scanned[0].Line > 0
		r.Assumptions = only.Assumptions
	case first.Current == nil && first.Symbol == nil && !a.Scan.Spec.From.IsGiven() && a.Scan.Scanned[0].Line == 0:
		return whyUnbuilt(first)
	case first.Current == nil:
		return err
	}
	return nil
}

func whyUnbuilt(only result.AdvisedSite) error {
	if !build.HasNVCC() {
		return errNoCompiler
	}
	return diag.At(only.Position, errors.New(only.Reasons[0].Message))
}
