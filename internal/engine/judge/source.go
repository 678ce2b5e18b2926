package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

// eachBranch judges each launch of a place in the source.
func (j *Judge) eachBranch(ctx context.Context, s *site.Site) (all []*Judgement, err error) {
	sc, err := j.scannerOf(ctx, s.Written.Scan)
	if err != nil {
		return nil, err
	}
	own := sourceSite{scanner: sc, site: &resolve.Loaded{Site: *s, Fleet: sc.fleet}, written: s.Written, budget: firstBudget}
	called := own
	called.isOfCalls = true
	calls, err := called.judgeCalls(ctx)
	if err != nil {
		return nil, err
	}
	for i := range s.Written.Launches {
		_, judged, err := own.judgeLaunch(ctx, &s.Written.Launches[i])
		if err != nil {
			return nil, err
		}
		calls.amend(judged, i == 0)
		all = append(all, judged)
	}
	return all, nil
}

func (s *sourceSite) judgeLaunch(ctx context.Context, l *source.Launch) (*openLaunch, *Judgement, error) {
	o, err := s.bind(s.written.Form.AsRun(*l))
	if err != nil {
		return nil, nil, err
	}
	judged := &Judgement{Site: s.site, Branch: &Branch{Written: l}}
	for slot, in := range o.inputs[:min(len(o.inputs), len(l.Inputs))] {
		judged.Inputs = append(judged.Inputs, Input{in.Input, o.space.Domains[slot], in.declared.IsGiven()})
	}
	if l.IsRuledOut || o.reached.isNo() {
		return o, judged, nil
	}
	o.noteMissing(judged)
	points := o.checkLimits(judged)
	if o.restsOnDoubtfulOptIn() {
		judged.Findings = append(judged.Findings, notFollowed("its shared memory may need an opt-in, and none was shown to cover it"))
	}
	o.warnOfSwap(judged)
	o.warnOfFloors(judged)
	o.checkClusters(judged)
	o.auditEmptyInput(judged)
	if !o.reached.Found {
		judged.isOpen = true
	} else if err := o.applyRules(ctx, judged, o.reached.Values, points); err != nil {
		return nil, nil, err
	}
	return o, judged, o.judgeHazards(judged)
}

func (o *openLaunch) noteMissing(judged *Judgement) {
	var missing []string
	if slices.Contains(o.bound.Grid[:], nil) {
		missing = append(missing, "the grid")
	}
	if slices.Contains(o.bound.Block[:], nil) {
		missing = append(missing, "the block")
	}
	if o.bound.DynamicSmem == nil && o.written.Form != source.Triton {
		missing = append(missing, "the dynamic shared memory")
	}
	if o.bound.HasOpenAttribute {
		missing = append(missing, "a launch attribute")
	}
	if missing != nil {
		judged.Findings = append(judged.Findings,
			notFollowed(words.List(missing, "and")+" could not be followed: "+o.stated.WhyNotFollowed()))
	}
}

func notFollowed(message string) diag.Finding {
	return rules.NewFinding(rules.NotFollowed, diag.Unknown, message, "describe the launch in the launch file")
}

// callerFindings is what judging a site with its callers' arguments showed.
type callerFindings struct {
	findings []diag.Finding
	// areAll says that every caller was seen. unsettled has the figures that some call leaves open.
	areAll    bool
	unsettled []diag.Figure
	// isOpen says that some call leaves the grid open.
	isOpen bool
}

func (s *sourceSite) judgeCalls(ctx context.Context) (*callerFindings, error) {
	w := s.written
	c := &callerFindings{areAll: w.AreCallsAll}
	for i := range w.Calls {
		o, judged, err := s.judgeLaunch(ctx, &w.Calls[i])
		if err != nil {
			return nil, err
		}
		for _, f := range judged.Findings {
			isLikelyBug := f.Severity == diag.SeverityWarning && f.Verdict != diag.OK
			if f.Severity == diag.SeverityError || (isLikelyBug && c.areAll) {
				f.CalledFrom = &w.Calls[i].Caller
				c.findings = append(c.findings, f)
			}
		}
		c.isOpen = c.isOpen || slices.ContainsFunc(o.bound.Grid[:], func(side *formula.Expr) bool { return side == nil || side.Varies() })
		c.unsettled = append(c.unsettled, o.unsettled(judged)...)
	}
	return c, nil
}

// unsettled names the figures of which a call shows too little to refute a warning.
func (o *openLaunch) unsettled(judged *Judgement) (names []diag.Figure) {
	if o.reached.isNo() {
		return nil
	}
	for _, lim := range o.limits() {
		isLarge := o.growth(lim.figure, isFreeOpaque) >= 1 || o.growth(o.overOpenDivisors(lim.figure), lim.isAtRisk) >= 1
		if isLarge && slices.Contains(judged.Unbounded, lim.name) {
			names = append(names, lim.name)
		}
	}
	for _, floor := range o.bound.Floors {
		if o.growth(floor.Count, isUnseenResult) > 0 && !o.remainder(floor).isNo() {
			names = append(names, diag.GridFigure(floor.Axis))
		}
	}
	return names
}

// isUnseenResult is true of what some function returns. The program's own variables are more likely to fit its blocks.
func isUnseenResult(in input) bool { return isFreeOpaque(in) && strings.HasSuffix(in.Text, ")") }

// amend drops the warnings that no caller bears out, and adds what only the callers show.
func (c *callerFindings) amend(judged *Judgement, isFirst bool) {
	judged.Findings = slices.DeleteFunc(judged.Findings, func(f diag.Finding) bool {
		// The kernel is not read again for each call.
		isOfKernel := f.Cause != nil && (f.Rule == rules.IndexOverflow || f.Rule == rules.Coverage || f.Rule == rules.StaleSize)
		isBorneOut := slices.Contains(c.unsettled, f.Figure) || (isOfKernel && (c.isOpen || f.Rule != rules.IndexOverflow)) ||
			slices.ContainsFunc(c.findings, func(called diag.Finding) bool { return isRepeat(called, f) })
		isDropped := c.areAll && f.Severity == diag.SeverityWarning && f.Verdict == diag.Unknown && !isBorneOut
		judged.isOpen = judged.isOpen || isDropped
		return isDropped
	})
	if isFirst {
		judged.Findings = append(judged.Findings, c.findings...)
	}
}
