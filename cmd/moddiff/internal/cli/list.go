package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/report"
)

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [flags] [REV]",
		Short: "Print one build list, as go list -m all does",
		Long: `Print the build list at a revision, byte for byte as "go list -m all" prints it.
REV is any revision that git accepts, PATH@VERSION, or the path of a go.mod or a
compiled program, such as ./app. Without it, the working tree is listed. An
empty line separates the lists of several modules.

With --scope built, only the modules that are built are printed. With --imports,
each line ends in a comment with the module's use.

With --vulns, print the vulnerabilities that are open there instead.`,
		Example: `  moddiff list
  moddiff list v1.4.1 -m server
  moddiff list v1.4.1 --vulns
  moddiff list --scope built --packages ./cmd/server --platform linux/amd64
  moddiff list golang.org/x/tools@v0.31.0`,
		Args:              between(0, 1),
		ValidArgsFunction: a.completeRevisions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.list(cmd.Context(), append(args, "")[0])
		},
	}
	a.addFormatFlag(cmd)
	a.addHeaderLevelFlag(cmd)
	a.addPatternFlags(cmd)
	a.addVulnFlags(cmd)
	cmd.Flags().Lookup("format").Usage = "the output (default: as go list -m all; with --vulns, table or markdown)"
	cmd.Flags().Lookup("vulns").Usage = "look up the vulnerabilities that are open"
	return cmd
}

func (a *app) list(ctx context.Context, name string) error {
	source, err := a.repo.Source(ctx, name)
	if err != nil {
		return err
	}
	listing, err := a.engine.Listing(ctx, source, a.flags.options())
	if err != nil {
		return err
	}
	a.console.warn(listing.Warnings...)
	if a.flags.format == "" && a.template == nil && !listing.VulnsChecked {
		return report.ListingText(&a.out, listing, report.Options{})
	}
	return a.write(listing, a.printOptions(nil))
}
