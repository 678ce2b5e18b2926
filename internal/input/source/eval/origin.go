package eval

import (
	"math"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// origin is what the code did with a formula that the formula does not show. A run keeps origins by the address of the
// formula, which the formulas that are built from it share.
type origin struct {
	// narrow lists the 32-bit operations and types that have held it, and most is what all of them can hold.
	narrow []source.Narrow
	most   int64
	// at and text are those of the narrowest.
	at   diag.Position
	text string
	// isProduct says that it is the result of * or <<, and isHeld that a variable, a parameter or a cast has taken it.
	isProduct, isHeld bool
	// static is the declaration that keeps it from an earlier call, or nil.
	static *node
}

func (t intType) most() int64 {
	if t.isUnsigned {
		return math.MaxUint32
	}
	return math.MaxInt32
}

func (r *run) tracksOrigins(n number) bool {
	if r.summaries.depth != ForLimits || n.of == nil || n.over != nil {
		return false
	}
	_, isConstant := n.of.Constant()
	return !isConstant
}

// noteOperation records a result that is computed in 32 bits.
func (r *run) noteOperation(operator string, result, a, b number, written *node) {
	isGrowing := operator == "*" || operator == "<<" || operator == "+"
	isOperand := result.of == a.of || result.of == b.of
	if !isGrowing || isOperand || result.typed.bits != cInt.bits || !r.tracksOrigins(result) {
		return
	}
	o := &origin{most: result.typed.most(), at: written.At, text: written.String(), isProduct: operator != "+"}
	const longest = 40
	if len(o.text) > longest || strings.Contains(o.text, "...") {
		o.text = "an index"
	}
	if o.isProduct && written.Kind == syntax.Binary {
		o.narrow = []source.Narrow{{At: written.At, Varying: r.varyingOperand(a, b)}}
	}
	r.origins[result.of] = o
}

func (r *run) varyingOperand(left, right number) source.Operand {
	isBlock := func(key string) bool { return r.kernel.ids[key].isBlock }
	switch {
	case r.kernel == nil:
	case slices.ContainsFunc(left.of.Names(), isBlock):
		return source.Left
	case slices.ContainsFunc(right.of.Names(), isBlock):
		return source.Right
	}
	return source.Neither
}

// marked returns a number with a formula of its own, whose origin is a copy of the old one's.
func (r *run) marked(n number) (number, *origin) {
	own := &origin{}
	if old := r.origins[n.of]; old != nil {
		*own = *old
	}
	if spelling, operands := n.of.Parts(); len(operands) > 0 {
		n.of = formula.Operate(spelling, operands...)
	} else {
		n.of = formula.Name(n.of.Variable())
	}
	r.origins[n.of] = own
	return n, own
}

// heldIn records that a value has been converted to a written type, if that has 32 bits.
func (r *run) heldIn(v value, written *syntax.Type, text string) value {
	n, isNumber := v.(number)
	if !isNumber || written == nil || written.Name == nil || n.typed.bits != cInt.bits || !r.tracksOrigins(n) {
		return v
	}
	n, own := r.marked(n)
	own.narrow = append(slices.Clip(own.narrow), source.Narrow{At: written.Name.At, IsType: true})
	if own.most == 0 || n.typed.most() < own.most {
		own.most, own.at, own.text = n.typed.most(), written.Name.At, text
	}
	own.isHeld = true
	return n
}

// heldBy is heldIn for the target of an assignment.
func (r *run) heldBy(target *node, v value) value {
	n, isNumber := v.(number)
	if !isNumber || target.Kind != syntax.Name || !r.tracksOrigins(n) {
		return v
	}
	p, isLocal := r.frame.scope.find(target.Text)
	if !isLocal || p.path != "" {
		return v
	}
	return r.heldIn(r.convert(v, r.variables[p.cell].of), &syntax.Type{Name: target}, target.Text)
}

// keptFromFirstCall marks the numbers in the value of a static variable that the caller's sizes decide.
func (r *run) keptFromFirstCall(v value, declared *node) (_ value, isStale bool) {
	o, isObject := v.(*object)
	if isObject && o.class == shape && o.members != nil {
		for _, axis := range axisNames {
			side, isSideStale := r.keptFromFirstCall(r.member(o, axis), declared)
			o, isStale = o.with(axis, side), isStale || isSideStale
		}
		return o, isStale
	}
	if _, isNumber := v.(number); !isNumber && (!isObject || o.class != integer) {
		return v, false
	}
	n := r.number(v)
	isCallersSize := func(key string) bool {
		in := r.inputs[key]
		isOfContainer := strings.HasSuffix(in.Text, ")") && !in.IsRead
		return in.Kind == source.Count && (in.isParameter || isOfContainer)
	}
	if n.over != nil || len(n.of.Names()) == 0 || !slices.ContainsFunc(sizesIn(n.of), isCallersSize) {
		return v, false
	}
	n, own := r.marked(n)
	own.static = declared
	return n, true
}

// staleIn returns a hazard for the first of some formulas that a static variable has kept.
func (r *run) staleIn(formulas []expr) []source.Hazard {
	for _, e := range formulas {
		if e == nil {
			continue
		}
		if o := r.origins[e]; o != nil && o.static != nil {
			return []source.Hazard{{Kind: source.Stale, Value: e, When: one, At: o.static.At, Text: o.static.Text}}
		}
		_, operands := e.Parts()
		if inner := r.staleIn(operands); inner != nil {
			return inner
		}
	}
	return nil
}
