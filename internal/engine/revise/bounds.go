package revise

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/engine/study"
)

// writeBounds gives a kernel the bounds that a study has measured. The edit belongs to the lines that it studied.
func (a *Adviser) writeBounds(s *study.Study, lines []*Line) {
	if len(lines) == 0 {
		return
	}
	edit, err := a.boundsEdit(s, lines[0])
	if err != nil {
		s.Reasons.Add(diag.NotEdited, "It is not edited, as %s.", bare(err))
		return
	}
	for _, l := range lines {
		l.Edits, l.Rebuilds, l.HoldsAtAnySize = []patch.Edit{edit}, true, true
	}
}

// boundsEdit fails unless every launch of the kernel is known, and keeps within the bounds.
func (a *Adviser) boundsEdit(s *study.Study, own *Line) (patch.Edit, error) {
	if own.isPython() {
		return patch.Edit{}, errors.New("its kernel is compiled from Python")
	}
	for _, l := range a.linesNaming(s) {
		if len(l.Instances) != 1 || l.Instances[0].key != s.Site.Captured.Kernel.Symbol || l.Edits != nil {
			return patch.Edit{}, errors.New("the bounds would hold for launches that were not timed")
		}
		for _, view := range slices.Concat(l.views(), live(l.Launches), l.overrides()) {
			if block, isConstant := blockOf(view); !isConstant || block.Count() > s.Bounds.Threads {
				return patch.Edit{}, fmt.Errorf("the launch at %s may have a larger block", l.Position.Where())
			}
		}
	}
	return a.editor.Bound(own.kernel(), s.Bounds.String())
}
