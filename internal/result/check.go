package result

import (
	"math/big"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Check is the verdict on every launch and device.
type Check struct {
	Envelope
	// Verdict is the worst of the launches' and the scans'.
	Verdict diag.Verdict `json:"verdict"`
	Strict  bool         `json:"strict"`
	// Passed is false when the exit status is 1.
	Passed   bool            `json:"passed"`
	Launches []CheckedLaunch `json:"launches"`
	// Scans has one for each scan key, and one for the source code that was named.
	Scans []Scan `json:"scans,omitempty"`
}

// CheckedLaunch is one launch on one device.
type CheckedLaunch struct {
	Name string `json:"name"`
	// Position is the launch's in its launch file.
	diag.Position
	// Source is where the code launches it, if the file says.
	Source *diag.Position `json:"source,omitempty"`
	// Kernel is the name of the kernel in --from.
	Kernel string `json:"kernel,omitempty"`
	// Profiled is given for a launch of a profile.
	Profiled *Profiled    `json:"profiled,omitempty"`
	Device   string       `json:"device"`
	Verdict  diag.Verdict `json:"verdict"`
	// Passed is false if this launch makes the exit status 1.
	Passed bool `json:"passed"`
	// Totals is nil for a launch that has no single size.
	*Totals
	SafeRange   *SafeRange `json:"safe_range,omitempty"`
	Findings    []Finding  `json:"findings"`
	Assumptions diag.Notes `json:"assumptions"`
}

// SafeRange is values of one variable with which a launch has no error, whatever the others are.
type SafeRange struct {
	Variable string `json:"variable"`
	From     int64  `json:"from"`
	To       int64  `json:"to"`
	Message  string `json:"message"`
}

// Finding is a rule that a launch breaks.
type Finding struct {
	Rule     string        `json:"rule"`
	Severity diag.Severity `json:"severity"`
	Message  string        `json:"message"`
	Fix      string        `json:"fix"`
	Waived   bool          `json:"waived"`
	// WaivedBecause is the waiver's reason.
	WaivedBecause string `json:"waived_because,omitempty"`
	// Estimate says that the finding rests on a time estimate.
	Estimate bool `json:"estimate"`
	diag.Position
	Value      *big.Int `json:"value,omitempty"`
	Limit      *big.Int `json:"limit,omitempty"`
	CUDAErrors []string `json:"cuda_errors,omitempty"`
	// At is the first failing value of each ranged variable, the first declared counting most.
	At map[string]int64 `json:"at,omitempty"`

	// Figure, Devices and CalledFrom are given only by a scan. Figure is such as grid.y or threads.
	Figure diag.Figure `json:"figure,omitempty"`
	// Devices is empty if it holds on all.
	Devices []string `json:"devices,omitempty"`
	// CalledFrom is the call that gives the values, if they are not the function's own.
	CalledFrom *diag.Position `json:"called_from,omitempty"`
	// Cause is the place in the kernel or on the host that it is about, if that is not the launch.
	Cause *diag.Position `json:"cause,omitempty"`
	// Edits repair it. They are sought only under --fix or --patch.
	Edits []Edit `json:"edits,omitempty"`
	// Lines are as in Edited.
	Lines []string `json:"-"`

	// AtText is At in the order declared, and empty if the values make no difference.
	AtText string `json:"-"`

	// SharedMessage is Message without the capability's name, for devices with the same limit to share.
	SharedMessage string `json:"-"`
	// IsAboutFile says that it is mended in the launch file, not in the code.
	IsAboutFile bool `json:"-"`
}

// Status is StatusRejected unless the check passed.
func (r Check) Status() Status { return rejectedIf(!r.Passed) }

// Profiled is what a profiler measured of a launch, on the GPU where it ran.
type Profiled struct {
	Calls int64 `json:"calls"`
	// TimeUS is that of all the calls, and Share its part of all kernels' time. They are nil if the file has no times.
	TimeUS *float64 `json:"time_us"`
	Share  *float64 `json:"share"`
}

// Totals is a launch's size.
type Totals struct {
	Grid         Dims   `json:"grid"`
	Block        Dims   `json:"block"`
	TotalBlocks  string `json:"total_blocks"`
	TotalThreads string `json:"total_threads"`
}

// TotalsOf counts the blocks and threads of a launch.
func TotalsOf(shape launch.Launch) Totals {
	blocks := shape.Grid.Total()
	threads := new(big.Int).Mul(blocks, shape.Block.Total())
	return Totals{shape.Grid.Array(), shape.Block.Array(), blocks.String(), threads.String()}
}
