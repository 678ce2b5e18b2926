//go:build !(linux || windows) || !(amd64 || arm64) || nogpu

package native

import "github.com/gpucfg/gpucfg/internal/cuda"

// Open says that this build cannot use a GPU.
func Open() (cuda.Driver, error) { return cuda.NoDriver() }
