package preflight_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/preflight"
)

func device(name string) devices.Device {
	db, err := devices.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	found, err := db.ByName(name)
	if err != nil {
		log.Fatal(err)
	}
	return found[0]
}

func ExampleCheck() {
	report, err := preflight.Check(context.Background(), preflight.Request{
		Device:  device("t4"),
		Launch:  launch.Launch{Grid: launch.Dim(3906), Block: launch.Dim(256)},
		Problem: launch.Problem{Extent: []int64{1_000_000}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict, report.Findings[0].Rule)
	// Output: wrong coverage
}

func ExampleSuggest() {
	ptx, err := os.ReadFile("../../testdata/sweeps/fragile.ptx")
	if err != nil {
		log.Fatal(err)
	}
	advice, err := preflight.Suggest(context.Background(), preflight.Request{
		Device:  device("h100-sxm"),
		Problem: launch.Problem{Extent: []int64{16 << 20}},
		Code:    preflight.Code{PTX: ptx, Kernel: "sturdy"},
	}, 1)
	if err != nil {
		log.Fatal(err)
	}
	best := advice.Candidates[0].Outcomes[0].Launch
	fmt.Println(best.Block.Count() * best.Grid.Count())
	// Output: 16777216
}
