package eval

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// builtIn computes the functions of the standard and the usual libraries. It returns nil for any other.
func (r *run) builtIn(c *invocation) value {
	_, isOwn := c.callee.(*callable)
	_, isOfModule := c.receiver.(module)
	if c.receiver != nil && !isOfModule {
		return r.builtInMethod(c)
	}
	if callee := c.Kids[0]; callee.Kind == syntax.Instance && c.name == "integral_constant" && len(callee.Kids) == 3 {
		return r.value(callee.Kids[2])
	}
	if largest := largestOf(c.Kids[0]); largest != nil {
		return largest
	}
	name := c.name
	if m, is := c.callee.(module); is {
		name = lastMember(m.name)
	}
	isMinOrMax := !r.frame.file.IsPython && (name == "min" || name == "max") // Projects often define the usual ones.
	isOverridden := isOwn && !isMinOrMax
	if isOverridden || len(c.arguments) == 0 || hasSpread(c.arguments) {
		return nil
	}
	if n := r.mathematical(plainName(name), r.typedArguments(c)); n.of != nil {
		return r.bounded(n, c.String())
	}
	if r.frame.file.IsPython {
		return r.builtInOfPython(name, c)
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

// scanned makes inputs of the integers that scanf fills in.
func (r *run) scanned(c *invocation) value {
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
func (r *run) typedArguments(c *invocation) []value {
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
	var t intType
	if !r.frame.file.IsPython {
		arguments, t = r.inCommonType(arguments)
	}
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

func (r *run) builtInOfPython(name string, c *invocation) value {
	first := c.arguments[0].value
	switch name {
	case "len":
		if t, isTuple := first.(*tuple); isTuple && !t.mayLackItems {
			return constant(int64(len(t.items)))
		}
		return r.extent(first, constant(0), c)
	case "tuple", "list":
		return r.copied(first, name == "list")
	case "constexpr", "wrap_triton", "capture_triton":
		return first
	case "_check", "_assert": // of PyTorch
		r.state.assume(r.truth(first), false)
		return none{}
	case "dict":
		return r.dictionary(c.arguments)
	case "zip":
		return r.zip(valuesOf(c.arguments))
	case "RawKernel":
		return r.rawKernel(c, c.at(1, "name"), plainCode(c))
	case "RawModule":
		return r.rawKernel(c, nil, plainCode(c))
	case "Config":
		return r.tritonConfig(c)
	case "empty", "zeros", "ones", "full":
		if sizes, isTuple := first.(*tuple); isTuple {
			return r.opaque(c.String()).with("shape", sizes)
		}
	case "empty_like", "zeros_like", "ones_like", "to_device", "asarray", "ascontiguousarray":
		return r.sameShape(first, c)
	}
	return nil
}

// copied is tuple(v) or list(v).
func (r *run) copied(v value, isList bool) value {
	switch t, isTuple := v.(*tuple); {
	case !isTuple:
		return v
	case isList:
		return r.newList(t)
	default:
		return &tuple{items: t.items, mayLackItems: t.mayLackItems}
	}
}

func (r *run) builtInMethod(c *invocation) value {
	if _, isOwn := c.callee.(*callable); isOwn {
		return nil
	}
	switch {
	case c.name == "size" && len(c.arguments) == 1:
		return r.extent(c.receiver, c.arguments[0].value, c)
	case !r.frame.file.IsPython:
	case slices.Contains([]string{"contiguous", "clone", "to", "cuda", "float", "half", "detach"}, c.name):
		return r.sameShape(c.receiver, c)
	case c.name == "get_function":
		return r.rawKernel(c, c.at(0, "name"), r.asObject(c.receiver, "module").members[rawKernelCode])
	case c.name == "astype" || c.name == "item":
		if n, isNumber := c.receiver.(number); isNumber {
			return r.integer(n)
		}
	}
	return nil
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

func (r *run) sameShape(tensor value, c *invocation) value {
	return r.opaque(c.String()).with("shape", r.member(r.asObject(tensor, "tensor"), "shape"))
}

// zip takes its length from the lists that are known.
func (r *run) zip(lists []value) value {
	at := slices.IndexFunc(lists, func(list value) bool {
		t, isTuple := list.(*tuple)
		return isTuple && !t.mayLackItems
	})
	if at < 0 {
		return nil
	}
	zipped := &tuple{}
	for i := range lists[at].(*tuple).items {
		row := &tuple{}
		for _, list := range lists {
			if t, isTuple := list.(*tuple); isTuple && i >= len(t.items) {
				return zipped
			}
			row.items = append(row.items, r.item(list, constant(int64(i)), 0))
		}
		zipped.items = append(zipped.items, row)
	}
	return zipped
}
