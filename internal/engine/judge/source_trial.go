package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/pkg/devices"
)

// applyRules applies the rules to the launch: once as far as its figures are known, and again at each point where an open
// figure is sure to break a limit.
func (o *openLaunch) applyRules(ctx context.Context, judged *Judgement, reached []int64, certain [][]int64) error {
	for _, values := range append([][]int64{reached}, certain...) {
		found, err := o.try(ctx, o.knownAt(values), nil)
		if err != nil {
			return err
		}
		judged.Findings = append(judged.Findings, found...)
	}
	explainsLimit := slices.ContainsFunc(judged.Findings, func(f diag.Finding) bool { return f.Verdict != diag.OK })
	if len(certain) > 0 && !explainsLimit {
		judged.isOpen = true
	}
	if o.build == nil {
		return nil
	}
	return o.tryBuild(ctx, judged, reached)
}

// knownAt states the launch at some values of its free inputs. A figure that rests on them counts as unknown, unless
// it breaks a limit whatever they are.
func (o *openLaunch) knownAt(values []int64) site.Site {
	var broken []diag.Figure
	for _, lim := range o.limits() {
		if holdsAt(lim.breaksAt(lim.figure), values) && o.isCertain(&lim, values) {
			broken = append(broken, lim.name)
		}
	}
	l, hasUnknowns := *o.stated, false
	l.Arguments = nil
	keep := func(stated **formula.Expr, bound *formula.Expr, names ...diag.Figure) {
		isIn := func(list []diag.Figure) bool {
			return slices.ContainsFunc(names, func(name diag.Figure) bool { return slices.Contains(list, name) })
		}
		restsOnInputs := o.isOpen(bound) && !isIn(broken)
		if bound == nil || restsOnInputs || isIn(o.guarded) {
			*stated, hasUnknowns = formula.Const(1), true
		}
	}
	for axis, side := range []diag.Figure{"block.x", "block.y", diag.BlockZFigure} {
		keep(&l.Grid[axis], o.bound.Grid[axis], diag.GridFigure(axis), diag.BlocksFigure)
		keep(&l.Block[axis], o.bound.Block[axis], diag.ThreadsFigure, side)
	}
	if l.DynamicSmem != nil {
		keep(&l.DynamicSmem, o.bound.DynamicSmem, diag.SmemFigure)
	}
	if slices.ContainsFunc(o.bound.Cluster, o.isOpen) {
		l.Cluster = nil
	}
	for axis, side := range l.Cluster {
		if l.Grid[axis] != o.stated.Grid[axis] {
			l.Grid[axis] = side // checkClusters judges one that is open.
		}
	}
	known := o.siteAt(&l, values, input.isFree)
	known.InSource = o.inSource(hasUnknowns)
	return known
}

// siteAt states a launch with some sort of input fixed at these values. The others keep their ranges.
func (o *openLaunch) siteAt(l *source.Launch, values []int64, isFixed func(input) bool) site.Site {
	replacements := map[string]*formula.Expr{}
	for slot, in := range o.inputs {
		replacements[in.Name] = formula.Name(in.Name)
		if isFixed(in) {
			replacements[in.Name] = formula.Const(values[slot])
		}
	}
	at := l.Bound(func(in *source.Input) *formula.Expr { return replacements[in.Name] })
	for _, figure := range at.Figures() {
		if figure != nil {
			// A size below 0 is no launch that check can describe.
			at.When = formula.And(at.When, isDefined(figure), formula.LessEq(formula.Const(0), figure))
		}
	}
	tried := o.written.SiteOf(&at)
	tried.InSource = o.inSource(false)
	origin := diag.Origin{Position: tried.Position}
	read := site.NamesIn(slices.Concat(at.Figures(), at.Cluster, at.Arguments, []*formula.Expr{at.When})...)
	for slot, in := range o.inputs {
		switch {
		case !slices.Contains(read, in.Name):
		case in.declared.IsGiven():
			needed := site.WithNeeded(in.declared, o.written.Vars)
			needed[len(needed)-1].Value.Name = in.Name
			tried.Spec.Vars = append(tried.Spec.Vars, needed...)
		default:
			tried.Spec.Vars = append(tried.Spec.Vars, spec.Stated("var", origin, variableOver(o.space.Domains[slot])))
		}
	}
	if len(tried.Spec.Vars) > 0 {
		tried.Spec.When = spec.Stated("when", origin, at.When)
	}
	return tried
}

