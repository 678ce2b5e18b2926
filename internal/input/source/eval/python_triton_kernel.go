package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// triton runs the Python of a Triton kernel. A tile is its element at one index of each range that it is made from.
// Integers have 32 bits unless they are converted, and constants take the type of the other operand.
type triton struct{ python }

const defaultStages = 3

func (r triton) bindKernel(kernel *syntax.Function, meta *object) {
	r.kernel.stages = r.integer(cmp.Or(meta.members["num_stages"], value(constant(defaultStages)))).of
	numbers := namesOfNumbers(kernel)
	for _, parameter := range kernel.Signature().Parameters {
		passed := meta.members[parameter.Name]
		if _, isChosen := meta.members[parameter.Name]; !isChosen && parameter.Default != nil {
			passed = r.value(parameter.Default)
		} else if passed == nil {
			passed = r.member(meta, parameter.Name)
		}
		annotation := ""
		if parameter.Type != nil {
			annotation = parameter.Type.Name.String()
		}
		_, isNumber := passed.(number)
		_, isNone := passed.(none)
		switch {
		case strings.Contains(annotation, "constexpr"), isNone:
		case isNumber || numbers[parameter.Name]:
			n := r.number(passed)
			n.typed = typeNamed(annotation, cInt)
			passed = n
		default:
			passed = r.newPointer(pointer{name: parameter.Name, offset: formula.Const(0)})
		}
		r.declare(variable{name: parameter.Name}, passed)
	}
}

// namesOfNumbers tells a kernel's numbers from its pointers, by what it does with them.
func namesOfNumbers(kernel *syntax.Function) map[string]bool {
	names := map[string]bool{}
	body, _ := kernel.Body() // It is about to be run.
	body.Walk(func(n *node) bool {
		operands := n.Kids
		switch {
		case n.Kind == syntax.Binary && !slices.Contains([]string{"+", "is", "is not", "and", "or"}, n.Text):
		case n.Kind == syntax.Call && hasAny(n.Kids[0].LastName(), "range", "cdiv", "min", "max"), n.Kind == syntax.Tuple:
		case n.Kind == syntax.Member && n.Text == "to":
		default:
			operands = nil
		}
		for _, operand := range operands {
			names[operand.Text] = names[operand.Text] || operand.Kind == syntax.Name
		}
		return true
	})
	return names
}

func typeNamed(written string, otherwise intType) intType {
	switch {
	case strings.HasSuffix(written, "64"):
		return cLong
	case strings.HasSuffix(written, "uint32"):
		return cUnsigned
	case strings.HasSuffix(written, "int32"):
		return cInt
	}
	return otherwise
}

// typeOfResult takes what the kernel has loaded or lost track of for 64 bits wide.
func (r triton) typeOfResult(operands ...number) (t intType) {
	for _, n := range operands {
		own := n.typed
		if !own.isKnown() && n.of != nil && !r.isUniform(n.of) {
			own = cLong
		}
		if own.bits > t.bits || (own.bits == t.bits && own.isUnsigned) {
			t = own
		}
	}
	return t
}

func (r triton) compute(operator string, a, b number) number {
	if isComparison(operator) {
		r.noteComparison(a, b)
	}
	result := r.python.compute(operator, a, b)
	if operator == "%" && a.over == nil && b.over == nil {
		r.kernel.noteSeen(a) // It keeps an index within bounds.
		result = r.arithmetic(operator, a, b)
	}
	result.typed = r.typeOfResult(a, b)
	return result
}

func (r triton) ownExpression(n *node) (_ located, isOwn bool) {
	if n.Kind != syntax.Index {
		return r.python.ownExpression(n)
	}
	owner := r.locate(n.Kids[0])
	if _, isTuple := owner.value.(*tuple); isTuple {
		return r.itemOf(owner, r.value(n.Kids[1])), true
	}
	return located{value: owner.value}, true // It only gains an axis.
}

