package cli

import (
	"github.com/spf13/cobra"

	"github.com/gpucfg/gpucfg/internal/command"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
)

func scanCommand() subcommand {
	return subcommand{
		use:   "scan [PATH...]",
		short: "Find the launches in source code, and say at which size each fails",
		long: `Read the C++, CUDA and Python files in the given paths (default: the working
folder), and turn each launch's grid, block and shared memory into formulas. It
reads each kernel's indices, guards and shared arrays too. It needs no compiler
or GPU, never runs the code, and skips what git ignores.

An error is a launch that fails for every input, or within a range that you
declared (status 1). A warning is a likely bug, such as an unbounded count in
grid.y. Other size limits are listed, smallest first. A launch that cannot be
analysed is unknown, never ok.

Most code wraps a 32-bit index at some size, and much fails on empty input, so
those are only limits. --enable makes warnings of them, and --fix repairs what
is mechanical.

Declare an input's range everywhere with --var, or for one launch with a comment
on or above its line:
  // gpucfg: rows=1..65535
  // gpucfg: allow unbounded-grid: there are at most 128 heads

The scan key of gpucfg.yaml, if there is one, sets defaults for the flags.`,
		example: `  gpucfg scan
  gpucfg scan src --var tokens=1..131072 --gpu t4,h100
  gpucfg scan --from build --format github
  gpucfg scan --enable index-overflow,empty-grid --patch audit.diff
  gpucfg scan --format baseline --output baseline.json
  gpucfg scan --baseline baseline.json --strict`,
		keys: append(spec.Names(spec.ScanGroup, spec.DeviceGroup), "from", "nvcc-flags", "trust", "var", "top", "strict",
			"fix", "patch"),
		args:   cobra.ArbitraryArgs,
		action: does((*command.Session).Scan),
	}
}
