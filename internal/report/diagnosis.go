package report

import (
	"fmt"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

const curesTitle = "More to gain in the code"

// clearly is the ratio by which a cure must beat a launch to be shown.
const clearly = 1.2

// diagnosisLines are what holds a launch back, and then those of its best cures that would give clearly more
// than a better launch does. They allow nil.
func diagnosisLines(d *result.Diagnosis, byLaunch float64) []string {
	const mostCures = 3
	if d == nil {
		return nil
	}
	all := []string{strings.TrimSpace(boundSentence(d) + " " + fillSentence(d))}
	for _, c := range d.Cures[:min(len(d.Cures), mostCures)] {
		if c.Speedup > clearly*byLaunch {
			all = append(all, cureText(c))
		}
	}
	return all
}

func boundSentence(d *result.Diagnosis) string {
	if d.Bottleneck == nil {
		return ""
	}
	bound, busiest := diag.BoundText(*d.Bottleneck), d.Busy[0]
	const nearlyAll = 0.99
	share, where := "about "+words.Percent(busiest.Share), ""
	if busiest.Share > nearlyAll {
		share = "all"
	}
	if d.SMsUsed < d.SMs && busiest.Bottleneck != "dram" {
		where = " on its SMs"
	}
	const tiedWithin = 0.1
	switch isTied := busiest.Share-d.Busy[1].Share < tiedWithin; {
	case d.AtRoof:
		return fmt.Sprintf("It is at its roof: it reaches %s of what %s allows.", share, bound)
	case *d.Bottleneck == busiest.Bottleneck && isTied:
		return fmt.Sprintf("It is bound by %s and %s alike, and reaches %s of what they allow%s.",
			bound, diag.BoundText(d.Busy[1].Bottleneck), share, where)
	case *d.Bottleneck == busiest.Bottleneck:
		return fmt.Sprintf("It is bound by %s, and reaches %s of what that allows%s.", bound, share, where)
	}
	return fmt.Sprintf("It is bound by %s, and reaches %s of what %s allows%s.",
		bound, share, diag.BoundText(busiest.Bottleneck), where)
}

// bestCure returns the price of a kernel's, or 1 if it has none that beats its best launch.
func bestCure(k result.RunKernel) float64 {
	if k.Diagnosis == nil || len(k.Cures) == 0 || (k.Best != nil && k.Cures[0].Speedup <= clearly**k.Best.Speedup) {
		return 1
	}
	return k.Cures[0].Speedup
}

func fillSentence(d *result.Diagnosis) string {
	const nearlyAll = 0.9
	sms := fmt.Sprintf("all %d SMs", d.SMs)
	if d.SMsUsed < d.SMs {
		sms = fmt.Sprintf("%d of %d SMs", d.SMsUsed, d.SMs)
	}
	switch occupancy := words.Percent(d.OccupancyReached); {
	case d.OccupancyReached < nearlyAll*d.Occupancy:
		return fmt.Sprintf("It uses %s at %s occupancy, limited by its grid.", sms, occupancy)
	case d.Occupancy < 1:
		return fmt.Sprintf("It uses %s at %s occupancy, limited by %s.",
			sms, occupancy, words.List(resourceNames(d.LimitedBy), "and"))
	default:
		return fmt.Sprintf("It uses %s at %s occupancy.", sms, occupancy)
	}
}

func cureText(c result.Cure) string {
	return fmt.Sprintf("%s That could make it up to %s as fast.", c.Message, times(c.Speedup))
}

func cureNotes(cures []result.Cure) (notes diag.Notes) {
	for _, c := range cures {
		notes.Add(c.Code, "%s", cureText(c))
	}
	return notes
}
