package revise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/edit/rewrite"
	"github.com/gpucfg/gpucfg/internal/engine/kernel"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/cutout"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// change is some edits, with the lines that they affect.
type change struct {
	*rescan
	edits []patch.Edit
	lines []*Line
	// goal is nil where the edits change a constant, which what says.
	goal *rewrite.Goal
	what string
	// rebuilt has the code of each instance after the edits, if they change that.
	rebuilt map[*Instance]*kernel.Code
	// relation is the loosest among its launches.
	relation relation
	weighing weighing
	// probed counts the further sizes at which it was proved, if no proof covers all. isGeneral says that one does.
	probed    int
	isGeneral bool
	// probes counts all that it has taken.
	probes int
}

// mostProbes bounds the work for one change.
const mostProbes = 128

// lineError is an obstacle to any edit of a line, whatever its new shape.
type lineError struct{ error }

// checkEditable fails for a line that may launch in ways which cannot all be proved.
func (l *Line) checkEditable(ctx context.Context) error {
	blocks := map[launch.Dim3]bool{}
	for _, view := range append(l.views(), live(l.Launches)...) {
		block, isConstant := blockOf(view)
		switch {
		case !isFollowed(view) || (len(view.Callers) > 0 && !l.isCall(view)):
			return lineError{errors.New("its shape comes from its callers")}
		case !isConstant:
			return lineError{errors.New("its block is computed when the program runs")}
		case !slices.ContainsFunc(l.Instances, func(inst *Instance) bool { return inst.serves(view) }):
			return lineError{errors.New("it may launch a kernel that was not built")}
		}
		blocks[block] = true
	}
	switch {
	case len(blocks) > 1:
		return lineError{errors.New("its block differs by branch")}
	case l.hasMoreInstances:
		return lineError{fmt.Errorf("it serves over %d kernels", mostInstances)}
	}
	_, err := l.checked.Get(true, func() (bool, error) { return true, l.checkOneForm(ctx) })
	if err != nil {
		return lineError{err}
	}
	return nil
}

func (l *Line) checkOneForm(ctx context.Context) error {
	if code := l.kernel().Code; strings.Contains(code, "#if") {
		return errors.New("#if decides its kernel's code, and only one choice was proved")
	}
	if l.isPython() {
		return nil
	}
	p := l.adviser.Source.Project
	if l.unit != p.Unit(l.Position.File) {
		if err := cutout.CheckOneDefinition(ctx, p, l.kernel()); err != nil {
			return err
		}
	}
	return cutout.CheckOneForm(p, l.unit, l.callees())
}

func (l *Line) isCall(view *source.Launch) bool { return slices.Contains(live(l.Calls), view) }

// writeGoal finds edits that give some lines of one function a goal, and proves what they launch.
func (a *Adviser) writeGoal(ctx context.Context, lines []*Line, g rewrite.Goal) (*change, error) {
	const mostProved = 3
	var places []*source.Place
	for _, l := range lines {
		if err := l.checkEditable(ctx); err != nil {
			return nil, err
		}
		places = append(places, &l.Place)
	}
	drafts, err := a.editor.Drafts(places, g)
	if err != nil {
		return nil, lineError{err}
	}
	var failure error
	proved := 0
	for _, edits := range drafts {
		c := &change{edits: edits, lines: lines, goal: &g}
		if err = c.scan(ctx); err == nil {
			proved++
			err = c.weighAndProve(ctx)
		}
		if err == nil {
			return c, nil
		}
		if failure == nil || errors.Is(failure, errUnfollowed) {
			failure = err
		}
		if proved == mostProved || ctx.Err() != nil {
			break
		}
	}
	return nil, cmp.Or(failure, errUnfollowed)
}

