package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// The limits of following calls that are made only for their results.
const (
	maxHelperTokens = 600
	maxHelperDepth  = 4
)

// invocation is a call whose callee and arguments are evaluated.
type invocation struct {
	*node
	name      string
	callee    value
	arguments []argument
	// receiver is the object of a method, or nil.
	receiver value
	// owner locates that object. For a method that is called by its bare name, it is this.
	owner located
	// isDiscarded says that the result is not used.
	isDiscarded bool
}

// at returns the argument at a position, or else the keyword argument of that name, or nil.
func (c *invocation) at(position int, name string) value {
	isInRange := position >= 0 && position < len(c.arguments)
	if isInRange && c.arguments[position].name == "" && !hasSpread(c.arguments[:position+1]) {
		return c.arguments[position].value
	}
	if at := slices.IndexFunc(c.arguments, func(a argument) bool { return a.name == name }); at >= 0 && name != "" {
		return c.arguments[at].value
	}
	return nil
}

func (r *run) call(n *node, isDiscarded bool) value {
	callee := n.Kids[0]
	c := &invocation{node: n, name: callee.LastName(), isDiscarded: isDiscarded}
	r.findCallee(c, callee)
	c.arguments = r.arguments(n.Kids[1:])
	if r.language().launches(c) {
		return nil
	}
	if v := r.builtIn(c); v != nil {
		return v
	}
	switch callee := c.callee.(type) {
	case builtInType:
		return r.convert(&tuple{items: valuesOf(c.arguments)}, callee)
	case *recordType:
		return r.construct(callee, c.arguments)
	case *callable:
		if v, isFollowed := r.follow(callee, c); isFollowed {
			if callee.receiver == nil && callee.closure == nil && c.name == callee.name {
				r.countUnfollowed(callee.name, -1)
			}
			return v
		}
	}
	return r.notFollowed(c)
}

func (r *run) findCallee(c *invocation, callee *node) {
	switch {
	case callee.Kind == syntax.Member:
		c.owner, _ = r.pointedTo(r.locate(callee.Kids[0]))
		c.receiver, c.callee = c.owner.value, r.member(c.owner.value, callee.Text)
		if wrapper := r.wrapperMethod(c); wrapper != nil {
			c.callee = wrapper
		}
	case callee.Kind == syntax.Instance && callee.Kids[0].Kind == syntax.Member:
		method := callee.Kids[0]
		c.owner, _ = r.pointedTo(r.locate(method.Kids[0]))
		c.callee = r.instanceOf(r.member(c.owner.value, method.Text), callee)
	case !IsBuiltIn(c.name):
		named := r.locate(callee)
		c.callee, c.owner = named.value, r.ownerOf(named, callee)
	}
}

// wrapperMethod finds a method that forwards launches by its name alone, where its object's type is not known.
func (r *run) wrapperMethod(c *invocation) *callable {
	owner, isObject := c.receiver.(*object)
	if !isObject || owner.record != nil || !r.summaries.names[c.name] || !r.traits().isTyped {
		return nil
	}
	for _, d := range r.project.Declared(r.frame.file, c.name) {
		if d.Owner != nil && r.summaries.roles[d.Function] == forwarder {
			typed := *owner
			typed.record = &recordType{Declaration: &syntax.Declaration{Name: d.Owner.Name, File: d.File, Record: d.Owner}}
			return r.method(&typed, c.name)
		}
	}
	return nil
}

// ownerOf returns the object that a call by a bare name may change: a functor, or this.
func (r *run) ownerOf(callee located, written *node) located {
	function, isFunction := callee.value.(*callable)
	isMethod := isFunction && function.receiver != nil && written.Kind != syntax.Scoped
	mayBeMethod := !isFunction && !callee.isPlace && !looksConstant(written.LastName())
	this, isInMethod := r.frame.scope.find("this")
	switch {
	case isInMethod && (isMethod || mayBeMethod):
		return r.locatedAt(this)
	case isFunction:
		return located{}
	}
	return callee
}

func valuesOf(arguments []argument) (all []value) {
	for _, a := range arguments {
		all = append(all, a.value)
	}
	return all
}

func hasSpread(arguments []argument) bool {
	return slices.ContainsFunc(arguments, func(a argument) bool { return a.isSpread })
}

// overloads returns the functions that a call fits best.
func (r *run) overloads(c *callable, arguments []argument) []*syntax.Function {
	return bestFitting(c.functions, func(f *syntax.Function) int { return r.fitOfCall(f, arguments) })
}

// bestFitting returns all that share the highest fit. A fit of 0 rules one out.
func bestFitting[T any](all []T, fitOf func(T) int) (best []T) {
	most := 0
	for _, candidate := range all {
		switch fit := fitOf(candidate); {
		case fit > most:
			best, most = []T{candidate}, fit
		case fit == most && fit > 0:
			best = append(best, candidate)
		}
	}
	return best
}

