package cli

import (
	"context"
	"fmt"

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
tree is listed. An empty line separates the lists of several modules.`,
		Example: `  moddiff list
  moddiff list v1.4.1 -m server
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
	lists, err := a.engine.Lists(ctx, source, a.flags.options())
	if err != nil {
		return err
	}
	for i, l := range lists {
		if i > 0 {
			a.out.WriteString("\n")
		}
		a.out.WriteString(text.Lines(l.String()))
		if len(l.Missing) > 0 {
			fmt.Fprintf(&a.out, "# incomplete: %s could not be had\n", text.Count(len(l.Missing), "go.mod file"))
		}
		r := report.Report{Modules: []*moddiff.Drift{{Warnings: l.Warnings, Missing: l.Missing}}}
		a.console.warn(r.AllWarnings()...)
	}
	return nil
}
