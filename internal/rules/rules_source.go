package rules

import "github.com/gpucfg/gpucfg/internal/diag"

// These rules are about the inputs of a launch in source code. Package judge applies them.

func unboundedGrid() Rule {
	return Rule{
		Name: UnboundedGrid, Class: Source, Severity: diag.SeverityWarning, Traits: IgnoresBuild,
		Summary: "In source, a count on grid.y or grid.z needs a cap or a guard.",
		Failing: "void f(int rows) { k<<<dim3(8, rows), 256>>>(); }",
		Fixed:   "void f(int rows) { k<<<dim3(rows, 8), 256>>>(); }",
	}
}

func unboundedBlock() Rule {
	return Rule{
		Name: UnboundedBlock, Class: Source, Severity: diag.SeverityWarning, Traits: IgnoresBuild,
		Summary: "In source, a count in the block needs a cap or a guard.",
		Failing: "void f(int cols) { k<<<200, cols>>>(); }",
		Fixed:   "void f(int cols) { k<<<200, min(cols, 1024)>>>(); }",
	}
}

func unboundedSmem() Rule {
	return Rule{
		Name: UnboundedSmem, Class: Source, Severity: diag.SeverityWarning,
		Summary: "In source, shared memory that grows with a count needs a guard or an opt-in.",
		Failing: "void f(int cols) { k<<<200, 256, 4 * cols>>>(); }",
		Fixed:   "void f(int cols) { assert(cols <= 8192); k<<<200, 256, 4 * cols>>>(); }",
	}
}

func staleSize() Rule {
	return Rule{
		Name: StaleSize, Class: Source, Severity: diag.SeverityWarning, Traits: IgnoresBuild,
		Summary: "In source, a `static` local must not keep a size from the first call.",
		Failing: "void f(int n) { static int blocks = (n + 255) / 256; k<<<blocks, 256>>>(); }",
		Fixed:   "void f(int n) { int blocks = (n + 255) / 256; k<<<blocks, 256>>>(); }",
	}
}

func notFollowed() Rule {
	return Rule{
		Name: NotFollowed, Class: Source, Severity: diag.SeverityNote, Traits: IgnoresBuild,
		Summary: "In source, a launch whose figures cannot be followed is unknown.",
		Failing: "void f() { k<<<plan().grid, 256>>>(); }",
		Fixed:   "void f() { k<<<200, 256>>>(); }",
	}
}
