package cli

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/report"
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
	repos, typed := []*compare.Repository{a.repo}, map[string]string{}
	for i, name := range a.flags.repositories {
		if name == "" {
			return errors.New("--repository is empty")
		}
		if i < len(a.flags.repositories)-1 { // the last is a.repo
			repos = slices.Insert(repos, i, a.engine.Repository(a.location(name)))
		}
		typed[web.Redact(a.location(name))] = web.Redact(name)
	}
	if len(revisions) == 0 {
		revisions = []string{"*"}
		if m := a.flags.modules; len(repos) > 1 || len(m) > 1 || len(m) == 1 && path.Base(filepath.ToSlash(m[0])) == "..." {
			revisions = []string{""}
		}
	}
	table, err := a.engine.Versions(ctx, repos, revisions, a.flags.options())
	if err != nil {
		return err
	}
	for i, c := range table.Columns {
		table.Columns[i].Repository = typed[c.Repository]
	}
	if len(table.Columns) == 1 && len(table.Modules) == 0 {
		a.console.notef("there is one column, so nothing differs; name more revisions, or run moddiff list")
	}
	a.console.warn(table.Warnings...)
	return printer[*report.Versions]{report.VersionsTable, report.VersionsMarkdown, report.VersionsJSON}.print(a, table, a.printOptions(nil))
}

// A repositoryFlag is --repository. Only versions takes more than the last value.
type repositoryFlag struct{ *flags }

func (f repositoryFlag) String() string { return f.repository }
func (repositoryFlag) Type() string     { return "string" }

func (f repositoryFlag) Set(name string) error {
	f.repository, f.repositories = name, append(f.repositories, name)
	return nil
}
