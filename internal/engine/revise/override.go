package revise

import (
	"errors"
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source"
)

// An override is a launch whose block the program reads from an option or from the environment, in place of a default.
// An edit may change the default, but must leave every override as it is.

var errOverridden = errors.New("an option can override its block, and the default cannot be changed alone")

func isDefault(view *source.Launch) bool {
	_, isConstant := blockOf(view)
	return isConstant && !view.IsRuledOut
}

func isOverride(view *source.Launch) bool {
	if view.IsRuledOut || !isFollowed(view) || isDefault(view) {
		return false
	}
	return !slices.ContainsFunc(view.Inputs, func(in source.Input) bool { return !in.IsRead && blockReads(view, in.Name) })
}

func blockReads(view *source.Launch, name string) bool {
	for _, side := range view.Block {
		if slices.Contains(side.Names(), name) {
			return true
		}
	}
	return false
}

// overrides returns those of the line, if it has a default.
func (l *Line) overrides() (all []*source.Launch) {
	for _, launches := range [][]source.Launch{l.Launches, l.Calls} {
		kept := live(launches)
		for i := range launches {
			if view := &launches[i]; !view.IsRuledOut && !slices.Contains(kept, view) {
				all = append(all, view)
			}
		}
	}
	return all
}

// keepsOverrides fails if the change reaches an override of a line, also by a side that the option leaves unset.
func (c *change) keepsOverrides(l *Line) error {
	hasSamePreset := func(a, b source.Input) bool { return a.Preset == b.Preset }
	for _, view := range l.overrides() {
		after, err := c.viewAfter(l, view)
		if err != nil || c.goal == nil || identity(after) != identity(view) ||
			!slices.EqualFunc(view.Inputs, after.Inputs, hasSamePreset) {
			return errOverridden
		}
	}
	return nil
}
