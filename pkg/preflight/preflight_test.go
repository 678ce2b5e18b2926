package preflight_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"

	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/preflight"
)

func TestMessagesNameNoFlags(t *testing.T) {
	ptx, err := os.ReadFile("../../testdata/sweeps/fragile.ptx")
	if err != nil {
		t.Fatal(err)
	}
	kernels := []string{"", "missing"}
	for _, match := range regexp.MustCompile(`\.entry (\w+)`).FindAllSubmatch(ptx, -1) {
		kernels = append(kernels, string(match[1]))
	}
	random, verdicts := rand.New(rand.NewPCG(1, 2)), map[preflight.Verdict]bool{}
	pick := func(values ...int64) int64 { return values[random.IntN(len(values))] }
	for i := range 120 {
		request := preflight.Request{
			Device: device([]string{"t4", "9.0"}[i%2]),
			Launch: launch.Launch{
				Grid: launch.Dim(pick(0, 8, 400), pick(1, 1, 70000)), Block: launch.Dim(pick(48, 256, 2048)),
				DynamicSmem: pick(0, 0, 1<<16, -1), Cooperative: i%7 == 0,
			},
			Problem: launch.Problem{Extent: []int64{pick(1000, 1<<33)}[:pick(0, 1, 1)]},
		}
		if i%3 > 0 {
			request.Code = preflight.Code{
				PTX:    ptx,
				Kernel: kernels[random.IntN(len(kernels))],
				Args:   []string{"", "", "", "9=1"}[i%4],
			}
		}
		report, checkErr := preflight.Check(t.Context(), request)
		advice, suggestErr := preflight.Suggest(t.Context(), request, 1)
		verdicts[report.Verdict] = true
		text := fmt.Sprint(report, checkErr, advice, suggestErr)
		if flag := regexp.MustCompile(`.{0,80}--\w.{0,40}`).FindString(text); flag != "" {
			t.Error(flag)
		}
	}
	if !verdicts[preflight.OK] || !verdicts[preflight.Wrong] || !verdicts[preflight.Refused] {
		t.Errorf("the requests reach only %v", verdicts)
	}
}
