package judge

import (
	"math"

	"github.com/gpucfg/gpucfg/internal/formula"
)

// growth is about how much a formula rises, at the least, for each step of some sort of input. It is 1 or more for a
// bare count, less for one that is divided, and 0 for one that is capped.
func (o *openLaunch) growth(e *formula.Expr, isOfSort func(input) bool) float64 {
	if !o.reads(e, isOfSort) {
		return 0
	}
	spelling, operands := e.Parts()
	if len(operands) == 0 {
		return 1
	}
	rate := func(operand int) float64 { return o.growth(operands[operand], isOfSort) }
	ends := func(operand int) (float64, float64) {
		low, high := o.space.Hull(operands[operand])
		return float64(max(low, 1)), float64(max(high, 1))
	}
	switch spelling {
	case "max", "|":
		return max(rate(0), rate(len(operands)-1))
	case "-", "next_pow2", "&":
		return o.growthOfFirst(spelling, operands, isOfSort)
	case "min":
		return min(rate(0), rate(1))
	case "+":
		return slowerIfBoth(rate(0), rate(1))
	case "?":
		return slowerIfBoth(rate(1), rate(2))
	case "*":
		left, _ := ends(0)
		right, _ := ends(1)
		return max(rate(0)*right, rate(1)*left)
	case "/", "cdiv":
		_, divisor := ends(1)
		return rate(0) / divisor
	case "<<":
		return max(rate(0), rate(1))
	case ">>":
		_, shift := ends(1)
		return rate(0) / math.Exp2(min(shift, 63))
	}
	return 0
}

// slowerIfBoth is for two branches or terms. If both grow they are most often one quantity, such as a count of
// blocks, and the slower shows how it is made.
func slowerIfBoth(a, b float64) float64 {
	if min(a, b) > 0 {
		return min(a, b)
	}
	return max(a, b)
}

// growthOfFirst is for operations that grow as their first operand does, unless they negate or mask it.
func (o *openLaunch) growthOfFirst(spelling string, operands []*formula.Expr, isOfSort func(input) bool) float64 {
	if spelling == "-" && len(operands) == 1 {
		return 0
	}
	if mask, _ := operands[len(operands)-1].Small(); spelling == "&" && mask >= 0 {
		return 0
	}
	return o.growth(operands[0], isOfSort)
}

// drivingTerm is the part of a figure that free inputs decide, without the constants that scale it: n * m in cdiv(n * m, 32).
func (o *openLaunch) drivingTerm(figure *formula.Expr) *formula.Expr {
	spelling, operands := figure.Parts()
	var open []*formula.Expr
	for _, operand := range operands {
		if o.isOpen(operand) {
			open = append(open, operand)
		}
	}
	isSymmetric := spelling == "*" || spelling == "+" || spelling == "max"
	if len(open) != 1 || spelling == "?" || spelling == "%" || (!isSymmetric && open[0] != operands[0]) {
		return figure
	}
	return o.drivingTerm(open[0])
}

// overOpenDivisors is a quotient's count if nothing says that its divisor is large, and else the formula itself.
func (o *openLaunch) overOpenDivisors(e *formula.Expr) *formula.Expr {
	isSetting := func(in input) bool { return !isSize(in) }
	if spelling, operands := e.Parts(); spelling == "/" && operands[1].Varies() && !o.reads(operands[1], isSetting) {
		return operands[0]
	}
	return e
}
