package rules

import (
	"fmt"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

func kernelShape() Rule {
	return Rule{
		Name: KernelShape, Class: Correctness, Severity: diag.SeverityError, Traits: RunsCode | IgnoresSize,
		Summary: "The block must have a shape under which the kernel's code is correct.",
		Failing: "{grid: 200, block: 192, block_rule: pow2}",
		Fixed:   "{grid: 150, block: 256, block_rule: pow2}",
		require: requireKernelShape,
	}
}

func requireKernelShape(t *terms) []requirement {
	all := t.observations("kernel-shape", "block")
	for _, c := range t.Constraints {
		req := requirement{
			claim:   t.meets(c),
			guard:   positive(t.threads),
			key:     "block",
			message: func(p *point) string { return shapeMessage(p.Block, c) },
			fixes:   blockFixes,
			advice:  "use a block that the kernel was written for",
		}
		if !c.Certain {
			req.severity, req.avoided = diag.SeverityWarning, true
		}
		all = append(all, req)
	}
	for axis, reason := range t.Unguarded {
		if reason != "" && t.hasExtent() && axis < len(t.lines()) {
			all = append(all, staysWithin(t.lines()[axis], reason))
		}
	}
	if t.UsedSmem > 0 {
		all = append(all, requirement{
			claim: atLeast(t.dynamic, formula.Const(t.UsedSmem)),
			key:   "dynamic-smem",
			message: func(p *point) string {
				return fmt.Sprintf("with block %s the kernel uses %s of dynamic shared memory, but the launch gives %s",
					p.Block, words.Bytes(t.UsedSmem), words.Bytes(p.DynamicSmem))
			},
			advice: "give it at least " + words.Bytes(t.UsedSmem),
		})
	}
	return all
}

// staysWithin is a warning, because the buffers may be padded.
func staysWithin(l line, reason string) requirement {
	return requirement{
		claim: atMost(l.covered(), l.elements), key: "grid", severity: diag.SeverityWarning,
		message: func(p *point) string {
			return fmt.Sprintf("the launch reaches %s elements%s of %s, and %s", p.value(), l.along, p.limit(), reason)
		},
		advice: "check the bound in the kernel",
	}
}

func shapeMessage(block launch.Dim3, c launch.Constraint) string {
	text := fmt.Sprintf("block %s breaks the kernel: %s", block, c)
	if !c.Certain {
		text = fmt.Sprintf("block %s may break the kernel: to be safe, %s", block, c)
	}
	if c.Reason != "" {
		text += " (" + words.Printable(c.Reason) + ")"
	}
	return text
}

// meets is Constraint.Allows as a formula.
func (t *terms) meets(c launch.Constraint) claim {
	figure, value := t.measure(c.Measure), formula.Const(c.Value)
	switch c.Relation {
	case launch.Exactly:
		return exactly(figure, value)
	case launch.AtMost:
		return atMost(figure, value)
	case launch.AtLeast:
		return atLeast(figure, value)
	case launch.MultipleOf:
		return claim{formula.And(positive(value), multipleOf(figure, value).holds), figure, value}
	case launch.DivisorOf:
		return claim{multipleOf(value, figure).holds, figure, value}
	case launch.PowerOfTwo:
		return claim{holds: isPowerOfTwo(figure), value: figure}
	case launch.EqualsX:
		return exactly(figure, t.Block[0])
	default:
		return claim{holds: truth(false)}
	}
}

func (t *terms) measure(m launch.Measure) *formula.Expr {
	switch m {
	case launch.BlockX:
		return t.Block[0]
	case launch.BlockY:
		return t.Block[1]
	case launch.BlockZ:
		return t.Block[2]
	default:
		return t.threads
	}
}
