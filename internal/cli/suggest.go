package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpucfg/gpucfg/internal/command"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/report"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

func suggestCommand() subcommand {
	return subcommand{
		use:   "suggest [PATH...]",
		short: "Recommend a grid and block, and say why",
		long: `Try block shapes, drop those that are illegal or wrong, and rank the rest by
simulated time. With several devices, or a --var list of sizes, it picks the
block with the smallest worst-case loss.

With source files or folders, it builds the kernel of every launch in them with
nvcc, and shows the edits that are proved and faster. --fix makes those.

With PTX or a .cu file in --from, it runs the kernel on the CPU with each shape,
and lists only launches that give the same results as --current. Without
--current, it infers a reference launch from --n, or exits with status 2.

With --define or --max-regs, it builds each variant and compares its results
with the first on the CPU. Template instances in a binary are compared likewise.

With a launch file or --launch, it chooses a new block for that launch, and a
new grid if the launch has n. With a folder from 'gpucfg run --capture' and no
--launch, it covers all of the program's kernels.

Every flag is optional. The output lists what was assumed.`,
		example: `  gpucfg suggest --cc 8.6 --n 16000000
  gpucfg suggest . --gpu rtx-4090 --fix
  gpucfg suggest src --gpu t4,h100 --fail-above 1.5 --format github
  gpucfg suggest --gpu l4 --from app --kernel blur --current 16x16@240x135
  gpucfg suggest --gpu h100-sxm --from blur.ptx --kernel blur --n 3840x2160
  gpucfg suggest --gpu l4 --from t.cu --n 1M --define B=64,256 --block B
  gpucfg suggest --gpu t4,a100 --n 4000x3000 --work stencil --regs 40
  gpucfg suggest --gpu h100-sxm --n 1e9 --grid-stride --lang numba
  gpucfg suggest --gpu l4 --var s=1k,1M,1G --n s --format header`,
		keys: append(spec.Names(spec.DeviceGroup, spec.ProblemGroup, spec.LaunchGroup, spec.KernelGroup, spec.VariantGroup,
			spec.EditGroup),
			"exclude", "baseline", "current", "block-rule", "candidates", "top", "measured", "kernels", "var", "when", "lang", "prefix"),
		args: cobra.ArbitraryArgs,
		action: action{
			run: func(s *command.Session, ctx context.Context, asked spec.Spec, files []string) (result.Result, error) {
				return suggest(ctx, s, asked, files)
			},
			formats: append(report.FormatsOf[result.Suggest](), "markdown", "html", "github", "sarif"),
		},
	}
}

// suggest advises on one launch, on all those in some source, or on every kernel of a capture.
func suggest(ctx context.Context, s *command.Session, asked spec.Spec, files []string) (result.Result, error) {
	format := strings.ToLower(asked.Format.OrElse("text"))
	isSource, isWhole := command.IsAboutSource(&asked, files), command.IsAboutWholeCapture(&asked, files)
	switch {
	case isSource && slices.Contains(report.FormatsOf[result.Advice](), format):
		return s.Advise(ctx, asked, files)
	case len(files) > 1:
		return nil, fmt.Errorf("suggest takes several paths only if all are source and no flag describes one launch, "+
			"but got %s; put a value with spaces, such as a GPU's name, in quotes", words.Some(files))
	case isWhole && slices.Contains(report.FormatsOf[result.Run](), format):
		return s.SuggestAll(ctx, asked, files)
	case !isWhole && slices.Contains(report.FormatsOf[result.Suggest](), format):
		return s.Suggest(ctx, asked, files)
	case isWhole:
		return nil, asked.Format.Errorf("%s is for one launch; choose it with --launch", format)
	}
	return nil, asked.Format.Errorf("%s is for source code or a whole capture; for one launch use 'gpucfg explain'", format)
}
