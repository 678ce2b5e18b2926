package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

func (p *page) scan(r result.Scan) { p.check(asCheck(r)) }

// scanned writes a line for each finding, as compilers do, so that editors can jump to it.
func (p *page) scanned(r result.Scan) {
	var fixes diag.Notes
	for _, twins := range groupedFindings(r) {
		f := twins[0]
		look := map[diag.Severity]style{diag.SeverityError: bad, diag.SeverityWarning: caution}[f.Severity]
		p.WriteString(words.Printable(lineOf(f.Position)) + ": " + p.paint(look, string(f.Severity)+":") + " ")
		p.line("%s [%s]", describeSiteFinding(f), f.Rule)
		if len(twins) > 1 {
			lead := "and at"
			if isWrap(f) {
				lead = "other indices wrap at"
			}
			p.line("  %s %s", lead, otherPlaces(twins))
		}
		for _, twin := range twins {
			p.diffLines(twin.Lines)
		}
		isSaid := slices.ContainsFunc(fixes, func(fix diag.Note) bool { return fix.Code == f.Rule })
		if f.Severity == diag.SeverityError {
			p.item(plain, "  fix: ", f.Fix)
		} else if f.Severity == diag.SeverityWarning && !isSaid {
			fixes.Add(f.Rule, "%s: %s.", f.Rule, f.Fix)
		}
	}
	p.notes("To mend a warning", fixes)
	if rows, title := sizeLimitRows(r); len(rows) > 0 {
		p.heading(title)
		p.table("rlll", limitHeader(), rows)
	}
	p.notes("Skipped", skippedNotes(r))
	p.notes("Assumed", r.Assumptions)
	p.blank()
	p.paragraph(strong, "%s", scanSummary(r))
	p.next(nextForScan(r))
}

func nextForScan(r result.Scan) string {
	repairs := words.Plural(int64(r.Repairs), "fault")
	switch {
	case r.Fixed:
		return "The edits above were made, for " + repairs + ". The report is of the code before them; scan again for what is left."
	case r.Repairs > 0:
		return "The patch repairs " + repairs + "."
	case r.SoughtRepairs && len(shownFindings(r)) > 0:
		return "Nothing was edited, as no repair could be shown to be safe."
	}
	var offers []string
	for _, audit := range [][2]string{{"empty-grid", "fail on empty input"}, {"index-overflow", "have a 32-bit limit"}} {
		count := len(slices.DeleteFunc(placesOf(r), func(s result.ScannedSite) bool {
			return !slices.ContainsFunc(s.Limits, func(l result.SiteLimit) bool { return l.IsAudit && l.Rule == audit[0] })
		}))
		const worthAnAudit = 5
		if count >= worthAnAudit {
			offers = append(offers, fmt.Sprintf("--enable %s lists %s launches that %s.", audit[0], words.Count(int64(count)), audit[1]))
		}
	}
	return strings.Join(offers, " ")
}

// isWrap is true of a finding that names the line on which an index wraps.
func isWrap(f result.Finding) bool { return f.Figure == diag.IndexFigure && f.Cause != nil }

// groupedFindings puts together the warnings that say the same, are about one input, or are one launch's wraps,
// unless all were asked for. The one with the smallest size comes first.
func groupedFindings(r result.Scan) (groups [][]result.Finding) {
	groupOf := map[string]int{}
	for _, f := range shownFindings(r) {
		text := describeSiteFinding(f)
		if names := slices.Sorted(maps.Keys(f.At)); strings.HasPrefix(f.Rule, "unbounded-") && len(names) == 1 {
			text = f.Rule + " " + names[0]
		}
		if isWrap(f) {
			text = f.Where()
		}
		at, isSaid := groupOf[text]
		needsOwnFix := (f.Severity == diag.SeverityError && f.Rule != "no-image") || f.Edits != nil
		if !isSaid || r.Top == 0 || (needsOwnFix && !isWrap(f)) {
			at, groups = len(groups), append(groups, nil)
		}
		groupOf[text], groups[at] = at, append(groups[at], f)
	}
	for _, group := range groups {
		if isWrap(group[0]) {
			continue
		}
		slices.SortStableFunc(group, func(a, b result.Finding) int {
			return slices.Compare(slices.Sorted(maps.Values(a.At)), slices.Sorted(maps.Values(b.At)))
		})
	}
	return groups
}

// otherPlaces lists all but the first, with a file's name only where it changes.
func otherPlaces(twins []result.Finding) string {
	const most = 6
	var places []string
	if isWrap(twins[0]) { // They are one launch's, and differ in the line that wraps.
		twins = slices.Clone(twins)
		for i, f := range twins[1:] {
			twins[i+1].Position = *f.Cause
		}
	}
	for i, f := range twins[1:min(len(twins), most+1)] {
		if f.File == twins[i].File {
			places = append(places, fmt.Sprintf(":%d", f.Line))
		} else {
			places = append(places, lineOf(f.Position))
		}
	}
	if more := len(twins) - 1 - most; more > 0 {
		return fmt.Sprintf("%s and %d more (--top 0 lists them)", strings.Join(places, ", "), more)
	}
	return strings.Join(places, ", ")
}

func lineOf(place diag.Position) string { return place.WholeLine().Where() }

// placesOf joins the entries of each site.
func placesOf(r result.Scan) (all []result.ScannedSite) {
	for _, s := range r.Sites {
		if len(all) == 0 || all[len(all)-1].Position != s.Position {
			all = append(all, s)
			continue
		}
		last := &all[len(all)-1]
		last.Verdict, last.Passed = diag.Worse(last.Verdict, s.Verdict), last.Passed && s.Passed
		last.Findings, last.Limits = slices.Concat(last.Findings, s.Findings), slices.Concat(last.Limits, s.Limits)
	}
	return all
}

