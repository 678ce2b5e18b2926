package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// exposure is a place that has escaped for good: any later call that is not followed may write to it.
type exposure struct {
	place
	// isPointedTo says that its address was taken, so that a write through any unknown pointer may change it too.
	isPointedTo bool
}

// retention is how long unknown code can reach a value: only during one call, or from then on.
type retention uint8

const (
	duringCall retention = iota
	beyondCall
)

const noCell = -1

func (r *run) expose(p place, isPointedTo bool) {
	p.isInexact = false
	if e := (exposure{p, isPointedTo}); !r.variables[p.cell].isConst && !slices.Contains(r.exposed, e) {
		r.exposed = append(r.exposed, e)
	}
}

// forgetExposed forgets the constants in exposed places, after a call that is not followed. Formulas stay, as they
// most often cap or round a value that such a call has already written.
func (r *run) forgetExposed() {
	for _, e := range r.exposed {
		r.steps++
		r.forgetIf(e.place, hasConstant)
	}
	r.forgetAliasesIf(r.exposedAliasSets, hasConstant)
}

// forgetPointedTo forgets what a write through an unknown pointer may change, except in the pointer's own cell.
func (r *run) forgetPointedTo(except int) {
	for _, e := range r.exposed {
		if e.isPointedTo && e.cell != except {
			r.forgetIf(e.place, hasConstant)
		}
	}
}

// reachable is all that can be changed through a value.
type reachable struct {
	places    []place
	lambdas   []*callable
	aliasSets []string
}

func (r *run) collect(v value, into *reachable) {
	if !r.enter() {
		return
	}
	defer r.leave()
	if aliasSet := r.aliasSetOf(v); aliasSet != "" {
		into.aliasSets = append(into.aliasSets, aliasSet)
	}
	switch v := v.(type) {
	case reference:
		into.places = append(into.places, v.extent())
	case *callable:
		if v.closure != nil {
			into.lambdas = append(into.lambdas, v)
		} else if r.traits().sharesObjects {
			r.collect(v.receiver, into)
		}
	}
	for _, part := range partsOf(v) {
		if _, isNumber := part.(number); !isNumber {
			r.collect(part, into)
		}
	}
}

// escape forgets all that can be changed through a value, which is passed to code that is not followed.
func (r *run) escape(v value, kept retention) {
	var all reachable
	r.collect(v, &all)
	r.escapeAll(all, kept)
}

func (r *run) escapeAll(all reachable, kept retention) {
	for _, p := range all.places {
		r.escapePlace(p, kept)
	}
	for _, lambda := range all.lambdas {
		r.language().passLambda(lambda, kept)
	}
	r.forgetAliasesIf(all.aliasSets, r.affectsVerdict)
	if kept == beyondCall {
		r.exposeAliasSets(all.aliasSets)
	}
}

func (r *run) escapePlace(p place, kept retention) {
	if r.variables[p.cell].isConst {
		return
	}
	old := r.load(p)
	r.forget(p)
	r.forgetAliasesIf([]string{r.aliasSetOf(old)}, r.affectsVerdict)
	if kept == beyondCall {
		r.expose(p, true)
	}
}

// mayAlias records that an unknown value, which replaces some others, may be or contain any of them.
func (r *run) mayAlias(unknown value, others ...value) {
	var all reachable
	for _, other := range others {
		r.collect(other, &all)
	}
	r.unite(unknown, all.aliasSets)
	all.aliasSets = nil
	r.escapeAll(all, beyondCall)
}

// escapeSources forgets and exposes the variables that a reference such as c ? a : b may refer to.
func (r *run) escapeSources(n *node) {
	if l := r.mentioned(n); l.isPlace {
		r.forgetIf(l.place, r.affectsVerdict)
		r.expose(l.place, true)
		return
	}
	switch {
	case n.Kind == syntax.Choice:
		r.escapeSources(n.Kids[1])
		r.escapeSources(n.Kids[2])
	case isPart(n) || n.Kind == syntax.Cast:
		r.escapeSources(n.Kids[0])
	}
}
