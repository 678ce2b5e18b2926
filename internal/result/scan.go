package result

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
)

// Scan is the launches of some source code, with the verdict on each. It also serves as a baseline.
type Scan struct {
	Envelope
	// Verdict is the worst of the sites', and unknown at best if a file was skipped.
	Verdict diag.Verdict `json:"verdict"`
	Strict  bool         `json:"strict"`
	// Passed is false when the exit status is 1.
	Passed  bool     `json:"passed"`
	Devices []string `json:"devices"`
	// Files counts those that were read.
	Files       int           `json:"files"`
	Skipped     []SkippedFile `json:"skipped"`
	Sites       []ScannedSite `json:"sites"`
	Assumptions diag.Notes    `json:"assumptions"`
	Changes
	// Repairs counts the findings that have edits.
	Repairs       int  `json:"-"`
	SoughtRepairs bool `json:"-"`
	// Baseline is its short form.
	Baseline Baseline `json:"-"`
	// Top is how many limits a page shows, or 0 for all.
	Top int `json:"-"`
}

// Status is StatusRejected unless the scan passed.
func (r Scan) Status() Status { return rejectedIf(!r.Passed) }

// SkippedFile may hold launches, but was not read.
type SkippedFile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// ScannedSite is a place that launches. One whose shape differs by branch has an entry for each.
type ScannedSite struct {
	diag.Position
	Kernel   string `json:"kernel"`
	Function string `json:"function"`
	Form     string `json:"form"`
	// Grid, Block and DynamicSmem are formulas over the inputs, or nil for what was not followed.
	Grid        [3]*string `json:"grid"`
	Block       [3]*string `json:"block"`
	DynamicSmem *string    `json:"dynamic_smem"`
	// When is the conditions on the way to the launch that bear on its inputs.
	When   string      `json:"when,omitempty"`
	Inputs []SiteInput `json:"inputs"`
	// Unbounded names the figures that grow with an input which nothing caps or guards.
	Unbounded []diag.Figure `json:"unbounded"`
	Verdict   diag.Verdict  `json:"verdict"`
	// Passed is false if this site makes the exit status 1.
	Passed   bool      `json:"passed"`
	Findings []Finding `json:"findings"`
	// Known has the findings that the baseline has too.
	Known  []Finding   `json:"known,omitempty"`
	Limits []SiteLimit `json:"limits"`
}

// SiteInput is a variable of a site's formulas.
type SiteInput struct {
	Name string `json:"name"`
	// Text is how the source writes it.
	Text string `json:"text"`
	// Range is as --var takes it.
	Range string `json:"range"`
	// RangeFrom is "declared", "source" or "assumed".
	RangeFrom string `json:"range_from"`
}

// SiteLimit says how far a launch is legal, where the source does not hold it there.
type SiteLimit struct {
	// Rule is the one whose waiver accepts the limit.
	Rule   string      `json:"rule"`
	Figure diag.Figure `json:"figure"`
	// Of is the part of the figure's formula that is bounded, by UpTo or by From.
	Of   string `json:"of"`
	UpTo *int64 `json:"up_to,omitempty"`
	From *int64 `json:"from,omitempty"`
	// IsSize is false where Of is a setting, such as a block size, or comes from code that was not followed.
	IsSize bool `json:"is_size"`
	// IsAudit says that it leaves the verdict alone, and that --enable makes a warning of it.
	IsAudit bool `json:"is_audit,omitempty"`
	// Cause is the place in the code that sets it, if that is not the launch.
	Cause   *diag.Position `json:"cause,omitempty"`
	Message string         `json:"message"`
}

// BaselineVersion is that of the short form of a scan.
const BaselineVersion = 1

// Baseline is what a later scan needs to tell which findings are new.
type Baseline struct {
	Version  int               `json:"baseline"`
	Findings []BaselineFinding `json:"findings"`
	// NotOK has by file the launches that are not ok, each as its function and its kernel.
	NotOK   map[string][][2]string `json:"not_ok"`
	Skipped []string               `json:"skipped"`
}

// BaselineFinding has what stays the same when lines move and messages change.
type BaselineFinding struct {
	File     string        `json:"file"`
	Function string        `json:"function"`
	Kernel   string        `json:"kernel"`
	Rule     string        `json:"rule"`
	Figure   diag.Figure   `json:"figure,omitempty"`
	Severity diag.Severity `json:"severity"`
	Value    *big.Int      `json:"value,omitempty"`
	Limit    *big.Int      `json:"limit,omitempty"`
	// At has the first failing values of the inputs, whose names may change.
	At []int64 `json:"at,omitempty"`
	// Formulas are those of the launch that it is about, with "" for one that was not followed.
	Formulas []string `json:"formulas,omitempty"`
}

// Reach is the size up to which all launches work that one input bounds.
type Reach struct {
	SiteLimit
	// Places are the launches that set it.
	Places []diag.Position
}

// Reaches has one for each input or product of inputs, smallest first. It leaves out the end of grid.x, which no size gets to.
func (r Scan) Reaches(withSettings bool) (all []Reach) {
	byInput := map[string]int{}
	for _, s := range r.Sites {
		for _, limit := range s.Limits {
			isOutOfReach := limit.UpTo == nil || (limit.Figure == diag.GridFigure(0) && *limit.UpTo >= math.MaxInt32)
			if isOutOfReach || (!limit.IsSize && !withSettings) {
				continue
			}
			at, isKnown := byInput[limit.Of]
			switch {
			case !isKnown:
				byInput[limit.Of], all = len(all), append(all, Reach{limit, []diag.Position{s.Position}})
			case *limit.UpTo < *all[at].UpTo:
				all[at] = Reach{limit, []diag.Position{s.Position}}
			case *limit.UpTo == *all[at].UpTo:
				all[at].Places = slices.Compact(append(all[at].Places, s.Position))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Reach) int { return cmp.Compare(*a.UpTo, *b.UpTo) })
	return all
}
