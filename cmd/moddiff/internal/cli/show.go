package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/report"
)

func (a *app) showCommand() *cobra.Command {
	var all, stat bool
	cmd := &cobra.Command{
		Use:   "show [flags] MODULE [RANGE]",
		Short: "Show the diff of the code that a bump brings in",
		Long: `Print the unified diff of a module's built files and licences: what a reviewer
of its bump should read. --packages, --platform, --tags and --cgo say what is
built. A binary, huge or one-line file is counted and named, but not shown.

` + rangeHelp,
		Example: `  moddiff show golang.org/x/net main...HEAD
  moddiff show golang.org/x/sys --platform linux/amd64 --stat
  moddiff show golang.org/x/net v1.4.0 v1.4.1 --all | less`,
		Args:              between(1, 3),
		ValidArgsFunction: a.completeModuleAndRange,
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := moduleArg(args[0])
			if err != nil {
				return err
			}
			return a.show(cmd.Context(), path, args[1:], all, stat)
		},
	}
	a.addRangeFlags(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "take every file of the module, built or not")
	cmd.Flags().BoolVar(&stat, "stat", false, "only count the lines of each file")
	return cmd
}

func (a *app) show(ctx context.Context, path string, args []string, all, stat bool) error {
	rng, err := a.findRange(ctx, args)
	if err != nil {
		return err
	}
	files, notes, err := a.engine.Show(ctx, rng, a.flags.options(), path, all)
	if err != nil {
		return err
	}
	for _, note := range notes {
		a.console.notef("%s", note)
	}
	switch {
	case stat:
		return report.PatchStat(&a.out, files, a.printOptions(nil))
	case len(files) == 0 && all:
		a.console.notef("no file differs")
	case len(files) == 0:
		a.console.notef("no built file or licence differs; --all takes every file")
	}
	return report.Patch(&a.out, files, a.printOptions(nil))
}
