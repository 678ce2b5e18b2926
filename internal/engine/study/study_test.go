package study

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/input/capture"
	"github.com/gpucfg/gpucfg/internal/model/gain"
	"github.com/gpucfg/gpucfg/internal/model/tie"
	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

func TestAPowerOfTwoWinsOnlyATie(t *testing.T) {
	for us, want := range map[float64]int64{101: 256, 105: 250} {
		timed := func(threads int64, us float64) *search.Candidate {
			return &search.Candidate{Candidate: advisor.Candidate{Block: launch.Dim(threads)}, Measured: tie.Measured(us, us)}
		}
		if got := familiarFirst([]*search.Candidate{timed(250, 100), timed(256, us)})[0].Block.X; got != want {
			t.Errorf("with 256 at %g us the first is %d", us, got)
		}
	}
}

func TestNoCallIsCreditedWithMoreThanTheReplayGained(t *testing.T) {
	s := studyOf(&capture.Launch{Calls: 10, CallUS: 1000})
	s.ReplayedUS = 100
	s.recommend(&search.Candidate{Speedup: gain.Exactly(2)})
	s.noteOtherCalls()
	if s.SavedUS != 500 || len(s.Reasons) != 1 {
		t.Errorf("it saves %g us, because %v", s.SavedUS, s.Reasons)
	}
}

func TestWithoutPTXBothACoveringGridAndTheSameOneAreTried(t *testing.T) {
	shapes := shapesWithoutPTX(&capture.Launch{Shape: capture.Shape{Block: [3]int64{256, 1, 1}, Grid: [3]int64{5, 3, 1}}})
	if got := fmt.Sprint(shapes[0].Block, shapes[0].Grid, shapes[1].Grid); got != "[64 1 1] [20 3 1] [5 3 1]" {
		t.Errorf("got %s", got)
	}
}

func studyOf(l *capture.Launch) *Study {
	return &Study{Site: site.Site{Captured: &site.Captured{Launch: l}}}
}

func TestGridsThatFillTheGPUShareTheirOverlapByTheirTimesAlone(t *testing.T) {
	folder := t.TempDir()
	list := `{"version": 1, "kernels": [{"symbol": "k", "gpu": {"sms": 100}, "launches": [
		{"grid": [90000, 1, 1], "block": [32, 1, 1], "calls": 1, "call_us": 150, "shared": 0.6, "hidden": 1},
		{"grid": [90000, 1, 1], "block": [64, 1, 1], "calls": 1, "call_us": 200, "shared": 0.6, "hidden": 1},
		{"grid": [1, 1, 1], "block": [32, 1, 1], "calls": 1, "call_us": 150, "shared": 0.6, "hidden": 1}]}]}`
	if err := os.WriteFile(filepath.Join(folder, "capture.json"), []byte(list), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := capture.Read(folder)
	if err != nil {
		t.Fatal(err)
	}
	for smallUS, wantSavedUS := range map[float64]float64{4: 90, 140: 60} {
		var p Program
		for i, aloneUS := range []float64{120, 80, smallUS} {
			s := studyOf(c.Kernels[0].Launches[i])
			s.ReplayedUS, s.TimeUS, p.Studies = aloneUS, s.Site.Captured.Launch.TimeUS(), append(p.Studies, s)
		}
		first := p.Studies[0]
		first.recommend(&search.Candidate{Speedup: gain.Exactly(4)})
		p.Settle()
		if math.Abs(first.TimeUS-120) > 1 || math.Abs(first.SavedUS-wantSavedUS) > 1 {
			t.Errorf("beside %g us it takes %g us and saves %g", smallUS, first.TimeUS, first.SavedUS)
		}
	}
}
