package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// comprehension lists every item that it may produce. It returns nil unless it runs over known lists.
func (r python) comprehension(n *node) value {
	defer n.Walk(func(part *node) bool {
		if part.Kind == syntax.Assign { // := binds its name outside the comprehension.
			r.forgetTarget(part.Kids[0])
		}
		return true
	})
	outer := r.frame.scope
	r.frame.scope = &scope{parent: outer}
	defer func() { r.frame.scope = outer }()
	made := &tuple{}
	if !r.comprehend(made, n.Kids[0], n.Kids[1:]) {
		return nil
	}
	return r.newList(made)
}

func (r python) comprehend(made *tuple, item *node, clauses []*node) bool {
	const mostItems = 4096
	if len(clauses) == 0 {
		made.items = append(made.items, r.value(item))
		return len(made.items) < mostItems
	}
	clause := clauses[0]
	if clause.Kind == syntax.Assume {
		holds := r.condition(clause.Kids[0])
		_, isKnown := holds.Constant()
		made.mayLackItems = made.mayLackItems || !isKnown
		return holds.Same(formula.Const(0)) || r.comprehend(made, item, clauses[1:])
	}
	over := possibleItems(r.value(clause.Kids[1]))
	if over == nil {
		r.assign(clause.Kids[0], r.opaque(clause.Kids[0].String()))
		r.repeat(func() (again, last []exit) { // for its launches and its writes
			r.comprehend(made, item, clauses[1:])
			return []exit{{state: r.state}}, nil
		})
		return false
	}
	made.mayLackItems = made.mayLackItems || over.mayLackItems
	for _, each := range over.items {
		r.assign(clause.Kids[0], each)
		if !r.hasFuel() || !r.comprehend(made, item, clauses[1:]) {
			return false
		}
	}
	return true
}

// possibleItems returns all that a list may hold, or nil.
func possibleItems(v value) *tuple {
	switch v := v.(type) {
	case *tuple:
		return v
	case *either:
		then, otherwise := possibleItems(v.then), possibleItems(v.otherwise)
		if then != nil && otherwise != nil {
			return &tuple{items: slices.Concat(then.items, otherwise.items), mayLackItems: true}
		}
	}
	return nil
}
