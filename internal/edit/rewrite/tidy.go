package rewrite

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/cpp"
)

// Tidy returns the edits that delete the local variables whose last use some edits to a launch's function remove.
func (e Editor) Tidy(place *source.Place, edits []patch.Edit) (more []patch.Edit) {
	c, err := findCall(e.Project, place)
	if err != nil || c.file.IsPython {
		return nil
	}
	owned := e.ownedBy([]*call{c}, false)
	// A value names only earlier variables, so one pass from the end finds all.
	for at := len(c.tokens) - 1; at >= 0; at-- {
		if !c.isName(at) || !c.declares(at) {
			continue
		}
		v := c.variableAt(at)
		if v == nil || len(v.uses) == 0 || owned.hidden[v.name] || !c.losesAllUses(v, slices.Concat(edits, more)) {
			continue
		}
		if deletion, isAlone := owned.deleting(v); isAlone && !owned.hasUnparsedUse(v) {
			if _, err := patch.Merge(edits, more, []patch.Edit{deletion}); err == nil {
				more = append(more, deletion)
			}
		}
	}
	return more
}

func (f *function) losesAllUses(v *variable, edits []patch.Edit) bool {
	start, end := f.file.Span(f.of(v.scope))
	for _, e := range edits {
		if e.File == f.file.Path && start <= e.Start && e.Start <= end && countWord(cpp.Tokens(e.Text), v.name) > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(v.uses, func(use int) bool {
		at := f.file.Offset(&f.tokens[use])
		replacesIt := func(e patch.Edit) bool { return e.File == f.file.Path && e.Start <= at && at < e.End }
		return !slices.ContainsFunc(edits, replacesIt)
	})
}

// deleting removes the lines of a declaration that has them to itself, and does nothing else.
func (o *ownership) deleting(v *variable) (_ patch.Edit, isAlone bool) {
	statement := o.statement(v.declared)
	start, end := o.file.Span(o.of(statement))
	text := o.file.Text
	first := strings.LastIndexByte(text[:start], '\n') + 1
	rest, _, hasEnd := strings.Cut(text[end:], "\n")
	isAlone = hasEnd && strings.TrimSpace(text[first:start]+rest) == "" && !strings.Contains(text[start:end], "#")
	isPlain := len(v.sets) == 1 && len(o.items(statement)) == 1 && !o.isInStatementWithEffects(statement) &&
		!o.dropsEffects(v.sets[0].value, "")
	return patch.Edit{File: o.file.Path, Start: first, End: end + len(rest) + 1}, isAlone && isPlain
}
