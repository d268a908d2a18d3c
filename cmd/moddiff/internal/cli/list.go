package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list [flags] [REV]",
		Short: "Print one build list, as go list -m all does",
		Long: `Print the build list at a revision, byte for byte as "go list -m all" prints it.
REV is any revision that git accepts, or PATH@VERSION. Without it, the working
tree is listed. An empty line separates the lists of several modules.

With --scope built, only the modules that are built are printed. With --imports,
each line ends in a comment with the module's use.`,
		Example: `  moddiff list
  moddiff list v1.4.1 -m server
  moddiff list --scope built --packages ./cmd/server --platform linux/amd64
  moddiff list golang.org/x/tools@v0.31.0`,
		Args:              between(0, 1),
		ValidArgsFunction: a.completeRevisions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.list(cmd.Context(), append(args, "")[0])
		},
	}
}

func (a *app) list(ctx context.Context, name string) error {
	source, err := a.repo.Source(ctx, name)
	if err != nil {
		return err
	}
	opts := a.flags.options()
	lists, err := a.engine.Lists(ctx, source, opts)
	if err != nil {
		return err
	}
	for i, l := range lists {
		if i > 0 {
			a.out.WriteString("\n")
		}
		a.out.WriteString(text.Lines(listText(l, opts.Imports)))
		if len(l.Missing) > 0 {
			fmt.Fprintf(&a.out, "# incomplete: %s could not be had\n", text.Count(len(l.Missing), "go.mod file"))
		}
		d := &moddiff.Drift{Warnings: l.Warnings, Missing: l.Missing}
		if l.Usage != nil && len(l.Usage.Missing) > 0 {
			d.MissingCode = l.Usage.Missing
			fmt.Fprintf(&a.out, "# incomplete: the code of %s is unavailable\n", text.Count(len(d.MissingCode), "module"))
		}
		r := report.Report{Modules: []*moddiff.Drift{d}}
		a.console.warn(r.AllWarnings()...)
	}
	return nil
}

func listText(l *moddiff.BuildList, uses bool) string {
	if !uses {
		return l.String()
	}
	lines := slices.Clone(l.Members)
	for _, m := range l.Modules {
		use := l.Usage.Of(m.Path)
		words := []string{m.String(), "//", cmp.Or(string(use.Use), "unknown")}
		for _, dir := range use.Programs {
			words = append(words, text.Name(dir))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "\n") + "\n"
}
