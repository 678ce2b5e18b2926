package eval

import (
	"math/big"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
)

// intType is an integer type of C. Its zero value stands for one that is not known, and for Python's.
type intType struct {
	bits       uint8
	isUnsigned bool
}

var (
	cInt      = intType{bits: 32}
	cUnsigned = intType{bits: 32, isUnsigned: true}
	cLong     = intType{bits: 64}
	cSize     = intType{bits: 64, isUnsigned: true}
)

func (t intType) isKnown() bool { return t.bits > 0 }

func (t intType) modulus() *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(t.bits)) }

// wrap returns the value of the type that has the same low bits.
func (t intType) wrap(v *big.Int) *big.Int {
	wrapped := new(big.Int).Mod(v, t.modulus())
	if !t.isUnsigned && wrapped.BitLen() == int(t.bits) {
		wrapped.Sub(wrapped, t.modulus())
	}
	return wrapped
}

func (t intType) holds(v *big.Int) bool {
	if !v.IsInt64() {
		return t.wrap(v).Cmp(v) == 0
	}
	if t.isUnsigned {
		return v.Sign() >= 0 && v.BitLen() <= int(t.bits)
	}
	high := v.Int64() >> (t.bits - 1)
	return high == 0 || high == -1
}

func (t intType) largest() number {
	v := t.modulus()
	if !t.isUnsigned {
		v.Rsh(v, 1)
	}
	return t.constant(v.Sub(v, big.NewInt(1)))
}

// constant takes a value of at most 64 bits.
func (t intType) constant(v *big.Int) number {
	if v.IsInt64() {
		return t.of(v.Int64())
	}
	half := formula.Const(int64(v.Uint64() / 2))
	return number{of: formula.Add(formula.Add(half, half), formula.Const(int64(v.Bit(0)))), typed: t}
}

func (t intType) of(v int64) number { return number{of: formula.Const(v), typed: t} }

func (t intType) promoted() intType {
	if t.isKnown() && t.bits < cInt.bits {
		return cInt
	}
	return t
}

// commonType is that of C's usual arithmetic conversions.
func commonType(a, b intType) intType {
	a, b = a.promoted(), b.promoted()
	switch {
	case a == cSize || b == cSize:
		return cSize
	case !a.isKnown() || !b.isKnown():
		return intType{}
	case a.bits > b.bits:
		return a
	case a.bits < b.bits:
		return b
	}
	return intType{a.bits, a.isUnsigned || b.isUnsigned}
}

// literalType is the first type that holds a literal, among those that its base and its suffix allow.
func literalType(v *big.Int, digits, suffix string) intType {
	isUnsigned, isLong := strings.Contains(suffix, "u"), strings.ContainsAny(suffix, "lz")
	isDecimal := !strings.HasPrefix(digits, "0")
	for _, t := range []intType{cInt, cUnsigned, cLong} {
		isSignAllowed := t.isUnsigned == isUnsigned || (t.isUnsigned && !isDecimal)
		isWidthAllowed := t == cLong || !isLong
		if isSignAllowed && isWidthAllowed && t.holds(v) {
			return t
		}
	}
	return cSize
}

func (n number) big() (_ *big.Int, isConstant bool) {
	if n.of == nil || n.over != nil {
		return nil, false
	}
	v, isConstant := n.of.Constant()
	if !isConstant {
		return nil, false
	}
	return v.Big(), true
}

func (n number) isNegative() bool {
	v, isConstant := n.big()
	return isConstant && v.Sign() < 0
}

// as converts an integer to a type. A constant wraps. A formula is assumed to fit, but where one of its branches is a
// constant that does not, that branch becomes unknown.
func (r *run) as(t intType, n number) number {
	if v, isConstant := n.big(); isConstant && t.isKnown() && !t.holds(v) {
		return t.constant(t.wrap(v))
	}
	if t.isKnown() && t != n.typed {
		n.of = r.fittingChoices(t, n.of)
	}
	n.typed = t
	return n
}

func (r *run) fittingChoices(t intType, e expr) expr {
	if spelling, operands := e.Parts(); spelling == "?" {
		then, otherwise := r.fittingChoices(t, operands[1]), r.fittingChoices(t, operands[2])
		if then != operands[1] || otherwise != operands[2] {
			return formula.If(operands[0], then, otherwise)
		}
	}
	if v, isConstant := whole(e).big(); isConstant && !t.holds(v) {
		return r.variable(r.opaque("wrapped"))
	}
	return e
}

// asUnknownType converts a value to a type that is not known. That may be unsigned, so a negative value is lost.
func (r *run) asUnknownType(v value, text string) value {
	n, isNumber := v.(number)
	switch {
	case !isNumber || !r.traits().isTyped:
		return v
	case n.isNegative():
		return r.opaque(text)
	}
	n.typed = intType{}
	return n
}

// outcomeOf is a condition as a value.
func outcomeOf(condition expr) number { return number{of: condition, typed: cInt} }

func isComparison(operator string) bool { return opposite(operator) != "" }

func typeOfInteger(v value) intType {
	switch v := v.(type) {
	case number:
		return v.typed
	case *object:
		return v.typed
	}
	return intType{}
}
