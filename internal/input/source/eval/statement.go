package eval

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (r *run) execute(n *node) {
	isDeadInCallee := r.state.reach != live && r.frame.parent != nil && !r.isInRoot()
	if n == nil || isDeadInCallee || !r.enter() {
		return
	}
	defer r.leave()
	if n.Lines[0] > 0 {
		r.frame.lines = n.Lines
	}
	switch n.Kind {
	case syntax.Block:
		outer := r.frame.scope
		r.frame.scope = &scope{parent: outer}
		r.executeAll(n.Kids)
		r.frame.scope = outer
	case syntax.Sequence:
		r.executeAll(n.Kids)
	case syntax.If:
		r.branch(r.condition(n.Kids[0]), r.executing(n.Kids[1]), r.executing(n.Kids[2]))
	case syntax.Loop, syntax.Each:
		r.loop(n)
	case syntax.Return, syntax.Break, syntax.Continue, syntax.Stop, syntax.Goto:
		r.jump(n)
	case syntax.Try:
		r.try(n.Kids[0], n.Kids[1])
	case syntax.Assume:
		r.assume(n, true)
	case syntax.Call:
		r.call(n, true)
	default:
		if !r.language().ownStatement(n) {
			r.value(n)
		}
	}
}

// try assumes that the body may throw at any point.
func (r *run) try(body, handlers *node) {
	start := r.steps
	r.branch(r.newFlag("no exception"), r.executing(body), func() value {
		before := slices.Clone(r.state.cells)
		eachAssigned(body, true, r.forgetTarget)
		for cell, v := range before[:min(len(before), len(r.variables))] {
			if r.variables[cell].writtenAt > start && r.state.get(cell) == v {
				r.forgetIf(place{cell: cell}, isAnyKnown)
			}
		}
		r.execute(handlers)
		return nil
	})
}

// assume adds a guard's condition to the path. What only has the name of a guard may be an ordinary call.
func (r *run) assume(n *node, isStatement bool) value {
	if len(n.Kids) > 1 {
		name := n.Kids[1].Kids[0]
		_, isOwn := r.value(name).(*callable)
		looksLikeGuard := isStatement || looksConstant(name.Text) || name.Text == "assert"
		if isOwn || !looksLikeGuard {
			return r.call(n.Kids[1], isStatement)
		}
	}
	r.state.assume(r.condition(n.Kids[0]), false)
	return nil
}

func (r *run) executeAll(statements []*node) {
	for _, statement := range statements {
		r.execute(statement)
	}
}

// executing returns a statement as an alternative for branch.
func (r *run) executing(statement *node) func() value {
	return func() value {
		r.execute(statement)
		return nil
	}
}

// isInRoot reports whether the frame is the function that is being evaluated, or a lambda of it.
func (r *run) isInRoot() bool { return r.frame.owner().parent == nil }

func (r *run) condition(n *node) expr {
	if n.Kind == syntax.Unread && len(n.Kids) == 0 && n.Text != "" {
		if positive, isNegated := strings.CutPrefix(n.Text, "!"); isNegated && !strings.ContainsAny(positive, "&|") {
			return not(r.flag("#if "+positive, positive))
		}
		return r.flag("#if "+n.Text, n.Text)
	}
	return r.truth(r.value(n))
}

// branch runs two alternatives, and joins their states and their values.
func (r *run) branch(condition expr, then, otherwise func() value) value {
	before := r.fork()
	r.state.assume(condition, true)
	a := then()
	after := r.state
	r.state = before
	r.state.assume(not(condition), true)
	b := otherwise()
	r.state, condition = r.merge(condition, after, r.state)
	return r.join(condition, a, b, "value")
}

func (r *run) jump(n *node) {
	var result value
	if len(n.Kids) > 0 {
		result = r.value(n.Kids[0])
		if returnsReference(r.frame.function) {
			r.escapeSources(n.Kids[0])
		}
	}
	switch f := r.frame; {
	case r.state.reach != live:
	case n.Kind == syntax.Return && f.parent != nil:
		f.returns = append(f.returns, exit{r.fork(), result})
	case n.Kind == syntax.Break && f.breaks != nil:
		*f.breaks = append(*f.breaks, exit{state: r.fork()})
	case n.Kind == syntax.Goto:
		f.gotos = append(f.gotos, exit{state: r.fork()})
	case n.Kind == syntax.Continue:
		f.continues = append(f.continues, exit{state: r.fork()})
	}
	r.state.reach = left
}
