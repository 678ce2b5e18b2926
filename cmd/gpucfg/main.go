// Command gpucfg recommends, checks and explains CUDA launch configurations.
package main

import (
	"os"
	"runtime/debug"

	"github.com/gpucfg/gpucfg/internal/cli"
	"github.com/gpucfg/gpucfg/internal/cuda/native"
)

// The live heap is small and most of what is allocated is soon dropped, so collecting less often is much faster.
const gcPercent = 300

// Near this much memory it is collected as often as it takes.
const softMemoryLimit = 350 << 20

func main() {
	debug.SetMemoryLimit(softMemoryLimit)
	debug.SetGCPercent(gcPercent)
	os.Exit(cli.Run(os.Args[1:], cli.ThisProcess(native.Open)))
}
