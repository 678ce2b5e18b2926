package source

import (
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
)

// HazardKind is a way in which a launch and the code around it can disagree.
type HazardKind uint8

// The kinds, with what Value and Limit are in each.
const (
	// Wraps is an index or a size in 32 bits: the most that it gets, and the most that its type holds.
	Wraps HazardKind = iota
	// ShortGrid is a bounds check that one more block would still pass: the bound, and that block's first index.
	ShortGrid
	// SpareThreads is a grid that rounds up, under a kernel with no bounds check: what it covers, and the count.
	SpareThreads
	// SharedOverrun is a thread's index into a shared array: the last thread's, and the last that the array has.
	SharedOverrun
	// SharedTotal is the bytes of the kernel's own shared arrays, beside dynamic ones. It has only a Value.
	SharedTotal
	// OtherBlock is code that is built for a number of threads: the block's, and that number.
	OtherBlock
	// Stale is a figure or an argument that a static variable keeps from the first call. It has only a Value.
	Stale
	// LargeTiles is the least shared memory that Triton needs for a product's tiles. It has only a Value.
	LargeTiles
)

// Hazard is a fault that a launch has at the inputs for which a condition holds, if there are any.
type Hazard struct {
	Kind         HazardKind
	Value, Limit *formula.Expr
	// When is the conditions on the way to it, on the host and in the kernel, beyond those of the launch.
	When *formula.Expr
	// At is where the code has it, and Text how that is written.
	At   diag.Position
	Text string
	// Axis is that of the grid, for the kinds that are about one.
	Axis int
	// IsDoubtful says that a condition in the kernel may prevent it.
	IsDoubtful bool
	// Narrow are the places at which a value that wraps would have to be widened.
	Narrow []Narrow
}

// Narrow is the operator of a 32-bit product, or the name of a 32-bit type.
type Narrow struct {
	At     diag.Position
	IsType bool
	// Varying is the operand of a product that the block's number goes into.
	Varying Operand
}

// Operand picks one of a product's.
type Operand uint8

// The operands.
const (
	Neither Operand = iota
	Left
	Right
)

// Formulas returns those that it has.
func (h *Hazard) Formulas() []*formula.Expr {
	if h.Limit == nil {
		return []*formula.Expr{h.Value, h.When}
	}
	return []*formula.Expr{h.Value, h.Limit, h.When}
}

func (h Hazard) rewritten(change func(*formula.Expr) *formula.Expr) Hazard {
	h.Value, h.When = change(h.Value), change(h.When)
	if h.Limit != nil {
		h.Limit = change(h.Limit)
	}
	return h
}
