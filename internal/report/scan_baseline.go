package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/result"
)

// writeBaseline gives each finding a line of its own, so that a change to one is a change to a line.
func writeBaseline(out io.Writer, r result.Scan) error {
	text := func(v any) string {
		encoded, _ := json.Marshal(v) // It holds only strings and numbers.
		return string(encoded)
	}
	var findings, files []string
	for _, f := range r.Baseline.Findings {
		findings = append(findings, "\n  "+text(f))
	}
	for _, file := range slices.Sorted(maps.Keys(r.Baseline.NotOK)) {
		files = append(files, "\n  "+text(file)+": "+text(r.Baseline.NotOK[file]))
	}
	_, err := fmt.Fprintf(out, "{\"baseline\": %d,\n\"findings\": [%s],\n\"not_ok\": {%s},\n\"skipped\": %s}\n", result.BaselineVersion,
		strings.Join(findings, ","), strings.Join(files, ","), text(append([]string{}, r.Baseline.Skipped...)))
	return err
}
