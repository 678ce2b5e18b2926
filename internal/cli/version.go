package cli

import (
	"context"

	"github.com/gpucfg/gpucfg/internal/app"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/spec"
)

func versionCommand() command {
	return command{
		use:     "version",
		short:   "Print the version",
		example: "  gpucfg version --json",
		action: does(func(*app.Session, context.Context, spec.Spec, []string) (result.Version, error) {
			return app.Version(), nil
		}),
	}
}
