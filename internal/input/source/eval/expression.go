package eval

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// value evaluates an expression. It never returns nil.
func (r *run) value(n *node) value { return r.passed(r.locate(n), n) }

// passed turns an array, or this, into a pointer, and returns any other value as it is.
func (r *run) passed(l located, written *node) value {
	if l.isPlace && isThis(written) && r.traits().hasPointers {
		return r.addressOf(l.place)
	}
	return r.decayed(l)
}

func (r *run) values(nodes []*node) (all []value) {
	for _, n := range nodes {
		all = append(all, r.value(n))
	}
	return all
}

func (r *run) evaluate(n *node) value {
	switch n.Kind {
	case syntax.Name, syntax.Scoped:
		return r.language().nonLocal(n)
	case syntax.Number:
		if v, isValid := parseNumber(n.Text); isValid {
			return v
		}
	case syntax.String:
		return text(n.Text)
	case syntax.Unary:
		return r.unary(n)
	case syntax.Binary:
		return r.binary(n)
	case syntax.Choice:
		return r.choice(n.Kids[0], n.Kids[1], n.Kids[2])
	case syntax.Call:
		return r.call(n, false)
	case syntax.Tuple:
		return r.collection(n)
	case syntax.Lambda:
		return r.lambda(n)
	case syntax.Assign:
		return r.assignment(n)
	case syntax.Assume:
		return r.assume(n, false)
	default:
		r.runUnread(n.Kids)
	}
	return nil
}

// runUnread runs the readable parts of code that could not be parsed. Their values escape.
func (r *run) runUnread(parts []*node) {
	if r.kernel != nil && len(parts) > 0 {
		r.kernel.isPartial = true
	}
	for _, part := range parts {
		if part == nil || part.Kind.IsStatement() {
			r.execute(part)
		} else {
			r.escape(r.value(part), beyondCall)
		}
	}
}

// choice evaluates ?:. It simplifies p ? p->size : 0 to the size, which is an input either way.
func (r *run) choice(condition, then, otherwise *node) value {
	isOfMember := otherwise.Kind == syntax.Number && otherwise.Text == "0" &&
		(then.Kind == syntax.Member || then.Kind == syntax.Index)
	if isOfMember && strings.HasPrefix(then.String(), condition.String()+".") {
		if o, isObject := r.value(then).(*object); isObject {
			return o
		}
	}
	var a, b value
	chosen := r.branch(r.condition(condition), func() value { a = r.value(then); return a },
		func() value { b = r.value(otherwise); return b })
	if n, isNumber := chosen.(number); isNumber && n.over == nil && r.traits().isTyped {
		return r.as(commonType(typeOfInteger(a), typeOfInteger(b)), n)
	}
	return chosen
}

func (r *run) unary(n *node) value {
	operand := n.Kids[0]
	v := r.value(operand)
	switch n.Text {
	case "!":
		return outcomeOf(not(r.truth(v)))
	case "-", "~":
		if result := r.language().inverted(n.Text, r.number(v)); result.of != nil {
			return result
		}
		return r.opaque("wrapped")
	}
	return v
}

func (r *run) binary(n *node) value {
	a := r.value(n.Kids[0])
	if slices.Contains([]string{"&&", "and", "||", "or"}, n.Text) {
		return r.logical(n, a)
	}
	return r.operate(n.Text, a, r.value(n.Kids[1]), n)
}

// secondOperand evaluates the right side of && or ||, whose writes happen only if it is reached.
func (r *run) secondOperand(n *node, isReached expr) (v value) {
	if r.kernel != nil { // Its accesses are guarded.
		path := r.state.path
		r.state.path = append(slices.Clip(path), step{holds: isReached})
		defer func() { r.state.path = path }()
		return r.value(n)
	}
	if !n.Has(syntax.Assign, syntax.Call) {
		return r.value(n)
	}
	before := r.fork()
	v = r.value(n)
	shared := r.state.cells[:min(len(before.cells), len(r.state.cells))]
	if r.state.reach == before.reach && slices.Equal(shared, before.cells) {
		return v
	}
	r.state.assume(isReached, true)
	before.assume(not(isReached), true)
	r.state, _ = r.merge(isReached, r.state, before)
	return v
}

