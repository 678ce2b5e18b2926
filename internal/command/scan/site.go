package scan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/command/convert"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/judge"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/result"
)

// scannedSite describes a launch as it is written, without its findings.
func scannedSite(judged *judge.Judgement) result.ScannedSite {
	w, l := judged.Site.Written, judged.Written
	s := result.ScannedSite{
		Position: w.Position, Kernel: l.Kernel.Name, Function: w.Function, Form: string(w.Form),
		DynamicSmem: textOf(l.DynamicSmem), Verdict: judged.Verdict,
		Inputs: []result.SiteInput{}, Limits: []result.SiteLimit{}, Unbounded: append([]diag.Figure{}, judged.Unbounded...),
	}
	for axis := range l.Grid {
		s.Grid[axis], s.Block[axis] = textOf(l.Grid[axis]), textOf(l.Block[axis])
	}
	if l.IsRuledOut {
		s.When = "0"
	} else if !l.When.Same(formula.Const(1)) {
		s.When = l.When.String()
	}
	for _, in := range judged.Inputs {
		from := "assumed"
		if in.IsDeclared {
			from = "declared"
		} else if in.IsBounded {
			from = "source"
		}
		s.Inputs = append(s.Inputs, result.SiteInput{Name: in.Name, Text: in.Text, Range: rangeText(in.Domain), RangeFrom: from})
	}
	for _, limit := range judged.Limits {
		own := result.SiteLimit{Rule: limit.Rule, Figure: limit.Figure, Of: limit.Of, IsSize: limit.IsSize, Message: limit.String()}
		own.IsAudit, own.Cause = limit.IsAudit, limit.At
		if limit.IsLeast {
			own.From = &limit.Value
		} else {
			own.UpTo = &limit.Value
		}
		s.Limits = append(s.Limits, own)
	}
	return s
}

func findingsOf(judged *judge.Judgement, all ...diag.Finding) []result.Finding {
	libraries := map[source.Form]diag.Library{source.Triton: diag.Triton, source.CuPy: diag.CuPy}
	return convert.Findings(libraries[judged.Site.Written.Form], all...)
}

func textOf(e *formula.Expr) *string {
	if e == nil {
		return nil
	}
	return new(e.String())
}

// rangeText writes a domain as --var takes it.
func rangeText(d formula.Domain) string {
	switch {
	case d.Low == d.High:
		return strconv.FormatInt(d.Low, 10)
	case d.List != nil:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(d.List), "[]"), " ", ",")
	}
	return fmt.Sprintf("%d..%d", d.Low, d.High)
}
