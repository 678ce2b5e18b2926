package eval

import (
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// cpp runs C, C++ and CUDA.
type cpp struct{ *run }

func (r cpp) ownExpression(n *node) (_ located, isOwn bool) {
	switch {
	case n.Kind == syntax.Unary && n.Text == "*":
		return r.dereference(r.locate(n.Kids[0]), n.Kids[0]), true
	case n.Kind == syntax.Unary && n.Text == "&":
		return located{value: r.address(n.Kids[0])}, true
	case n.Kind == syntax.Binary && n.Text == ">>":
		return located{value: r.shiftedOrRead(n)}, true
	case isSamePlace(n):
		return r.locate(n.Kids[len(n.Kids)-1]), true
	case n.Kind == syntax.Instance:
		return located{value: r.instanceOf(r.value(n.Kids[0]), n)}, true
	case n.Kind == syntax.Cast:
		return located{value: r.cast(r.value(n.Kids[0]), n)}, true
	case n.Kind == syntax.SizeOf:
		return located{value: r.sizeOf(n)}, true
	case n.Kind == syntax.Chevron:
		r.chevrons(n)
		return located{}, true
	}
	return located{}, false
}

func (r cpp) ownStatement(n *node) bool {
	switch n.Kind {
	case syntax.Declare:
		r.declaration(n)
	case syntax.Switch:
		r.switchOver(n.Kids[0], n.Kids[1:])
	case syntax.Label:
		r.label(n)
	default:
		return false
	}
	return true
}

func (r cpp) assignName(name *node, v value) { r.assignAt(r.target(name), name, v) }

func (r cpp) passLambda(c *callable, kept retention) { r.runAsCallback(c, kept) }

func (r cpp) bindReceiver(this *object, c *invocation, parameters []syntax.Parameter) []syntax.Parameter {
	r.frame.record = this.record
	r.bindTemplates(this.record.Record.Templates(), this.record.templates)
	switch owner := c.owner; {
	case !owner.isPlace:
		r.declare(variable{name: "this"}, this)
	case owner.place.isInexact:
		r.forgetIf(owner.place, r.affectsVerdict)
		r.declare(variable{name: "this"}, this)
	default:
		r.bind("this", owner.place)
	}
	return parameters
}

// shiftedOrRead evaluates a >> b, which reads into b if a is a stream.
func (r cpp) shiftedOrRead(n *node) value {
	a, b := r.value(n.Kids[0]), r.locate(n.Kids[1])
	isEntry := n.Kids[0].Kind == syntax.Index && n.Kids[0].Kids[1].Kind == syntax.String
	if (isEntry || mayBeStream(a)) && b.isPlace && !r.variables[b.place.cell].isConst {
		r.forget(b.place)
		return nil
	}
	return r.operate(n.Text, a, r.decayed(b), n)
}

// mayBeStream is true of a value that is not known to be a number, so that >> may read from it.
func mayBeStream(v value) bool {
	switch v := v.(type) {
	case *object:
		return v.class == anything && !looksConstant(v.text)
	case *tuple:
		return true
	}
	return false
}

func (r cpp) cast(v value, n *node) value {
	if ref, isPointer := v.(reference); isPointer && n.Type.IsPointer && ref.path == "" {
		of, isBuiltIn := r.namedType(n.Type.Name).(builtInType)
		if isBuiltIn && value(of) != r.variables[ref.cell].of {
			return reference{ref.somewhere()} // It sees the variable's bytes as something else.
		}
	}
	return r.convertTo(v, n.Type, n.String())
}

// address evaluates &operand. For a function, or a value that is in no variable, it returns the value itself.
func (r cpp) address(operand *node) value {
	if p, isVariable := r.variableAt(operand); isVariable && r.state.get(p.cell) == nil {
		return r.addressOf(p) // To read it would give it a value on the paths that set none.
	}
	l := r.locate(operand)
	switch {
	case l.isPlace && isArray(l.value):
		return r.decayed(l)
	case l.isPlace:
		return r.addressOf(l.place)
	}
	r.escapeSources(operand)
	if _, isNumber := l.value.(number); isNumber {
		return nil
	}
	return l.value
}

// isSamePlace is true of std::move(x), std::forward<T>(x) and a cast to a reference.
func isSamePlace(n *node) bool {
	if n.Kind == syntax.Cast {
		return n.Type.IsReference
	}
	if n.Kind != syntax.Call || len(n.Kids) != 2 || n.Kids[0].Kind == syntax.Member {
		return false
	}
	name := n.Kids[0].LastName()
	return name == "move" || name == "forward"
}

func (r cpp) sizeOf(n *node) value {
	of := r.value(n.Kids[0])
	if builtIn, isBuiltIn := of.(builtInType); isBuiltIn && builtIn.bytes > 0 {
		return cSize.of(builtIn.bytes)
	}
	if record, isRecord := of.(*recordType); isRecord {
		layout := structLayout{cpp: r, isSizeOnly: true}
		if bytes, _ := layout.place(nil, record, "", 0); bytes > 0 {
			return cSize.of(bytes)
		}
	}
	return &object{key: n.String(), text: n.String(), kind: source.Fixed, class: integer, typed: cSize}
}
