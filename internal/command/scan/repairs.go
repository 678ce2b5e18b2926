package scan

import (
	"context"
	"slices"

	"github.com/gpucfg/gpucfg/internal/command/convert"
	"github.com/gpucfg/gpucfg/internal/engine/judge"
	"github.com/gpucfg/gpucfg/internal/engine/repair"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/result"
)

func asksForRepairs(s *site.Site) bool { return s.Spec.Fix.Value || s.Spec.Patch.IsGiven() }

// repairsOf looks for them only if they are asked for, as each takes another scan.
func repairsOf(ctx context.Context, j *judge.Judge, s *site.Site, searched *site.Searched,
	judgements []*judge.Judgement) ([]repair.Repair, error) {
	if !asksForRepairs(s) {
		return nil, nil
	}
	return repair.Find(ctx, j, searched, judgements)
}

// addRepairs gives findings their edits, and makes those under --fix. The verdict stays that of the code as it was.
func addRepairs(r *result.Scan, s *site.Site, searched *site.Searched, judgements []*judge.Judgement, all []repair.Repair) error {
	edits, err := repair.Edits(all)
	if err != nil {
		return err
	}
	whole, err := convert.NewPatch(searched.Project, edits)
	if err != nil {
		return err
	}
	for _, one := range all {
		scanned := &r.Sites[slices.Index(judgements, one.Judged)]
		isMended := func(f result.Finding) bool {
			return f.Rule == one.Rule && (one.Cause == nil || (f.Cause != nil && *f.Cause == *one.Cause))
		}
		for _, findings := range [][]result.Finding{scanned.Findings, scanned.Known} {
			if at := slices.IndexFunc(findings, isMended); at >= 0 {
				edited := whole.Of(one.Edits)
				findings[at].Edits, findings[at].Lines = edited.Edits, edited.Lines
			}
		}
	}
	r.Repairs, r.SoughtRepairs = len(all), asksForRepairs(s)
	r.Changes, err = whole.Finish(s.Spec.Fix.Value)
	return err
}
