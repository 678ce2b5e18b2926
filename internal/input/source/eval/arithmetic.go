package eval

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
)

// maxNodes is the size past which a formula tells a reader nothing, and becomes an input.
const maxNodes = 300

var one = formula.Const(1)

func parseNumber(written string) (number, bool) {
	digits := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(written), "'", ""), "_", "")
	bare := strings.TrimRight(digits, "ulz")
	if v, isWhole := new(big.Int).SetString(bare, 0); isWhole {
		return literalType(v, bare, digits[len(bare):]).constant(v), v.IsUint64()
	}
	_, exponent, _ := strings.Cut(digits, "e")
	if len(exponent) > len("-10f") || strings.HasPrefix(digits, "0x") {
		return number{}, false
	}
	v, isValid := new(big.Rat).SetString(strings.TrimRight(digits, "fl"))
	if !isValid || !v.Num().IsInt64() || !v.Denom().IsInt64() {
		return number{}, false
	}
	return number{of: formula.Const(v.Num().Int64()), over: formula.Const(v.Denom().Int64())}, true
}

// number converts any value to a number. What has no formula becomes an input.
func (r *run) number(v value) number {
	switch v := v.(type) {
	case number:
		return v
	case none:
		return constant(0)
	case *object:
		if v.class == fraction {
			return number{of: r.variable(v), over: one}
		}
		return number{of: r.variable(v), typed: v.typed}
	case *either:
		if _, isNone := v.then.(none); isNone {
			return r.number(v.otherwise)
		}
		if _, isNone := v.otherwise.(none); isNone {
			return r.number(v.then)
		}
		return r.joinNumbers(v.condition, r.number(v.then), r.number(v.otherwise), v.asWhole.text)
	case *tuple:
		if len(v.items) == 1 && !r.traits().hasSequences {
			return r.number(v.items[0])
		}
	case module:
		return r.number(v.asObject())
	}
	return whole(r.variable(r.opaque("a value")))
}

// integer converts as C does.
func (r *run) integer(v value) number {
	n := r.number(v)
	if n.over == nil {
		return n
	}
	return divide("/", n.of, n.over)
}

func (n number) denominator() expr { return cmp.Or(n.over, one) }

// bounded replaces a number by an input if its formula is missing or too large.
func (r *run) bounded(n number, text string) number {
	if n.of == nil || n.of.Nodes()+n.denominator().Nodes() > maxNodes {
		return whole(r.variable(r.opaque(text)))
	}
	return n
}

// arithmetic applies an operator exactly. The result's formula is nil if formulas cannot express it.
func (r *run) arithmetic(operator string, a, b number) number {
	if a.over != nil || b.over != nil {
		return fractional(operator, a, b)
	}
	switch operator {
	case "/", "//":
		return divide(operator, a.of, b.of)
	case "%":
		r.remainders = append(r.remainders, a.of)
	case "+":
		if a.floor != nil && isOneIfRemainder(b.of, formula.Mod(a.floor.count, a.floor.unit)) {
			return whole(formula.CeilDiv(a.floor.count, a.floor.unit))
		}
	case "*":
		r.multipliedBack(a, b)
		r.multipliedBack(b, a)
		if zero := formula.Const(0); a.of.Same(zero) || b.of.Same(zero) {
			return whole(zero)
		}
	case "**":
		return power(a, b)
	case "<<", ">>":
		unit := power(constant(2), b)
		if unit.of == nil {
			return unit
		}
		return r.arithmetic(map[string]string{"<<": "*", ">>": "//"}[operator], a, unit)
	case "&", "|", "^":
		if operator == "&" {
			r.remainders = append(r.remainders, a.of)
		}
		return r.bitwise(operator, a.of, b.of)
	}
	return whole(formula.Operate(operator, a.of, b.of))
}

// isOneIfRemainder recognises the second half of n / b + (n % b != 0), in its usual spellings.
func isOneIfRemainder(e, remainder expr) bool {
	spelling, operands := e.Parts()
	zero := formula.Const(0)
	if spelling == "?" && operands[1].Same(one) && operands[2].Same(zero) {
		return operands[0].Same(remainder) || isOneIfRemainder(operands[0], remainder)
	}
	return (spelling == "!=" || spelling == ">") && operands[0].Same(remainder) && operands[1].Same(zero)
}

// multipliedBack notes n / b * b or cdiv(n, b) * b, which shows that the code handles the remainder of n.
func (r *run) multipliedBack(a, b number) {
	spelling, factors := a.of.Parts()
	if spelling != "*" {
		factors = []expr{a.of}
	}
	for _, factor := range factors {
		if count, unit := roundedUp(factor); count != nil && unit.Same(b.of) {
			r.remainders = append(r.remainders, count)
		}
	}
	if a.floor != nil && a.floor.unit.Same(b.of) {
		r.remainders = append(r.remainders, a.floor.count)
	}
}

