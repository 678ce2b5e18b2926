package eval

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// notFollowed applies the possible effects of a call that is not inlined, and returns its unknown result.
func (r *run) notFollowed(c *invocation) value {
	if r.kernel != nil {
		r.kernel.noteUnfollowed(c)
	}
	r.countUnfollowed(c.name, 1)
	r.pads = r.pads || source.PlainName(c.name) == "pad"
	r.applyEffects(c)
	if neverReturns(c) && r.state.reach == live {
		r.state.reach = left
	}
	result := r.resultOf(c)
	if o, isObject := result.(*object); isObject && r.traits().sharesObjects {
		r.mayHoldPartsOf(o, append(valuesOf(c.arguments), c.receiver))
	}
	return result
}

func neverReturns(c *invocation) bool {
	plain := source.PlainName(c.name)
	if plain == "log" && len(c.Kids) > 1 {
		return c.Kids[1].Text == "FATAL"
	}
	isEnd := func(end string) bool {
		return strings.HasSuffix(plain, end) && !hasAny(plain, "or"+end, "no"+end, "non"+end, "maybe")
	}
	return slices.Contains([]string{"exit", "quickexit", "terminate", "assertfail"}, plain) ||
		strings.HasPrefix(plain, "mexerrmsg") ||
		slices.ContainsFunc([]string{"abort", "unreachable", "fatal", "panic", "throw", "aterror", "throwerror"}, isEnd)
}

// applyEffects forgets what a call that is not followed may change.
func (r *run) applyEffects(c *invocation) {
	t := r.effectsOfCall(c)
	kept := beyondCall
	isMacro := looksConstant(c.name) && len(t.signatures) == 0 && r.traits().hasMacros
	if t.isLibrary || isMacro {
		kept = duringCall
	}
	for i, a := range c.arguments {
		r.passArgument(a, t.accessTo(i), kept)
		if t.isLibrary && len(t.signatures) == 0 && t.accessTo(i) == copies {
			r.passContainer(a)
		}
		if isMacro && a.written != nil && a.written.Kind == syntax.Assign { // The macro may drop it, or repeat it.
			r.forgetTarget(a.written.Kids[0])
		}
	}
	if !t.keepsReceiver {
		r.passReceiver(c)
	} else if len(t.signatures) > 0 {
		r.escapeHeld(c.owner.value, kept)
	}
	if lambda, isLambda := c.callee.(*callable); isLambda && lambda.closure != nil {
		r.escape(lambda, duringCall)
	}
	if !t.isLibrary || slices.ContainsFunc(c.arguments, isFunction) {
		r.forgetExposed()
	}
}

func isFunction(a argument) bool {
	f, isCallable := a.value.(*callable)
	return isCallable && !f.functions[0].IsKernel
}

func (r *run) effectsOfCall(c *invocation) callEffects {
	t := effectsOf(r.project, r.frame.file, c.node, c.isDiscarded)
	if t.undeclared == reads && slices.ContainsFunc(c.arguments, isFunction) {
		t.undeclared = copies // As map does, it hands the function the items of its other arguments.
	}
	if own, isOwn := c.callee.(*callable); isOwn && r.traits().isTyped {
		t.signatures = nil
		for _, f := range own.functions {
			t.signatures = append(t.signatures, f.Signature())
		}
	}
	return t
}

func (r *run) passArgument(a argument, how access, kept retention) {
	source := a.source
	switch {
	case how == reads:
		r.escapeHeld(a.value, kept)
		return
	case !source.isPlace:
	case how == refers && source.place.isInexact:
		r.forgetIf(source.place, isAnyKnown)
	case how == refers:
		r.escapePlace(source.place, kept)
	case how == mayRefer:
		r.forgetIf(source.place, r.affectsVerdict)
		if kept == beyondCall && typeOfInteger(source.value).isKnown() {
			r.expose(source.place, false)
		}
	}
	r.escape(a.value, kept)
}

// escapeHeld handles a value that the callee only reads. It can still write through the pointers and lambdas in it.
func (r *run) escapeHeld(v value, kept retention) {
	if pointer, isPointer := v.(reference); isPointer {
		v = r.load(pointer.extent())
	}
	var all reachable
	r.collect(v, &all)
	all.aliasSets = nil
	r.escapeAll(all, kept)
}

// passContainer forgets a container or tuple that is passed to the standard library, which takes it by reference.
func (r *run) passContainer(a argument) {
	if t, isContainer := a.source.value.(*tuple); isContainer && a.source.isPlace && !t.isArray {
		r.forgetIf(a.source.place, isAnyKnown)
		r.expose(a.source.place, true)
	}
}

func (r *run) passReceiver(c *invocation) {
	owner := c.owner
	r.escape(owner.value, duringCall)
	if !owner.isPlace {
		return
	}
	o, isObject := owner.value.(*object)
	isResized := strings.HasSuffix(c.name, "_") ||
		hasAny(source.PlainName(c.name), "resize", "reshape", "back", "insert", "append", "extend", "assign", "clear")
	switch {
	case isObject && isResized && c.isDiscarded && !owner.place.isInexact:
		changed := *o
		changed.key, changed.members, changed.isComplete = r.newKey(), nil, false
		r.mayAlias(&changed, o)
		r.put(owner.place, &changed)
	case !r.traits().hasPointers:
	default:
		r.forgetIf(owner.place, r.affectsVerdict)
		r.expose(owner.place, true) // The method may return a pointer into it.
	}
}

// escapeReferred forgets and exposes arguments to which the callee keeps a reference.
func (r *run) escapeReferred(arguments []argument) {
	for _, a := range arguments {
		if a.source.isPlace {
			r.forgetIf(a.source.place, r.affectsVerdict)
			r.expose(a.source.place, true)
		}
	}
}

// passToKernel forgets what a kernel can write to through the pointers among its arguments.
func (r *run) passToKernel(arguments []argument) {
	if !r.traits().hasPointers {
		return
	}
	var all reachable
	for _, a := range arguments {
		r.collect(a.value, &all)
	}
	all.lambdas = nil
	r.escapeAll(all, duringCall)
	for _, e := range r.exposed {
		// The kernel may have been given what data() returned.
		if e.isPointedTo && r.isShared(r.state.get(e.cell)) {
			r.forgetIf(e.place, hasConstant)
		}
	}
}
