package judge

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/kernel"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/build"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/internal/support/memo"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

// scannedBuild is the kernels of --from.
type scannedBuild struct {
	*build.Build
	// keys has them by their name without namespaces and template arguments.
	keys   map[string][]string
	loaded memo.Map[string, *instance]
}

// instance is one kernel of the build.
type instance struct {
	key    string
	kernel *kernel.Code
}

func (inst *instance) String() string { return inst.key }

func (sc *scanner) openBuild(ctx context.Context) (*scannedBuild, error) {
	if !sc.asked.From.IsGiven() {
		return nil, nil
	}
	matches, err := sc.judge.Resolver.Kernels.Match(ctx, sc.asked.From.Values(), sc.asked, sc.fleet.Devices)
	b := &scannedBuild{Build: matches.Build, keys: map[string][]string{}}
	for _, key := range matches.Keys {
		name := lastName(build.PlainName(key))
		b.keys[name] = append(b.keys[name], key)
	}
	return b, err
}

func lastName(name string) string { return name[strings.LastIndexAny(name, ":.")+1:] }

// keysOf returns the kernels that a launch may stand for.
func (b *scannedBuild) keysOf(k *source.Callee) []string {
	keys := b.keys[lastName(k.Name)]
	if k.Instance() == k.Name {
		return keys
	}
	keys, _ = build.MatchAmong(keys, k.Instance()) // It fails only if there is none.
	return keys
}

