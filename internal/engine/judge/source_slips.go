package judge

import (
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

// gridCouldBeBlock is true of a constant grid that would make a usual block.
func (o *openLaunch) gridCouldBeBlock() bool {
	if slices.Contains(o.bound.Grid[:], nil) {
		return false
	}
	blocks, isConstant := formula.Mul(o.bound.Grid[:]...).Small()
	return isConstant && blocks > 0 && holdsAt(rules.CouldBeBlock(&o.fleet.Devices[0], o.bound.Grid), o.reached.Values)
}

// gridIsCappedLikeBlock is true of one such as min(n, 1024).
func (o *openLaunch) gridIsCappedLikeBlock() bool {
	if slices.Contains(o.bound.Grid[:], nil) {
		return false
	}
	_, most := o.space.Hull(formula.Mul(o.bound.Grid[:]...))
	capped := [3]*formula.Expr(formula.Consts(most, 1, 1))
	return most > 0 && holdsAt(rules.CouldBeBlock(&o.fleet.Devices[0], capped), o.reached.Values)
}

func (o *openLaunch) swapped(threads *formula.Expr, why string) diag.Finding {
	message := fmt.Sprintf("grid %s and block %s may be swapped: %s", o.bound.Grid[0], abridged(threads), why)
	return rules.NewFinding(rules.SwappedGridBlock, diag.Unknown, message, "check the order of the launch's arguments")
}

// warnOfSwap finds a usual block in the place of the grid, and a count of such blocks in the place of the block.
func (o *openLaunch) warnOfSwap(judged *Judgement) {
	l := &o.bound
	if !o.gridIsCappedLikeBlock() || slices.Contains(l.Block[:], nil) {
		return
	}
	threads := formula.Mul(l.Block[:]...)
	at := slices.IndexFunc(judged.Limits, func(limit Limit) bool { return limit.Figure == diag.ThreadsFigure && !limit.IsLeast })
	if at < 0 || !dividesBy(threads, l.Grid[0]) {
		return
	}
	limit := judged.Limits[at]
	f := o.swapped(threads, "the launch is "+limit.String())
	f.Figure, f.At = diag.ThreadsFigure, diag.Point{{Name: limit.Of, Value: limit.Value + 1}}
	judged.Findings = append(judged.Findings, f)
}

func dividesBy(e, divisor *formula.Expr) bool {
	spelling, operands := e.Parts()
	isDivision := spelling == "/" || spelling == "cdiv"
	return (isDivision && operands[1].Same(divisor)) ||
		slices.ContainsFunc(operands, func(operand *formula.Expr) bool { return dividesBy(operand, divisor) })
}

// warnOfFloors finds a grid that rounds down where a remainder is possible.
func (o *openLaunch) warnOfFloors(judged *Judgement) {
	isSize := func(in input) bool { return isFreeCount(in) || in.declared.IsGiven() }
	for _, floor := range o.bound.Floors {
		if !floor.IsCeiled && !floor.IsPlainConstant && o.growth(floor.Count, isSize) == 0 {
			continue
		}
		found := o.remainder(floor)
		if !found.Found {
			continue
		}
		name := diag.GridFigure(floor.Axis)
		count, _ := floor.Count.Size(found.Values) // The condition has just read it there.
		message := fmt.Sprintf("%s = %s rounds down", name, abridged(formula.Div(floor.Count, floor.Unit)))
		if floor.IsPlainConstant {
			message = fmt.Sprintf("%s = %s / %s rounds down", name, floor.Count, floor.Unit)
		}
		if floor.IsCeiled {
			message += " before ceil sees it"
		}
		if floor.Added > 0 {
			message = fmt.Sprintf("%s = %s adds too little to round up", name, abridged(formula.Div(floor.Count, floor.Unit)))
		}
		message += ", so the last elements get no block"
		if _, isConstant := floor.Unit.Small(); isConstant && found.Extreme && !floor.IsPlainConstant && floor.Added == 0 {
			message += fmt.Sprintf(", as at %s = %s", abridged(floor.Count), words.Count(count))
		}
		f := rules.NewFinding(rules.Coverage, diag.Unknown, message,
			"round up, or assert that the size is a multiple of "+abridged(floor.Unit))
		f.Figure, f.At = name, diag.Point{{Name: floor.Count.String(), Value: count}}
		judged.Findings = append(judged.Findings, f)
	}
}

// remainder looks for inputs at which a division leaves something.
func (o *openLaunch) remainder(floor source.Floor) answer {
	if floor.Count == nil || floor.Unit == nil {
		return answer{}
	}
	return o.firstPoint(isDefined(floor.Count), isDefined(floor.Unit), formula.Less(formula.Const(1), floor.Unit),
		formula.Less(floor.Unit, floor.Count), formula.Less(formula.Const(floor.Added), formula.Mod(floor.Count, floor.Unit)))
}