func (r *run) fitOfCall(f *syntax.Function, arguments []argument) int {
	parameters := f.Signature().Parameters
	if f.File != nil && !traitsOf(f.File).isTyped {
		return 1
	}
	if len(arguments) > len(parameters) &&
		!slices.ContainsFunc(parameters, func(p syntax.Parameter) bool { return p.IsRest }) {
		return 0
	}
	fit := 1 + len(arguments)
	if len(arguments) == len(parameters) {
		fit += 1 + len(arguments)
	}
	for i, parameter := range parameters[:min(len(parameters), len(arguments))] {
		o, isObject := arguments[i].value.(*object)
		if parameter.Type != nil && (isObject && o.class == shape) != (parameter.Type.Name.LastName() == "dim3") {
			fit--
		}
	}
	return fit
}

// follow inlines the called function, if it may affect a launch.
func (r *run) follow(callee *callable, c *invocation) (_ value, isFollowed bool) {
	const mostOverloads = 4
	functions := r.overloads(callee, c.arguments)
	if len(functions) == 0 || len(functions) > mostOverloads {
		return nil, false
	}
	for _, f := range functions {
		isAmbiguousLauncher := len(functions) > 1 && r.summaries.roles[f] == launcher
		if !r.isWorthFollowing(callee, f, c) || isAmbiguousLauncher {
			return nil, false
		}
	}
	if r.repeatsDispatch(callee, c) {
		return r.opaque(c.String()), true
	}
	return r.followEach(callee, functions, c), true
}

// repeatsDispatch reports whether a lambda that launches has already been run with a tag for another type. The scan does
// not tell such types apart, and a nest of switches over them would run it thousands of times.
func (r *run) repeatsDispatch(callee *callable, c *invocation) bool {
	if callee.closure == nil || len(c.arguments) != 1 || r.summaries.depth == ForAdvice {
		return false
	}
	tag := c.arguments[0]
	_, isObject := tag.value.(*object)
	isTypeTag := isObject && tag.written != nil && tag.written.Kind == syntax.Call && len(tag.written.Kids) == 1 &&
		tag.written.Kids[0].Kind == syntax.Instance
	if !isTypeTag || !r.summaries.mayLaunch(r.project, callee.functions[0]) {
		return false
	}
	if !slices.Contains(r.dispatched, callee) {
		r.dispatched = append(r.dispatched, callee)
		return false
	}
	body, _ := callee.functions[0].Body() // It has been run.
	eachAssigned(body, true, func(target *node) {
		if p, isCaptured := callee.closure.find(rootOf(target).Text); isCaptured {
			r.forgetIf(p, isAnyKnown)
		}
	})
	return true
}

func (r *run) followEach(callee *callable, functions []*syntax.Function, c *invocation) value {
	first := func() value {
		made := r.made
		result, _ := r.inline(callee, functions[0], c)
		if n, isNumber := result.(number); isNumber && n.over == nil && r.mayBeAnything(n.of, made) {
			return r.resultOf(c)
		}
		return result
	}
	if len(functions) == 1 {
		return first()
	}
	isFirst := r.newFlag("overload of " + callee.name)
	r.inputs[isFirst.Variable()].IsGuess = true
	return r.branch(isFirst, first, func() value { return r.followEach(callee, functions[1:], c) })
}

// mayBeAnything reports whether some branch of a helper returns an unknown value unchecked, as when it reads an
// option. The call then makes a clearer input than the formula would.
func (r *run) mayBeAnything(result expr, madeBefore int) bool {
	var tested, returned []string
	var visit func(expr)
	visit = func(e expr) {
		if spelling, operands := e.Parts(); spelling == "?" {
			tested = append(tested, operands[0].Names()...)
			visit(operands[1])
			visit(operands[2])
		} else {
			returned = append(returned, e.Variable())
		}
	}
	visit(result)
	return len(returned) > 1 && slices.ContainsFunc(returned, func(key string) bool {
		serial, err := strconv.Atoi(strings.TrimPrefix(key, "#"))
		if err != nil || serial <= madeBefore || slices.Contains(tested, key) {
			return false
		}
		hasDefaultToEdit := r.inputs[key].IsRead && r.summaries.depth == ForAdvice
		return !r.inputs[key].IsBounded && !hasDefaultToEdit
	})
}

func (r *run) isWorthFollowing(callee *callable, f *syntax.Function, c *invocation) bool {
	launchers := 0
	for outer := r.frame; outer != nil; outer = outer.parent {
		if outer.function == f {
			return false
		}
		if outer.parent != nil && r.summaries.roles[outer.function] == launcher {
			launchers++
		}
	}
	if _, err := f.Body(); err != nil || (f.IsKernel && r.kernel == nil) {
		return false
	}
	if r.kernel != nil {
		return r.frame.helpers <= maxHelperDepth && len(f.Tokens) <= maxDeviceHelperTokens
	}
	switch role := r.summaries.roles[f]; {
	case role == noRole && f.Mentions(func(word string) bool { return word == "yield" }):
		return false // A generator runs later, and in pieces.
	case callee.closure != nil:
		return true
	case role != noRole && r.frame.helpers == 0:
		return role != launcher || launchers < r.summaries.depth.mostLaunchers()
	}
	return r.frame.helpers < maxHelperDepth && len(f.Tokens) <= maxHelperTokens && r.mayAffectLaunch(f, c)
}

