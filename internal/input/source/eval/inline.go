package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// inline runs a function with the arguments of a call. It returns the result, and the receiver afterwards.
func (r *run) inline(callee *callable, f *syntax.Function, c *invocation) (result, receiver value) {
	outer, firstCell, lambdas := r.frame, len(r.variables), r.lambdaUses
	r.push(callee, f)
	r.frame.call = c.At
	r.bindTemplates(f.Signature().Templates, callee.templates)
	r.bindParameters(callee, f, c)
	body, _ := f.Body() // It was parsed to see whether it is worth following.
	isTyped := r.traits().isTyped
	r.execute(body)
	result = r.mergeAll(append(r.frame.returns, exit{state: r.state}))
	if result != nil && isTyped {
		result = r.convert(result, r.typeOf(f.Signature().Result))
	}
	receiver, _ = r.this()
	r.frame = outer
	if r.lambdaUses == lambdas {
		r.release(firstCell)
	}
	for i, a := range c.arguments {
		how := accessBy(parameterFor(f.Signature(), i))
		isForwarded := how == mayRefer && !r.summaries.has(f) // A function that launches hands its pack to the kernel.
		isReferred := how == refers && !isBound(f, i, a)
		if isForwarded || isReferred {
			r.escapeReferred([]argument{a})
		}
	}
	return result, receiver
}

func (r *run) push(callee *callable, f *syntax.Function) {
	outer := r.frame
	r.frame = &frame{
		function: f, file: f.File, within: f.Scope, scope: &scope{parent: callee.closure}, parent: outer,
		helpers: outer.helpers, lines: outer.lines,
	}
	if callee.maker != nil {
		r.frame.host = outer
		if outer.isCalledBy(callee.maker) {
			r.frame.host, r.frame.helpers = callee.maker, callee.maker.helpers
		}
	}
	if r.frame.file == nil {
		r.frame.file = outer.file
	}
	if r.frame.host != nil {
		r.lambdaUses++
	} else if !r.summaries.has(f) {
		r.frame.helpers++
	}
	r.uncalled = slices.DeleteFunc(r.uncalled, func(made madeLambda) bool { return made.callable == callee })
}

func (r *run) bindParameters(callee *callable, f *syntax.Function, c *invocation) {
	parameters := f.Signature().Parameters
	if this, isMethod := callee.receiver.(*object); isMethod {
		parameters = r.language().bindReceiver(this, c, parameters)
	}
	for i, parameter := range parameters {
		v := c.at(i, parameter.Name)
		own := r.variableOf(parameter.Name, parameter.Type)
		switch {
		case i < len(c.arguments) && isBound(f, i, c.arguments[i]):
			r.bindTyped(own, c.arguments[i].source)
			continue
		case parameter.IsRest:
			v = rest(c.arguments[min(i, len(c.arguments)):])
		case v == nil && parameter.Default != nil && !hasSpread(c.arguments):
			v = r.value(parameter.Default)
		}
		if v == nil {
			v = r.opaque(parameter.Name)
		}
		r.declare(own, r.convertTo(v, parameter.Type, parameter.Name))
	}
}

// rest returns the arguments of a parameter pack or of *args, or nil if any is spread or named.
func rest(arguments []argument) value {
	if slices.ContainsFunc(arguments, func(a argument) bool { return a.isSpread || a.name != "" }) {
		return nil
	}
	return &tuple{items: valuesOf(arguments)}
}

// bindTyped makes a name a reference to a place. An unknown value there takes the reference's type.
func (r *run) bindTyped(v variable, target located) {
	r.bind(v.name, target.place)
	r.noteName(target.value, v.name)
	if o, isObject := target.value.(*object); isObject && o.members == nil && target.place.path != "" {
		if typed, isStillObject := r.convert(o, v.of).(*object); isStillObject && typed != o {
			r.put(target.place, typed)
		}
	}
}
