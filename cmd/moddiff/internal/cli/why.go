package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func (a *app) whyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why [flags] MODULE [RANGE]",
		Short: "Tell why a module's row is there",
		Long: `Show a module's row, the chain of requirements that selects its version on each
side, and the commits that moved it. It also answers for one that did not move.

` + rangeHelp,
		Example: `  moddiff why golang.org/x/net
  moddiff why golang.org/x/net v1.4.0 v1.4.1`,
		Args: between(1, 3),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return a.completeDependencies(cmd, typed)
			}
			return a.completeRevisions(cmd, args, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			path, _, _ := strings.Cut(args[0], "@")
			return a.why(cmd.Context(), strings.TrimSuffix(path, "/"), args[1:])
		},
	}
	a.addRangeFlags(cmd)
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) why(ctx context.Context, asked string, args []string) error {
	a.flags.explain = true
	c, err := a.compareArgs(ctx, args)
	if err != nil {
		return err
	}
	r := c.report
	var known []string
	for _, m := range c.modules {
		var paths []string // asked may be a fork that stands in for several
		for _, dep := range slices.Concat(modulesOf(m.from), modulesOf(m.to)) {
			if dep.Path == asked || dep.Replace.Path == asked {
				paths = append(paths, dep.Path)
			}
			if known = append(known, dep.Path); dep.Replace.Version != "" {
				known = append(known, dep.Replace.Path)
			}
		}
		slices.Sort(paths)
		paths = slices.Compact(paths)
		for _, path := range paths {
			r.Why = append(r.Why, report.Why{Drift: m.drift, Module: path, From: selection(m.from, m.drift, path), To: selection(m.to, m.drift, path)})
		}
		m.drift.Filter(func(row *moddiff.Row) bool { return slices.ContainsFunc(paths, row.Concerns) })
		m.drift.Warnings = slices.DeleteFunc(m.drift.Warnings, func(w moddiff.Warning) bool {
			return w.Code == moddiff.WarnGo || w.Module != "" && !slices.Contains(paths, w.Module)
		})
	}
	if len(r.Why) == 0 {
		advice := "Run 'moddiff list' to see the modules."
		if near := text.Nearest(asked, known, 5); len(near) > 0 {
			advice = "Did you mean one of these?\n  " + strings.Join(near, "\n  ")
		}
		if !r.Complete() {
			advice = "The lists are incomplete, so it may be missing from them.\n" + advice
		}
		return fmt.Errorf("%s is not a dependency at %s or at %s\n%s", asked, c.from.Name, c.to.Name, advice)
	}
	a.console.warn(r.AllWarnings()...)
	return printer[*report.Report]{report.WhyText, report.WhyMarkdown, report.JSON}.print(a, r, a.printOptions(c))
}

func modulesOf(l *moddiff.BuildList) []moddiff.Module {
	if l == nil {
		return nil
	}
	return l.Modules
}

// selection prefers the chain of the module's row, which starts at its cause.
func selection(l *moddiff.BuildList, d *moddiff.Drift, path string) report.Selection {
	if l == nil {
		return report.Selection{}
	}
	m, _ := l.Lookup(path)
	for _, row := range d.Rows() {
		if end := row.Chain[len(row.Chain)-1]; end.Path == m.Path && end.Version == m.Version && m.Replace.Path == "" {
			return report.Selection{Module: m, Chain: row.Chain}
		}
	}
	return report.Selection{Module: m, Chain: l.Chain(path)}
}
