package judge

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
)

// wrap is a value that wraps, with the search that showed it.
type wrap struct {
	source.Hazard
	*climb
	// isDeclared says that the inputs' declared ranges are enough for that.
	isDeclared bool
}

// judgeWraps reports the lines on which a value wraps, first the one on which that happens first.
func (o *openLaunch) judgeWraps(judged *Judgement) {
	var all []wrap
	for _, h := range o.bound.Hazards {
		if h.Kind != source.Wraps || slices.Contains(h.Formulas(), nil) {
			continue
		}
		wraps := formula.Less(h.Limit, h.Value)
		if _, may := o.space.Hull(wraps); may == 0 {
			continue
		}
		c := o.startClimb(h.When)
		if c == nil {
			continue
		}
		if isWithin := c.reaches(wraps, input.isDeclared); isWithin || c.reaches(wraps, isSize) {
			isWithin = isWithin && (o.reads(h.Value, input.isDeclared) || !h.Value.Varies())
			all = append(all, wrap{h, c, isWithin})
		}
	}
	const mostLines = 8
	slices.SortStableFunc(all, func(a, b wrap) int { return a.rank() - b.rank() })
	var reported []wrap
	judged.Narrow = map[diag.Position][]source.Narrow{}
	for _, w := range all {
		isSaid := slices.ContainsFunc(reported, w.followsFrom)
		isWanted := len(reported) == 0 || w.isDeclared || o.isEnabled(rules.IndexOverflow)
		if isWanted && !isSaid && len(reported) < mostLines {
			o.reportWrap(judged, w)
			reported = append(reported, w)
		}
		if at := slices.IndexFunc(reported, w.followsFrom); at >= 0 {
			judged.Narrow[reported[at].At] = append(judged.Narrow[reported[at].At], w.Narrow...)
		}
	}
}

// followsFrom is true of a wrap on the same line as another, or with the same value.
func (w wrap) followsFrom(other wrap) bool {
	return w.At.WholeLine() == other.At.WholeLine() || w.Value.Same(other.Value)
}

func (w wrap) rank() int {
	const beyondAnyHeight = 100
	if w.isDeclared {
		return w.height
	}
	return beyondAnyHeight + w.height
}

func (o *openLaunch) reportWrap(judged *Judgement, w wrap) {
	of, last, isProduct := w.lastSize()
	if !w.isDeclared && !o.isEnabled(rules.IndexOverflow) {
		limit := Limit{Rule: rules.IndexOverflow, Figure: diag.IndexFigure, Of: of, Value: last, IsAudit: true, At: &w.At}
		limit.IsSize = isProduct && o.reads(w.Value, isFreeCount)
		judged.Limits = append(judged.Limits, limit)
		return
	}
	at, where := diag.Point{{Name: of, Value: last + 1}}, ""
	if w.isDeclared || !isProduct {
		at = o.pointOf(w.point, w.Value)
	}
	if len(at) > 0 {
		where = " from " + inWords(at)
	}
	f := judged.warn(w.Hazard, rules.IndexOverflow, diag.IndexFigure, "compute it in 64 bits, with the cast before the product",
		"%s has 32 bits, and wraps%s", o.named(w.Hazard), where)
	f.At = at
	isSure := !w.IsDoubtful && !o.isDoubtful && o.reached.Found && !o.restsOnGuesses(w.Value)
	if w.isDeclared && isSure && o.reads(w.Value, input.isDeclared) {
		f.Severity, f.Verdict = diag.SeverityError, diag.Wrong
	}
}

// lastSize names the input, or the product of inputs, that makes a value wrap, and the last size at which it does not.
func (w wrap) lastSize() (of string, last int64, isProduct bool) {
	isFixed := func(slot int) bool { return !w.inputs[slot].isFree() || !isSize(w.inputs[slot]) }
	if slots := slices.DeleteFunc(w.Value.Slots(), isFixed); len(slots) == 1 {
		return w.inputs[slots[0]].Name, w.point[slots[0]] - 1, true
	}
	leading := leadingTerm(w.Value, w.point, isFixed)
	var factors []string
	for _, slot := range slices.Sorted(maps.Keys(leading.powers)) {
		if leading.powers[slot] < 0 {
			leading.factor = 0
		}
		factors = append(factors, slices.Repeat([]string{w.inputs[slot].Name}, max(0, leading.powers[slot]))...)
	}
	most, _ := w.Limit.Small()
	if factors == nil || leading.factor <= 0 {
		return abridged(w.Value), most, false
	}
	return strings.Join(factors, " * "), int64(float64(most) / leading.factor), true
}

// term is a product of powers of inputs, times a factor.
type term struct {
	factor float64
	powers map[int]int
}

// leadingTerm is the one that makes up most of a formula at a point.
func leadingTerm(e *formula.Expr, point []int64, isFixed func(slot int) bool) term {
	valueOf := func(e *formula.Expr) float64 {
		value, _ := e.Eval(point) // What has no value counts as 0.
		return value.Float64()
	}
	spelling, operands := e.Parts()
	of := func(operand int) term { return leadingTerm(operands[operand], point, isFixed) }
	switch slots := slices.DeleteFunc(e.Slots(), isFixed); {
	case len(slots) == 0:
		return term{valueOf(e), map[int]int{}}
	case len(operands) == 0:
		return term{1, map[int]int{slots[0]: 1}}
	case spelling == "*":
		return of(0).times(of(1), 1)
	case spelling == "/" || spelling == "//" || spelling == "cdiv":
		return of(0).times(of(1), -1)
	case spelling == "?" && valueOf(operands[0]) != 0:
		return of(1)
	case spelling == "?":
		return of(2)
	case spelling == "+" || spelling == "max", spelling == "min":
		if (valueOf(operands[0]) < valueOf(operands[1])) != (spelling == "min") {
			return of(1)
		}
	}
	return of(0)
}

// times multiplies by a power of another term.
func (t term) times(other term, power int) term {
	t.factor *= math.Pow(other.factor, float64(power))
	for slot, own := range other.powers {
		t.powers[slot] += own * power
	}
	return t
}
