package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

// listedKernels fill a screen. A further one is shown only if there is something to do about it.
const listedKernels = 10

// costlyShare is that of the time from which a kernel's diagnosis is shown.
const costlyShare = 0.03

// runView is what all formats show of a program.
type runView struct {
	result.Run
	Summary string
	Rows    []runRow
	// Rest sums up the kernels that have no row, or is empty.
	Rest string
}

type runRow struct {
	result.RunKernel
	Shape, Advice string
	// Kept and Saved are shares of all kernel time.
	Kept, Saved float64
}

func viewOfRun(r result.Run) runView {
	view := runView{Run: r, Summary: runSummary(r)}
	others, share := int64(0), 0.0
	for i, k := range withLibrariesFolded(r.Kernels) {
		if i >= listedKernels && k.Best == nil && len(k.Findings) == 0 && k.Share < costlyShare {
			others, share = others+1, share+k.Share
			continue
		}
		row := runRow{RunKernel: k, Advice: adviceText(k)}
		if k.Symbol != "" {
			row.Shape = shapeText(k.Current)
		}
		if r.GPUTimeUS > 0 {
			row.Saved = k.SavedUS / r.GPUTimeUS
		}
		row.Kept = max(0, k.Share-row.Saved)
		view.Rows = append(view.Rows, row)
	}
	if others > 0 {
		view.Rest = fmt.Sprintf("Not listed: %s, with %s of the time.", words.Plural(others, "kernel"), words.Percent(share))
	}
	return view
}

// withLibrariesFolded puts one row, which has no symbol, in place of the kernels of each library that has several.
func withLibrariesFolded(kernels []result.RunKernel) (rows []result.RunKernel) {
	at, counts := map[string]int{}, map[string]int64{}
	for _, k := range kernels {
		if k.Reasons[0].Code != diag.LibraryKernel || len(k.Findings) > 0 {
			rows = append(rows, k)
			continue
		}
		if counts[k.Library]++; counts[k.Library] == 1 {
			at[k.Library], rows = len(rows), append(rows, k)
			continue
		}
		row := &rows[at[k.Library]]
		row.Name, row.Symbol, row.Diagnosis = fmt.Sprintf("%d kernels of %s", counts[k.Library], k.Library), "", nil
		row.Calls, row.TimeUS, row.Share = row.Calls+k.Calls, row.TimeUS+k.TimeUS, row.Share+k.Share
	}
	slices.SortStableFunc(rows, func(a, b result.RunKernel) int { return cmp.Compare(b.Share, a.Share) })
	return rows
}

func runSummary(r result.Run) string {
	summary := gainSummary(r)
	if r.RunTimeUS != nil && r.GPUTimeUS > 0 {
		summary += fmt.Sprintf(" They keep the GPU busy for %s of the run's %s.",
			words.Percent(min(1, r.GPUTimeUS / *r.RunTimeUS)), words.Duration(*r.RunTimeUS))
	}
	savedUS := 0.0
	for _, k := range r.Kernels {
		savedUS += max(k.SavedUS, k.TimeUS*(1-1/bestCure(k)))
	}
	if cured := r.GPUTimeUS / (r.GPUTimeUS - savedUS); cured > clearly*r.Speedup {
		summary += fmt.Sprintf(" Changes to their code could make them up to %s as fast.", times(cured))
	}
	return summary
}

func gainSummary(r result.Run) string {
	changes, isEstimate, savedUS := int64(0), false, 0.0
	for _, k := range r.Kernels {
		savedUS += k.SavedUS
		if k.Best != nil {
			changes, isEstimate = changes+1, isEstimate || k.Best.MeasuredUS == nil
		}
	}
	all, where, about := words.Duration(r.GPUTimeUS), "", ""
	if len(r.Devices) > 0 {
		where = " on " + deviceNames(r.Devices)
	}
	if isEstimate {
		about = "an estimated "
	}
	switch {
	case len(r.Kernels) == 0:
		return "No launch of a kernel was seen."
	case changes > 0 && savedUS == 0:
		return fmt.Sprintf("%s can gain%s, in calls that were not timed.", words.Plural(changes, "kernel"), where)
	case changes == 0:
		return fmt.Sprintf("No better launch was found%s for %s, of %s in all.",
			where, words.Plural(int64(len(r.Kernels)), "kernel"), all)
	}
	summary := fmt.Sprintf("With %s, the kernels are %s%s as fast%s: %s in place of %s.", words.Plural(changes, "change"),
		about, times(r.Speedup), where, words.Duration(r.GPUTimeUS/r.Speedup), all)
	if r.EditSpeedup > 1 && times(r.EditSpeedup) != times(r.Speedup) {
		summary += fmt.Sprintf(" The edits alone give %s.", times(r.EditSpeedup))
	} else if r.Diff == "" && slices.ContainsFunc(r.Kernels, func(k result.RunKernel) bool { return len(k.LaunchedAt) > 0 }) {
		summary += " None of them could be made as an edit."
	}
	return summary
}

func shapeText(c result.Candidate) string { return size(c.Block) + "@" + size(c.Grid) }

func gainText(k result.RunKernel) string {
	if k.Best.MeasuredUS == nil {
		return "about " + times(*k.Best.Speedup)
	}
	return times(*k.Best.Speedup)
}

func adviceText(k result.RunKernel) string {
	if k.Best != nil {
		change := size(k.Best.Block)
		if k.LaunchBounds != nil {
			change = "bounds"
		}
		return change + ": " + strings.NewReplacer(" times", "x", "about ", "~").Replace(gainText(k))
	}
	if price := bestCure(k); price > clearly && k.Reasons[0].Code != diag.CurrentLaunch {
		return "code: up to " + strings.Replace(times(price), " times", "x", 1)
	}
	return map[string]string{
		diag.AlreadyBest: "already best", diag.LibraryKernel: "a library's", diag.Rebuild: "block compiled in",
		diag.ShapeConstraint: "none shown safe", diag.HostChange: "needs host change", diag.NotReplayable: "not replayable",
		diag.NoPTX: "no PTX", diag.CurrentLaunch: "has an error", diag.NotStudied: "not studied",
	}[k.Reasons[0].Code]
}