// shownFindings has the errors and the warnings. Notes are added where the page is short, or they fail the scan.
func shownFindings(r result.Scan) (all []result.Finding) {
	var notes []result.Finding
	for _, s := range placesOf(r) {
		before := len(all) + len(notes)
		for _, f := range s.Findings {
			switch {
			case f.Waived:
			case f.Severity == diag.SeverityNote && s.Passed:
				notes = append(notes, f)
			default:
				all = append(all, f)
			}
		}
		// The table has only upper limits.
		hasLeast := slices.ContainsFunc(s.Limits, func(l result.SiteLimit) bool { return l.From != nil && !l.IsAudit })
		if (!s.Passed || (r.Top == 0 && hasLeast)) && len(all)+len(notes) == before {
			all = append(all, whyUnknown(s))
		}
	}
	if r.Top > 0 && len(notes) > r.Top {
		notes = nil
	}
	return append(all, notes...)
}

// whyUnknown words the limits of a site that fails --strict with no finding.
func whyUnknown(s result.ScannedSite) result.Finding {
	f := result.Finding{
		Rule: "undecided", Severity: diag.SeverityNote, Position: s.Position,
		Message: "the launch could not be shown to be legal", Fix: "declare the ranges of its inputs",
	}
	if limits := slices.DeleteFunc(slices.Clone(s.Limits), func(l result.SiteLimit) bool { return l.IsAudit }); len(limits) > 0 {
		limit := slices.MinFunc(limits, func(a, b result.SiteLimit) int { return cmp.Compare(edgeOf(a), edgeOf(b)) })
		f.Rule, f.Message = limit.Rule, fmt.Sprintf("%s is %s", limit.Figure, limit.Message)
	}
	return f
}

func edgeOf(limit result.SiteLimit) int64 { return *cmp.Or(limit.UpTo, limit.From) }

func describeSiteFinding(f result.Finding) string {
	text := f.Message
	if f.AtText != "" {
		text += ", at " + f.AtText
	}
	if f.Devices != nil {
		text += " (on " + words.List(f.Devices, "and") + ")"
	}
	if f.CalledFrom != nil {
		text += ", when called from " + lineOf(*f.CalledFrom)
	}
	return text
}

func limitHeader() []string { return []string{"legal up to", "of", "set by", "at"} }

// sizeLimitRows has one for each input, smallest first.
func sizeLimitRows(r result.Scan) (rows [][]string, title string) {
	all := r.Reaches(r.Top == 0)
	title = "Limits"
	if r.Top > 0 && len(all) > r.Top {
		title = fmt.Sprintf("The smallest %d of %s limits (--top 0 gives all)", r.Top, words.Count(int64(len(all))))
		all = all[:r.Top]
	}
	for _, reach := range all {
		at, cause := lineOf(reach.Places[0]), string(reach.Figure)
		if len(reach.Places) > 1 {
			at += fmt.Sprintf(" and %d more", len(reach.Places)-1)
		}
		if reach.Figure == diag.IndexFigure {
			cause = "32-bit index"
		}
		if reach.Cause != nil && reach.Cause.Line > 0 {
			cause += fmt.Sprintf(" (%s:%d)", filepath.Base(reach.Cause.File), reach.Cause.Line)
		}
		rows = append(rows, []string{words.Count(*reach.UpTo), reach.Of, cause, at})
	}
	return rows, title
}

// skippedNotes counts the files that share a reason.
func skippedNotes(r result.Scan) (notes diag.Notes) {
	var reasons []string
	files := map[string][]string{}
	for _, skipped := range r.Skipped {
		if files[skipped.Reason] == nil {
			reasons = append(reasons, skipped.Reason)
		}
		files[skipped.Reason] = append(files[skipped.Reason], skipped.File)
	}
	for _, reason := range reasons {
		notes = append(notes, diag.Note{Message: words.Some(files[reason]) + ": " + reason})
	}
	return notes
}

func scanSummary(r result.Scan) string {
	places := placesOf(r)
	verdicts, severities := map[diag.Verdict]int64{}, map[diag.Severity]int64{}
	var waived int64
	for _, s := range places {
		verdicts[s.Verdict]++
		for _, f := range s.Findings {
			if f.Waived {
				waived++
			} else {
				severities[f.Severity]++
			}
		}
	}
	noun := " launches"
	if len(places) == 1 {
		noun = " launch"
	}
	text := words.Count(int64(len(places))) + noun + " in " + words.Plural(int64(r.Files), "file")
	if counts := verdictCounts(verdicts); counts != "" {
		text += ": " + counts
	}
	var found []string
	for _, severity := range []diag.Severity{diag.SeverityError, diag.SeverityWarning} {
		if severities[severity] > 0 {
			found = append(found, words.Plural(severities[severity], string(severity)))
		}
	}
	text += ". " + cmp.Or(strings.Join(found, ", "), "No fault was found")
	if notes := severities[diag.SeverityNote]; r.Top > 0 && notes > int64(r.Top) {
		text += ", " + words.Plural(notes, "note") + " (--top 0 shows them)"
	}
	if waived > 0 {
		text += ", " + words.Count(waived) + " waived"
	}
	if len(r.Skipped) > 0 {
		text += "; " + words.Plural(int64(len(r.Skipped)), "file") + " skipped"
	}
	return text + "."
}
