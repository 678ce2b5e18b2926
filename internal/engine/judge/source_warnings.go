package judge

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

// firstFailing finds where a figure that is not plain first passes its limit, as one of its counts grows alone.
func (o *openLaunch) firstFailing(lim *figureLimit) (name string, value int64, isKnown bool) {
	for _, slot := range lim.figure.Slots() {
		in := o.inputs[slot]
		if !isFreeCount(in) {
			continue
		}
		others := o.pinned(o.reached.Values, func(other input) bool { return other.Name != in.Name })
		if found := o.firstPoint(others, lim.breaksAt(lim.figure)); found.Found && found.Extreme {
			return in.Name, found.Values[slot], true
		}
	}
	return "", 0, false
}

// isPlain is true of a sum or a product of inputs, of which a reader sees when it passes a limit.
func isPlain(e *formula.Expr) bool {
	spelling, operands := e.Parts()
	isTangled := func(operand *formula.Expr) bool { return !isPlain(operand) }
	isArithmetic := slices.Contains([]string{"+", "-", "*", "/"}, spelling)
	return len(operands) == 0 || (isArithmetic && !slices.ContainsFunc(operands, isTangled))
}

// firstPastLimit returns the driving term of a figure, and the first value of that term at which the limit is broken.
func (o *openLaunch) firstPastLimit(lim *figureLimit) (term *formula.Expr, value int64) {
	term = o.drivingTerm(lim.figure)
	last := len(o.space.Domains)
	low, high := o.space.Hull(term)
	space := formula.Space{
		Domains: append(slices.Clip(o.space.Domains), formula.Domain{Name: "term", Low: max(low, 0), High: max(high, 0)}),
		Budget:  firstBudget,
	}
	figure := lim.figure.Replace(term, formula.Slot(last, "term"))
	w, err := space.Extreme(formula.And(isDefined(figure), lim.breaksAt(figure)), last, lim.isLeast)
	if err != nil || !w.Found || !w.Extreme {
		return lim.figure, lim.limit + lim.outward()
	}
	return term, w.Values[last]
}

func (o *openLaunch) addLimit(judged *Judgement, lim *figureLimit, isUnguarded bool) {
	term, edge := o.firstPastLimit(lim)
	limit := Limit{Rule: lim.rule, Figure: lim.name, Of: abridged(term), IsLeast: lim.isLeast}
	isSetting := func(in input) bool { return in.isFree() && in.Kind != source.Count }
	limit.IsSize = isUnguarded && o.growth(lim.figure, isFreeCount) > 0 && (isPlain(term) || !o.reads(term, isSetting))
	if limit.IsSize && !lim.isLeast && !isPlain(term) && len(term.Slots()) == 1 {
		if name, first, isKnown := o.firstFailing(lim); isKnown {
			limit.Of, edge = name, first
		}
	}
	limit.Value = edge - lim.outward()
	judged.Limits = append(judged.Limits, limit)
	isAssumed := lim.name == diag.GridFigure(0) && !lim.isLeast && o.growth(lim.figure, isFreeOpaque) == 0
	if !isAssumed && o.site.Waiver(lim.rule) == nil {
		judged.isOpen = true
	}
}

func (o *openLaunch) warn(judged *Judgement, lim *figureLimit) {
	of, edge, at := o.turningPoint(lim)
	limit := words.Count(lim.limit)
	name := o.inputs[o.firstAtRisk(lim)].Name
	fix := fmt.Sprintf("cap or guard it, or declare the range with a comment such as 'gpucfg: %s=1..N'", name)
	unless := "no guard was seen"
	switch lim.rule {
	case rules.UnboundedGrid:
		fix = "move it to grid.x, " + fix
	case rules.UnboundedSmem:
		limit, unless = words.Bytes(lim.limit), "no guard or opt-in was seen"
	case rules.CooperativeSize:
		limit, fix = "the "+limit+" that can be resident at once", "size a cooperative grid by the occupancy API, and loop in the kernel"
	}
	if o.hasLooseCap(lim) {
		unless, fix = "its cap is too high", "lower the cap"
	} else if o.isBoundedAbove(lim) {
		unless, fix = "its guard allows that", "tighten the guard"
	}
	f := rules.NewFinding(lim.rule, diag.Unknown,
		fmt.Sprintf("%s = %s passes %s%s, and %s", lim.name, abridged(lim.figure), limit, at, unless), fix)
	if lim.name == diag.ThreadsFigure && o.gridCouldBeBlock() {
		f = o.swapped(lim.figure, "the block passes "+limit+at)
	}
	f.Figure, f.Limit, f.At = lim.name, big.NewInt(lim.limit), diag.Point{{Name: of, Value: edge}}
	judged.Findings = append(judged.Findings, f)
}

func (o *openLaunch) warnOfSmallInputs(judged *Judgement, lim *figureLimit) {
	at := o.pointOf(o.reached.Values, lim.figure)
	message := fmt.Sprintf("%s = %s passes %s for small inputs, as at %s",
		lim.name, abridged(lim.figure), words.Count(lim.limit), inWords(at))
	f := rules.NewFinding(lim.rule, diag.Unknown, message, "cap it at "+words.Count(lim.limit))
	f.Figure, f.Limit, f.At = lim.name, big.NewInt(lim.limit), at
	judged.Findings = append(judged.Findings, f)
}

// pointOf names the values of the inputs that some formulas read.
func (o *openLaunch) pointOf(values []int64, formulas ...*formula.Expr) (at diag.Point) {
	for slot, in := range o.inputs {
		if slices.ContainsFunc(formulas, func(e *formula.Expr) bool { return e.Reads(slot) }) {
			at = append(at, diag.Setting{Name: in.Name, Value: values[slot]})
		}
	}
	return at
}

func inWords(at diag.Point) string {
	var parts []string
	for _, one := range at {
		parts = append(parts, one.Name+" = "+words.Count(one.Value))
	}
	return strings.Join(parts, ", ")
}

// isBoundedAbove reports whether the conditions keep what a figure grows with far below the range of its type.
func (o *openLaunch) isBoundedAbove(lim *figureLimit) bool {
	isHuge := formula.Less(formula.Const(hugeCount), o.drivingTerm(lim.figure))
	return slices.ContainsFunc(lim.figure.Slots(), o.bound.When.Reads) &&
		o.anyPoint(lim.figure, isHuge, o.unguarded(lim.figure)).isNo()
}

// turningPoint says which term passes the limit, and at which value. The phrase is empty if the figure itself shows that.
func (o *openLaunch) turningPoint(lim *figureLimit) (of string, value int64, phrase string) {
	term, edge := o.firstPastLimit(lim)
	if !isPlain(term) {
		if name, first, isKnown := o.firstFailing(lim); isKnown {
			lead := " at"
			if len(lim.figure.Slots()) > 1 {
				lead = ", as at"
			}
			return name, first, fmt.Sprintf("%s %s = %s", lead, name, words.Count(first))
		}
	}
	if term.Same(lim.figure) {
		return term.String(), edge, ""
	}
	return term.String(), edge, fmt.Sprintf(" at %s = %s", abridged(term), words.Count(edge))
}

func (o *openLaunch) firstAtRisk(lim *figureLimit) int {
	slots := lim.figure.Slots()
	return slots[slices.IndexFunc(slots, func(slot int) bool { return lim.isAtRisk(o.inputs[slot]) })]
}

// abridged is a formula for a message, cut short if it is long.
func abridged(e *formula.Expr) string {
	const longest = 70
	text := e.String()
	if len(text) > longest {
		return text[:longest-3] + "..."
	}
	return text
}
