package search

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/diagnosis"
	"github.com/gpucfg/gpucfg/internal/analysis/safety"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/model/gain"
	"github.com/gpucfg/gpucfg/internal/model/tie"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Candidate is a build of the kernel with a launch for each scenario.
type Candidate struct {
	advisor.Candidate
	// Sweep is that of its build. Variant is nil unless several builds were ranked.
	Sweep   *Sweep
	Variant *Variant
	// Measured is known if the launch was timed, whether or not that decides.
	Measured tie.Time
	// Slowdown is its time over the best's, or 0 if that is not known.
	Slowdown float64
	// Speedup is the current launch's time over its own.
	Speedup  gain.Range
	Evidence diag.Evidence
	// Notes are the reasons for its place, and EvidenceNotes those among them that say why it is right.
	Notes, EvidenceNotes diag.Notes

	// comparison is zero if it was not held against a reference.
	comparison safety.Comparison
}

// Scenario is the one in which the candidate does worst.
func (c *Candidate) Scenario() *Scenario { return &c.Sweep.Scenarios[c.Worst] }

// Outcome is the candidate in that scenario.
func (c *Candidate) Outcome() *advisor.Outcome { return &c.Outcomes[c.Worst] }

// Confidence says how far its estimated time can be trusted.
func (c *Candidate) Confidence() diag.Confidence { return c.Scenario().Confidence(c.Outcome().Launch) }

// Diagnose says what holds it back.
func (c *Candidate) Diagnose(seen diagnosis.Seen) *diagnosis.Diagnosis {
	s, o := c.Scenario(), c.Outcome()
	subject := diagnosis.Subject{Device: s.Device, Kernel: o.Kernel, Launch: o.Launch, Seen: seen}
	// Loops that follow made-up data say little about the real ones.
	if s.Trace != nil && !c.TimeFollowsData() {
		subject.Tracer = s.Trace.Tracer
	}
	return diagnosis.Of(subject)
}

// shape tells it from the other candidates of its build.
func (c *Candidate) shape() advisor.Shape { return shapeOf(c.Outcomes[0].Launch) }

func shapeOf(l launch.Launch) advisor.Shape {
	return advisor.Shape{Block: l.Block, Grid: launch.Given(l.Grid)}
}

func (c *Candidate) estimatedTime() tie.Time { return tie.Estimated(c.Loss) }

func (c *Candidate) measuredTime() tie.Time { return c.Measured }

// order sorts candidates by a time, and marks those that are tied for the least. It returns how many those are.
// Equal times keep the advisor's order, in which the more familiar block comes first.
func order(all []*Candidate, timeOf func(*Candidate) tie.Time) (tied int) {
	slices.SortStableFunc(all, func(a, b *Candidate) int { return timeOf(a).Compare(timeOf(b)) })
	for _, c := range all {
		own, least := timeOf(c), timeOf(all[0])
		c.Tied, c.Slowdown = own.Ties(least), 0
		if own.IsKnown() {
			c.Slowdown = own.Typical / least.Typical
		}
		if c.Tied {
			tied++
		}
	}
	return tied
}

// Detach keeps of the candidate's sweep only what describes it, so that its analysis can be freed. It allows nil.
func (c *Candidate) Detach() {
	if c == nil {
		return
	}
	light := &Sweep{}
	for _, s := range c.Sweep.Scenarios {
		light.Scenarios = append(light.Scenarios, Scenario{
			Case: &resolve.Case{Subject: rules.Subject{Device: s.Device}}, Point: s.Point,
			Target: advisor.Target{Problem: s.Target.Problem},
		})
	}
	c.Sweep = light
}
