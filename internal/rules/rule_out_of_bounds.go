package rules

import "github.com/gpucfg/gpucfg/internal/diag"

func outOfBounds() Rule {
	return Rule{
		Name: OutOfBounds, Class: Correctness, Severity: diag.SeverityError, Traits: RunsCode,
		Summary: "The kernel must stay within each buffer whose size is known.",
		Failing: `{from: fill.ptx, args: "i32[1000]", grid: 4, block: 256}`,
		Fixed:   `{from: fill.ptx, args: "i32[1024]", grid: 4, block: 256}`,
		require: func(t *terms) []requirement { return t.observations("out-of-bounds", "grid") },
	}
}
