package command

import (
	"context"
	_ "embed" // for the starter
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

//go:embed starter.yaml
var starter string

// Init returns a starter launch file, for the devices that were named if there are any, and with the inputs that
// bound the launches in its folder.
func (s *Session) Init(ctx context.Context, asked spec.Spec, file string) (result.Init, error) {
	r := result.Init{Envelope: result.NewEnvelope(), File: file, Text: starter}
	// Without a scan, as in a folder with no code yet, the starter is still of use.
	scanned, _ := s.Scan(ctx, asked, []string{filepath.Dir(file)})
	if ranges := rangesToFillIn(scanned); ranges != "" {
		r.Text = strings.Replace(r.Text, "  #   NAME: 1..LARGEST\n", ranges, 1)
	}
	if !asked.NamesDevice() {
		return r, nil
	}
	chosen, err := s.fleets.Choose(&asked)
	var capabilities, products, lines []string
	for _, device := range chosen.Devices {
		if device.IsProduct {
			products = append(products, device.ID)
		} else {
			capabilities = append(capabilities, device.CC.String())
		}
	}
	if len(capabilities) > 0 {
		lines = append(lines, "cc: ["+strings.Join(capabilities, ", ")+"]")
	}
	if len(products) > 0 {
		lines = append(lines, "gpu: ["+strings.Join(products, ", ")+"]")
	}
	r.Text = strings.Replace(r.Text, "gpu: [t4, a100, rtx-4090]", strings.Join(lines, "\n"), 1)
	return r, err
}

// rangesToFillIn has a line for each input of a warning, and then for those with the smallest limits.
func rangesToFillIn(r result.Scan) string {
	const mostInputs = 12
	var names, lines []string
	add := func(term string, last int64, at diag.Position) {
		for name := range strings.SplitSeq(term, " * ") {
			if formula.IsName(name) && !slices.Contains(names, name) && len(names) < mostInputs {
				names = append(names, name)
				lines = append(lines, fmt.Sprintf("  #   %s: 1..LARGEST  # %s works up to %s at %s\n",
					name, term, words.Count(last), words.Printable(at.WholeLine().Where())))
			}
		}
	}
	for _, s := range r.Sites {
		for _, f := range s.Findings {
			for term, first := range f.At {
				if strings.HasPrefix(f.Rule, "unbounded-") && len(f.At) == 1 && first > 1 {
					add(term, first-1, s.Position)
				}
			}
		}
	}
	for _, reach := range r.Reaches(false) {
		add(reach.Of, *reach.UpTo, reach.Places[0])
	}
	return strings.Join(lines, "")
}