// try judges a site on the scan's devices, with a kernel of the build if one is given.
// It keeps what bears on the verdict. Advice on speed is for suggest, which has the code.
func (o *openLaunch) try(ctx context.Context, tried site.Site, inst *instance) (kept []diag.Finding, err error) {
	// Many sites come to the same launch. Formulas are equal where they print alike.
	a := &tried.Spec
	key := fmt.Sprint(a.Grid.Value, a.Block.Value, a.Cluster.Value, a.DynamicSmem.Value, a.MaxDynamicSmem.Value,
		a.LaunchBounds.Value, a.Cooperative.Value, a.NonPortableCluster.Value, a.When.Value, a.Vars.Values(),
		tried.Arguments, tried.Constraints, tried.InSource, inst)
	found, err := o.trials.Get(key, func() ([]diag.Finding, error) {
		loaded := &resolve.Loaded{Site: tried, Fleet: o.fleet}
		if inst != nil {
			loaded.Spec.From, loaded.Kernel = o.asked.From, inst.kernel
		}
		judgements, err := o.judge.Loaded(ctx, loaded)
		if located, ok := errors.AsType[*diag.Error](err); ok && ctx.Err() == nil {
			return []diag.Finding{notFollowed("the launch could not be judged: " + located.WithoutPlace())}, nil
		}
		return onAllDevices(judgements), err
	})
	for _, f := range found {
		if f.Verdict != diag.OK || rules.Named(f.Rule).Class == rules.Slip {
			kept = append(kept, o.downgraded(f, found))
		}
	}
	return kept, err
}

// onAllDevices gives each finding once, with the devices that share it.
func onAllDevices(judgements []*Judgement) (all []diag.Finding) {
	var devices [][]string
	for _, judged := range judgements {
		for _, own := range judged.Findings {
			own.Position, own.Figure = diag.Position{}, figureOfKey[own.Key]
			at := slices.IndexFunc(all, func(other diag.Finding) bool { return isRepeat(other, own) })
			if at < 0 {
				at, all, devices = len(all), append(all, own), append(devices, nil)
			}
			devices[at] = slices.Compact(append(devices[at], judged.Device.ID))
			if len(devices[at]) > 1 && own.SharedMessage != "" && own.SharedMessage == all[at].SharedMessage {
				all[at].Message = own.SharedMessage
			}
		}
	}
	for i := range all {
		if len(devices[i]) < len(judgements) {
			all[i].Devices = devices[i]
		}
	}
	return all
}

var figureOfKey = map[string]diag.Figure{"grid": "grid", "block": diag.ThreadsFigure, "dynamic-smem": diag.SmemFigure}

// downgraded makes a note of an error that only some devices have, unless the user named them, and a warning
// of one that is doubtful.
func (o *openLaunch) downgraded(f diag.Finding, all []diag.Finding) diag.Finding {
	isUndecided := f.Verdict == diag.Unknown && f.Severity == diag.SeverityWarning
	failsOnSome := f.Verdict.Fails() && f.Devices != nil && !o.fleet.IsNamed && !o.leavesNoDevice(f, all)
	if isUndecided || failsOnSome {
		f.Severity, f.Verdict = diag.SeverityNote, diag.Unknown
	}
	if f.Severity == diag.SeverityError && o.isDoubtful {
		f.Severity, f.Verdict = diag.SeverityWarning, diag.Unknown
		f.Message = "under some of its definitions or branches, " + f.Message
	}
	return f
}

// leavesNoDevice is true of a failure on the newest device, if the launch fails on all the others too, as for lack of clusters.
func (o *openLaunch) leavesNoDevice(f diag.Finding, all []diag.Finding) bool {
	works := func(device devices.Device) bool {
		return !slices.ContainsFunc(all, func(other diag.Finding) bool {
			return other.Verdict.Fails() && slices.Contains(other.Devices, device.ID)
		})
	}
	fleet := o.fleet.Devices
	return slices.Contains(f.Devices, fleet[len(fleet)-1].ID) && !slices.ContainsFunc(fleet, works)
}
