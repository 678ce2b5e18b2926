package judge

import (
	"math"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
)

// figureLimit is a figure with the most, or the least, that every device of the scan takes.
type figureLimit struct {
	name    diag.Figure
	rule    string
	figure  *formula.Expr
	limit   int64
	isLeast bool
	// warnsFrom is the growth with a count from which passing the limit is a likely bug.
	warnsFrom float64
}

// outward is the step that leads past the limit.
func (lim *figureLimit) outward() int64 {
	if lim.isLeast {
		return -1
	}
	return 1
}

func (lim *figureLimit) breaksAt(figure *formula.Expr) *formula.Expr {
	if lim.isLeast {
		return formula.Less(figure, formula.Const(lim.limit))
	}
	return formula.Less(formula.Const(lim.limit), figure)
}

// limits lists the limits on those figures of the launch whose formulas are known.
func (o *openLaunch) limits() (all []figureLimit) {
	// Shared memory grows this slowly with a count only where that is divided by something unknown.
	const slowestSmem = 1.0 / 1024
	l, k, never := &o.bound, &o.bound.Kernel, math.Inf(1)
	optsIn := k.OptsIn || k.OptIn > 0
	largest, inSource := o.largestFor(kernelAttributes{k.MaxThreads, max(0, k.OptIn), optsIn}), o.inSource(false)
	atMost := func(name diag.Figure, rule string, figure *formula.Expr, warnsFrom float64) {
		all = append(all, figureLimit{name: name, rule: rule, figure: figure, limit: largest[name], warnsFrom: warnsFrom})
	}
	notEmpty := func(name diag.Figure, rule string, figure *formula.Expr) {
		all = append(all, figureLimit{name: name, rule: rule, figure: figure, limit: 1, isLeast: true, warnsFrom: never})
	}
	for axis, warnsFrom := range []float64{never, 1, 1} {
		atMost(diag.GridFigure(axis), rules.UnboundedGrid, l.Grid[axis], warnsFrom)
		if !inSource.MayHaveEmptyGrid {
			notEmpty(diag.GridFigure(axis), rules.EmptyGrid, l.Grid[axis])
		}
	}
	if !slices.Contains(l.Block[:], nil) {
		threads := formula.Mul(l.Block[:]...)
		atMost(diag.ThreadsFigure, rules.UnboundedBlock, threads, 1)
		atMost(diag.BlockZFigure, rules.UnboundedBlock, l.Block[2], 1)
		if !inSource.MayHaveEmptyBlock {
			notEmpty(diag.ThreadsFigure, rules.EmptyBlock, threads)
		}
	}
	if blocks := o.cooperativeBlocks(); blocks != nil {
		all = append(all, figureLimit{
			name: diag.BlocksFigure, rule: rules.CooperativeSize, figure: blocks, limit: o.mostResident(),
			warnsFrom: math.SmallestNonzeroFloat64,
		})
	}
	if optsIn {
		atMost(diag.SmemFigure, rules.UnboundedSmem, l.DynamicSmem, never)
	} else {
		atMost(diag.SmemFigure, rules.UnboundedSmem, l.DynamicSmem, slowestSmem)
	}
	return slices.DeleteFunc(all, func(lim figureLimit) bool { return lim.figure == nil })
}

// inSource lets one of several branches be empty, as it may hold only a placeholder.
func (o *openLaunch) inSource(hasUnknowns bool) rules.InSource {
	return rules.InSource{
		SeesGuards: true, HasUnknownFigure: hasUnknowns,
		MayHaveEmptyGrid:  o.stated.IsBranch || o.written.Form.TakesEmptyGrid(),
		MayHaveEmptyBlock: o.stated.IsBranch || o.written.Form.TakesEmptyBlock(),
	}
}

func (o *openLaunch) restsOnDoubtfulOptIn() bool {
	if !o.bound.Kernel.IsOptInDoubtful || o.bound.DynamicSmem == nil {
		return false
	}
	usual := formula.Const(o.largestFor(kernelAttributes{})[diag.SmemFigure])
	return !o.anyPoint(o.bound.DynamicSmem, formula.Less(usual, o.bound.DynamicSmem)).isNo()
}

func isFreeCount(in input) bool { return in.isFree() && in.Kind == source.Count }

func isFreeOpaque(in input) bool { return in.isFree() && in.Kind == source.Opaque }

// isAtRisk is true of the inputs that are likely to grow past the limit.
func (lim *figureLimit) isAtRisk(in input) bool {
	switch lim.rule {
	case rules.UnboundedGrid:
		return isFreeCount(in) && !in.IsModest()
	case rules.UnboundedSmem:
		return isFreeCount(in) && !in.IsOfDesign() && !in.IsBatch()
	}
	return isFreeCount(in) && !in.IsOfDesign()
}

func isFreeAtRunTime(in input) bool { return in.isFree() && in.Kind != source.Fixed }

