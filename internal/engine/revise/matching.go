package revise

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/engine/study"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/capture"
	"github.com/gpucfg/gpucfg/internal/input/source"
)

func (a *Adviser) linesNaming(s *study.Study) []*Line {
	isOfKernel := func(one site.Site) bool { return one.Captured.Kernel == s.Site.Captured.Kernel }
	return slices.DeleteFunc(slices.Clone(a.lines), func(l *Line) bool { return !slices.ContainsFunc(l.captured, isOfKernel) })
}

// linesOf returns those that can make a study's launch.
func (a *Adviser) linesOf(ctx context.Context, s *study.Study) []*Line {
	return slices.DeleteFunc(a.linesNaming(s), func(l *Line) bool {
		return l.open(ctx) != nil || l.sizeOf(s.Site.Captured.Launch) == nil
	})
}

// unmatchedLinesOf returns those that launch a study's kernel, where none was shown to make its launch.
func (a *Adviser) unmatchedLinesOf(ctx context.Context, s *study.Study) []*Line {
	lines := slices.DeleteFunc(a.linesNaming(s), func(l *Line) bool { return l.Edits != nil })
	if len(lines) > 0 && s.Best != nil {
		cause := cmp.Or(lines[0].open(ctx),
			errors.New("the source does not give the launch that ran; an option or a macro of the build may set it"))
		s.Reasons.Add(diag.NotEdited, "It is not edited, as %s.", bare(cause))
	}
	return lines
}

// sizeOf returns the point at which the line makes a captured launch, or nil.
func (l *Line) sizeOf(captured *capture.Launch) *sized {
	for _, inst := range l.Instances {
		for _, s := range inst.sizes {
			if s.captured != nil && s.captured.Captured.Launch == captured {
				return s
			}
		}
	}
	return nil
}

// takeCapturedSizes weighs the launches that the program made in place of any others.
func (l *Line) takeCapturedSizes() {
	const mostSizes = 6
	var ran, others []*Instance
	for _, inst := range l.Instances {
		var sizes []*sized
		for i := range l.captured {
			if s := inst.sizedAs(&l.captured[i]); s != nil {
				sizes = append(sizes, s)
			}
		}
		if sizes == nil {
			inst.sizes, others = inst.sizes[:min(1, len(inst.sizes))], append(others, inst)
			continue
		}
		// The one with data is the one that was studied.
		slices.SortStableFunc(sizes, func(a, b *sized) int { return hasData(b) - hasData(a) })
		inst.sizes, ran = spread(sizes, mostSizes), append(ran, inst)
	}
	l.Instances, l.weighed = slices.Concat(ran, others), len(ran)
}

func hasData(s *sized) int {
	if s.captured.Captured.Launch.HasData() {
		return 1
	}
	return 0
}

// sizedAs solves for the inputs at which the line makes a captured launch. It returns nil if it cannot make it.
func (inst *Instance) sizedAs(one *site.Site) *sized {
	captured := one.Captured
	if captured.Kernel.Symbol != inst.key || captured.Call == nil {
		return nil
	}
	for _, view := range inst.served(inst.line.views()) {
		formulas, values := inst.equations(view, captured)
		pinned := inst.sizerOf(view).pinned
		for _, guesses := range []bool{false, true} {
			if p, isFound := solve(view, formulas, values, pinned, guesses); isFound {
				return &sized{point: p, instance: inst, captured: one, weight: max(1, captured.Launch.TimeUS())}
			}
		}
	}
	return nil
}

// solve finds a point at which formulas have values. A size that options choose among has too many inputs to
// search, so it can guess that each of them is that size, and pass over how the launch is reached.
func solve(view *source.Launch, formulas []*formula.Expr, values []int64, pinned map[string]int64, guesses bool) (point, bool) {
	p, condition := point{view: view, values: maps.Clone(pinned), isMain: true}, view.When
	if guesses {
		condition = formula.Const(1)
	}
	for i, e := range formulas {
		condition = formula.And(condition, formula.Equal(e, formula.Const(values[i])))
		if e.Variable() == "" && !guesses {
			continue
		}
		guess := point{values: map[string]int64{}}
		guess.set(e.Names(), values[i])
		maps.Copy(guess.values, p.values)
		if guess.of(e) == values[i] {
			p.values = guess.values
		}
	}
	s := newSpace(view, p.values)
	found, _ := s.First(s.bind(condition))
	if !found.Found {
		return p, false
	}
	for slot, d := range s.Domains {
		p.values[d.Name] = found.Values[slot]
	}
	return p, true
}

// equations pairs a launch's formulas with the values that they were seen to have.
func (inst *Instance) equations(view *source.Launch, captured *site.Captured) (formulas []*formula.Expr, values []int64) {
	l, wanted := captured.Launch, inst.wanted(view)
	formulas, values = view.Figures(), slices.Concat(l.Grid[:], l.Block[:], []int64{l.DynamicSmem})
	add := func(e *formula.Expr, bytes []byte) {
		switch {
		case e == nil || !slices.Contains(wanted, e):
		case len(bytes) == 4:
			formulas, values = append(formulas, e), append(values, int64(int32(binary.LittleEndian.Uint32(bytes))))
		case len(bytes) == 8:
			formulas, values = append(formulas, e), append(values, int64(binary.LittleEndian.Uint64(bytes)))
		}
	}
	params := captured.Call.Params
	if len(params) != len(view.Arguments) {
		return formulas, values
	}
	for position, e := range view.Arguments {
		add(e, params[position].Value)
	}
	for _, m := range view.Members {
		if bytes := params[m.Position].Value; int64(len(bytes)) == m.Whole {
			add(m.Value, bytes[m.Offset:m.Offset+m.Bytes])
		}
	}
	return formulas, values
}
