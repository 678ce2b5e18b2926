package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// python runs Python.
type python struct{ *run }

func (r python) ownExpression(n *node) (_ located, isOwn bool) {
	switch {
	case asksForAMD(n):
		return located{value: none{}}, true
	case n.Kind == syntax.Comprehension:
		return located{value: r.comprehension(n)}, true
	case n.Kind == syntax.Index:
		owner, index := r.locate(n.Kids[0]), r.value(n.Kids[1])
		if form, isKernel := r.formOfKernel(owner.value); isKernel {
			return located{value: configured{kernel: owner.value, figures: index, form: form, written: n.Kids[0]}}, true
		}
		return r.itemOf(owner, index), true
	}
	return located{}, false
}

func (r python) ownStatement(n *node) bool {
	switch {
	case n.Kind == syntax.Import:
		r.declare(variable{name: n.Text}, r.imported(r.frame.file, n.Imported))
	case n.Kind == syntax.Declare && len(n.Kids) > 0:
		r.declareOuter(n)
	default:
		return false
	}
	return true
}

func (r python) nonLocal(n *node) value {
	if v := literal(n); v != nil {
		return v
	}
	return r.attribute(module{file: r.frame.file}, n.Text)
}

func (python) namedType(name *node) value {
	if name != nil && name.Text == "int" {
		return builtInType{class: integer}
	}
	return nil
}

func (r python) compute(operator string, a, b number) number {
	areWhole := a.over == nil && b.over == nil
	switch {
	case operator == "/":
		return fractional(operator, a, b)
	case operator == "%" && areWhole && mayBeNegative(a.of):
		r.remainders = append(r.remainders, a.of)
		return whole(formula.Sub(a.of, formula.Mul(formula.Operate("//", a.of, b.of), b.of)))
	}
	return r.arithmetic(operator, a, b)
}

func (r python) inverted(operator string, n number) number { return r.exactlyInverted(operator, n) }

func (python) inCommonType(operands []value) ([]value, intType) { return operands, intType{} }

func (r python) bindReceiver(this *object, _ *invocation, parameters []syntax.Parameter) []syntax.Parameter {
	if len(parameters) == 0 || !slices.Contains([]string{"self", "cls"}, parameters[0].Name) {
		return parameters
	}
	r.declare(variable{name: parameters[0].Name}, this)
	return parameters[1:]
}

// passLambda leaves a function's launches to runUncalled, as it may read what is only set later.
func (r python) passLambda(c *callable, _ retention) {
	if _, isKernel := r.formOfKernel(c); !isKernel {
		launches, uncalled := len(r.found), slices.Clone(r.uncalled)
		r.runAsCallback(c, duringCall)
		r.found, r.uncalled = r.found[:launches], uncalled
	}
}

// declareOuter is Python's nonlocal and global.
func (r python) declareOuter(n *node) {
	p, isVariable := r.frame.scope.find(n.Text)
	if n.Type.IsStatic {
		p, isVariable = r.outerFor(n.Kids[0])
	}
	if isVariable {
		r.bind(n.Text, p)
	}
}

// assignName makes the name a local variable, unless it is a global that other functions write to.
func (r python) assignName(name *node, v value) {
	p, isBound := r.frame.scope.places[name.Text]
	if !isBound && r.isSharedByModule(name, v) {
		p, isBound = r.outerFor(name)
	}
	if isBound {
		r.store(p, v)
	} else {
		r.declare(variable{name: name.Text}, v)
	}
}

// asksForAMD is true of Python's usual tests for a GPU to which CUDA's limits do not apply.
func asksForAMD(n *node) bool {
	if n.Kind == syntax.Call {
		n = n.Kids[0]
	}
	name := source.PlainName(n.LastName())
	isTorchVersionHIP := name == "hip" && n.Kind == syntax.Member
	return name == "iship" || name == "isrocm" || name == "isamd" || isTorchVersionHIP
}

func mayBeNegative(e expr) bool {
	spelling, operands := e.Parts()
	v, _ := e.Small()
	return spelling == "-" || v < 0 || slices.ContainsFunc(operands, mayBeNegative)
}

// isSharedByModule reports whether a value that the top of a Python module assigns may be changed by its functions.
func (r python) isSharedByModule(name *node, v value) bool {
	f := r.frame.function
	if f == nil || f.Name != "" || r.frame.host != nil || r.frame.parent != nil || r.frame.scope.parent != nil {
		return false
	}
	d := r.declarationOf(name)
	switch {
	case d == nil || d.IsChanged == nil:
		return false
	case d.IsChanged():
		return true
	}
	return r.isShared(v) && r.hasWriter(d, true, f)
}
