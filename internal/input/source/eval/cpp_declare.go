package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (r cpp) declaration(n *node) {
	v := r.variableOf(n.Text, n.Type)
	var initial value
	switch {
	case len(n.Kids) == 0 && v.isArray:
		initial = asArray(r.opaque(n.Text))
	case len(n.Kids) == 0:
		initial = r.blank(v.of)
	case n.Type != nil && (n.Type.IsReference || isWritableReference(n.Type)):
		r.declareReference(v, n)
		return
	default:
		initial = r.initialOf(n, v)
	}
	if o, isObject := initial.(*object); isObject && o.isComplete && o.class != shape {
		named := *o
		named.text = n.Text
		initial = &named
	}
	p := r.declare(v, initial)
	if n.Type == nil || !n.Type.IsStatic {
		return
	}
	isChanged := !n.Type.IsConst && r.mayChangeHere(n.Text, initial)
	kept, isStale := r.keptFromFirstCall(initial, n)
	switch {
	case isStale && !isChanged && r.summaries.depth == ForLimits:
		r.state.set(p.cell, kept)
	case isStale || isChanged || r.readsParameter(n):
		r.state.set(p.cell, r.unknownFor(p.cell))
	}
}

// readsParameter reports whether a declaration computes with a parameter of its function.
func (r cpp) readsParameter(n *node) bool {
	readsParameter := false
	n.Walk(func(part *node) bool {
		isParameter := part.Kind == syntax.Name && r.frame.function != nil &&
			slices.Contains(ParameterNames(r.frame.function), part.Text)
		readsParameter = readsParameter || isParameter
		return part.Kind != syntax.Call // What a call gives for a device, say, is the same each time.
	})
	return readsParameter
}

func (r cpp) declareReference(v variable, n *node) {
	written := n.Kids[0]
	if written.Kind == syntax.Tuple && len(written.Kids) == 1 {
		written = written.Kids[0]
	}
	target := r.locate(written)
	if target.isPlace && !target.place.isInexact && (!v.isConst || isKnown(target.value)) {
		r.bindTyped(v, target)
		return
	}
	if !v.isConst && r.mayChangeHere(n.Text, target.value) {
		r.escapeSources(written)
		v.isBorrowed = true
	}
	if p := r.declare(v, r.convertTo(target.value, n.Type, n.Text)); v.isBorrowed {
		r.expose(p, true)
	}
}

func (r cpp) initialOf(n *node, v variable) value {
	written := n.Kids[0]
	isList := written.Kind == syntax.Tuple && !slices.ContainsFunc(written.Kids, isKeyword)
	record, isRecord := v.of.(*recordType)
	switch {
	case isList && isRecord:
		return r.construct(record, r.arguments(written.Kids))
	case isList && v.isOfUnknownType:
		return r.constructUnknown(n)
	}
	return r.convertTo(r.value(written), n.Type, n.Text)
}

// constructorCall rewrites the declaration T x(a, b) as the call T(a, b).
func constructorCall(n *node) *node {
	return syntax.New(syntax.Call, "", append([]*node{n.Type.Name}, n.Kids[0].Kids...)...)
}

// constructUnknown builds a value of a type that the project does not define: a container, a thread, a CUDA struct.
func (r cpp) constructUnknown(n *node) value {
	call, name := constructorCall(n), n.Type.Name.LastName()
	c := &invocation{node: call, name: name, arguments: r.arguments(call.Kids[1:]), isDiscarded: true}
	if config := r.listedConfig(name, valuesOf(c.arguments)); config != nil {
		return config
	}
	items := &tuple{}
	for _, a := range c.arguments {
		items.items = append(items.items, r.asUnknownType(a.value, n.Text))
	}
	bracket, isTuple := n.Kids[0].Text, name == "pair" || name == "tuple"
	isSequence := hasAny(name, "vector", "array", "list", "deque")
	isListed := bracket == "{" && isSequence
	if bracket == "" || isTuple || isListed {
		return items
	}
	r.applyEffects(c)
	mayBeNumber := len(c.arguments) == 1 && !isSequence
	if bracket == "{" || mayBeNumber {
		return items
	}
	return r.opaque(n.Text) // They may be a count and a value, not its items.
}