func (b *scannedBuild) missing(sites []site.Written) (names []string) {
	for _, w := range sites {
		for _, l := range w.Launches {
			if len(b.keysOf(&l.Kernel)) == 0 && !l.IsRuledOut {
				names = append(names, l.Kernel.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// tryBuild adds what the kernel's code shows. Which instance of a template runs is not known, so an error counts only
// if every instance has it. After the first few, it stops once no finding is common to all so far.
func (o *openLaunch) tryBuild(ctx context.Context, judged *Judgement, reached []int64) error {
	const mostInstances = 8
	keys := o.build.keysOf(&o.stated.Kernel)
	if len(keys) == 0 {
		f := rules.NewFinding(rules.NoImage, diag.Unknown,
			"the build has no kernel "+o.stated.Kernel.Name, "give --from the files that hold it")
		f.Severity = diag.SeverityNote
		judged.Findings = append(judged.Findings, f)
		return nil
	}
	var found []diag.Finding
	var counts []int
	for i, key := range keys {
		if i >= mostInstances && !slices.Contains(counts, i) {
			judged.isOpen = true
			break
		}
		own, err := o.tryInstance(ctx, key, reached)
		if err != nil {
			return err
		}
		for _, f := range own {
			at := slices.IndexFunc(found, func(other diag.Finding) bool { return isRepeat(other, f) })
			if at < 0 {
				if len(keys) > 1 {
					f.Message = "in " + build.Name(key) + ", " + f.Message
				}
				at, found, counts = len(found), append(found, f), append(counts, 0)
			}
			counts[at]++
		}
	}
	for i, f := range found {
		if counts[i] < len(keys) && f.Severity != diag.SeverityNote {
			f.Severity, f.Verdict = diag.SeverityNote, diag.Unknown
		}
		judged.Findings = append(judged.Findings, f)
	}
	return nil
}

func (o *openLaunch) tryInstance(ctx context.Context, key string, reached []int64) (all []diag.Finding, err error) {
	inst, err := o.build.loaded.Get(key, func() (*instance, error) {
		loaded, err := o.judge.Resolver.Kernels.Load(ctx, o.build.Build, key, o.asked, o.fleet.Devices)
		return &instance{key, loaded}, err
	})
	if err != nil {
		return nil, err
	}
	// Each trial adds what it can show, unless an earlier one has found that rule broken.
	add := func(tried site.Site, sift func(*diag.Finding) bool) error {
		found, err := o.try(ctx, tried, inst)
		for _, f := range found {
			if sift(&f) && !slices.ContainsFunc(all, func(other diag.Finding) bool { return other.Rule == f.Rule }) {
				all = append(all, f)
			}
		}
		return err
	}
	sample, isRunnable := o.sample()
	known := o.knownAt(reached)
	known.InSource.SkipsCode = true
	err = add(known, func(f *diag.Finding) bool { return !rules.Named(f.Rule).Has(rules.RunsCode) })
	if err != nil || !isRunnable {
		return all, err
	}
	sampled := o.siteAt(o.stated, sample, input.isFree)
	hasRange := slices.ContainsFunc(o.inputs, input.isDeclared)
	sampled.InSource.SkipsWraps = !hasRange && slices.ContainsFunc(o.bound.Figures(), o.isOpen)
	err = add(sampled, o.siftSample)
	// The source names the line, so the code is searched only where that has shown nothing.
	isInSource := slices.ContainsFunc(o.stated.Hazards, func(h source.Hazard) bool { return h.Kind == source.Wraps })
	if err != nil || isInSource || !o.isEnabled(rules.IndexOverflow) || !slices.ContainsFunc(o.bound.Figures(), o.growsWithSize) {
		return all, err
	}
	wrap, err := o.firstWrapInCode(ctx, inst)
	if wrap != nil && !slices.ContainsFunc(all, isOverflow) {
		all = append(all, *wrap)
	}
	return all, err
}

func isOverflow(f diag.Finding) bool { return f.Rule == rules.IndexOverflow }

// firstWrapInCode runs the code with over 2^32 threads. If an index wraps, it lowers the largest size while that lasts.
func (o *openLaunch) firstWrapInCode(ctx context.Context, inst *instance) (first *diag.Finding, err error) {
	c, threads := o.startClimb(formula.Const(1)), o.hasThreads(math.MaxUint32)
	c.reaches(threads, isFreeCount)
	wraps := func() bool {
		found, failure := o.try(ctx, o.siteAt(o.stated, c.point, input.isFree), inst)
		err = cmp.Or(err, failure)
		at := slices.IndexFunc(found, isOverflow)
		if at >= 0 {
			first = &found[at]
			first.Severity, first.Verdict, first.At = diag.SeverityWarning, diag.Unknown, o.pointOf(c.point, threads)
			first.Message = "at " + inWords(first.At) + ", " + first.Message
		}
		return at >= 0
	}
	if slots := threads.Slots(); len(slots) > 0 && wraps() {
		c.lower(slices.MaxFunc(slots, func(a, b int) int { return cmp.Compare(c.point[a], c.point[b]) }), 0, wraps)
	}
	return first, err
}

func (o *openLaunch) growsWithSize(figure *formula.Expr) bool { return o.reads(figure, isFreeCount) }

func (o *openLaunch) hasThreads(moreThan int64) *formula.Expr {
	return formula.Less(formula.Const(moreThan), formula.Mul(append(o.bound.Grid[:], o.bound.Block[:]...)...))
}

// sample returns legal inputs at which the code is worth running: of a fair size where the guards allow.
func (o *openLaunch) sample() ([]int64, bool) {
	const fairSize, mostThreads = 256, 1 << 24
	if slices.Contains(o.bound.Grid[:], nil) || slices.Contains(o.bound.Block[:], nil) {
		return nil, false
	}
	legal := formula.Const(1)
	for _, lim := range o.limits() {
		legal = formula.And(legal, formula.Not(lim.breaksAt(lim.figure)))
	}
	c := o.startClimb(legal)
	if c == nil {
		return nil, false
	}
	c.possible = formula.And(c.possible, legal, formula.Not(o.hasThreads(mostThreads)))
	for size := int64(2); size <= fairSize; size *= 2 {
		for slot, in := range o.inputs {
			if in.isFree() && c.point[slot] < size && size <= o.space.Domains[slot].High {
				c.try(slot, size)
			}
		}
	}
	return c.point, true
}

// siftSample keeps what the code shows at made-up sizes. That is an error only if the sizes have no part in it.
func (o *openLaunch) siftSample(f *diag.Finding) bool {
	rule := rules.Named(f.Rule)
	isMadeUp := slices.ContainsFunc(o.bound.Figures(), func(e *formula.Expr) bool { return e != nil && o.isOpen(e) })
	holdsAtAnySize := rule.Has(rules.IgnoresSize) && !slices.ContainsFunc(o.bound.Block[:], o.isOpen)
	if f.Severity == diag.SeverityError && isMadeUp && !holdsAtAnySize {
		f.Severity, f.Verdict = diag.SeverityNote, diag.Unknown
		f.Message = "at made-up values of " + words.Some(o.freeNames()) + ", " + f.Message
	}
	return rule.Has(rules.RunsCode)
}

func (o *openLaunch) freeNames() (names []string) {
	for _, in := range o.inputs {
		if in.isFree() {
			names = append(names, in.Name)
		}
	}
	return names
}