// scan checks by formulas that the edits do what they are meant to, at every size, and nothing else.
func (c *change) scan(ctx context.Context) (err error) {
	a := c.lines[0].adviser
	if c.rescan, err = a.rescan(ctx, c.lines, c.edits); err != nil {
		return err
	}
	for _, place := range c.changed() {
		if !slices.ContainsFunc(c.lines, func(l *Line) bool { return l.Position == place.Position }) {
			return fmt.Errorf("the launch at %s would change too", place.Position.Where())
		}
	}
	for _, l := range c.lines {
		if err := c.keepsOverrides(l); err != nil {
			return err
		}
		for _, view := range l.views() {
			after, err := c.viewAfter(l, view)
			if err != nil {
				return err
			}
			if err := c.checkShape(ctx, l, view, after); err != nil {
				return err
			}
			if err := checkLimits(view, after, l.narrowArguments(view), a.Fleet.Devices); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *change) checkShape(ctx context.Context, l *Line, before, after *source.Launch) error {
	block, isConstant := blockOf(after)
	switch {
	case !isConstant || (c.goal != nil && block != c.goal.To):
		return errUnfollowed
	case c.goal == nil:
		c.relation = otherwise
		return nil
	}
	found := relate(before, after, *c.goal)
	c.relation = max(c.relation, found)
	// Numbers hide their count, and a grid-stride loop takes any grid. Both are then proved as they are.
	isOpen := slices.ContainsFunc(after.Grid[:], func(side *formula.Expr) bool { return len(side.Names()) > 0 })
	if found == otherwise && !l.strides(ctx) && (isOpen || !c.scalesNumbers(before, after)) {
		return errUnfollowed
	}
	return nil
}

// scalesNumbers reports whether a grid of numbers has, within one old block, the threads that the goal gives it.
func (c *change) scalesNumbers(before, after *source.Launch) bool {
	for axis, side := range c.goal.Grid {
		old, _ := before.Grid[axis].Small()
		now, _ := after.Grid[axis].Small()
		times, over := max(1, side.Times), max(1, side.Over)
		if now*over <= (old-1)*times || (now-1)*over >= old*times {
			return false
		}
	}
	return true
}

// strides reports whether the line's kernel is known to loop over its grid.
func (l *Line) strides(ctx context.Context) bool {
	return slices.ContainsFunc(l.Instances[0].sizes, func(s *sized) bool {
		t, err := s.trial(ctx, false)
		return err == nil && t.Scenarios[0].Reference.Strided != 0
	})
}

// edited states a size's launch as the edits leave it.
func (c *change) edited(ctx context.Context, s *sized) (*search.Trial, error) {
	view, err := c.viewAfter(s.instance.line, s.view)
	if err != nil {
		return nil, err
	}
	l, err := s.loaded(view, cmp.Or(c.rebuilt[s.instance], s.instance.code))
	if err != nil {
		return nil, err
	}
	return search.NewTrial(ctx, l, true)
}

func (c *change) rebuilds() bool { return c.rebuilt != nil }

func (c *change) weighAndProve(ctx context.Context) error {
	if err := c.weigh(ctx); err != nil {
		return err
	}
	return c.prove(ctx)
}

func (c *change) weigh(ctx context.Context) (err error) {
	var sizes []*sized
	for _, l := range c.lines {
		own, err := l.weighedSizes(ctx, c.rebuilds())
		if err != nil {
			return err
		}
		sizes = append(sizes, own...)
	}
	c.weighing, err = weigh(sizes, func(s *sized) (current, other *search.Candidate, err error) {
		own, _ := s.trial(ctx, c.rebuilds()) // Only sizes that have one are weighed.
		edited, err := c.edited(ctx, s)
		switch {
		case errors.As(err, new(search.RejectedError)):
			err = unprovedError{fmt.Errorf("it would fail at %s", s.label())}
		case err != nil:
		case c.rebuilds():
			current, other, err = own.TimeBuild(ctx, edited)
		default:
			current, other, err = own.Time(ctx, edited.Launches())
		}
		if timer := s.instance.line.adviser.timer; err == nil && timer != nil && s.captured != nil {
			err = timer(ctx, s, current, other)
		}
		return current, other, err
	})
	return err
}

// adopt makes the change its lines' advice.
func (c *change) adopt() {
	evidence := "Proved for any data, at every size that the line launches."
	if !c.isGeneral {
		evidence = fmt.Sprintf("Proved for any data, at the sizes that were timed and at %d others.", c.probed)
	}
	for _, l := range c.lines {
		l.Edits, l.goal, l.Rebuilds, l.HoldsAtAnySize, l.Reasons = c.edits, c.goal, c.rebuilds(), c.isGeneral, nil
		if c.what != "" {
			l.Reasons.Add(diag.Rebuild, "%s", c.what)
		}
		l.recommend(c.weighing.times, evidence)
		if len(l.overrides()) > 0 {
			l.Reasons.Add(diag.CurrentLaunch, "The edit changes the default; a block that an option gives stays as it is.")
		}
	}
}
