package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "moddiff [flags] [RANGE]",
		Short: "Tell how a Go module's dependencies moved between two git revisions",
		Long: `moddiff tells how a Go module's dependencies moved between two git revisions.
It compares whole build lists, as "go list -m all" prints them, and needs no
checkout, git or Go. A terminal gets a table, and a file or a pipe gets the
Dependencies section of release notes.

` + rangeHelp + programHelp + `

The exit code is 0 when done, 1 if a check fails, and 2 if there is no answer.`,
		Example: `  moddiff                                 since the previous release
  moddiff v1.4.0 v1.4.1 --link >deps.md   the section for the release notes
  moddiff main...HEAD --explain           what this branch moves, and why
  moddiff --with golang.org/x/net@latest  what that bump would drag in
  moddiff --to v1.4.1 --vulns             what a release fixed
  moddiff -m ./... v1.4.0 v1.4.1          every module of the repository
  moddiff ./app-1.4 ./app-1.5 --vulns     what two compiled programs hold
  moddiff v1.4.1 ./dist/app --exit-code   same dependencies as that tag?
  moddiff -r github.com/owner/repo v1.4.0 v1.4.1
  moddiff golang.org/x/tools@v0.30.0 v0.31.0`,
		Args:              between(0, 2),
		ValidArgsFunction: a.completeRevisions,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := a.compareArgs(cmd.Context(), args, a.flags.options())
			if err != nil {
				return err
			}
			a.console.warn(c.Report.AllWarnings()...)
			if err := a.write(c.Report, a.printOptions(c.PullRequestURL)); err != nil {
				return err
			}
			return a.exitIf(c.Differs())
		},
	}
	cmd.Flags().Bool("version", false, "show the version") // cobra's own would also take -v
	a.addRangeFlags(cmd)
	a.addWithFlag(cmd)
	a.addFormatFlag(cmd)
	a.addMarkdownFlags(cmd)
	a.addRowFlags(cmd)
	a.addExplainFlag(cmd)
	a.addVulnFlags(cmd)
	a.addExitCodeFlag(cmd)
	return cmd
}
