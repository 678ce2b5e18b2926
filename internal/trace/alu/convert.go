package alu

import "math"

type rounding uint8

const (
	nearest rounding = iota
	towardZero
	down
	up
)

func (o opcode) rounding() rounding {
	switch {
	case o.has("rz") || o.has("rzi"):
		return towardZero
	case o.has("rm") || o.has("rmi"):
		return down
	case o.has("rp") || o.has("rpi"):
		return up
	default:
		return nearest
	}
}

func (mode rounding) toWhole(value float64) float64 {
	switch mode {
	case towardZero:
		return math.Trunc(value)
	case down:
		return math.Floor(value)
	case up:
		return math.Ceil(value)
	default:
		return math.RoundToEven(value)
	}
}

// The layout of a half: 5 bits of exponent and 10 of fraction.
const (
	halfFraction, halfLeastExponent = 10, -14
	halfInfinity, halfSign          = 0x7c00, 0x8000
)

// number returns the value that some bits of this type stand for.
func (t valueType) number(value uint64) float64 {
	switch t.format {
	case single:
		return float64(toSingle(value))
	case double:
		return math.Float64frombits(value)
	case brain:
		return float64(toSingle(value << 16))
	case half:
		size := float64(toSingle(value&(halfSign-1)<<13)) * 0x1p112
		if value&halfInfinity == halfInfinity {
			size = float64(toSingle(0x7f800000 | value&(halfSign-1)<<13))
		}
		return math.Copysign(size, -float64(value&halfSign)+1)
	case signed:
		return float64(int64(t.widen(value)))
	default:
		return float64(t.widen(value))
	}
}

// encode returns the bits of a float type for a value. Doubles always round to nearest.
func (t valueType) encode(value float64, mode rounding) uint64 {
	switch {
	case t.format == double:
		return math.Float64bits(value)
	case t.format == single && mode == nearest:
		return fromSingle(float32(value))
	case t.format == single:
		return fromSingle(float32(mode.toPrecision(value, 23, -126)))
	case t.format == brain:
		return fromSingle(float32(mode.toPrecision(value, 7, -126))) >> 16
	case math.IsNaN(value):
		return halfSign - 1
	default:
		size := math.Abs(mode.toPrecision(value, halfFraction, halfLeastExponent))
		return min(fromSingle(float32(size*0x1p-112))>>13, halfInfinity) | halfSign*truth(math.Signbit(value))
	}
}

func (mode rounding) toPrecision(value float64, fractionBits, leastExponent int) float64 {
	_, exponent := math.Frexp(value)
	unit := max(exponent-1, leastExponent) - fractionBits
	return math.Ldexp(mode.toWhole(math.Ldexp(value, -unit)), unit)
}

func (o opcode) converting() (Func, int) {
	if o.name != "cvt" || o.types != 2 || o.has("pack") {
		return nil, 0
	}
	to, from, mode, saturates := o.first, o.last, o.rounding(), o.has("sat")
	toWhole := o.has("rni") || o.has("rzi") || o.has("rmi") || o.has("rpi")
	limit := o.limit()
	toFloat := func(a uint64) uint64 {
		value := from.number(a)
		if toWhole {
			value = mode.toWhole(value)
		}
		if limit != nil {
			value = limit(value)
		}
		return to.encode(value, mode)
	}
	switch mask := to.mask(); {
	case to.packed:
		return binary(func(a, b uint64) uint64 { return toFloat(a)<<to.bits | toFloat(b) })
	case to.isFloat():
		return unary(toFloat)
	case from.isFloat():
		return unary(func(a uint64) uint64 { return to.nearestTo(mode.toWhole(from.number(a))) })
	case saturates && from.format == unsigned:
		return unary(func(a uint64) uint64 { return min(from.widen(a), mask>>truth(to.format == signed)) })
	case saturates:
		return unary(func(a uint64) uint64 { return to.clamp(int64(from.widen(a))) })
	default:
		return func(dst, src []*Lanes, _ uint32) {
			d, a := dst[0], src[0]
			for i := range d {
				d[i] = from.widen(a[i]) & mask
			}
		}, 1
	}
}

// nearestTo converts a whole float to an integer type, saturating; a NaN gives 0.
func (t valueType) nearestTo(value float64) uint64 {
	switch {
	case math.IsNaN(value):
		return 0
	case t.format == unsigned && value >= 0x1p64:
		return t.mask()
	case t.format == unsigned:
		return min(uint64(max(value, 0)), t.mask())
	case value >= 0x1p63:
		return t.mask() >> 1
	default:
		return t.clamp(int64(max(value, -0x1p63)))
	}
}

// FloatBits returns the nearest value of a float type such as "f16".
func FloatBits(typeName string, value float64) uint64 {
	return valueTypes[typeName].encode(value, nearest)
}

// FloatValue is the inverse of FloatBits.
func FloatValue(typeName string, bits uint64) float64 { return valueTypes[typeName].number(bits) }
