package app

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/tune/measured"
	"github.com/gpucfg/gpucfg/internal/words"
	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// timings is the file of --measured.
type timings struct {
	measured.File
	// apply is false if they are for another kernel, GPU or size, and so are only shown.
	apply bool
	notes Remarks
}

// readTimings returns nil without --measured.
func (q *question) readTimings() (*timings, error) {
	value, given := q.asked.Get("measured")
	if !given {
		return nil, nil
	}
	if len(q.scenarios) > 1 {
		return nil, value.Errorf("timings are for one GPU and one size; name one with --gpu, and give each --var one value")
	}
	file, err := measured.Read(value.Text)
	t := &timings{File: file}
	if err == nil {
		err = t.keepCase(q)
	}
	if err != nil {
		return nil, discreet(q.asked, "measured", value.Errorf("%w", err))
	}
	mismatches := t.mismatches(q)
	switch t.apply = len(mismatches) == 0; {
	case !t.apply:
		t.notes.add(codeMeasuredElsewhere, "The timings are for %s, so they are shown but do not decide.", words.List(mismatches, "and"))
	case t.GPU.Name == "":
		t.notes.add(codeMeasured, "The timings name no GPU or build, and are taken to be for these.")
	}
	if t.UnitAssumed {
		t.notes.add(codeMeasured, "The timings have no unit, and are taken as microseconds; name the column time_ms for others.")
	}
	return t, nil
}

// caseName is how a CSV names a kernel at a size.
func caseName(kernel string, extent []int64, grid launch.Dim3) string {
	if len(extent) == 0 {
		return kernel + "-" + grid.String()
	}
	return kernel + "-" + strings.Trim(strings.ReplaceAll(fmt.Sprint(extent), " ", "x"), "[]")
}

// CaseName is the name of what was measured, in a CSV.
func (r TuneResult) CaseName() string {
	return caseName(r.Kernel.Name, r.Extent, launch.Dim(r.Shapes[0].Grid[:]...))
}

// keepCase drops the rows of a CSV's other cases.
func (t *timings) keepCase(q *question) error {
	target, wanted, grid := q.scenarios[0].target, t.Rows[0].Case, launch.Dim()
	if target.Grid != nil {
		grid, _ = target.Grid(launch.Dim()) // the advisor reports a fault in it
	}
	isAlone := !slices.ContainsFunc(t.Rows, func(row measured.Row) bool { return row.Case != wanted })
	own := ""
	if q.kernel != nil {
		own = caseName(q.kernel.name, target.Problem.Extent, grid)
	}
	switch {
	case slices.ContainsFunc(t.Rows, func(row measured.Row) bool { return row.Case == own }):
		t.Rows = slices.DeleteFunc(t.Rows, func(row measured.Row) bool { return row.Case != own })
	case !isAlone:
		return fmt.Errorf("it has several cases, such as %.60q, and none is named %q", wanted, cmp.Or(own, "for a kernel in --from"))
	case own != "" && wanted != "":
		t.Kernel.Name = wanted
	}
	return nil
}

func (t *timings) mismatches(q *question) (all []string) {
	target := q.scenarios[0].target
	device := target.Device
	if t.GPU.Name != "" && (t.GPU.CC != device.CC.String() || device.IsProduct && (t.GPU.SMs != device.SMs || t.GPU.Name != device.Name)) {
		all = append(all, fmt.Sprintf("another GPU (%s)", t.GPU.Name))
	}
	switch {
	case q.kernel == nil || t.Kernel.Name == "":
	case t.Kernel.Name != q.kernel.name:
		all = append(all, fmt.Sprintf("another kernel or case (%s)", t.Kernel.Name))
	case t.Kernel.Hash != "" && cmp.Or(q.kernel.loaded[device.CC].Hash(), t.Kernel.Hash) != t.Kernel.Hash:
		all = append(all, "another build of the kernel")
	}
	if len(t.Extent) > 0 && !slices.Equal(t.Extent, target.Problem.Extent) {
		all = append(all, fmt.Sprintf("another size (%s)", launch.Dim(t.Extent[:min(len(t.Extent), 3)]...)))
	}
	return all
}

// rowOf returns the zero Row for a shape that was not timed.
func (t *timings) rowOf(c advisor.Candidate) (row measured.Row) {
	l := c.Outcomes[0].Launch
	at := slices.IndexFunc(t.Rows, func(row measured.Row) bool {
		return row.Block == l.Block && (!t.apply || row.Grid.Or(l.Grid) == l.Grid)
	})
	if at >= 0 {
		row = t.Rows[at]
	}
	return row
}

