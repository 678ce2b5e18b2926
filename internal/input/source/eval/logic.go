package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
)

func opposite(comparison string) string {
	pairs := []string{"<", ">=", ">", "<=", "==", "!="}
	if at := slices.Index(pairs, comparison); at >= 0 {
		return pairs[at^1]
	}
	return ""
}

func isCondition(e expr) bool {
	spelling, _ := e.Parts()
	return isComparison(spelling) || spelling == "!" || spelling == "&&" || spelling == "||"
}

// not negates a condition in the form that a person would write.
func not(condition expr) expr {
	switch spelling, operands := condition.Parts(); {
	case spelling == "!":
		return operands[0]
	case spelling == "||":
		return formula.And(not(operands[0]), not(operands[1]))
	case spelling == "&&":
		return formula.Or(not(operands[0]), not(operands[1]))
	case isComparison(spelling):
		return formula.Operate(opposite(spelling), operands...)
	}
	return formula.Not(condition)
}

func conjuncts(condition expr) []expr {
	if spelling, operands := condition.Parts(); spelling == "&&" {
		return append(conjuncts(operands[0]), conjuncts(operands[1])...)
	}
	return []expr{condition}
}

// choose writes a < b ? a : b as min(a, b).
func choose(condition, then, otherwise expr) expr {
	then, otherwise = decided(then, condition), decided(otherwise, not(condition))
	if then.Same(otherwise) {
		return then
	}
	spelling, operands := condition.Parts()
	if spelling == "!" {
		return formula.If(operands[0], otherwise, then)
	}
	if isComparison(spelling) && spelling != "==" && spelling != "!=" {
		isStraight := then.Same(operands[0]) && otherwise.Same(operands[1])
		isCrossed := then.Same(operands[1]) && otherwise.Same(operands[0])
		switch isLess := spelling[0] == '<'; {
		case isStraight && isLess, isCrossed && !isLess:
			return formula.Min(operands[0], operands[1])
		case isStraight, isCrossed:
			return formula.Max(operands[0], operands[1])
		}
	}
	return formula.If(condition, then, otherwise)
}

// truth returns a formula that is 0 where a value counts as false.
func (r *run) truth(v value) expr {
	switch v := v.(type) {
	case text:
		return truthOf(v != "" || r.traits().hasPointers).of
	case *callable, reference:
		return one
	case *either:
		return r.bounded(whole(choose(v.condition, r.truth(v.then), r.truth(v.otherwise))), v.asWhole.text).of
	case *tuple:
		return r.flag(r.keyOf(v), "a list")
	}
	n := r.number(v).of
	if spelling, operands := n.Parts(); spelling == "?" && operands[2].Same(formula.Const(0)) {
		return formula.And(operands[0], operands[1])
	}
	return n
}

// isNone is the condition that a value is Python's None.
func (r *run) isNone(v value) expr {
	switch v := v.(type) {
	case none:
		return one
	case *either:
		return r.bounded(whole(choose(v.condition, r.isNone(v.then), r.isNone(v.otherwise))), v.asWhole.text).of
	case *object:
		if !v.isComplete {
			return r.flag(v.key+" is None", v.text+" is None")
		}
	case module:
		return r.isNone(v.asObject())
	}
	return formula.Const(0)
}

// equal compares any two values.
func (r *run) equal(a, b value, written string) expr {
	aText, isAText := a.(text)
	bText, isBText := b.(text)
	_, isBNone := b.(none)
	_, isBTuple := b.(*tuple)
	switch {
	case isAText && isBText:
		return truthOf(aText == bText).of
	case isBNone:
		return r.isNone(a)
	case isAText || isBText || isBTuple:
		return r.flag(r.keyOf(a)+"=="+r.keyOf(b), written)
	}
	return r.bounded(r.language().compute("==", r.number(a), r.number(b)), written).of
}

// isAmong is Python's a in b.
func (r *run) isAmong(a, b value, written string) expr {
	const mostItems = 32
	among, isTuple := b.(*tuple)
	if !isTuple || among.mayLackItems || len(among.items) > mostItems {
		return r.flag(r.keyOf(a)+" in "+r.keyOf(b), written)
	}
	found := formula.Const(0)
	for _, item := range among.items {
		found = formula.Or(found, r.equal(a, item, written))
	}
	return found
}