// mayAffectLaunch reports whether a helper may compute, change or check a launch's figures, or call a lambda that launches.
func (r *run) mayAffectLaunch(f *syntax.Function, c *invocation) bool {
	if owner, isObject := c.receiver.(*object); isObject && owner.members == nil && isSize(c.name) && len(c.arguments) == 1 {
		return false // The call names an extent better than the container's insides would.
	}
	result := f.Signature().Result
	mayReturnFigure := !c.isDiscarded && (result == nil || !result.IsPointer)
	if mayReturnFigure || hasAny(source.PlainName(f.Name), "check", "assert", "valid") || mayGuard(f, c) {
		return true
	}
	if c.owner.isPlace && isKnown(c.owner.value) && !f.Signature().IsConst {
		return true
	}
	for i, a := range c.arguments {
		lambda, isCallable := a.value.(*callable)
		if isCallable && lambda.closure != nil && r.summaries.mayLaunch(r.project, lambda.functions[0]) {
			return true
		}
		o, isObject := a.value.(*object)
		_, isPointer := a.value.(reference)
		isKnownDict := isObject && o.isComplete && r.traits().sharesObjects
		if isPointer || isBound(f, i, a) || isKnownDict {
			return true
		}
	}
	return false
}

// mayGuard is true of a short function that is given a size, and may stop the program.
func mayGuard(f *syntax.Function, c *invocation) bool {
	const mostTokens = 120
	isSize := func(a argument) bool {
		o, isObject := a.value.(*object)
		n, isNumber := a.value.(number)
		return (isObject && o.kind == source.Count) || (isNumber && !mayBeConstant(n.of))
	}
	return len(f.Tokens) <= mostTokens && slices.ContainsFunc(c.arguments, isSize) && f.Mentions(func(word string) bool {
		return hasAny(word, "throw", "raise", "exit", "abort", "assert", "ASSERT", "CHECK")
	})
}

// isBound reports whether a parameter is a reference to a known variable of the caller.
func isBound(f *syntax.Function, position int, a argument) bool {
	parameter := parameterFor(f.Signature(), position)
	return accessBy(parameter) == refers && !parameter.IsRest && a.source.isPlace && !a.source.place.isInexact
}

// constructed runs the constructor of a new object, if that can be followed.
func (r *run) constructed(o *object, arguments []argument) value {
	name := o.record.Name
	c := &invocation{node: syntax.New(syntax.Call, "", syntax.New(syntax.Name, name)), name: name, arguments: arguments}
	if constructor := r.method(o, name); constructor != nil {
		c.callee = constructor
		functions := r.overloads(constructor, arguments)
		if len(functions) > 0 && r.isWorthFollowing(constructor, functions[0], c) {
			_, made := r.inline(constructor, functions[0], c)
			return made
		}
	}
	r.applyEffects(c)
	return o
}

func (r *run) resultOf(c *invocation) value {
	var keys []string
	for _, a := range c.arguments {
		keys = append(keys, a.name+r.keyOf(a.value))
	}
	result := r.opaque(c.String())
	if o, isObject := c.callee.(*object); isObject && (c.receiver != nil || len(keys) > 0) {
		result.key = o.key + "(" + strings.Join(keys, ",") + ")"
		isAccessor := len(keys) == 0 && !r.traits().hasProperties
		isGetter := c.receiver != nil && (isSize(c.name) || isAccessor || isDimension(c.name))
		isTrait := o.kind == source.Fixed && c.Kids[0].Kind == syntax.Instance && len(keys) == 0
		if isGetter || isTrait {
			result.kind, result.isParameter = o.kind, o.isParameter
		}
		if isSize(c.name) && c.name != "sizes" && c.name != "shape" && (len(keys) > 0 || !r.traits().hasProperties) {
			result.class = integer
		}
	}
	if !r.traits().isTyped {
		return result
	}
	isOfShape := hasAny(source.PlainName(c.name), "grid", "block", "thread", "dims", "dim3", "shape", "config", "launch", "tile", "sizes")
	result.mayBeCount = c.receiver != nil && !isOfShape
	if result.mayBeCount && len(keys) == 1 && isDimension(c.name) {
		result.class = integer
	}
	if c.name == "numel" {
		result.typed = cLong
	}
	if callee, isKnown := c.callee.(*callable); isKnown && len(callee.functions) == 1 {
		return r.convert(result, r.typeOf(callee.functions[0].Signature().Result))
	}
	return result
}

func isDimension(method string) bool {
	return hasAny(source.PlainName(method), "dim", "extent", "shape", "size")
}
