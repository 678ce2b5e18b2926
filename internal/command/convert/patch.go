package convert

import (
	"fmt"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/input/source/project"
	"github.com/gpucfg/gpucfg/internal/result"
)

// Patch is some merged edits, with the files that they are for.
type Patch struct {
	edits []patch.Edit
	files []*patch.File
}

// NewPatch reads the files as they are saved. It fails if one is no longer what was scanned.
func NewPatch(p *project.Project, edits []patch.Edit) (*Patch, error) {
	all := &Patch{edits: edits}
	for _, path := range patch.Files(all.edits) {
		text, err := p.Text(path)
		if err != nil {
			return nil, err
		}
		file, err := patch.Open(path, text.Text)
		if err != nil {
			return nil, diag.Unable(err)
		}
		all.files = append(all.files, file)
	}
	return all, nil
}

// Of returns some of its edits.
func (p *Patch) Of(edits []patch.Edit) result.Edited {
	edited := result.Edited{Edits: []result.Edit{}}
	for _, file := range p.files {
		saved := file.AsSaved(edits)
		for _, e := range saved {
			edited.Edits = append(edited.Edits, result.Edit(e))
		}
		if saved != nil {
			edited.Lines = append(edited.Lines, changedLines(file.Diff(edits, 0))...)
		}
	}
	return edited
}

// changedLines drops the heads of a diff of one file.
func changedLines(diff string) (lines []string) {
	const headLines = 2
	for _, line := range strings.Split(diff, "\n")[headLines:] {
		if strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") {
			lines = append(lines, strings.ToValidUTF8(strings.TrimRight(line, "\r"), "\ufffd"))
		}
	}
	return lines
}

// Finish returns all the edits as a diff, and makes them if that is asked.
func (p *Patch) Finish(fixes bool) (changes result.Changes, err error) {
	const contextLines = 3
	for _, file := range p.files {
		changes.Diff += file.Diff(p.edits, contextLines)
	}
	if !fixes || p.files == nil {
		return changes, nil
	}
	if err := patch.Write(p.files, p.edits); err != nil {
		return changes, diag.Unable(fmt.Errorf("no file was edited: %w", err))
	}
	changes.Fixed = true
	return changes, nil
}
