package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
)

// builtIn computes the functions of the standard and the usual libraries. It returns nil for any other.
func (r *run) builtIn(c *invocation) value {
	_, isOwn := c.callee.(*callable)
	_, isOfModule := c.receiver.(module)
	switch {
	case c.receiver == nil || isOfModule:
	case isOwn:
		return nil
	case c.name == "size" && len(c.arguments) == 1:
		return r.extent(c.receiver, c.arguments[0].value, c)
	default:
		return r.language().builtInMethod(c)
	}
	if m, is := c.callee.(module); is {
		return r.language().builtIn(lastMember(m.name), c)
	}
	return r.language().builtIn(c.name, c)
}

// isComputable reports whether a call is of no function of the project, and has arguments that are all known.
func (c *invocation) isComputable() bool {
	_, isOwn := c.callee.(*callable)
	return !isOwn && len(c.arguments) > 0 && !hasSpread(c.arguments)
}

// mathematical computes min, cdiv and the like. The name is in the form of plainName, as libraries differ in spelling.
func (r *run) mathematical(name string, arguments []value) number {
	if t, isList := arguments[0].(*tuple); isList && len(arguments) == 1 && len(t.items) > 0 && !t.mayLackItems {
		if name == "min" || name == "max" || name == "prod" {
			return r.fold(name, t.items)
		}
		return number{}
	}
	switch {
	case len(arguments) == 1:
		return r.ofOne(name, arguments[0])
	case slices.Contains([]string{"min", "fmin", "fminf", "minimum", "umin"}, name):
		return r.fold("min", arguments)
	case slices.Contains([]string{"max", "fmax", "fmaxf", "maximum", "umax"}, name):
		return r.fold("max", arguments)
	case name == "clamp" && len(arguments) == 3:
		return r.fold("min", []value{r.fold("max", arguments[:2]), arguments[2]})
	case len(arguments) != 2:
	case name == "pow" || name == "powf":
		return power(r.number(arguments[0]), r.integer(arguments[1]))
	case slices.Contains([]string{
		"cdiv", "ceildiv", "divceil", "divup", "idivup", "divroundup", "divideandroundup", "divroundingupsafe",
		"atenceildiv", "thcceildiv",
	}, name):
		return whole(formula.CeilDiv(r.integer(arguments[0]).of, r.integer(arguments[1]).of))
	case name == "roundup":
		unit := r.integer(arguments[1]).of
		return whole(formula.Mul(formula.CeilDiv(r.integer(arguments[0]).of, unit), unit))
	}
	return number{}
}

func (r *run) ofOne(name string, argument value) number {
	switch name {
	case "ceil", "ceilf":
		return ceiling(r.number(argument))
	case "floor", "floorf":
		if n := r.number(argument); n.over != nil {
			return divide("//", n.of, n.over)
		}
		return r.number(argument)
	case "int", "int32", "int64", "uint32":
		return r.integer(argument)
	case "float":
		n := r.number(argument)
		return number{of: n.of, over: n.denominator()}
	case "nextpowerof2", "bitceil":
		return whole(formula.NextPow2(r.integer(argument).of))
	}
	return number{}
}

// fold applies min, max or prod to all arguments. The result has no formula if any is a fraction.
func (r *run) fold(name string, arguments []value) number {
	if name == "prod" {
		name = "*"
	}
	arguments, t := r.language().inCommonType(arguments)
	var result expr
	for i, argument := range arguments {
		n := r.number(argument)
		switch {
		case n.of == nil || !n.denominator().Same(one):
			return number{}
		case i == 0:
			result = n.of
		default:
			result = formula.Operate(name, result, n.of)
		}
	}
	return number{of: result, typed: t}
}

// extent makes len(x), x.size(0) and x.shape[0] one input.
func (r *run) extent(tensor, axis value, c *invocation) value {
	sizes := r.asObject(r.pointee(tensor), "tensor")
	extent := r.item(r.member(sizes, "shape"), axis, 0)
	if o, isObject := extent.(*object); isObject {
		named := *o
		named.text, named.class = c.String(), integer
		return &named
	}
	return extent
}
