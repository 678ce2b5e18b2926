package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
)

// compute is arithmetic by the rules of the language. Its result has no formula if it is undefined in C, or rests on
// a type that is not known.
func (r cpp) compute(operator string, a, b number) number {
	if a.over != nil || b.over != nil {
		return r.arithmetic(operator, a, b)
	}
	t := commonType(a.typed, b.typed)
	if operator == "<<" || operator == ">>" {
		t = a.typed.promoted()
		if places, isConstant := constantOf(b); isConstant && t.isKnown() && places >= int64(t.bits) {
			return number{}
		}
	} else {
		mayWrap := func(n, other number) bool { return n.isNegative() && other.typed.isUnsigned }
		if !t.isKnown() && !isModular(operator) && (mayWrap(a, b) || mayWrap(b, a)) {
			return number{}
		}
		a, b = r.operand(operator, t, a, b), r.operand(operator, t, b, a)
	}
	result := r.arithmetic(operator, a, b)
	if isComparison(operator) {
		return outcomeOf(result.of)
	}
	return r.resultIn(t, result, operator == "<<")
}

// isModular is true of the operators for which a value near the top of an unsigned type is as good as one below 0.
func isModular(operator string) bool {
	return slices.Contains([]string{"+", "-", "*", "&", "|", "^", "==", "!="}, operator)
}

// operand converts n to the common type. Formulas do not wrap, so in n & ~31u the constant must become -32.
func (r cpp) operand(operator string, t intType, n, other number) number {
	const nearTop = 1 << 24
	if t.isKnown() {
		n = r.as(t, n)
	}
	v, isConstant := n.big()
	_, isOtherConstant := other.big()
	isExact := isOtherConstant && !slices.Contains([]string{"&", "|", "^"}, operator)
	if !isConstant || !n.typed.promoted().isUnsigned || !isModular(operator) || isExact {
		return n
	}
	signed := intType{bits: n.typed.bits}.wrap(v).Int64()
	isSmallNegative := !isOtherConstant && signed >= -nearTop
	if n.typed == cSize || isSmallNegative {
		n.of = formula.Const(signed)
	}
	return n
}

// resultIn gives an exact result the type in which C computes it.
func (r cpp) resultIn(t intType, exact number, isShift bool) number {
	v, isConstant := exact.big()
	switch {
	case exact.of == nil, !t.isKnown() && exact.isNegative():
		return number{}
	case !isConstant || !t.isKnown() || t.holds(v):
		exact.typed = t
		return exact
	case t.isUnsigned || isShift:
		return r.as(t, exact)
	}
	return number{}
}

// inverted is -n or ~n.
func (r cpp) inverted(operator string, n number) number {
	exact := r.exactlyInverted(operator, n)
	if exact.over != nil {
		return exact
	}
	t := n.typed.promoted()
	if _, isConstant := n.big(); t.isUnsigned && !isConstant {
		return number{}
	}
	return r.resultIn(t, exact, false)
}

// inCommonType converts some whole numbers as the operands of min, max and ?: are.
func (r cpp) inCommonType(operands []value) ([]value, intType) {
	t := cInt
	for _, v := range operands {
		t = commonType(t, typeOfInteger(v))
	}
	converted := slices.Clone(operands)
	for i, v := range operands {
		if n, isNumber := v.(number); isNumber && n.over == nil && t.isKnown() {
			converted[i] = r.as(t, n)
		}
	}
	return converted, t
}
