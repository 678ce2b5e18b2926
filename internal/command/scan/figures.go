package scan

import (
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/result"
)

// figures is a finding in numbers and formulas. Unlike a message, those keep their form between releases.
type figures result.BaselineFinding

func figuresOf(s *result.ScannedSite, f result.Finding) figures {
	own := figures{
		File: s.File, Function: s.Function, Kernel: s.Kernel, Rule: f.Rule, Figure: f.Figure,
		Severity: f.Severity, Value: f.Value, Limit: f.Limit, At: slices.Sorted(maps.Values(f.At)),
	}
	for _, formula := range formulasOf(s, f) {
		text := ""
		if formula != nil {
			text = *formula
		}
		own.Formulas = append(own.Formulas, text)
	}
	return own
}

func formulasOf(s *result.ScannedSite, f result.Finding) []*string {
	for axis := range s.Grid {
		if f.Figure == diag.GridFigure(axis) {
			return s.Grid[axis : axis+1]
		}
	}
	switch {
	case f.Figure == diag.ThreadsFigure:
		return s.Block[:]
	case f.Figure == diag.SmemFigure:
		return []*string{s.DynamicSmem}
	case f.Value != nil, f.Rule == "":
		return nil
	}
	return slices.Concat(s.Grid[:], s.Block[:])
}

func (old figures) isSame(now figures) bool {
	return old.covers(now) && old.Severity == now.Severity &&
		slices.Equal(old.At, now.At) && slices.Equal(old.Formulas, now.Formulas)
}

// covers reports whether a finding is an old one, though its inputs may be renamed or followed further.
func (old figures) covers(now figures) bool {
	isWorse := now.Severity.Compare(old.Severity) < 0
	if isWorse || differ(old.Value, now.Value) || differ(old.Limit, now.Limit) {
		return false
	}
	if now.Severity != diag.SeverityError {
		return true
	}
	return slices.Equal(old.At, now.At) && slices.EqualFunc(old.Formulas, now.Formulas, mayBeEqual)
}

func differ(a, b *big.Int) bool { return a != nil && b != nil && a.Cmp(b) != 0 }

func mayBeEqual(a, b string) bool { return a == b || !isNumeral(a) || !isNumeral(b) }

func isNumeral(formula string) bool {
	_, err := strconv.ParseInt(formula, 10, 64)
	return err == nil
}
