package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

type truth uint8

const (
	maybe truth = iota
	always
	never
)

// condition is that of one branch of an #if.
type condition struct {
	truth     truth
	text      string
	isDefault bool
}

// conditionOf decides a condition as far as the file alone can. The keyword is if, ifdef, ifndef or else.
func (p *preprocessor) conditionOf(keyword string, tokens, after []token) condition {
	c := condition{text: spell(tokens)}
	var value *formula.Expr
	switch {
	case keyword == "else":
		return condition{truth: always}
	case len(tokens) == 0:
		return condition{truth: never}
	case keyword == "if":
		value = p.value(parseCondition(tokens), 0)
	case keyword == "ifdef":
		c.text, value = "defined("+c.text+")", p.isDefined(tokens[0].Text)
	default:
		c.text, value = "!defined("+c.text+")", formula.Not(p.isDefined(tokens[0].Text))
	}
	isDefinedNext := len(after) > 2 && after[0].Kind == directive && after[1].Is("define") &&
		c.text == "!defined("+after[2].Text+")"
	switch known, isKnown := value.Small(); {
	case isKnown && known == 0:
		c.truth = never
	case isKnown:
		c.truth = always
	case isDefinedNext:
		c.truth, c.isDefault = always, true
	}
	return c
}

func parseCondition(tokens []token) *syntax.Node {
	tokens = slices.Clone(tokens)
	for i := len(tokens) - 2; i >= 0; i-- {
		if tokens[i].Is("defined") && tokens[i+1].Kind == syntax.Word {
			tokens = slices.Replace(tokens, i+1, i+2, token{Text: "("}, tokens[i+1], token{Text: ")"})
		}
	}
	if syntax.Match(tokens) != nil {
		return syntax.Unknown()
	}
	return newParser(nil).expressionOf(tokens)
}

// open is the value of whatever the build decides.
func open() *formula.Expr { return formula.Name("open") }

func (p *preprocessor) value(n *syntax.Node, depth int) *formula.Expr {
	const mostDepth = 12
	if depth > mostDepth {
		return open()
	}
	switch n.Kind {
	case syntax.Number:
		if number, err := strconv.ParseInt(strings.TrimRight(n.Text, "uUlL"), 0, 64); err == nil {
			return formula.Const(number)
		}
	case syntax.Name:
		return p.valueOfName(n.Text)
	case syntax.Call:
		if len(n.Kids) == 2 && n.Kids[0].Text == "defined" {
			return p.isDefined(n.Kids[1].Text)
		}
	case syntax.Unary, syntax.Binary:
		var operands []*formula.Expr
		for _, kid := range n.Kids {
			operands = append(operands, p.value(kid, depth+1))
		}
		if _, isKnown := operands[0].Small(); !isKnown && (n.Text == "&&" || n.Text == "||") {
			slices.Reverse(operands) // Either side may settle it.
		}
		if value := formula.Operate(n.Text, operands...); value != nil && n.Text != "^" {
			return value
		}
	}
	return open()
}

func (p *preprocessor) valueOfName(name string) *formula.Expr {
	if isOtherVendors(name) {
		return formula.Const(0)
	}
	if m := p.settled(name); m != nil && len(m.body) == 1 {
		if number, err := strconv.ParseInt(m.body[0].Text, 0, 64); err == nil {
			return formula.Const(number)
		}
	}
	return open()
}

// settled returns the definition that a name has here whatever the build does, or nil.
func (p *preprocessor) settled(name string) *macro {
	all := p.file.macros[name]
	if len(all) == 0 || all[len(all)-1].isOpen || all[len(all)-1].isDefault {
		return nil
	}
	return all[len(all)-1]
}

func (p *preprocessor) isDefined(name string) *formula.Expr {
	switch m := p.settled(name); {
	case m != nil && !m.isUndefined, name == "__cplusplus", name == "__CUDACC__", name == "__NVCC__":
		return formula.Const(1)
	case m != nil, isOtherVendors(name):
		return formula.Const(0)
	}
	return open()
}

// isOtherVendors reports whether a macro selects code for GPUs to which CUDA's limits do not apply.
func isOtherVendors(name string) bool {
	isNamedSo := hasAny(name, "ROCM", "HIP_PLATFORM_AMD", "HIP_PLATFORM_HCC", "__HIPCC__", "__HIP__", "__gfx", "USE_HIP", "USE_MUSA")
	return (isNamedSo || strings.HasSuffix(name, "_HIP")) && !hasAny(name, "NO_", "NOT_", "DISABLE", "WITHOUT")
}