func (r *run) logical(n *node, a value) value {
	first, isAnd := r.truth(a), n.Text == "&&" || n.Text == "and"
	if known, isKnown := first.Constant(); isKnown && (known.Sign() == 0) == isAnd {
		if n.Text == "and" || n.Text == "or" {
			return a
		}
		return truthOf(!isAnd)
	}
	isReached := first
	if !isAnd {
		isReached = not(first)
	}
	b := r.secondOperand(n.Kids[1], isReached)
	switch _, isNumber := b.(number); {
	case n.Text == "and" && isNumber && !isCondition(r.truth(b)):
		return r.join(first, b, constant(0), n.String())
	case isAnd:
		return r.bounded(outcomeOf(formula.And(first, r.truth(b))), n.String())
	case n.Text == "or" && (!isCondition(first) || isKnown(b)):
		return r.join(first, a, b, n.Kids[0].String())
	}
	return r.bounded(outcomeOf(formula.Or(first, r.truth(b))), n.String())
}

// operate applies a binary operator. written names the result if it has no formula.
func (r *run) operate(operator string, a, b value, written *node) value {
	var result number
	switch operator {
	case ",":
		return b
	case "==", "is":
		result = outcomeOf(r.equal(a, b, written.String()))
	case "!=", "is not":
		result = outcomeOf(not(r.equal(a, b, written.String())))
	case "in":
		result = whole(r.isAmong(a, b, written.String()))
	case "not in":
		result = whole(not(r.isAmong(a, b, written.String())))
	default:
		if joined, areLists := r.concatenate(operator, a, b); areLists {
			return joined
		}
		if pointer := r.movedPointer(operator, a, b); pointer != nil {
			return pointer
		}
		left, right := r.number(a), r.number(b)
		result = r.language().compute(operator, left, right)
		result.hasSum = operator == "+" || operator == "-" || left.hasSum || right.hasSum
		if result.floor != nil {
			result.floor.mayBePadded, result.floor.at = left.hasSum, written.At
		}
		r.noteOperation(operator, result, left, right, written)
	}
	if result.of == nil || result.of.Nodes()+result.denominator().Nodes() > maxNodes {
		return r.bounded(result, written.String())
	}
	return result
}

// movedPointer adds an offset to a pointer, or subtracts one. It returns nil for any other operation.
func (r *run) movedPointer(operator string, a, b value) value {
	if _, isPointer := b.(reference); (isPointer || pointerOf(b) != nil) && operator == "+" {
		a, b = b, a
	}
	ref, isPointer := a.(reference)
	_, isDistance := b.(reference)
	switch {
	case operator != "+" && operator != "-", isDistance:
	case pointerOf(a) != nil && pointerOf(b) == nil:
		return r.moved(pointerOf(a), operator, b)
	case isPointer && operator == "+":
		return reference{ref.moved(b)}
	case isPointer:
		return reference{ref.moved(negate(r.integer(b)))}
	case r.isShared(a) && r.traits().hasPointers:
		moved := r.opaque("pointer")
		r.mayAlias(moved, a)
		return moved
	}
	return nil
}

// concatenate applies + or * to lists. It returns nil if the result is not known.
func (r *run) concatenate(operator string, a, b value) (_ value, areLists bool) {
	const mostItems = 4096
	first, isFirstList := a.(*tuple)
	second, isSecondList := b.(*tuple)
	times, isRepeated := constantOf(b)
	var joined *tuple
	switch {
	case isFirstList && isSecondList && operator == "+" && len(first.items)+len(second.items) <= mostItems:
		joined = &tuple{items: slices.Concat(first.items, second.items)}
		joined.mayLackItems = first.mayLackItems || second.mayLackItems
	case isFirstList && isRepeated && operator == "*" && times >= 0 && times <= mostItems/int64(1+len(first.items)):
		joined = &tuple{items: slices.Repeat(first.items, int(times)), mayLackItems: first.mayLackItems}
	default:
		return nil, isFirstList || isSecondList
	}
	if first.key != "" {
		return r.newList(joined), true
	}
	return joined, true
}
