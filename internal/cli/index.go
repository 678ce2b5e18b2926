package cli

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/app"
	"github.com/gpucfg/gpucfg/internal/spec"
)

func indexCommand() command {
	return command{
		use:   "index",
		short: "Map a thread to its element, or an element to its thread",
		long: `Show which element a thread gets, or which thread gets an element, with its
thread ID, warp and lane, and the formulas. Small grids are drawn.

Coordinates count from 0, x first, and omitted ones are 0. With --n it also
gives the row-major offset and says whether the element is in range. The layout
is flat for a one-axis --n, and otherwise axes.

No device is needed, and no limit is applied: 'gpucfg check' does that.`,
		example: `  gpucfg index --grid 3x2 --block 4x3 --block-idx 1,1 --thread-idx 2,1
  gpucfg index --grid 3x2 --block 4x3 --n 10x5 --element 9,4
  gpucfg index --grid 375x375 --block 128 --n 16M --element 15999999`,
		keys:   slices.Concat([]string{"grid", "block", "n", "layout", "var"}, spec.Names(spec.IndexGroup)),
		action: does((*app.Session).Index),
	}
}
