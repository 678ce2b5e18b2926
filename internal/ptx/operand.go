package ptx

import (
	"math"
	"strconv"
	"strings"
)

func (p *parser) operand() Operand {
	defer p.nest()()
	var first Operand
	switch {
	case p.accept("{"):
		first = Operand{Kind: Vector, Parts: p.operands("}")}
	case p.accept("["):
		first = (Operand{Kind: Address, Parts: p.operands("]")})
		if len(first.Parts) == 0 {
			p.failAt(p.lastLine, "an address is empty")
		}
	case p.accept("("):
		first = Operand{Kind: List, Parts: p.operands(")")}
		if len(first.Parts) == 1 && first.Parts[0].Kind == Integer && precedence(p.token) > 0 {
			first = Operand{Kind: Integer, Value: p.continued(first.Parts[0].Value, 0)}
		}
	default:
		first = p.scalar()
	}
	if p.accept("|") {
		return Operand{Kind: Pair, Parts: []Operand{first, p.scalar()}}
	}
	return first
}

func (p *parser) operands(closing string) []Operand {
	var all []Operand
	for more := p.token != closing; more; more = p.accept(",") {
		all = append(all, p.operand())
	}
	p.expect(closing)
	return all
}

// scalar reads a name with any offset, a float, or an expression of integers.
func (p *parser) scalar() Operand {
	negated, negative := p.accept("!"), p.accept("-")
	if p.atName() && p.token != "WARP_SZ" {
		o := Operand{Kind: Name, Name: p.next(), Negated: negated}
		if p.token == "+" || p.token == "-" {
			o.Value = p.continued(0, 0)
		}
		return o
	}
	if o, isFloat := parseFloat(p.token, negative); isFloat {
		p.next()
		return o
	}
	value := p.unary()
	if negative {
		value = -value
	}
	return Operand{Kind: Integer, Value: p.continued(value, 0), Negated: negated}
}

func parseFloat(word string, negative bool) (Operand, bool) {
	if len(word) < 2 || !isDigit(word[0]) {
		return Operand{}, false
	}
	var bits uint64
	var err error
	kind, sign := Double, uint64(1)<<63
	switch prefix := strings.ToLower(word[:2]); {
	case prefix == "0f":
		kind, sign = Single, 1<<31
		bits, err = strconv.ParseUint(word[2:], 16, 32)
	case prefix == "0d":
		bits, err = strconv.ParseUint(word[2:], 16, 64)
	case prefix != "0x" && strings.ContainsAny(word, ".eE"):
		var value float64
		value, err = strconv.ParseFloat(word, 64)
		bits = math.Float64bits(value)
	default:
		return Operand{}, false
	}
	if negative {
		bits ^= sign
	}
	return Operand{Kind: kind, Value: int64(bits)}, err == nil
}

func precedence(operator string) int {
	switch operator {
	case "|":
		return 1
	case "^":
		return 2
	case "&":
		return 3
	case "<<", ">>":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "%":
		return 6
	default:
		return 0
	}
}

func (p *parser) expression(above int) int64 { return p.continued(p.unary(), above) }

// continued applies to left the operators that bind more tightly than above.
func (p *parser) continued(left int64, above int) int64 {
	for precedence(p.token) > above {
		operator := p.next()
		right := p.expression(precedence(operator))
		if right == 0 && (operator == "/" || operator == "%") {
			p.failAt(p.lastLine, "a constant is divided by zero")
			return 0
		}
		left = apply(operator, left, right)
	}
	return left
}

func apply(operator string, a, b int64) int64 {
	switch operator {
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "<<":
		return a << uint64(b)
	case ">>":
		return a >> uint64(b)
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	default:
		return a % b
	}
}

func (p *parser) unary() int64 {
	const warpSize = 32
	defer p.nest()()
	switch {
	case p.accept("-"):
		return -p.unary()
	case p.accept("+"):
		return p.unary()
	case p.accept("~"):
		return ^p.unary()
	case p.accept("WARP_SZ"):
		return warpSize
	case p.accept("("):
		value := p.expression(0)
		p.expect(")")
		return value
	default:
		return int64(p.integer("an operand"))
	}
}

func (p *parser) integer(wanted string) uint64 {
	value, err := strconv.ParseUint(strings.TrimSuffix(p.token, "U"), 0, 64)
	if err != nil {
		p.unexpected(wanted)
		return 0
	}
	p.next()
	return value
}

// count reads a size or a number of things.
func (p *parser) count() int64 {
	value := p.integer("a number")
	if value > maxVariableBytes {
		p.failAt(p.lastLine, "%d is too large", value)
		return 0
	}
	return int64(value)
}
