package diag

import (
	"cmp"
	"math/big"
	"slices"
)

// Finding is a rule that a launch breaks. It keeps this type from the rule to the JSON.
type Finding struct {
	Rule     string
	Severity Severity
	// Verdict is that of a launch with only this finding.
	Verdict Verdict
	Message string
	// SharedMessage, if there is one, is Message without the capability's name. Devices with one limit share it.
	SharedMessage string
	Fix           Fix

	// Key is the flag that it is about, and KeyIndex tells apart the values of one that repeats.
	Key      string
	KeyIndex int
	// Position is where to mend it. IsAboutFile says that the fault is the launch file's, not the code's.
	Position    Position
	IsAboutFile bool
	// At is the first values of the variables at which it is broken. Varies is false if they make no difference.
	At     Point
	Varies bool

	// Value and Limit are nil where the rule compares no figures.
	Value, Limit *big.Int
	// CUDAErrors are the errors that CUDA may report, by version and by call.
	CUDAErrors []string
	// Estimate says that it rests on a time estimate.
	Estimate bool
	// Waiver is nil unless the launch may break the rule.
	Waiver *Waiver

	// The rest is for launches in source code, which are judged on all devices at once.

	Figure Figure
	// Devices is empty if it holds on all.
	Devices []string
	// CalledFrom is the call that gives the values, if they are not the function's own.
	CalledFrom *Position
	// Cause is the place in the kernel or on the host that it is about, if that is not the launch.
	Cause *Position
}

// BySeverity orders findings, the gravest first.
func BySeverity(a, b Finding) int { return a.Severity.Compare(b.Severity) }

// Waiver allows a launch to break a rule.
type Waiver struct {
	Rule, Reason string
	Position     Position
}

// Figure names the size that a finding or a limit is about.
type Figure string

// The figures that are no side of the grid.
const (
	ThreadsFigure Figure = "threads"
	BlockZFigure  Figure = "block.z"
	SmemFigure    Figure = "dynamic_smem"
	// BlocksFigure is the whole grid, and IndexFigure a value that the code computes.
	BlocksFigure Figure = "blocks"
	IndexFigure  Figure = "index"
)

// GridFigure names a side of the grid.
func GridFigure(axis int) Figure { return Figure("grid." + "xyz"[axis:axis+1]) }

// Verdict is the judgement of a whole launch.
type Verdict string

// The verdicts, from best to worst.
const (
	OK Verdict = "ok"
	// Unknown means that the launch itself leaves the answer open.
	Unknown Verdict = "unknown"
	// Wrong means that the launch runs but gives wrong results.
	Wrong Verdict = "wrong"
	// Refused means that the driver or the compiler rejects the launch.
	Refused Verdict = "refused"
)

// Fails reports whether the launch is refused or wrong.
func (v Verdict) Fails() bool { return v == Refused || v == Wrong }

// Worse returns the worse of two verdicts.
func Worse(a, b Verdict) Verdict {
	order := []Verdict{OK, Unknown, Wrong, Refused}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// Severity is how much a finding matters.
type Severity string

// The severities, from most to least.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// Compare orders severities, the gravest first.
func (s Severity) Compare(other Severity) int {
	order := []Severity{SeverityError, SeverityWarning, SeverityNote}
	return cmp.Compare(slices.Index(order, s), slices.Index(order, other))
}
