package eval

import (
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (r cpp) builtIn(name string, c *invocation) value {
	if callee := c.Kids[0]; callee.Kind == syntax.Instance && name == "integral_constant" && len(callee.Kids) == 3 {
		return r.value(callee.Kids[2])
	}
	if largest := largestOf(c.Kids[0]); largest != nil {
		return largest
	}
	// Projects often define the usual min and max.
	isMinOrMax := (name == "min" || name == "max") && len(c.arguments) > 0 && !hasSpread(c.arguments)
	if !c.isComputable() && !isMinOrMax {
		return nil
	}
	if n := r.mathematical(source.PlainName(name), r.typedArguments(c)); n.of != nil {
		return r.bounded(n, c.String())
	}
	switch name {
	case "HIP_KERNEL_NAME", "__builtin_expect", "likely", "unlikely":
		return c.at(0, "")
	case "make_pair", "make_tuple", "make_uint3", "make_int3":
		return &tuple{items: valuesOf(c.arguments)}
	case "atoi", "atol", "stoi", "strtol":
		o := r.opaque(c.String())
		o.kind, o.class, o.typed = source.Count, integer, cLong
		if strings.HasSuffix(name, "i") {
			o.typed = cInt
		}
		r.inputs[r.variable(o).Variable()].IsRead = true
		return o
	case "scanf", "fscanf", "sscanf":
		return r.scanned(c)
	}
	return nil
}

func (cpp) builtInMethod(*invocation) value { return nil }

// scanned makes inputs of the integers that scanf fills in.
func (r cpp) scanned(c *invocation) value {
	presets := map[place]string{}
	for _, a := range c.arguments {
		if pointer, isPointer := a.value.(reference); isPointer && !pointer.isInexact {
			presets[pointer.place] = r.keyOf(r.load(pointer.place))
		}
	}
	result := r.notFollowed(c)
	for p, preset := range presets {
		if v := r.load(p); typeOfInteger(v).isKnown() {
			if in := r.inputs[r.integer(v).of.Variable()]; in != nil && !r.variables[p.cell].isConst {
				in.IsRead, in.Preset = true, preset
			}
		}
	}
	return result
}

// largestOf gives numeric_limits<T>::max of an integer type, or nil.
func largestOf(callee *node) value {
	if callee.Kind != syntax.Scoped || callee.Text != "max" {
		return nil
	}
	limits := callee.Kids[0]
	if limits.Kind != syntax.Instance || limits.LastName() != "numeric_limits" || len(limits.Kids) != 2 {
		return nil
	}
	of, _ := builtInTypeOf(limits.Kids[1].LastName())
	if !of.intType().isKnown() || of.isBool {
		return nil
	}
	return of.intType().largest()
}

// typedArguments converts the arguments of a call such as min<unsigned>(a, b).
func (r cpp) typedArguments(c *invocation) []value {
	arguments := valuesOf(c.arguments)
	callee := c.Kids[0]
	if callee.Kind != syntax.Instance || len(callee.Kids) != 2 {
		return arguments
	}
	for i, v := range arguments {
		if _, isNumber := v.(number); isNumber {
			arguments[i] = r.convertTo(v, &syntax.Type{Name: callee.Kids[1]}, c.String())
		}
	}
	return arguments
}
