package fleet

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/words"
	"github.com/gpucfg/gpucfg/pkg/devices"
)

// StandIns says which products lent their SM count, clock and bandwidth.
func (f Fleet) StandIns(audience diag.Audience) diag.Notes {
	notes := diag.Notes{}
	bare := slices.DeleteFunc(slices.Clone(f.Devices), func(device devices.Device) bool { return device.IsProduct })
	if len(bare) > 2 {
		notes.Add(diag.StandIn, "A typical product stands in for each capability ('gpucfg devices' lists them).")
		return notes
	}
	for _, device := range bare {
		if len(f.Known.ProductsOf(device.CC)) == 0 {
			notes.Add(diag.StandIn, "No product of cc %s is known, so %s (%d SMs) stands in%s.",
				device.CC, device.StandIn, device.SMs, audience.Hint("; set --sms"))
		} else {
			notes.Add(diag.StandIn, "%s (%d SMs) stands in for cc %s%s.",
				device.StandIn, device.SMs, device.CC, audience.Hint("; name yours with --gpu"))
		}
	}
	return notes
}

// Unverified names the capabilities whose limits NVIDIA's calculator does not cover.
func (f Fleet) Unverified() diag.Notes {
	var names []string
	for _, device := range f.Devices {
		if !device.Verified && !slices.Contains(names, device.CC.String()) {
			names = append(names, device.CC.String())
		}
	}
	notes := diag.Notes{}
	if len(names) > 0 {
		notes.Add(
			diag.UnverifiedLimits,
			"Occupancy on cc %s is unverified: NVIDIA's calculator does not cover it.",
			strings.Join(names, ", "),
		)
	}
	return notes
}

// EstimatedTiming says which devices' timing figures were not measured.
func EstimatedTiming(all ...devices.Device) diag.Notes {
	var families []string
	for _, device := range all {
		if !IsMeasured(device) && !slices.Contains(families, device.Family) {
			families = append(families, device.Family)
		}
	}
	notes := diag.Notes{}
	if len(families) > 0 {
		notes.Add(
			diag.EstimatedTiming,
			"Only Hopper was measured; times on %s are scaled from published figures.",
			words.List(families, "and"),
		)
	}
	return notes
}

// IsMeasured reports whether a device's timing figures were measured, and none is carried over from another architecture.
func IsMeasured(device devices.Device) bool {
	bases := map[devices.Basis]bool{}
	for _, name := range device.TimingNames() {
		figure, _ := device.Timing(name)
		bases[figure.Basis] = true
	}
	return bases[devices.Measured] && !bases[devices.Estimated]
}
