package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [flags] [PATTERN]",
		Short: "Compare every release with its previous one",
		Long: `Compare every release whose tag or version matches PATTERN, a shell glob, with
its previous release, newest first. Without PATTERN, take them all.

The table has a line for each release, markdown has each one's section, and JSON
is an array of the usual documents.`,
		Example: `  moddiff history
  moddiff history 'v1.29.*' -o markdown --link`,
		Args:              between(0, 1),
		ValidArgsFunction: a.completeRevisions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.history(cmd.Context(), append(args, "*")[0])
		},
	}
	a.addFormatFlag(cmd)
	a.addMarkdownFlags(cmd)
	a.addRowFlags(cmd)
	a.addExplainFlag(cmd)
	a.addVulnFlags(cmd)
	a.addExitCodeFlag(cmd)
	return cmd
}

func (a *app) history(ctx context.Context, pattern string) error {
	opts := a.flags.options()
	if opts.Commits && a.format() == formatTable {
		a.console.notef("the table has no causes; to see them, add --format markdown")
		opts.Commits = false
	}
	h, err := a.repo.History(ctx, pattern, opts)
	if err != nil {
		return err
	}
	for _, release := range h.Releases {
		switch {
		case release.Report != nil:
			a.console.warn(a.releaseWarnings(release)...)
		case a.format() == formatJSON:
			a.console.notef("%s is left out: it has %s", release.Tag, release.Note)
		}
	}
	if err := a.write(report.History(h.Releases), a.printOptions(h.PullRequestURL)); err != nil {
		return err
	}
	return a.exitIf(h.Differs())
}

// releaseWarnings returns what to say on stderr of one release among many.
func (a *app) releaseWarnings(release report.Release) []moddiff.Warning {
	onlyCounts := a.format() == formatTable && release.Report.Complete() // it shows no rows to warn about
	var warnings []moddiff.Warning
	for _, w := range release.Report.AllWarnings() {
		if onlyCounts && !doubtsCounts(w) {
			continue
		}
		if w.Pos.File == "" && doubtsCounts(w) { // no position names its release
			w = moddiff.Warning{Code: w.Code, Module: w.Module, What: span.Format("%s: %s", span.Name(release.Tag), w.Text())}
		}
		warnings = append(warnings, w)
	}
	return warnings
}

// doubtsCounts reports whether a warning says that a release's totals may mislead.
func doubtsCounts(w moddiff.Warning) bool {
	return w.Code == moddiff.WarnVulnUnknown || w.Code == moddiff.WarnVulnPossible
}
