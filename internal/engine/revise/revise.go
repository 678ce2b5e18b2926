// Package revise goes from the launches in source code to edits that make them faster.
//
// For each line it builds the kernel, chooses sizes, ranks launches at the main size, and weighs the best at the
// others. A draft of the edit is then scanned again, and the launches that this scan finds are the ones that are proved.
package revise

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/edit/rewrite"
	"github.com/gpucfg/gpucfg/internal/engine/fleet"
	"github.com/gpucfg/gpucfg/internal/engine/kernel"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/support/memo"
	"github.com/gpucfg/gpucfg/internal/support/parallel"
)

// Adviser works on what one scan for advice has found.
type Adviser struct {
	Scan     *site.Site
	Source   *site.Searched
	Fleet    fleet.Fleet
	Resolver resolve.Resolver
	Progress kernel.Progress

	lines  []*Line
	editor rewrite.Editor
	units  memo.Map[string, string]
	cuts   memo.Map[string, recipe]
	// unedited has the scans of some files as they are, with which those of their edits are compared.
	unedited memo.Map[string, []source.Place]
	// timer is nil unless builds are timed on the GPU.
	timer  func(ctx context.Context, s *sized, current, other *search.Candidate) error
	noting sync.Mutex
}

// Line is a place that launches, with the advice for it.
type Line struct {
	*site.Written
	// Instances is empty if its kernel was not built.
	Instances []*Instance
	// Edits have offsets into the text that was scanned. Several lines may share one.
	Edits []patch.Edit
	// Rebuilds says that the change alters the kernel's code, and HoldsAtAnySize that one proof covers all sizes.
	Rebuilds, HoldsAtAnySize bool
	// Reasons are for all of its instances.
	Reasons diag.Notes

	adviser *Adviser
	unit    string
	// goal is that of its edits, unless they change a constant.
	goal             *rewrite.Goal
	hasMoreInstances bool
	// weighed counts the first instances, which are timed. The others are only proved.
	weighed int
	// times are those of the launches that are recommended.
	times []timed
	// captured has the launches of a program that may be the line's.
	captured        []site.Site
	opened, checked memo.Map[bool, bool]
}

func (a *Adviser) begin() {
	if a.lines != nil {
		return
	}
	a.editor = rewrite.Editor{Project: a.Source.Project}
	for i := range a.Source.Sites {
		l := &Line{Written: &a.Source.Sites[i], adviser: a}
		a.lines, a.editor.Places = append(a.lines, l), append(a.editor.Places, &l.Place)
	}
	for _, l := range a.lines {
		if !l.isPython() {
			l.unit = a.unitOf(l)
		}
	}
}

// Advise works through all lines. One that fails says why, and costs no other its advice.
func (a *Adviser) Advise(ctx context.Context) ([]*Line, error) {
	a.begin()
	// Lines of one file wait for one build, so each worker takes a file of its own first.
	byUnit := map[string][]*Line{}
	var units []string
	for _, l := range a.lines {
		if byUnit[l.unit] == nil {
			units = append(units, l.unit)
		}
		byUnit[l.unit] = append(byUnit[l.unit], l)
	}
	countOne := a.Progress.Counter("Advising on launches", len(a.lines))
	err := parallel.Each(ctx, len(units), func(i int) error {
		lines := byUnit[units[i]]
		return parallel.Each(ctx, len(lines), func(i int) error {
			lines[i].advise(ctx)
			lines[i].release()
			countOne()
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	a.changeConstants(ctx, slices.DeleteFunc(slices.Clone(a.lines), func(l *Line) bool { return !l.mayBeCompiledIn() }))
	a.finishEdits(ctx)
	return a.lines, ctx.Err()
}

func (l *Line) isPython() bool {
	return slices.Contains([]source.Form{source.Triton, source.Numba, source.CuPy, source.Keywords}, l.Form)
}

func (l *Line) kernel() *source.Callee { return &l.Launches[0].Kernel }

func isFollowed(view *source.Launch) bool { return !slices.Contains(view.Figures(), nil) }

// live leaves out the launches that never happen, and those that only override a default.
func live(launches []source.Launch) (all []*source.Launch) {
	hasDefault := slices.ContainsFunc(launches, func(view source.Launch) bool { return isDefault(&view) })
	for i := range launches {
		if view := &launches[i]; !view.IsRuledOut && (!hasDefault || !isOverride(view)) {
			all = append(all, view)
		}
	}
	return all
}

// views are all the ways in which the line is known to launch: as its callers make it, and as it stands if it may
// have others.
func (l *Line) views() []*source.Launch {
	if l.AreCallsAll && len(l.Calls) > 0 {
		return live(l.Calls)
	}
	return append(live(l.Calls), live(l.Launches)...)
}

// open builds the line's kernel and chooses its sizes, once.
func (l *Line) open(ctx context.Context) error {
	_, err := l.opened.Get(true, func() (bool, error) {
		views := l.views()
		switch at := slices.IndexFunc(views, isFollowed); {
		case l.Form == source.Triton:
			return false, errors.New("its block is compiled in; triton.autotune can try other values of num_warps")
		case len(views) == 0:
			return false, errors.New("the code's own constants rule this launch out")
		case at < 0:
			return false, errors.New("its shape was not followed: " + views[0].WhyNotFollowed())
		case views[at].IsCooperative || views[at].Cluster != nil || views[at].HasOpenAttribute:
			return false, errors.New("it may be cooperative or have clusters, on which its shape depends")
		}
		if err := l.adviser.load(ctx, l); err != nil {
			return false, err
		}
		l.weighed = min(len(l.Instances), mostWeighed)
		return true, l.chooseSizes()
	})
	return err
}

func (l *Line) advise(ctx context.Context) {
	err := l.open(ctx)
	if err == nil {
		err = l.findBest(ctx)
	}
	if err != nil {
		l.Reasons.Add(diag.NotStudied, "%s", diag.Sentence(bare(err)))
	}
}

// release frees the runs and traces of a line, as a project has hundreds. They are made again if they are needed.
func (l *Line) release() {
	for _, t := range l.times {
		t.current.Detach()
		t.other.Detach()
	}
	for _, inst := range l.Instances {
		inst.Current.Detach()
	}
	l.forget()
}

func (l *Line) forget() {
	for _, inst := range l.Instances {
		inst.code.Forget()
		for _, s := range inst.sizes {
			s.trials.Clear()
		}
	}
}

// bare words an error without the place that the line has anyway.
func bare(err error) string {
	if placed, isPlaced := errors.AsType[*diag.Error](err); isPlaced {
		return placed.Cause.Error()
	}
	return err.Error()
}