// checkLimits adds a warning or a Limit for each limit that some inputs break. It returns the inputs at which one is
// sure to break, for the rules to judge.
func (o *openLaunch) checkLimits(judged *Judgement) (certain [][]int64) {
	for _, lim := range o.limits() {
		breaks := lim.breaksAt(lim.figure)
		if _, may := o.space.Hull(breaks); may == 0 {
			o.noteGrowth(judged, &lim, true)
			continue
		}
		if o.isOfCalls && math.IsInf(lim.warnsFrom, 1) && o.isOpen(lim.figure) {
			continue
		}
		likely := o.anyPoint(lim.figure, breaks, o.unguarded(lim.figure))
		o.noteGrowth(judged, &lim, likely.isNo())
		if likely.isNo() && !o.unguarded(lim.figure).Same(formula.Const(1)) {
			o.guarded = append(o.guarded, lim.name)
		}
		switch {
		case likely.Found && o.isCertain(&lim, likely.Values):
			if earliest := o.firstPoint(breaks); earliest.Found && o.isCertain(&lim, earliest.Values) {
				likely = earliest
			}
			certain = append(certain, likely.Values)
			o.isDoubtful = o.isDoubtful || o.restsOnGuesses(lim.figure)
		case likely.Found && o.isReachedLater(&lim):
		case likely.Found && o.breaksWhenSmall(&lim):
			o.warnOfSmallInputs(judged, &lim)
		case likely.Found && (o.growth(lim.figure, lim.isAtRisk) >= lim.warnsFrom || o.hasLooseCap(&lim)):
			o.warn(judged, &lim)
		case o.isOfCalls:
		case likely.Found || !o.anyPoint(lim.figure, breaks).isNo():
			o.addLimit(judged, &lim, likely.Found)
		}
	}
	return certain
}

// isReachedLater reports whether another limit is broken wherever one is. Of two that go together the first is kept.
func (o *openLaunch) isReachedLater(lim *figureLimit) bool {
	if lim.isLeast || lim.name == diag.GridFigure(0) {
		return false
	}
	breaks, isEarlier := lim.breaksAt(lim.figure), true
	for _, other := range o.limits() {
		isEarlier = isEarlier && other.name != lim.name
		isRelated := slices.ContainsFunc(lim.figure.Slots(), other.figure.Reads)
		if other.name == lim.name || other.isLeast || !isRelated || o.site.Waiver(other.rule) != nil {
			continue
		}
		also := other.breaksAt(other.figure)
		if o.firstPoint(breaks, formula.Not(also)).isNo() && (isEarlier || o.firstPoint(also, formula.Not(breaks)).Found) {
			return true
		}
	}
	return false
}

// breaksWhenSmall is true of a block that is too large at the least counts, as one of 512 / points is.
func (o *openLaunch) breaksWhenSmall(lim *figureLimit) bool {
	isOther := func(in input) bool { return in.isFree() && in.Kind != source.Count }
	return lim.rule == rules.UnboundedBlock && o.reached.Found && !o.reads(lim.figure, isOther) &&
		holdsAt(lim.breaksAt(lim.figure), o.reached.Values)
}

// hasLooseCap is true of a figure that passes its limit though it caps a count, as min(n, 2048) threads do.
func (o *openLaunch) hasLooseCap(lim *figureLimit) bool {
	isOther := func(in input) bool { return in.isFree() && !lim.isAtRisk(in) }
	return !math.IsInf(lim.warnsFrom, 1) && o.reads(lim.figure, lim.isAtRisk) && !o.reads(lim.figure, isOther) &&
		o.growth(lim.figure, lim.isAtRisk) == 0 && hasOperation(lim.figure, "min")
}

func (o *openLaunch) noteGrowth(judged *Judgement, lim *figureLimit, isHeld bool) {
	if lim.isLeast || lim.name == diag.BlockZFigure || lim.name == diag.BlocksFigure || o.growth(lim.figure, isFreeAtRunTime) == 0 {
		return
	}
	// A choice such as n < 1024 ? n : 1024 is a cap. The width of an integer is none.
	isGuarded := isHeld && (hasOperation(lim.figure, "?") || o.isBoundedAbove(lim))
	if !isGuarded {
		judged.Unbounded = append(judged.Unbounded, lim.name)
	}
}

// hugeCount is within every type that counts, and beyond any guard.
const hugeCount = 1 << 30

func hasOperation(e *formula.Expr, wanted string) bool {
	spelling, operands := e.Parts()
	return spelling == wanted ||
		slices.ContainsFunc(operands, func(operand *formula.Expr) bool { return hasOperation(operand, wanted) })
}

// isCertain reports whether, with the other inputs at these values, no free input mends a figure.
func (o *openLaunch) isCertain(lim *figureLimit, values []int64) bool {
	if !o.isOpen(lim.figure) {
		return true
	}
	others := o.pinned(values, func(in input) bool { return !in.isFree() })
	return o.anyPoint(lim.figure, others, formula.Not(lim.breaksAt(lim.figure))).isNo()
}
