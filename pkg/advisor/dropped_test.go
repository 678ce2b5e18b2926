package advisor_test

import (
	"strings"
	"testing"

	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

func TestDroppedGivesReasonsAndNamesNoFlags(t *testing.T) {
	db, err := devices.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	t4, _ := db.ByName("t4")
	advice, err := advisor.Suggest(t.Context(), advisor.Request{
		Targets: []advisor.Target{{Device: t4[0], Problem: launch.Problem{Extent: []int64{1 << 20}}}},
		Shapes: []advisor.Shape{
			{Block: launch.Dim(256)},
			{Block: launch.Dim(2048)},
			{Block: launch.Dim(64), Grid: launch.Given(launch.Dim(1))},
		},
	})
	if err != nil || len(advice.Dropped) != 2 || advice.Refusals[0].Shape.Block != launch.Dim(2048) {
		t.Fatalf("%+v, %v", advice, err)
	}
	for i, want := range []string{"2048 threads, the limit is 1024", "1,048,576"} {
		if got := advice.Dropped[i].Message; !strings.Contains(got, want) || strings.Contains(got, "--") {
			t.Errorf("%q lacks %q, or names a flag", got, want)
		}
	}
}
