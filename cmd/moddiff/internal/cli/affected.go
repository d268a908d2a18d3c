package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/report"
)

func (a *app) affectedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "affected [flags] WHAT [PATTERN]",
		Short: "Tell which releases have a vulnerability",
		Long: `Show for each release line the releases that have WHAT, and the first one that
does not, or "not fixed". WHAT is a GO id, a CVE or GHSA alias, or
MODULE@<VERSION. PATTERN is a shell glob for the releases; without it, take all.

A release is "unknown" if it has no go.mod, or builds a fork or a directory in
the module's place. One that cannot be resolved is an error, or with
--allow-incomplete is unknown too.

With --imports, it also tells whether the module is built or merely listed.`,
		Example: `  moddiff affected GO-2024-2687
  moddiff affected CVE-2023-45288 'v1.2[89].*' --exit-code
  moddiff affected 'golang.org/x/net@<v0.23.0'`,
		Args:              between(1, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.affected(cmd.Context(), args[0], append(args, "*")[1])
		},
	}
	a.addFormatFlag(cmd)
	a.addHeaderLevelFlag(cmd)
	a.addPatternFlags(cmd)
	cmd.Flags().StringVar(&a.flags.vulndb, "vulndb", "", "the database's `URL` or directory (default: GOVULNDB, else Go's)")
	cmd.Flags().BoolVar(&a.flags.exitCode, "exit-code", false, "exit 1 if a line's newest release is affected")
	return cmd
}

func (a *app) affected(ctx context.Context, what, pattern string) error {
	answer, err := a.repo.Affected(ctx, what, pattern, a.flags.options())
	if err != nil {
		return err
	}
	a.console.warn(answer.Warnings...)
	if len(answer.Advisories) > 0 && goHidesModule(answer) {
		a.console.notef("some releases are affected only through their go or toolchain line; for the modules alone, add --exclude stdlib,toolchain")
	}
	err = printer[*report.Affected]{report.AffectedTable, report.AffectedMarkdown, report.AffectedJSON}.print(a, answer, a.printOptions(nil))
	if err == nil && a.flags.exitCode && slices.ContainsFunc(answer.Lines, func(l report.ReleaseLine) bool { return l.Status == report.StatusAffected }) {
		return errCheckFailed
	}
	return err
}

// goHidesModule reports whether Go itself decides the status of some releases, and a module that of others.
func goHidesModule(answer *report.Affected) bool {
	var byGo, byModule bool
	for _, l := range answer.Lines {
		for _, e := range l.Releases {
			isGo := e.Module == "stdlib" || e.Module == "toolchain"
			byGo, byModule = byGo || isGo && e.Status == report.StatusAffected, byModule || !isGo && e.Module != ""
		}
	}
	return byGo && byModule
}
