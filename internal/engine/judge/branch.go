package judge

import (
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

// Branch is one way in which a place in the source launches, with how far its inputs may go.
type Branch struct {
	Written *source.Launch
	Inputs  []Input
	// Unbounded names the figures that grow with an input which nothing caps or guards.
	Unbounded []diag.Figure
	Limits    []Limit
	// Narrow has the places to widen for each finding of a wrap, by its cause.
	Narrow map[diag.Position][]source.Narrow
	// Emptied is the input that alone decides whether its grid is empty, or nil.
	Emptied *source.Input
}

// Input is a variable of a branch's formulas, with the values that it was taken to have.
type Input struct {
	*source.Input
	Domain     formula.Domain
	IsDeclared bool
}

// Limit says how far a launch is legal, where the source does not hold it there.
type Limit struct {
	// Rule is the one whose waiver accepts the limit.
	Rule   string
	Figure diag.Figure
	// Of is the part of the figure's formula that is bounded: from above by Value, or from below if IsLeast.
	Of      string
	Value   int64
	IsLeast bool
	// IsSize is false where Of is a setting, such as a block size, or comes from code that was not followed.
	IsSize bool
	// IsAudit says that most code has such a limit, so that it leaves the verdict alone.
	IsAudit bool
	// At is where the code computes what is bounded, if that is not the launch.
	At *diag.Position
}

func (l Limit) String() string {
	if l.IsLeast {
		return fmt.Sprintf("legal from %s = %s", l.Of, words.Count(l.Value))
	}
	return fmt.Sprintf("legal up to %s = %s", l.Of, words.Count(l.Value))
}

// dropRepeatsAmongBranches leaves a finding that several branches of a place have to the first.
func dropRepeatsAmongBranches(all []*Judgement) {
	said := map[*resolve.Loaded][]diag.Finding{}
	for _, judged := range all {
		if judged.Branch == nil {
			continue
		}
		earlier := len(said[judged.Site])
		for _, f := range judged.Findings {
			if !slices.ContainsFunc(said[judged.Site], func(other diag.Finding) bool { return isRepeat(other, f) }) {
				said[judged.Site] = append(said[judged.Site], f)
			}
		}
		judged.Findings = slices.Clone(said[judged.Site][earlier:])
	}
}

func isRepeat(a, b diag.Finding) bool {
	return a.Rule == b.Rule && a.Severity == b.Severity && a.Figure == b.Figure &&
		(a.Cause == nil || b.Cause == nil || *a.Cause == *b.Cause)
}
