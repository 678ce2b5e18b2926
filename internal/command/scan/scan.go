// Package scan finds and judges the launches in source code, and sets aside the findings that a baseline has.
package scan

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/judge"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/input/source/eval"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

const defaultTop = 10

// Run finds and judges the launches that a site stands for.
func Run(ctx context.Context, reader site.Reader, j *judge.Judge, s *site.Site) (r result.Scan, err error) {
	known, notes, err := readBaseline(s.Spec.Baseline)
	if err != nil {
		return r, err
	}
	chosen, err := j.Resolver.Fleets.Choose(&s.Spec)
	if err != nil {
		return r, diag.At(s.Position, err)
	}
	searched, err := reader.Search(ctx, s, eval.ForLimits)
	if err != nil {
		return r, err
	}
	r = result.Scan{
		Envelope: result.NewEnvelope(), Verdict: diag.OK, Passed: true, Strict: s.Spec.Strict.Value,
		Devices: chosen.IDs(), Files: searched.Files, Top: int(s.Spec.Top.OrElse(defaultTop)),
		Sites: []result.ScannedSite{}, Skipped: []result.SkippedFile{},
	}
	if len(searched.Sites)+len(searched.Skipped) == 0 {
		if !s.MayBeEmpty {
			return r, diag.At(s.Position, nothingFound(s, searched.Files))
		}
		r.Assumptions.Add(diag.NothingScanned, "Only the listed launches were checked: %s.", nothingFound(s, searched.Files))
		return r, nil
	}
	assumed, err := j.AssumptionsOfScan(ctx, s, searched.Sites)
	if err != nil {
		return r, err
	}
	r.Assumptions = slices.Concat(assumed, searched.Notes, notes)
	sites := make([]site.Site, len(searched.Sites))
	for i := range sites {
		sites[i] = searched.Sites[i].Site()
	}
	judgements, err := j.Sites(ctx, sites)
	if err != nil {
		return r, err
	}
	for _, skipped := range searched.Skipped {
		r.Skipped = append(r.Skipped, result.SkippedFile(skipped))
		r.Verdict = diag.Unknown
		r.Passed = r.Passed && (!r.Strict || known.hasSkipped(skipped.File))
	}
	repairs, err := repairsOf(ctx, j, s, searched, judgements)
	if err != nil {
		return r, err
	}
	addSites(&r, judgements, known)
	r.Baseline = baselineOf(&r)
	return r, addRepairs(&r, s, searched, judgements, repairs)
}

func nothingFound(s *site.Site, files int) error {
	var paths []string
	for _, place := range s.Scanned {
		paths = append(paths, place.File)
	}
	return fmt.Errorf("no launch was found in %s (%s, without what git ignores)",
		words.Some(paths), words.Plural(int64(files), "source file"))
}

func addSites(r *result.Scan, judgements []*judge.Judgement, known *baseline) {
	for _, judged := range judgements {
		r.Sites = append(r.Sites, scannedSite(judged))
	}
	hidden := known.setAside(judgements, r.Sites)
	for i, judged := range judgements {
		s := &r.Sites[i]
		s.Findings, s.Passed = findingsOf(judged, judged.Findings...), judged.Passes()
		r.Verdict, r.Passed = diag.Worse(r.Verdict, s.Verdict), r.Passed && s.Passed
	}
	if known == nil {
		return
	}
	r.Assumptions.Add(diag.Baseline, "The baseline hides %s.", words.Plural(hidden, "finding"))
	if stale := known.stale(); stale > 0 {
		r.Assumptions.Add(diag.Baseline, "It also has %s that this scan did not find.", words.Count(stale))
	}
}
