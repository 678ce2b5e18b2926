package judge

import (
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/rules"
)

// auditEmptyInput tries 0 for each size in the grid, though an input is otherwise taken to be at least 1.
func (o *openLaunch) auditEmptyInput(judged *Judgement) {
	if o.written.Form.TakesEmptyGrid() || o.stated.ChecksEmpty {
		return
	}
	for axis, side := range o.bound.Grid {
		if side == nil {
			continue
		}
		for _, slot := range side.Slots() {
			if o.isEmptiedBy(side, slot) {
				o.noteEmptied(judged, diag.GridFigure(axis), slot)
				return
			}
		}
	}
}

func (o *openLaunch) isEmptiedBy(side *formula.Expr, slot int) bool {
	in := o.inputs[slot]
	point := o.withValue(slot, 0)
	size, err := side.Eval(point)
	isEmpty := formula.Less(formula.Slot(slot, in.Name), formula.Const(1))
	return in.MayBeSize() && in.isFree() && err == nil && size.Sign() <= 0 && holdsAt(o.withRelated(isEmpty), point)
}

// withValue is the first point that is reached, with another value for one input and none below 0 for the others.
func (o *openLaunch) withValue(slot int, value int64) []int64 {
	point := slices.Clone(o.reached.Values)
	for other := range point {
		point[other] = max(0, point[other])
	}
	point[slot] = value
	return point
}

func (o *openLaunch) noteEmptied(judged *Judgement, figure diag.Figure, slot int) {
	name := o.inputs[slot].Name
	message := fmt.Sprintf("%s is 0 at %s = 0, which CUDA refuses, and no guard was seen", figure, name)
	isNamed := o.letsOnlyZeroThrough(o.bound.When, slot)
	if isNamed {
		message = fmt.Sprintf("%s is 0 at %s = 0, which CUDA refuses; the guard stops only what is below that", figure, name)
	}
	if !isNamed && !o.isEnabled(rules.EmptyGrid) {
		isKnown := slices.ContainsFunc(judged.Limits, func(l Limit) bool { return l.Rule == rules.EmptyGrid })
		if !isKnown {
			limit := Limit{Rule: rules.EmptyGrid, Figure: figure, Of: name, Value: 1, IsLeast: true, IsSize: true, IsAudit: true}
			judged.Limits = append(judged.Limits, limit)
		}
		return
	}
	f := rules.NewFinding(rules.EmptyGrid, diag.Unknown, message, "skip the launch when there is nothing to do")
	f.Figure, f.At = figure, diag.Point{{Name: name}}
	judged.Findings = append(judged.Findings, f)
	if slices.ContainsFunc(o.bound.Grid[:], func(side *formula.Expr) bool { return o.isEmptyOnlyWith(side, slot) }) {
		judged.Emptied = o.inputs[slot].Input
	}
}

// isEmptyOnlyWith is true of a side such as cdiv(n, 256), which has blocks from n = 1 and none below.
func (o *openLaunch) isEmptyOnlyWith(side *formula.Expr, slot int) bool {
	isOfOthers := func(in input) bool { return in.Name != o.inputs[slot].Name && isSize(in) }
	if side == nil || !side.Reads(slot) || o.reads(side, isOfOthers) {
		return false
	}
	hasBlocks := func(value int64) bool {
		at := side.Replace(formula.Slot(slot, o.inputs[slot].Name), formula.Const(value))
		return !o.solve(formula.And(isDefined(at), formula.Less(formula.Const(0), at)), o.reached.Values).isNo()
	}
	return hasBlocks(1) && !hasBlocks(0) && !hasBlocks(-1)
}

// letsOnlyZeroThrough reports whether a condition has a guard on an input alone that turns between -1 and 0.
func (o *openLaunch) letsOnlyZeroThrough(condition *formula.Expr, slot int) bool {
	if spelling, operands := condition.Parts(); spelling == "&&" {
		return o.letsOnlyZeroThrough(operands[0], slot) || o.letsOnlyZeroThrough(operands[1], slot)
	}
	holds := func(value int64) bool { return holdsAt(condition, o.withValue(slot, value)) }
	return slices.Equal(condition.Slots(), []int{slot}) && !holds(-1) && holds(0) && holds(1) && holds(2)
}