func power(base, exponent number) number {
	const mostExponent = 63
	v, isKnown := constantOf(exponent)
	if !isKnown || v < 0 || v > mostExponent || !base.denominator().Same(one) {
		return number{}
	}
	return whole(formula.Operate("^", base.of, exponent.of))
}

func (r *run) bitwise(operator string, a, b expr) number {
	x, isXKnown := a.Small()
	y, isYKnown := b.Small()
	switch {
	case isXKnown && isYKnown:
		return constant(map[string]int64{"&": x & y, "|": x | y, "^": x ^ y}[operator])
	case isCondition(a) && isCondition(b):
		return whole(formula.Operate(map[string]string{"&": "&&", "|": "||", "^": "!="}[operator], a, b))
	case operator != "&" || !isYKnown:
		return number{}
	case y < 0 && bits.OnesCount64(uint64(-y)) == 1:
		return whole(formula.Mul(divide("//", a, formula.Const(-y)).of, formula.Const(-y)))
	case y > 0 && bits.OnesCount64(uint64(y+1)) == 1:
		return r.arithmetic("%", whole(a), constant(y+1))
	}
	return number{}
}

// fractional computes with exact fractions, whose denominators are taken to be positive.
func fractional(operator string, a, b number) number {
	left, right := formula.Mul(a.of, b.denominator()), formula.Mul(b.of, a.denominator())
	common := formula.Mul(a.denominator(), b.denominator())
	switch operator {
	case "+", "-":
		return number{of: formula.Operate(operator, left, right), over: common}
	case "*":
		return number{of: formula.Mul(a.of, b.of), over: common}
	case "/":
		return number{of: left, over: right}
	case "//":
		return divide("//", left, right)
	case "<", "<=", ">", ">=", "==", "!=":
		return whole(formula.Operate(operator, left, right))
	}
	return number{}
}

// divide writes (a + b - 1) / b as cdiv(a, b), and otherwise remembers that it rounds down.
func divide(operator string, count, unit expr) number {
	sum := sumOf(count)
	if rest, roundsUp := sum.withoutRounding(unit); roundsUp {
		return whole(formula.CeilDiv(rest, unit))
	}
	if unit.Same(one) {
		return whole(count)
	}
	return number{of: formula.Operate(operator, count, unit), floor: &quotient{count: count, unit: unit}}
}

// sum is a formula split into the terms added, the terms subtracted, and a constant.
type sum struct {
	added, taken []expr
	constant     int64
}

func sumOf(e expr) (s sum) {
	s.include(e, 1)
	return s
}

func (s *sum) include(e expr, sign int64) {
	spelling, operands := e.Parts()
	v, isConstant := e.Small()
	switch {
	case isConstant && v > -mostCount && v < mostCount:
		s.constant += sign * v
	case spelling == "+":
		s.include(operands[0], sign)
		s.include(operands[1], sign)
	case spelling == "-" && len(operands) == 2:
		s.include(operands[0], sign)
		s.include(operands[1], -sign)
	case sign > 0:
		s.added = append(s.added, e)
	default:
		s.taken = append(s.taken, e)
	}
}

// withoutRounding returns a for the sum a + unit - 1, and false for any other sum.
func (s sum) withoutRounding(unit expr) (expr, bool) {
	extra := sumOf(unit)
	if len(extra.taken) > 0 || s.constant != extra.constant-1 || unit.Same(one) {
		return nil, false
	}
	for _, term := range extra.added {
		at := slices.IndexFunc(s.added, term.Same)
		if at < 0 {
			return nil, false
		}
		s.added = slices.Delete(s.added, at, at+1)
	}
	if len(s.added) == 0 {
		return nil, false
	}
	rest := formula.Const(0)
	for _, term := range s.added {
		rest = formula.Add(rest, term)
	}
	for _, term := range s.taken {
		rest = formula.Sub(rest, term)
	}
	return rest, true
}

func negate(n number) number {
	// -(-a // b) is Python's way to round up.
	if spelling, operands := n.of.Parts(); spelling == "//" {
		if inner, negated := operands[0].Parts(); inner == "-" && len(negated) == 1 {
			return whole(formula.CeilDiv(negated[0], operands[1]))
		}
	}
	return number{of: formula.Operate("-", n.of), over: n.over}
}

func ceiling(n number) number {
	if n.over != nil && !n.over.Same(one) {
		return whole(formula.CeilDiv(n.of, n.over))
	}
	if n.floor != nil {
		return number{of: n.of, floor: &quotient{count: n.floor.count, unit: n.floor.unit, isCeiled: true}}
	}
	return whole(n.of)
}

// exactlyInverted is -n or ~n, in integers of any size.
func (r *run) exactlyInverted(operator string, n number) number {
	if operator == "~" {
		return whole(formula.Sub(formula.Const(-1), r.integer(n).of))
	}
	return negate(n)
}
