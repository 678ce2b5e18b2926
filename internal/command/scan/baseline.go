package scan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/judge"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/textfile"
)

const maxBaselineBytes = 256 << 20

// baseline is what an earlier scan found. Its methods allow nil, which knows nothing.
type baseline struct {
	// unused has the old findings that no finding of this scan has matched yet.
	unused  map[identity][]figures
	skipped []string
}

// identity is what stays the same when lines move. One with no rule stands for a site that was not ok.
type identity struct {
	function, kernel, rule string
	figure                 diag.Figure
}

func (f figures) identity() identity { return identity{f.Function, f.Kernel, f.Rule, f.Figure} }

// readBaseline lets a launch file name one that is yet to be written, as by 'gpucfg scan --format baseline > FILE'.
func readBaseline(file spec.Value[string]) (_ *baseline, notes diag.Notes, _ error) {
	if !file.IsGiven() {
		return nil, nil, nil
	}
	text, err := textfile.Read(file.Value, maxBaselineBytes)
	isEmpty := err == nil && len(bytes.TrimSpace(text)) == 0
	if file.IsFile() && (isEmpty || errors.Is(err, fs.ErrNotExist)) {
		notes.Add(diag.Baseline, "There is no baseline yet; write it with 'gpucfg scan --format baseline --output %s'.", file.Value)
		return nil, notes, nil
	}
	if err != nil {
		return nil, nil, file.Errorf("%w", err)
	}
	stored, err := parseBaseline(text)
	if err != nil {
		return nil, nil, file.Errorf("%s %w", file.Value, err)
	}
	b := &baseline{unused: map[identity][]figures{}}
	for _, one := range stored {
		b.add(one)
	}
	return b, nil, nil
}

// parseBaseline takes the short form, or the JSON of a scan or of a check.
func parseBaseline(text []byte) (all []result.Baseline, _ error) {
	var version struct{ Baseline int }
	var short result.Baseline
	var stored struct {
		result.Scan
		Scans []result.Scan
	}
	switch err := json.Unmarshal(text, &version); {
	case version.Baseline > result.BaselineVersion:
		return nil, fmt.Errorf("is a baseline of version %d, and this gpucfg reads up to %d", version.Baseline, result.BaselineVersion)
	case version.Baseline > 0 && json.Unmarshal(text, &short) == nil:
		return []result.Baseline{short}, nil
	case err != nil || json.Unmarshal(text, &stored) != nil || (stored.Sites == nil && stored.Scans == nil):
		return nil, errors.New("is not the output of 'gpucfg scan --json' or '--format baseline'")
	case stored.Schema != result.Schema:
		return nil, fmt.Errorf("has schema %d, and this gpucfg reads %d", stored.Schema, result.Schema)
	}
	for _, scan := range append(stored.Scans, stored.Scan) {
		all = append(all, baselineOf(&scan))
	}
	return all, nil
}

func baselineOf(scan *result.Scan) result.Baseline {
	b := result.Baseline{Version: result.BaselineVersion, NotOK: map[string][][2]string{}}
	for _, skipped := range scan.Skipped {
		b.Skipped = append(b.Skipped, skipped.File)
	}
	for _, s := range scan.Sites {
		if s.Verdict != diag.OK {
			b.NotOK[s.File] = append(b.NotOK[s.File], [2]string{s.Function, s.Kernel})
		}
		for _, f := range slices.Concat(s.Findings, s.Known) {
			if !f.Waived {
				b.Findings = append(b.Findings, result.BaselineFinding(figuresOf(&s, f)))
			}
		}
	}
	return b
}

func (b *baseline) add(stored result.Baseline) {
	b.skipped = append(b.skipped, stored.Skipped...)
	for _, file := range slices.Sorted(maps.Keys(stored.NotOK)) {
		for _, launch := range stored.NotOK[file] {
			stored.Findings = append(stored.Findings, result.BaselineFinding{File: file, Function: launch[0], Kernel: launch[1]})
		}
	}
	for _, f := range stored.Findings {
		key := figures(f).identity()
		b.unused[key] = append(b.unused[key], figures(f))
	}
}

// setAside moves the known findings of each judgement to its site's Known, and counts them. Those that have not changed
// at all choose first, so that of several in a function the added one is new.
func (b *baseline) setAside(judgements []*judge.Judgement, sites []result.ScannedSite) (count int64) {
	if b == nil {
		return 0
	}
	for _, matches := range []func(old, now figures) bool{figures.isSame, figures.covers} {
		for i, judged := range judgements {
			judged.Findings = slices.DeleteFunc(judged.Findings, func(found diag.Finding) bool {
				f := findingsOf(judged, found)[0]
				isKnown := !f.Waived && b.take(&sites[i], f, matches)
				if isKnown {
					sites[i].Known = append(sites[i].Known, f)
					count++
				}
				return isKnown
			})
		}
	}
	for i, judged := range judgements {
		judged.MayBeUnknown = judged.Verdict != diag.OK && b.take(&sites[i], result.Finding{}, figures.covers)
	}
	return count
}

// take uses up one finding, so that a copy of a known launch is new.
func (b *baseline) take(s *result.ScannedSite, f result.Finding, matches func(old, now figures) bool) bool {
	now := figuresOf(s, f)
	key := now.identity()
	at := slices.IndexFunc(b.unused[key], func(old figures) bool { return old.File == s.File && matches(old, now) })
	if at < 0 {
		at = slices.IndexFunc(b.unused[key], func(old figures) bool {
			return isSameFile(old.File, s.File) && matches(old, now)
		})
	}
	if at >= 0 {
		b.unused[key] = slices.Delete(b.unused[key], at, at+1)
	}
	return at >= 0
}

// stale counts the findings that were not seen again.
func (b *baseline) stale() (count int64) {
	for key, unused := range b.unused {
		if key.rule != "" {
			count += int64(len(unused))
		}
	}
	return count
}

func (b *baseline) hasSkipped(file string) bool {
	return b != nil && slices.ContainsFunc(b.skipped, func(old string) bool { return isSameFile(old, file) })
}

// isSameFile allows a scan to be run from another folder or system: one path may be the end of the other.
func isSameFile(a, b string) bool {
	rooted := func(file string) string { return path.Clean("/" + strings.ReplaceAll(file, `\`, "/")) }
	return strings.HasSuffix(rooted(a), rooted(b)) || strings.HasSuffix(rooted(b), rooted(a))
}
