package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/gpucfg/gpucfg/internal/command"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/result"
)

func initCommand() subcommand {
	return subcommand{
		use:   "init [FILE]",
		short: "Write a commented starter launch file",
		long: `Write a starter launch file to FILE (default gpucfg.yaml; - is standard output).
It lists the inputs that bound the launches in its folder, as ranges to fill in.
An existing file is never replaced.`,
		example: "  gpucfg init --gpu t4,a100\n  gpucfg init - | less",
		keys:    []string{"cc", "gpu"},
		args:    atMostOneFile,
		action: does(func(s *command.Session, ctx context.Context, asked spec.Spec, args []string) (result.Init, error) {
			file := site.DefaultFile
			if len(args) > 0 {
				file = args[0]
			}
			r, err := s.Init(ctx, asked, file)
			if err != nil || r.File == "-" {
				return r, err
			}
			if _, err := os.Lstat(r.File); err == nil {
				return r, fmt.Errorf("%s exists already; name another file, or see the starter with 'gpucfg init -'", r.File)
			}
			if err := replaceFile(r.File, []byte(r.Text)); err != nil {
				return r, diag.Unable(err)
			}
			return r, nil
		}),
	}
}
