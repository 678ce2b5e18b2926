package judge

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
)

// The solver's steps for one condition. They are far fewer than in check, since a project has thousands of conditions,
// and one that is left undecided only makes a launch unknown.
const (
	firstBudget = 20_000
	leastBudget = 500
)

// sourceSite is one place in the source. Each condition left undecided lowers its budget, so that no place takes long.
type sourceSite struct {
	*scanner
	site    *resolve.Loaded
	written *site.Written
	budget  int
	// isOfCalls says that its launches have the values that callers pass. Only their errors and warnings count.
	isOfCalls bool
}

// openLaunch is one launch in the source, with its inputs as the slots of a space.
type openLaunch struct {
	*sourceSite
	// stated has formulas over the inputs' names, and bound the same formulas over slots.
	stated *source.Launch
	bound  source.Launch
	inputs []input
	space  *formula.Space
	// happens are the conditions under which the launch is reached and its figures have values. No two share an input.
	happens []*formula.Expr
	// reached is the first point at which they all hold.
	reached answer
	// isDoubtful says that its errors are only warnings, as they may rest on choices that never go together.
	isDoubtful bool
	// guarded names the figures that break only if a limit whose value is not known lets them.
	guarded []diag.Figure
}

type input struct {
	*source.Input
	// declared is not given unless the user has bounded it.
	declared variable
}

// isFree reports whether nothing says which values the input takes.
func (in input) isFree() bool { return !in.IsBounded && !in.isDeclared() }

func (in input) isDeclared() bool { return in.declared.IsGiven() }

func (s *sourceSite) bind(l *source.Launch) (*openLaunch, error) {
	o := &openLaunch{sourceSite: s, stated: l, isDoubtful: l.IsDoubtful, space: &formula.Space{}}
	slots := map[string]*formula.Expr{}
	all := slices.Concat(l.Inputs, l.ArgumentInputs)
	for i := range all {
		in := input{Input: &all[i]}
		in.declared, _ = s.written.Declared(in.Input)
		isWanted := i < len(l.Inputs) || in.declared.IsGiven() || readsInFloors(l, in.Name)
		// One slot is kept for a part of a formula.
		if !isWanted || len(o.inputs) == formula.MaxVariables-1 {
			continue
		}
		d := formula.Domain{Low: in.Low, High: in.High, List: in.List}
		if in.declared.IsGiven() {
			var err error
			if d, err = s.domainOf(in.declared, s.written); err != nil {
				return nil, err
			}
		}
		d.Name, slots[in.Name] = in.Name, formula.Slot(len(o.inputs), in.Name)
		o.inputs, o.space.Domains = append(o.inputs, in), append(o.space.Domains, d)
	}
	o.bound = l.Bound(func(in *source.Input) *formula.Expr { return slots[in.Name] })
	o.bound = o.bound.Rewritten(func(e *formula.Expr) *formula.Expr {
		if len(e.Names()) > 0 {
			return nil
		}
		return e
	})
	o.require(o.bound.When)
	for _, figure := range o.bound.Figures() {
		o.require(isDefined(figure))
	}
	o.reached = o.reach()
	return o, nil
}

func readsInFloors(l *source.Launch, name string) bool {
	return slices.ContainsFunc(l.Floors,
		func(f source.Floor) bool { return slices.Contains(site.NamesIn(f.Count, f.Unit), name) })
}

// isDefined holds where a formula divides only by what is positive. Other inputs would stop the host, not the launch.
func isDefined(e *formula.Expr) *formula.Expr {
	holds := formula.Const(1)
	if e == nil {
		return holds
	}
	spelling, operands := e.Parts()
	if spelling == "?" {
		then, otherwise := isDefined(operands[1]), isDefined(operands[2])
		if !then.Same(holds) || !otherwise.Same(holds) {
			holds = formula.If(operands[0], then, otherwise)
		}
		return formula.And(isDefined(operands[0]), holds)
	}
	for _, operand := range operands {
		holds = formula.And(holds, isDefined(operand))
	}
	_, isConstant := e.Constant()
	if slices.Contains([]string{"/", "%", "cdiv"}, spelling) && !isConstant {
		if _, isConstant := operands[1].Constant(); !isConstant {
			return formula.And(holds, formula.Less(formula.Const(0), operands[1]))
		}
	}
	return holds
}

// reads reports whether a formula reads an input of some sort.
func (o *openLaunch) reads(e *formula.Expr, isOfSort func(input) bool) bool {
	return e != nil && slices.ContainsFunc(e.Slots(), func(slot int) bool { return isOfSort(o.inputs[slot]) })
}

// isOpen reports whether a figure is missing or reads an input that is free.
func (o *openLaunch) isOpen(e *formula.Expr) bool { return e == nil || o.reads(e, input.isFree) }

// restsOnGuesses is true of a figure that reads a guess, or several lists whose items may be paired.
func (o *openLaunch) restsOnGuesses(figure *formula.Expr) bool {
	lists := 0
	for _, slot := range figure.Slots() {
		if in := o.inputs[slot]; in.List != nil && !in.declared.IsGiven() {
			lists++
		}
	}
	return lists > 1 || o.reads(figure, func(in input) bool { return in.IsGuess })
}

// unguarded holds where the inputs that a figure is only compared with are small, if they look like limits.
// A figure that cannot break there has a guard, though its value is not known.
func (o *openLaunch) unguarded(figure *formula.Expr) *formula.Expr {
	const smallestLimit = 1024
	holds := formula.Const(1)
	for slot, in := range o.inputs {
		name := strings.ToLower(in.Text)
		isLimit := in.Kind != source.Count || strings.Contains(name, "max") || strings.Contains(name, "limit")
		if in.isFree() && isLimit && !figure.Reads(slot) && isComparedWith(o.bound.When, slot, figure) {
			holds = formula.And(holds, formula.LessEq(formula.Slot(slot, in.Name), formula.Const(smallestLimit)))
		}
	}
	return holds
}

// isComparedWith reports whether a comparison in a condition has both an input and one of a figure.
func isComparedWith(condition *formula.Expr, slot int, figure *formula.Expr) bool {
	spelling, operands := condition.Parts()
	if spelling == "&&" || spelling == "||" || spelling == "!" {
		return slices.ContainsFunc(operands, func(part *formula.Expr) bool { return isComparedWith(part, slot, figure) })
	}
	return condition.Reads(slot) && slices.ContainsFunc(figure.Slots(), condition.Reads)
}

// pinned holds where the inputs of some sort have these values.
func (o *openLaunch) pinned(values []int64, isOfSort func(input) bool) *formula.Expr {
	holds := formula.Const(1)
	for slot, in := range o.inputs {
		if isOfSort(in) {
			holds = formula.And(holds, formula.Equal(formula.Slot(slot, in.Name), formula.Const(values[slot])))
		}
	}
	return holds
}
