package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// showFlags are those that only show has.
type showFlags struct{ all, comments, stat bool }

func (a *app) showCommand() *cobra.Command {
	var flags showFlags
	cmd := &cobra.Command{
		Use:   "show [flags] MODULE [RANGE]",
		Short: "Show the diff of the code that a bump brings in",
		Long: `Print the unified diff of a module's built files and licences: what a reviewer
of its bump should read. --packages, --platform, --tags and --cgo say what is
built. A binary, huge or one-line file is counted and named, but not shown.

First come the files that a changed licence, a gain or, with --vulns, a
vulnerability points to. Then come the packages that the project imports, the
others, and generated files. Hunks of comments and layout alone are left out.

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
			return a.show(cmd.Context(), path, args[1:], flags)
		},
	}
	a.addRangeFlags(cmd)
	a.addWithFlag(cmd)
	a.addVulnFlags(cmd)
	cmd.Flags().Lookup("vulns").Usage = "put first the packages that a fixed or introduced vulnerability names"
	cmd.Flags().BoolVar(&flags.all, "all", false, "take every file of the module, built or not, and every hunk")
	cmd.Flags().BoolVar(&flags.comments, "comments", false, "also print the hunks of comments and layout alone")
	cmd.Flags().BoolVar(&flags.stat, "stat", false, "only count the lines of each file")
	return cmd
}

func (a *app) show(ctx context.Context, path string, args []string, flags showFlags) error {
	rng, err := a.findRange(ctx, args)
	if err != nil {
		return err
	}
	files, notes, err := a.engine.Show(ctx, rng, a.flags.options(), path, flags.all)
	if err != nil {
		return err
	}
	for _, note := range notes {
		a.console.notef("%s", note)
	}
	switch {
	case flags.stat:
		return report.PatchStat(&a.out, files, a.printOptions(nil))
	case len(files) == 0 && flags.all:
		a.console.notef("no file differs")
	case len(files) == 0:
		a.console.notef("no built file or licence differs; --all takes every file")
	}
	if !flags.comments {
		files = a.withoutComments(files)
	}
	a.noteGenerated(files)
	return report.Patch(&a.out, files, a.printOptions(nil))
}

// withoutComments leaves out the hunks of comments and layout alone, and says so.
func (a *app) withoutComments(files []moddiff.FileDiff) []moddiff.FileDiff {
	code, leftOut := moddiff.WithoutComments(files)
	if leftOut > 0 {
		a.console.notef("left out %s of comments and layout alone; --comments prints every hunk", text.Count(leftOut, "hunk"))
	}
	return code
}

func (a *app) noteGenerated(files []moddiff.FileDiff) {
	generated := 0
	for _, f := range files {
		if f.Generated {
			generated++
		}
	}
	if generated > 0 {
		a.console.notef("marked as generated: %s; --stat says which", text.Count(generated, "file"))
	}
}
