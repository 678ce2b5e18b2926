package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source"
)

func (r python) builtIn(name string, c *invocation) value {
	if kernel := decorated(c); kernel != nil {
		return kernel
	}
	if !c.isComputable() {
		return nil
	}
	if n := r.mathematical(source.PlainName(name), valuesOf(c.arguments)); n.of != nil {
		return r.bounded(n, c.String())
	}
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
	case "LaunchConfig":
		return r.dictionary(c.arguments).with(launchConfigMark, text(""))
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
func (r python) copied(v value, isList bool) value {
	switch t, isTuple := v.(*tuple); {
	case !isTuple:
		return v
	case isList:
		return r.newList(t)
	default:
		return &tuple{items: t.items, mayLackItems: t.mayLackItems}
	}
}

func (r python) builtInMethod(c *invocation) value {
	switch {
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

func (r python) sameShape(tensor value, c *invocation) value {
	return r.opaque(c.String()).with("shape", r.member(r.asObject(tensor, "tensor"), "shape"))
}

// zip takes its length from the lists that are known.
func (r python) zip(lists []value) value {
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
