package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/web"
)

func (a *app) versionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "versions [flags] [REV|PATTERN]...",
		Short: "Show each dependency's version across revisions",
		Long: `Show modules down and revisions across. PATTERN is a shell glob for releases
or, if it matches none, for branches. A module that has one version everywhere
is left out, unless --include names it.

With --module ./... or a repeated --repository, each module or repository has
its own columns, and no argument means the working tree. Otherwise no argument
means every release.`,
		Example: `  moddiff versions v1.3.9 v1.4.1 main
  moddiff versions 'v1.4.*' --include golang.org/x/net
  moddiff versions -m ./...
  moddiff versions -r ../server -r github.com/owner/client`,
		ValidArgsFunction: a.completeRevisions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.versions(cmd.Context(), args) },
	}
	a.addFormatFlag(cmd)
	a.addHeaderLevelFlag(cmd)
	a.addPatternFlags(cmd)
	return cmd
}

func (a *app) versions(ctx context.Context, revisions []string) error {
	if slices.Contains(revisions, "") {
		return errors.New("a revision is empty")
	}
	repos, err := a.repositories()
	if err != nil {
		return err
	}
	if len(revisions) == 0 {
		revisions = []string{"*"}
		if len(repos) > 1 || len(a.flags.modules) > 1 || a.flags.hasWildcard() {
			revisions = []string{""} // the working tree
		}
	}
	table, err := a.engine.Versions(ctx, repos, revisions, a.flags.options())
	if err != nil {
		return err
	}
	if len(table.Columns) == 1 && len(table.Modules) == 0 {
		a.console.notef("there is one column, so nothing differs; name more revisions, or run moddiff list")
	}
	a.console.warn(table.Warnings...)
	return a.write(table, a.printOptions(nil))
}

// repositories returns one for each --repository, named as it was typed, or else the one here.
func (a *app) repositories() ([]*compare.Repository, error) {
	typed := a.flags.repositories
	if len(typed) == 0 {
		return []*compare.Repository{a.repo}, nil
	}
	if slices.Contains(typed, "") {
		return nil, errors.New("--repository is empty")
	}
	var repos []*compare.Repository
	for i, name := range typed {
		repo := a.repo // is the last
		if i < len(typed)-1 {
			repo = a.engine.Repository(a.location(name))
		}
		repo.Name = web.Redact(name)
		repos = append(repos, repo)
	}
	return repos, nil
}
