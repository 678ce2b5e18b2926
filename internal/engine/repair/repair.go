// Package repair makes the mechanical repairs of what a scan has found, and keeps those that a new scan bears out.
package repair

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/edit/rewrite"
	"github.com/gpucfg/gpucfg/internal/engine/judge"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/eval"
	"github.com/gpucfg/gpucfg/internal/rules"
)

// Repair is the edits for the finding of one rule.
type Repair struct {
	Judged *judge.Judgement
	Rule   string
	// Cause is that of the first wrap that they mend. Others of the launch may be left.
	Cause *diag.Position
	Edits []patch.Edit
}

// Edits returns those of some repairs, merged.
func Edits(all []Repair) ([]patch.Edit, error) {
	var lists [][]patch.Edit
	for _, r := range all {
		lists = append(lists, r.Edits)
	}
	return patch.Merge(lists...)
}

// Find takes the judgements of all the sites that were searched, in their order, and the findings to repair.
func Find(ctx context.Context, j *judge.Judge, searched *site.Searched, before []*judge.Judgement) ([]Repair, error) {
	const mostScans = 5
	all := draft(rewrite.Editor{Project: searched.Project}, before)
	original := byPlace(before)
	for range mostScans {
		if len(all) == 0 {
			break
		}
		after, err := rescan(ctx, j, searched, all)
		if err != nil {
			return nil, err
		}
		failed := failures(all, original, byPlace(after))
		if !slices.Contains(failed, true) {
			return all, nil
		}
		var kept []Repair
		for i, r := range all {
			if !failed[i] {
				kept = append(kept, r)
			}
		}
		all = kept
	}
	return nil, nil
}

func draft(editor rewrite.Editor, all []*judge.Judgement) (repairs []Repair) {
	for _, judged := range all {
		for _, f := range judged.Findings {
			isDrafted := slices.ContainsFunc(repairs, func(r Repair) bool { return r.Judged == judged && r.Rule == f.Rule })
			if f.Waiver != nil || f.Severity == diag.SeverityNote || isDrafted {
				continue
			}
			edits, err := editsFor(editor, judged, f)
			if err != nil || len(edits) == 0 {
				continue // Its finding still says in words what to do.
			}
			more := append(slices.Clip(repairs), Repair{judged, f.Rule, f.Cause, edits})
			if _, err := Edits(more); err == nil {
				repairs = more
			}
		}
	}
	return repairs
}

func editsFor(editor rewrite.Editor, judged *judge.Judgement, f diag.Finding) ([]patch.Edit, error) {
	place, l := &judged.Site.Written.Place, judged.Written
	// Only widening is the same for every branch.
	isOnlyBranch := len(place.Launches) == 1
	switch {
	case f.Rule == rules.IndexOverflow:
		return widen(editor, judged, f)
	case f.Rule == rules.EmptyGrid && isOnlyBranch:
		return editor.SkipEmpty(place, judged.Emptied)
	case f.Rule == rules.Coverage && isOnlyBranch:
		for _, floor := range l.Floors {
			if f.Figure == diag.GridFigure(floor.Axis) && !floor.IsCeiled && checksCount(l, floor) {
				return editor.RoundUp(place, floor.At)
			}
		}
	}
	return nil, nil
}

// widen mends one wrap, and with it as many of the launch's others as it can.
func widen(editor rewrite.Editor, judged *judge.Judgement, first diag.Finding) ([]patch.Edit, error) {
	if first.Cause == nil {
		return nil, nil
	}
	places := judged.Narrow[*first.Cause]
	edits, err := editor.Widen(places, &judged.Written.Kernel)
	for _, f := range judged.Findings {
		if len(edits) == 0 || f.Rule != rules.IndexOverflow || f.Cause == nil || *f.Cause == *first.Cause {
			continue
		}
		more := slices.Concat(places, judged.Narrow[*f.Cause])
		if wider, err := editor.Widen(more, &judged.Written.Kernel); err == nil {
			places, edits = more, wider
		}
	}
	return edits, err
}

// checksCount reports whether the kernel holds every access below the count that a side of the grid divides.
func checksCount(l *source.Launch, floor source.Floor) bool {
	return l.Guarded[floor.Axis] && slices.ContainsFunc(l.Hazards, func(h source.Hazard) bool {
		return h.Kind == source.ShortGrid && h.Axis == floor.Axis && h.Value.Same(floor.Count)
	})
}

func rescan(ctx context.Context, j *judge.Judge, searched *site.Searched, all []Repair) ([]*judge.Judgement, error) {
	edits, err := Edits(all)
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for _, path := range patch.Files(edits) {
		text, err := searched.Project.Text(path)
		if err != nil {
			return nil, err
		}
		texts[path] = patch.Apply(path, text.Text, edits)
	}
	found, err := eval.Find(ctx, searched.Project.WithTexts(texts), eval.ForLimits)
	if err != nil {
		return nil, err
	}
	var sites []site.Site
	for _, place := range found.Sites {
		// No edit adds a line, so what the comments declare stays with the line.
		at := slices.IndexFunc(searched.Sites, func(w site.Written) bool { return w.Position.WholeLine() == place.Position.WholeLine() })
		if at >= 0 {
			w := searched.Sites[at]
			w.Place = place
			sites = append(sites, w.Site())
		}
	}
	return j.Sites(ctx, sites)
}

// line is what a scan says of the launches on one.
type line struct {
	// files has the launch's own and its kernels'.
	files, rules []string
	launches     string
	grids        string
	// wraps are the lines on which an index does.
	wraps []diag.Position
}

func (l line) stillHas(r Repair) bool {
	if r.Rule == rules.IndexOverflow {
		return slices.Contains(l.wraps, r.Cause.WholeLine())
	}
	return slices.Contains(l.rules, r.Rule)
}

func byPlace(all []*judge.Judgement) map[diag.Position]line {
	lines := map[diag.Position]line{}
	for _, judged := range all {
		at, l := judged.Site.Position.WholeLine(), judged.Written
		own := lines[at]
		own.files = append(own.files, at.File, l.Kernel.File)
		own.launches += fmt.Sprint(l.Kernel.Name, l.Block, l.DynamicSmem, l.IsRuledOut)
		own.grids += fmt.Sprint(l.Grid)
		for _, f := range judged.Findings {
			own.rules = append(own.rules, f.Rule)
			if f.Rule == rules.IndexOverflow && f.Cause != nil {
				own.wraps = append(own.wraps, f.Cause.WholeLine())
			}
		}
		lines[at] = own
	}
	return lines
}

// failures marks the repairs whose finding is left, and those that may have changed a launch in any other way.
func failures(all []Repair, before, after map[diag.Position]line) []bool {
	failed := make([]bool, len(all))
	for at, old := range before {
		now, roundsUp := after[at], false
		for i, r := range all {
			if r.Judged.Site.Position.WholeLine() == at {
				failed[i], roundsUp = failed[i] || now.stillHas(r), roundsUp || r.Rule == rules.Coverage
			}
		}
		hasNewFinding := slices.ContainsFunc(now.rules, func(rule string) bool { return !slices.Contains(old.rules, rule) })
		if !hasNewFinding && now.launches == old.launches && (roundsUp || now.grids == old.grids) {
			continue
		}
		for i, r := range all {
			failed[i] = failed[i] || slices.ContainsFunc(r.Edits, func(e patch.Edit) bool { return slices.Contains(old.files, e.File) })
		}
	}
	return failed
}
