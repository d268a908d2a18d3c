package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/report"
)

func (a *app) affectedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "affected [flags] WHAT [REV|PATTERN]...",
		Short: "Tell which releases have a vulnerability",
		Long: `Show for each release line the releases that have WHAT, and the first one that
does not, or "not fixed". WHAT is a GO id, a CVE or GHSA alias, or
MODULE@<VERSION. PATTERN is a shell glob for releases or, if it matches none,
for branches. Without REV or PATTERN, take every release.

A release is "unknown" if it has no go.mod, or builds a fork or a directory in
the module's place. One that cannot be resolved is an error, or with
--allow-incomplete is unknown too.

With --imports, it also tells whether the module is built or merely listed.
moddiff plan gives the commands that fix a branch.`,
		Example: `  moddiff affected GO-2024-2687
  moddiff affected CVE-2023-45288 'v1.2[89].*' --exit-code
  moddiff affected CVE-2023-45288 main 'origin/release-*'
  moddiff affected 'golang.org/x/net@<v0.23.0'`,
		Args:              between(1, math.MaxInt),
		ValidArgsFunction: a.completeAffected,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.affected(cmd.Context(), args[0], args[1:])
		},
	}
	a.addFormatFlag(cmd)
	a.addHeaderLevelFlag(cmd)
	a.addPatternFlags(cmd)
	a.addVulnDBFlag(cmd)
	a.addToolchainFlag(cmd)
	cmd.Flags().BoolVar(&a.flags.exitCode, "exit-code", false,
		"exit 1 if a line's newest release is affected, else 2 if one is unknown")
	return cmd
}

// addVulnDBFlag is for a command that always looks up vulnerabilities.
func (a *app) addVulnDBFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.flags.vulndb, "vulndb", "",
		"the database's `URL` or directory (default: GOVULNDB, else Go's)")
}

func (a *app) completeAffected(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeRevisions(cmd, args[1:], typed)
}

func (a *app) affected(ctx context.Context, what string, revisions []string) error {
	if slices.Contains(revisions, "") {
		return errors.New("a revision is empty")
	}
	answer, err := a.repo.AffectedIn(ctx, what, revisions, a.flags.options())
	if err != nil {
		return err
	}
	a.console.warn(answer.Warnings...)
	if len(answer.Advisories) > 0 && goHidesModule(answer) {
		a.console.notef("some releases are affected only through the Go that builds them; " +
			"for the modules alone, add --exclude stdlib,toolchain")
	}
	if needsBump(answer) {
		a.console.notef("for the commands that fix a branch, run: moddiff plan --only %s BRANCH",
			text.Line(strings.TrimSpace(what)))
	}
	err = a.write(answer, a.printOptions(nil))
	if err != nil || !a.flags.exitCode {
		return err
	}
	return verdictOf(answer)
}

// verdictOf returns what ends the command under --exit-code: an unknown line is no pass.
func verdictOf(answer *report.Affected) error {
	var unknown []string
	for _, l := range answer.Lines {
		if l.Status == report.StatusAffected {
			return errCheckFailed
		}
		if l.Status == report.StatusUnknown {
			newest := l.Releases[l.Newest]
			unknown = append(unknown, text.Line(newest.Release+": "+newest.Reason))
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("no line is known to be affected, but the status of %s is unknown\n  %s\n"+
		"Judge those by hand, and name only the other releases. Without --exit-code, the whole table is printed.",
		text.Count(len(unknown), "line"), strings.Join(unknown, "\n  "))
}

// needsBump reports whether the newest release of some line has an entry through a dependency.
func needsBump(answer *report.Affected) bool {
	return len(answer.Advisories) > 0 && slices.ContainsFunc(answer.Lines, func(l report.ReleaseLine) bool {
		return l.Status == report.StatusAffected && !isGo(l.Releases[l.Newest].Module)
	})
}

func isGo(module string) bool { return module == "stdlib" || module == "toolchain" }

// goHidesModule reports whether Go itself decides the status of some releases, and a module that of others.
func goHidesModule(answer *report.Affected) bool {
	var byGo, byModule bool
	for _, l := range answer.Lines {
		for _, e := range l.Releases {
			switch {
			case isGo(e.Module) && e.Status == report.StatusAffected:
				byGo = true
			case !isGo(e.Module) && e.Module != "":
				byModule = true
			}
		}
	}
	return byGo && byModule
}
