package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) whyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why [flags] MODULE [RANGE]",
		Short: "Tell why a module's row is there",
		Long: `Show a module's row, the chain of requirements that selects its version on each
side, the requirements of go.mod that ask for that version, and the commits that
moved it. It also answers for one that did not move. MODULE may be go or
toolchain, for that line of go.mod.

` + rangeHelp,
		Example: `  moddiff why golang.org/x/net
  moddiff why golang.org/x/net v1.4.0 v1.4.1 --vulns
  moddiff why go   what raised the go line`,
		Args:              between(1, 3),
		ValidArgsFunction: a.completeModuleAndRange,
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := moduleArg(args[0])
			if err != nil {
				return err
			}
			return a.why(cmd.Context(), path, args[1:])
		},
	}
	a.addRangeFlags(cmd)
	a.addWithFlag(cmd)
	a.addFormatFlag(cmd)
	a.addVulnFlags(cmd)
	return cmd
}

func (a *app) why(ctx context.Context, asked string, args []string) error {
	opts := a.flags.options()
	opts.Why, opts.Commits = asked, true
	c, err := a.compareArgs(ctx, args, opts)
	if err != nil {
		return err
	}
	a.console.warn(c.Report.AllWarnings()...)
	return a.write(c.Report, a.printOptions(c.PullRequestURL))
}

// moduleArg returns the path in an argument MODULE, which may be pasted with a version or a slash.
func moduleArg(arg string) (string, error) {
	path, _, _ := strings.Cut(arg, "@")
	path = strings.TrimSuffix(path, "/")
	if path == "" {
		return "", errors.New("MODULE is empty\nRun 'moddiff list' to see the modules.")
	}
	return path, nil
}
