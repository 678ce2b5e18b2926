// Package eval finds a project's launches by symbolic execution: it runs host code, in C++ or Python, on formulas in
// place of numbers. What it cannot work out becomes an input, a named variable of those formulas, and never a guess.
//
// # How it works
//
// [Find] works in rounds. The first runs each function that may launch, with its parameters as inputs. If a launch
// depends on them, the next round runs the function's callers with it inlined, and so on up the call graph.
//
// Both arms of a branch are run, and their values are joined with ?:. A loop's body is run as an arbitrary iteration.
// Small functions are inlined; after any other call, whatever it may have written is forgotten. Constants wrap as in
// C. Formulas are exact, and a value remembers the 32-bit operations that gave it, so that a wrap can be stated.
//
// At a launch, the kernel is run the same way, with the numbers of its thread and block as variables. What its
// accesses and guards demand of the launch becomes a source.Hazard, for the judge to decide.
//
// The run knows no language. What differs is behind the interface in language.go, which the files named cpp and
// python implement, each for its host code and its kernels.
//
// # Terms
//
//   - A run evaluates one function, its root. To follow a call is to inline it, and a helper is a function that is
//     inlined only for its result.
//   - A launch's figures are the sides of its grid and block, and its dynamic shared memory.
//   - A wrapper forwards a kernel and a grid or block from its parameters. Its calls are reported as the launch sites.
//   - Values are immutable. An opaque one is unknown, and has a key that only equal values share.
//   - A cell holds a variable's value on one path. A place is a cell, or a member or item in it; pointers name places.
//   - To forget a place is to put an opaque value there.
//   - A value escapes when code that is not followed gets it, and all that it can reach is then forgotten. If that code
//     may keep it, those places are exposed: each later call that is not followed makes them forget their constants.
//   - An alias set holds values that may be one object, such as a Python list under two names. A write reaches them all.
package eval
