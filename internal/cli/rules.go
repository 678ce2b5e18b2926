package cli

import (
	"github.com/spf13/cobra"

	"github.com/gpucfg/gpucfg/internal/app"
	"github.com/gpucfg/gpucfg/internal/verify"
)

func rulesCommand() command {
	return command{
		use:     "rules [NAME...]",
		short:   "List the rules of check, each with a failing example and its fix",
		example: "  gpucfg rules\n  gpucfg rules grid-size coverage",
		args:    cobra.ArbitraryArgs,
		completeArgs: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return verify.RuleNames(), cobra.ShellCompDirectiveNoFileComp
		},
		action: does((*app.Session).Rules),
	}
}
