// Package convert turns what the engine found into the JSON types that several commands share.
package convert

import (
	"cmp"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/pkg/advisor"
)

// Findings words each fix for the library that makes the launch. It never returns nil.
func Findings(library diag.Library, all ...diag.Finding) []result.Finding {
	converted := []result.Finding{}
	for _, f := range all {
		own := result.Finding{
			Rule: f.Rule, Severity: f.Severity, Fix: f.Fix.In(library), Estimate: f.Estimate,
			Message: f.Message, SharedMessage: cmp.Or(f.SharedMessage, f.Message),
			Position: f.Position, IsAboutFile: f.IsAboutFile,
			Value: f.Value, Limit: f.Limit, CUDAErrors: f.CUDAErrors, At: f.At.ByName(),
			Figure: f.Figure, Devices: f.Devices, CalledFrom: f.CalledFrom, Cause: f.Cause,
		}
		if f.Waiver != nil {
			own.Waived, own.WaivedBecause = true, f.Waiver.Reason
		}
		if f.Varies {
			own.AtText = f.At.String()
		}
		converted = append(converted, own)
	}
	return converted
}

// Candidate returns nil for nil.
func Candidate(c *search.Candidate) *result.Candidate {
	if c == nil {
		return nil
	}
	converted := &result.Candidate{
		Block: c.Block.Array(), Layout: string(c.Scenario().Target.Problem.LayoutOrDefault()), Variant: Variant(c.Variant),
		Tied: c.Tied, Reasons: c.Notes, Evidence: c.Evidence, MeasuredUS: result.UnlessZero(c.Measured.Typical),
		Speedup: Ratio(c.Speedup.Likely), Slowdown: Ratio(c.Slowdown),
	}
	if gain := c.Speedup; gain.Low < gain.High {
		converted.SpeedupRange = &[2]float64{result.Significant(gain.Low), result.Significant(gain.High)}
	}
	for i, o := range c.Outcomes {
		s := &c.Sweep.Scenarios[i]
		converted.PerDevice = append(converted.PerDevice, result.Outcome{
			Device: s.Device.ID, Vars: s.Point.ByName(), Grid: o.Launch.Grid.Array(), DynamicSmem: o.Launch.DynamicSmem,
			BlocksPerSM: o.Result.Occupancy.BlocksPerSM, Occupancy: o.Result.Occupancy.Occupancy,
			Waves: result.Significant(o.Result.Waves), TimeUS: result.Significant(o.TimeUS), KindTimesUS: kindTimes(o),
			Bottleneck: string(o.Result.Bottleneck), Loss: result.Significant(o.Loss),
		})
	}
	converted.Outcome = converted.PerDevice[c.Worst]
	return converted
}

// Ratio rounds a ratio of times, of which 0 is not known.
func Ratio(ratio float64) *float64 { return result.UnlessZero(result.Significant(ratio)) }

func kindTimes(o advisor.Outcome) map[string]float64 {
	if o.KindTimesUS == nil {
		return nil
	}
	times := map[string]float64{}
	for kind, us := range o.KindTimesUS {
		times[string(kind)] = result.Significant(us)
	}
	return times
}

// Variant says how to build a variant, and what that gives. It returns nil for nil.
func Variant(v *search.Variant) *result.Variant {
	if v == nil {
		return nil
	}
	converted := &result.Variant{
		Name: v.Label, Defines: v.Defines, MaxRegs: v.MaxRegs, Flags: append([]string{}, v.Flags...), Instance: v.Instance,
		Symbol: v.Ranking.Site.Kernel.On(v.Ranking.Fleet.Devices[0]).Symbol,
	}
	converted.Regs, converted.SpillBytes = v.Resources()
	return converted
}

// Variants describes all that was tried. It returns nil for nil.
func Variants(all *search.Variants) *result.Variants {
	const mostIllegal = 256
	if all == nil {
		return nil
	}
	converted := &result.Variants{
		Names: all.Names, Combinations: all.Combinations(), RuledOut: all.RuledOut, Illegal: len(all.Illegal),
		Built: len(all.Built), Tried: []result.TriedVariant{},
	}
	if all.Reference != nil {
		converted.Reference = all.Reference.Label
	}
	for _, v := range slices.Concat(all.Built, all.Illegal[:min(len(all.Illegal), mostIllegal)]) {
		tried := result.TriedVariant{Name: v.Label, Values: append([]int64{}, v.Values...), Status: v.Status, Why: v.Why}
		if v.Best != nil {
			tried.Slowdown, tried.Tied = Ratio(v.Best.Slowdown), v.Best.Tied
		}
		converted.Tried = append(converted.Tried, tried)
	}
	return converted
}
