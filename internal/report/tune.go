package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/words"
)

func (p *page) tune(r result.Tune) {
	if r.Best == nil {
		p.paragraph(bad, "No shape of %s was timed on %s.", r.Kernel.Name, r.GPU.Name)
	} else {
		p.tuneAnswer(r)
	}
	p.remarks("No launch is legal", r.Obstacles)
	var wrong diag.Notes
	var rows [][]string
	for _, s := range r.Shapes {
		if s.IsWrong() {
			wrong = append(wrong, diag.Note{Message: fmt.Sprintf("%s %s: %s.", size(s.Block), s.Status, s.Detail)})
		} else if s.IsUsable() {
			rows = append(rows, timedCells(s, *r.Best.TimeUS))
		}
	}
	if len(rows) > 0 {
		p.heading(fmt.Sprintf("%d timed, of %s (~ is a tie)", len(rows), words.Plural(int64(r.Safe), "safe shape")))
		p.table("rrrrrrl", []string{"block", "grid", "measured", "spread", "loss", "predicted", ""}, rows)
	}
	p.remarks("Never use", wrong)
	if at := slices.IndexFunc(r.Shapes, func(s result.TimedShape) bool { return s.IsReference }); len(rows) > 0 {
		p.remarks(
			"Method",
			diag.Notes{
				{Message: r.Method.Description},
				{Message: "Results were compared with those of block " + size(r.Shapes[at].Block) + "."},
			},
		)
	}
	p.remarks("Assumed", r.Assumptions)
}

func (p *page) tuneAnswer(r result.Tune) {
	best, soFar := r.Best, ""
	if r.Stopped != "" {
		soFar = ", of the shapes timed before the measuring stopped"
	}
	p.paragraph(
		good,
		"Block %s, grid %s is the fastest for %s on %s%s: %s.",
		size(best.Block),
		size(best.Grid),
		r.Kernel.Name,
		r.GPU.Name,
		soFar,
		words.Duration(*best.TimeUS),
	)
	for _, s := range r.Shapes {
		subject := map[string]string{result.YoursRole: "Your block", result.UsualRole: "The usual block"}[s.Role]
		switch {
		case subject == "" || !s.IsUsable():
		case s.Block == best.Block && s.Grid == best.Grid:
			p.paragraph(plain, "That is %s.", strings.ToLower(subject))
		case s.Tied:
			p.paragraph(plain, "%s, %s, is tied with it.", subject, size(s.Block))
		default:
			p.paragraph(plain, "%s, %s, takes %.2f times as long.", subject, size(s.Block), *s.TimeUS / *best.TimeUS)
		}
	}
}

func timedCells(s result.TimedShape, fastestUS float64) []string {
	loss, spread := lossText(*s.TimeUS/fastestUS), "-"
	if s.Tied {
		loss = "~"
	}
	if s.Rounds > 1 {
		spread = fmt.Sprintf("%.1f%%", 100*(*s.MaxUS-*s.MinUS) / *s.TimeUS)
	}
	return []string{
		size(s.Block),
		size(s.Grid),
		words.Duration(*s.TimeUS),
		spread,
		loss,
		words.Duration(s.PredictedUS),
		s.Role,
	}
}

// writeTimes writes the shapes that can be used, as in testdata/sweeps/times.csv.
func writeTimes(out io.Writer, r result.Tune) error {
	rows := [][]string{strings.Fields("case block grid regs static_smem dynamic_smem blocks_per_sm us us_min us_max")}
	sides := func(d result.Dims) string { return fmt.Sprintf("%dx%dx%d", d[0], d[1], d[2]) }
	for _, s := range r.Shapes {
		if !s.IsUsable() {
			continue
		}
		// A spreadsheet would run a cell that starts as a formula does.
		row := []string{strings.TrimLeft(words.Printable(r.CaseName()), "=+-@"), sides(s.Block), sides(s.Grid)}
		for _, count := range []int64{r.Kernel.Regs, r.Kernel.StaticSmem, s.DynamicSmem, s.BlocksPerSM} {
			row = append(row, strconv.FormatInt(count, 10))
		}
		for _, us := range []float64{*s.TimeUS, *s.MinUS, *s.MaxUS} {
			row = append(row, strconv.FormatFloat(us, 'f', 3, 64))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(out).WriteAll(rows)
}

func (p *page) attached(all []result.AttachedGPU) {
	for _, gpu := range all {
		p.paragraph(
			strong,
			"local:%d is %s (%s): cc %s, %d SMs, driver for CUDA %s",
			gpu.Ordinal,
			gpu.Name,
			gpu.ID,
			gpu.CC,
			gpu.SMs,
			gpu.Driver,
		)
		var rows [][]string
		for _, d := range gpu.Differences {
			rows = append(rows, []string{d.Figure, words.Count(d.Driver), words.Count(d.Database)})
		}
		switch {
		case len(rows) > 0:
			p.table("lrr", []string{"differs in", "driver", "database"}, rows)
		case gpu.Known:
			p.item(good, "  ", "Its limits and figures match the database.")
		}
		if !gpu.Known {
			p.item(plain, "  ", gpu.Assumptions[0].Message)
		}
	}
	p.blank()
	p.paragraph(plain, "--format yaml prints entries for --device-file.")
}
