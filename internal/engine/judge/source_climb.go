package judge

import (
	"math"
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
)

// A kernel's formulas are products of many inputs, over which the prover is slow. But only a point at which a hazard
// shows is of interest, and never the proof that there is none. So such a point is sought by raising the inputs in turn.

// climb is such a search among the points at which a launch happens and is legal.
type climb struct {
	*openLaunch
	possible *formula.Expr
	point    []int64
	// height orders the points that were found, by how far the inputs had been raised.
	height int
}

// startClimb begins at the least inputs that meet a condition, with usual values for settings. It returns nil if it finds none.
func (o *openLaunch) startClimb(when *formula.Expr) *climb {
	const usualKnob = 256
	// A condition for which the prover found no inputs is left out, unless it bears on this one.
	isUndecided := func(part *formula.Expr) bool { return !holdsAt(part, o.reached.Values) && !sharesInputWith(when)(part) }
	decided := slices.DeleteFunc(slices.Clone(o.happens), isUndecided)
	c := &climb{openLaunch: o, possible: formula.And(append(decided, when)...), point: slices.Clone(o.reached.Values)}
	if !holdsAt(c.possible, c.point) {
		found := o.firstPoint(when)
		if !found.Found {
			return nil
		}
		c.point = found.Values
	}
	for slot, in := range o.inputs {
		if in.IsSMCount() {
			c.try(slot, o.fleet.Devices[0].SMs)
		} else if in.isFree() && in.Kind == source.Knob {
			c.try(slot, usualKnob)
		}
	}
	for _, lim := range o.limits() {
		if !lim.isLeast && lim.rule != rules.UnboundedSmem {
			c.possible = formula.And(c.possible, formula.Not(lim.breaksAt(lim.figure)))
		}
	}
	return c
}

// try gives an input a value, if the launch is then still possible.
func (c *climb) try(slot int, value int64) bool {
	old := c.point[slot]
	if c.point[slot] = value; holdsAt(c.possible, c.point) {
		return true
	}
	c.point[slot] = old
	return false
}

// highest is the most that an input is raised to. A size in 32 bits is taken to stay a block below its type's end.
func (c *climb) highest(slot int) int64 {
	const mostFew, headroom = 256, 1 << 24
	switch in, high := c.inputs[slot], c.space.Domains[slot].High; {
	case !in.isFree():
		return high
	case in.IsFew():
		return mostFew
	case !in.IsWide:
		return min(high, math.MaxInt32-headroom)
	default:
		return high
	}
}

// reaches raises some sort of input until a condition holds, and then lowers the last as far as it still does.
func (c *climb) reaches(wanted *formula.Expr, isRaised func(input) bool) bool {
	const mostBits, bitsAtOnce = 36, 2
	if holdsAt(c.possible, c.point) && holdsAt(wanted, c.point) {
		return true
	}
	slots := slices.DeleteFunc(wanted.Slots(), func(slot int) bool { return !isRaised(c.inputs[slot]) })
	for bits := bitsAtOnce; bits <= mostBits; bits += bitsAtOnce {
		for _, slot := range slots {
			for _, value := range c.valuesNear(slot, 1<<bits) {
				if low := c.point[slot]; value > low && c.try(slot, value) && holdsAt(wanted, c.point) {
					c.lower(slot, low, func() bool { return holdsAt(wanted, c.point) })
					c.height = bits
					return true
				}
			}
		}
	}
	return false
}

// valuesNear are a power of two, which most guards on alignment let through, and one that leaves a remainder.
func (c *climb) valuesNear(slot int, power int64) []int64 {
	if list := c.space.Domains[slot].List; list != nil {
		return slices.DeleteFunc(slices.Clone(list), func(value int64) bool { return value > power })
	}
	return []int64{min(power-1, c.highest(slot)), min(power, c.highest(slot)), min(power+1, c.highest(slot))}
}

// lower bisects between a value at which the condition does not hold and the present one.
func (c *climb) lower(slot int, low int64, holds func() bool) {
	for high := c.point[slot]; high-low > 1 && c.space.Domains[slot].List == nil; {
		middle := low + (high-low)/2
		if c.try(slot, middle) && holds() {
			high = middle
		} else {
			low, c.point[slot] = middle, high
		}
	}
}
