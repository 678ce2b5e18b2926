package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

type madeLambda struct {
	*callable
	state state
}

func (r *run) lambda(n *node) value {
	f := n.Function
	c := &callable{name: f.Name, functions: []*syntax.Function{f}, closure: r.captured(f), maker: r.frame}
	r.lambdaUses++
	if r.isInRoot() {
		r.uncalled = append(r.uncalled, madeLambda{c, r.fork()})
	}
	if len(f.Signature().Decorators) > 0 {
		r.language().passLambda(c, beyondCall)
	}
	return c
}

// captured returns the variables that a lambda sees: its own copies, and behind them those around it.
func (r *run) captured(f *syntax.Function) *scope {
	around := r.frame.scope
	own := &scope{parent: around}
	r.frame.scope = own
	defer func() { r.frame.scope = around }()
	for _, capture := range f.Captures {
		r.execute(capture)
	}
	if !f.CopiesTheRest {
		return own
	}
	f.Mentions(func(word string) bool {
		p, isAround := around.find(word)
		if _, isOwn := own.places[word]; isAround && !isOwn && word != "this" && !r.variables[p.cell].isConst {
			copied := variable{name: word}
			if p.path == "" {
				copied = r.variables[p.cell]
			}
			r.bind(word, r.newCell(copied, r.load(p)))
		}
		return false
	})
	return own
}

// runAsCallback runs a lambda that unknown code may call, any number of times and with any arguments.
func (r *run) runAsCallback(c *callable, kept retention) {
	f := c.functions[0]
	if slices.Contains(r.calledBack, f) || r.isRunning(f) || !r.enter() {
		return
	}
	defer r.leave()
	r.calledBack = append(r.calledBack, f)
	cells := len(r.variables)
	for _, p := range r.repeat(func() (again, last []exit) { return r.callOnce(c, kept), nil }) {
		if p.cell < cells {
			r.expose(p, false)
		}
	}
	r.calledBack = r.calledBack[:len(r.calledBack)-1]
}

// callOnce returns the paths on which a lambda ends, with only its own writes in them.
func (r *run) callOnce(c *callable, kept retention) []exit {
	f, outer, before := c.functions[0], r.frame, r.fork()
	if kept == beyondCall {
		r.forgetLaterAssigned(c)
	}
	entered, cells := r.fork(), len(r.variables)
	r.push(c, f)
	r.declareFree(f.Signature().Parameters)
	body, _ := f.Body() // A lambda is parsed with its function.
	r.execute(body)
	ends := append(slices.Clip(r.frame.returns), exit{state: r.state})
	r.frame = outer
	for _, end := range ends {
		for cell := range min(len(end.state.cells), len(r.variables)) {
			isLocal := cell >= cells && r.variables[cell].outside == nil
			if isLocal || end.state.get(cell) == entered.get(cell) {
				end.state.set(cell, before.get(cell))
			}
		}
	}
	return ends
}

func (r *run) isRunning(f *syntax.Function) bool {
	for running := r.frame; running != nil; running = running.parent {
		if running.function == f {
			return true
		}
	}
	return false
}

// forgetLaterAssigned forgets the captured variables that are assigned after a lambda, as it may be called any time.
func (r *run) forgetLaterAssigned(c *callable) {
	if c.maker.function == nil {
		return
	}
	body, _ := c.maker.function.Body() // It has been run.
	isAfter := false
	body.Walk(func(n *node) bool {
		isAfter = isAfter || n.Function == c.functions[0]
		if isAfter && n.Kind == syntax.Assign {
			if p, isSeen := c.closure.find(rootOf(n.Kids[0]).Text); isSeen {
				r.forgetIf(p, hasConstant)
			}
		}
		return true
	})
}

// runUncalled runs the lambdas that launch and were not seen to be called, with their parameters free.
func (r *run) runUncalled() {
	for len(r.uncalled) > 0 && r.hasFuel() {
		c := r.uncalled[0]
		r.uncalled = r.uncalled[1:]
		if !r.summaries.mayLaunch(r.project, c.functions[0]) {
			continue
		}
		// It sees what was set before it was made, and in Python also what is first set afterwards.
		last := r.state
		r.state = c.state
		r.forgetLaterAssigned(c.callable)
		for cell := range r.variables {
			if c.state.get(cell) == nil && last.get(cell) != nil {
				r.state.set(cell, last.get(cell))
			}
		}
		r.runAsCallback(c.callable, duringCall)
	}
}