// advise is the advisor's answer, with the measured shapes first, in their measured order.
func (t *timings) advise(ctx context.Context, request advisor.Request) (advisor.Advice, error) {
	if t == nil || !t.apply {
		return advisor.Suggest(ctx, request)
	}
	top := cmp.Or(request.Top, math.MaxInt)
	request.Top = 0
	advice, err := advisor.Suggest(ctx, request)
	if err != nil || len(advice.Candidates) == 0 {
		return advice, err
	}
	if len(request.Shapes) == 0 && len(request.Pinned) == 0 {
		if err := t.addUnswept(ctx, request, &advice); err != nil {
			return advice, err
		}
	}
	advice.Candidates = slices.DeleteFunc(advice.Candidates, func(c advisor.Candidate) bool {
		row := t.rowOf(c)
		if row.Fault != "" {
			t.notes.add(codeMeasured, "Block %s is left out; when measured it %s.", c.Block, row.Fault)
		}
		return row.Fault != ""
	})
	t.reorder(&advice)
	advice.Legal, advice.Candidates = len(advice.Candidates), advice.Candidates[:min(top, len(advice.Candidates))]
	return advice, nil
}

// addUnswept adds the measured shapes that the sweep does not try, if they are legal and safe.
func (t *timings) addUnswept(ctx context.Context, request advisor.Request, advice *advisor.Advice) error {
	swept := map[measured.Row]bool{}
	for _, c := range advice.Candidates {
		row := t.rowOf(c)
		swept[row] = true
	}
	for _, row := range t.Rows {
		if !swept[row] && row.Fault == "" && len(request.Shapes) < maxCandidates {
			request.Shapes = append(request.Shapes, advisor.Shape{Block: row.Block, Grid: row.Grid})
		}
	}
	if len(request.Shapes) == 0 {
		return nil
	}
	more, err := advisor.Suggest(ctx, request)
	advice.Candidates, advice.Dropped = append(advice.Candidates, more.Candidates...), append(advice.Dropped, more.Dropped...)
	return err
}

func (t *timings) reorder(advice *advisor.Advice) {
	timeOf := func(c advisor.Candidate) float64 {
		row := t.rowOf(c)
		return cmp.Or(row.TimeUS, math.Inf(1))
	}
	all := advice.Candidates
	if !slices.ContainsFunc(all, func(c advisor.Candidate) bool { return !math.IsInf(timeOf(c), 1) }) {
		t.apply = false
		t.notes.add(codeMeasuredElsewhere, "None of the timed shapes is among the legal ones, so the model decides.")
		return
	}
	favourite := all[0]
	slices.SortStableFunc(all, func(a, b advisor.Candidate) int { return cmp.Compare(timeOf(a), timeOf(b)) })
	fastest, count := timeOf(all[0]), int64(0)
	var tied []string
	for i, c := range all {
		if all[i].Tied, all[i].Reasons = timeOf(c) <= fastest*measuredTie, nil; all[i].Tied && i > 0 {
			tied = append(tied, c.Block.String())
		}
		if !math.IsInf(timeOf(c), 1) {
			count++
		}
	}
	var reasons Remarks
	reasons.add(codeMeasured, "It measured %s, the least of %s.", words.Duration(fastest), words.Plural(count, "timed shape"))
	if advice.Tied = len(tied) + 1; len(tied) > 0 {
		reasons.add(codeMeasured, "It is tied, within 1%%, with %s.", someOf(tied))
	}
	if us := timeOf(favourite); math.IsInf(us, 1) {
		reasons.add(codeMeasured, "The model's own pick, %s, was not timed.", favourite.Block)
	} else if us > fastest*measuredTie {
		reasons.add(codeMeasured, "The model's own pick, %s, measured %s slower.", favourite.Block, words.Percent(us/fastest-1))
	}
	for _, reason := range reasons {
		all[0].Reasons = append(all[0].Reasons, advisor.Reason(reason))
	}
	advice.Rechecks = nil
}

// annotate puts the measured times beside the predicted ones.
func (t *timings) annotate(result *SuggestResult, advice advisor.Advice) {
	if t == nil {
		return
	}
	for i, c := range advice.Candidates {
		row := t.rowOf(c)
		result.Candidates[i].MeasuredUS = unlessZero(row.TimeUS)
	}
	if result.Assumptions = slices.Concat(t.notes, result.Assumptions); t.apply && result.Best != nil {
		result.TimeBasis = measuredBasis
		result.Best.Reasons = slices.DeleteFunc(result.Best.Reasons, func(r Remark) bool { return r.Code == codeBound })
	}
}