// ShareText is a dash for a kernel that was never timed.
func (row runRow) ShareText() string {
	if row.TimeUS == 0 {
		return "-"
	}
	return words.Percent(row.Share)
}

// Title heads the details of a row. It is empty if the table says all that matters.
func (row runRow) Title() string {
	name := row.Name
	if len(row.LaunchedAt) > 0 {
		name += " (" + lineOf(row.LaunchedAt[0]) + ")"
	} else if row.Source != "" {
		name += " (" + row.Source + ")"
	}
	switch {
	case row.LaunchBounds != nil:
		return fmt.Sprintf("%s: fewer registers make it %s as fast", name, gainText(row.RunKernel))
	case row.Best != nil:
		return fmt.Sprintf("%s: %s is %s as fast", name, shapeText(*row.Best), gainText(row.RunKernel))
	case len(row.Findings) > 0 || len(row.Unproved) > 0:
		return name
	case row.Reasons[0].Code != diag.LibraryKernel && (row.Share >= costlyShare || row.TimeUS == 0):
		return name
	}
	return ""
}

// Details are the sentences under the title.
func (row runRow) Details() (all []string) {
	for _, f := range row.Findings {
		all = append(all, fmt.Sprintf("%s: %s [%s]. Fix: %s.", f.Severity, f.Message, f.Rule, f.Fix))
	}
	var reasons []string
	for i, reason := range row.Reasons {
		// One block that fails is example enough.
		if i < 2 || reason.Code != diag.ShapeConstraint {
			reasons = append(reasons, reason.Message)
		}
	}
	if row.Best != nil {
		all = slices.Concat(all, reasons, diagnosisLines(row.Diagnosis, *row.Best.Speedup))
	} else {
		all = slices.Concat(all, diagnosisLines(row.Diagnosis, 1), []string{strings.Join(reasons, " ")})
	}
	for _, c := range row.Unproved[:min(len(row.Unproved), 1)] {
		all = append(all, fmt.Sprintf("Faster, but not proved: %s. %s", shapeText(c), whyUnproved(c)))
	}
	return all
}

func (p *page) run(r result.Run) {
	const otherColumns, leastName = 34, 16
	view := viewOfRun(r)
	p.paragraph(good, "%s", view.Summary)
	shapeWidth := 0
	for _, row := range view.Rows {
		shapeWidth = max(shapeWidth, len(row.Shape)+len(words.Count(row.Calls)))
	}
	var rows [][]string
	for _, row := range view.Rows {
		name := runewidth.Truncate(words.Printable(withoutNamespace(row.Name)),
			max(leastName, pageWidth-otherColumns-shapeWidth), "…")
		rows = append(rows, []string{name, row.ShareText(), words.Count(row.Calls), row.Shape, row.Advice})
	}
	if len(rows) > 0 {
		p.blank()
		p.table("lrrrl", runHeader, rows)
	}
	if view.Rest != "" {
		p.line("  %s", view.Rest)
	}
	for _, row := range view.Rows {
		if row.Title() == "" {
			continue
		}
		p.heading(row.Title())
		p.diffLines(row.Lines)
		for _, detail := range row.Details() {
			p.item(plain, "  - ", detail)
		}
		for _, line := range row.Snippet {
			p.line("    %s", line)
		}
	}
	p.notes("Assumed", r.Assumptions)
	p.next(nextStep(r.Fixed, int64(len(changesOfRun(r)))))
}

var runHeader = []string{"kernel", "share", "calls", "block@grid", "better block"}

// withoutNamespace drops the namespaces before a name, which would fill its column.
func withoutNamespace(name string) string {
	outer, _, _ := strings.Cut(name, "<")
	if at := strings.LastIndex(outer, "::"); at >= 0 {
		return name[at+len("::"):]
	}
	return name
}

func (p *page) runMarkdown(r result.Run) {
	const barLength, longestName = 20, 80
	view := viewOfRun(r)
	p.line("### gpucfg: %s", markdownText(view.Summary))
	p.blank()
	var rows [][]string
	for _, row := range view.Rows {
		kept, saved := int(math.Round(row.Kept*barLength)), int(math.Round(row.Saved*barLength))
		bar := strings.Repeat("█", kept) + strings.Repeat("░", saved)
		name := runewidth.Truncate(withoutNamespace(row.Name), longestName, "…")
		rows = append(rows, []string{name, row.ShareText(), words.Count(row.Calls), row.Shape, row.Advice, bar})
	}
	p.markdownTable(append(slices.Clone(runHeader), "time (░ can be saved)"), rows)
	p.blank()
	p.line("%s", view.Rest)
	for _, row := range view.Rows {
		if row.Title() != "" {
			p.markdownSection(row.Title(), row.Details(), row.Snippet)
			p.diffMarkdownLines(row.Lines)
		}
	}
	p.notesMarkdown("Assumed", r.Assumptions)
}

func (p *page) markdownSection(title string, items, code []string) {
	p.headingMarkdown(title)
	// The code is indented, because its text could close a fence. It comes first, or it would be part of the list.
	for _, line := range code {
		p.line("    %s", line)
	}
	p.blank()
	for _, item := range items {
		p.line("- %s", markdownText(item))
	}
}

//go:embed run.html
var runPage string

func writeRunPage(out io.Writer, r result.Run) error { return writePage(out, runPage, viewOfRun(r)) }