func (r triton) builtIn(name string, c *invocation) value {
	first := c.at(0, "")
	switch name {
	case "program_id", "num_programs":
		return r.ofGrid(name, c.at(0, "axis"))
	case "arange":
		start, end := r.integer(c.at(0, "start")).of, r.integer(c.at(1, "end")).of
		lane := r.newID(r.newKey(), c.String(), id{count: formula.Sub(end, start)})
		return number{of: formula.Add(start, lane), typed: cInt}
	case "range", "static_range":
		return r.counterOf(c)
	case "cast":
		return r.converted(first, c.arguments[len(c.arguments)-1])
	case "multiple_of", "max_contiguous", "max_constancy", "trans", "advance":
		return first
	case "load", "store", "atomic_add", "atomic_max", "atomic_min":
		return r.access(name, c)
	case "make_block_ptr":
		return r.blockPointer(c)
	case "dot":
		r.noteTiles(c)
		return r.opaque(c.String())
	}
	result := r.python.builtIn(name, c)
	if n, isNumber := result.(number); isNumber {
		r.kernel.noteAllSeen(c)
		var operands []number
		for _, a := range c.arguments {
			operands = append(operands, r.number(a.value))
		}
		n.typed = r.typeOfResult(operands...)
		return n
	}
	return result
}

func (r triton) builtInMethod(c *invocation) value {
	if (c.name == "to" || c.name == "cast") && len(c.arguments) > 0 {
		return r.converted(c.receiver, c.arguments[0])
	}
	return nil
}

func (r triton) converted(v value, to argument) value {
	n, isNumber := v.(number)
	if !isNumber || to.written == nil {
		return v
	}
	n.typed = typeNamed(to.written.String(), cLong)
	return n
}

func (r triton) ofGrid(name string, along value) value {
	axis, isKnown := constantOf(along)
	switch {
	case !isKnown || axis < 0 || axis > 2:
		return nil
	case name == "program_id":
		return number{of: r.blockID(int(axis)), typed: cInt}
	}
	r.kernel.strides = true
	return number{of: r.sideOrUnknown(r.kernel.launch.Grid[axis]), typed: cInt}
}

func (r triton) counterOf(c *invocation) value {
	start, end := constant(0), c.at(0, "")
	if second := c.at(1, ""); second != nil {
		start, end = r.integer(end), second
	}
	if end == nil {
		return nil
	}
	r.kernel.noteAllSeen(c)
	item := r.opaque("counter")
	r.kernel.counters[item.key] = counter{start: start.of, end: r.integer(end).of, at: c.At, name: "the loop's counter"}
	return countedRange{number{of: r.variable(item), typed: r.typeOfResult(cInt.of(0), start, r.integer(end))}}
}

// countedRange is a range in a kernel, of which a loop takes the counter.
type countedRange struct{ counter number }

func (r triton) access(name string, c *invocation) value {
	result := r.opaque(c.String())
	p, mask := pointerOf(c.at(0, "pointer")), c.at(2, "mask")
	if name == "load" {
		mask = c.at(1, "mask")
	}
	if p == nil {
		r.kernel.noteAllSeen(c)
		r.kernel.isPartial = true
		return result
	}
	var holds expr
	if _, isNone := mask.(none); mask != nil && !isNone {
		holds = r.truth(mask)
	}
	r.noteAccess(p, holds, c.At)
	elements := one
	for _, lane := range p.lanes {
		elements = formula.Mul(elements, r.kernel.ids[lane].count)
	}
	r.kernel.tiles[result.key] = elements
	return result
}

// blockPointer checks its own bounds, so only its tile is kept.
func (r triton) blockPointer(c *invocation) value {
	r.kernel.isPartial = true
	block := pointer{name: "a block"}
	if sides, isKnown := c.at(4, "block_shape").(*tuple); isKnown {
		for _, side := range sides.items {
			if lane := r.newID(r.newKey(), "a side", id{count: r.integer(side).of}).Variable(); lane != "" {
				block.lanes = append(block.lanes, lane)
			}
		}
	}
	return r.newPointer(block)
}

// noteTiles counts the operands of a product that were loaded, at 16 bits an element. In a loop, all but one stage of
// the pipeline have their own.
func (r triton) noteTiles(c *invocation) {
	const elementBytes = 2
	bytes := formula.Const(0)
	for position := range 2 {
		if elements := r.kernel.tiles[r.keyOf(c.at(position, ""))]; elements != nil {
			bytes = formula.Add(bytes, formula.Mul(elements, formula.Const(elementBytes)))
		}
	}
	if r.loops > 0 {
		bytes = formula.Mul(bytes, formula.Max(one, formula.Sub(r.kernel.stages, one)))
	}
	const mostProducts = 4
	if r.state.reach == live && r.isUniform(bytes) && r.kernel.has(source.LargeTiles, "tl.dot") < mostProducts {
		h := source.Hazard{Kind: source.LargeTiles, Value: bytes, When: r.newBounder(bytes).uniformGuards(), At: c.At, Text: "tl.dot"}
		r.kernel.hazards = append(r.kernel.hazards, h)
	}
}
