package advisor_test

import (
	"context"
	"fmt"

	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gpu(name string) devices.Device { return must(must(devices.Builtin()).ByName(name))[0] }

func ExampleSuggest() {
	advice := must(advisor.Suggest(context.Background(), advisor.Request{
		Targets: []advisor.Target{{Device: gpu("rtx-3090"), Problem: launch.Problem{Extent: []int64{16_000_000}}}},
		Kind:    sim.Stream,
	}))
	best := advice.Candidates[0]
	fmt.Println("block", best.Block, "grid", best.Outcomes[0].Launch.Grid)
	// Output: block 256 grid 62500
}

func ExampleSuggest_nothingLegal() {
	advice := must(advisor.Suggest(context.Background(), advisor.Request{
		Targets: []advisor.Target{
			{Device: gpu("t4"), Problem: launch.Problem{Extent: []int64{3e9}, IndexType: launch.Int32}},
		},
	}))
	fmt.Println(len(advice.Candidates), advice.Obstacles[0].Code)
	// Output: 0 index-overflow
}
