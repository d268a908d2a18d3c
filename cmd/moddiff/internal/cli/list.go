package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
	"github.com/moddiff/moddiff/report"
)

const formatNotices = "notices"

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [flags] [REV]",
		Short: "Print one build list, as go list -m all does",
		Long: `Print the build list at a revision, byte for byte as "go list -m all" prints it.
REV is any revision that git accepts, PATH@VERSION, or the path of a go.mod or a
compiled program, such as ./app. Without it, the working tree is listed. An
empty line separates the lists of several modules.

With --scope built, only the modules that are built are printed. With --imports,
each line ends in a comment with the module's use. --inspect adds its licences.

With --vulns, print the vulnerabilities that are open there instead: by module,
each with the version to move to.

With --format notices, print the licence and NOTICE files of all that is built.
The same input gives the same bytes. Code that is unavailable is an error.`,
		Example: `  moddiff list
  moddiff list v1.4.1 -m server
  moddiff list v1.4.1 --vulns
  moddiff list --scope built --packages ./cmd/server --platform linux/amd64
  moddiff list -o notices --packages ./cmd/server >NOTICES
  moddiff list golang.org/x/tools@v0.31.0`,
		Args:              between(0, 1),
		ValidArgsFunction: a.completeRevisions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.checkListFlags(cmd); err != nil {
				return err
			}
			return a.list(cmd.Context(), append(args, "")[0])
		},
	}
	a.addFormatFlag(cmd, formatNotices)
	a.addHeaderLevelFlag(cmd)
	a.addPatternFlags(cmd)
	a.addVulnFlags(cmd)
	a.addExitCodeFlag(cmd)
	cmd.Flags().BoolVar(&a.flags.build.inspect, "inspect", false, "as --imports, and name each module's licences")
	cmd.Flags().Lookup("exit-code").Usage = "with --vulns, exit 1 if a vulnerability is open, else 2 if that is unknown"
	cmd.Flags().Lookup("format").Usage = "the output (default: as go list -m all; with --vulns, table or markdown)"
	cmd.Flags().Lookup("vulns").Usage = "look up the vulnerabilities that are open"
	return cmd
}

func (a *app) checkListFlags(cmd *cobra.Command) error {
	opts := a.flags.options()
	isNarrow := opts.Scope == moddiff.ScopeGoMod || opts.Scope == moddiff.ScopeDirect
	switch {
	case a.flags.exitCode && !opts.Vulns:
		return usageError(cmd, "--exit-code tells whether a vulnerability is open: add --vulns")
	case a.flags.format == formatNotices && opts.Vulns:
		return usageError(cmd, "the notices have no vulnerabilities: choose another --format")
	case a.flags.format == formatNotices && isNarrow:
		return usageError(cmd, "the notices are of all that is built: leave out --scope %s", opts.Scope)
	}
	return nil
}

func (a *app) list(ctx context.Context, name string) error {
	source, err := a.repo.Source(ctx, name)
	if err != nil {
		return err
	}
	if a.flags.format == formatNotices {
		return a.notices(ctx, source)
	}
	listing, err := a.engine.Listing(ctx, source, a.flags.options())
	if err != nil {
		return err
	}
	a.console.warn(listing.Warnings...)
	if a.flags.format == "" && a.template == nil && !listing.VulnsChecked {
		return report.ListingText(&a.out, listing, report.Options{})
	}
	err = a.write(listing, a.printOptions(nil))
	if err != nil || !a.flags.exitCode {
		return err
	}
	return listingVerdict(listing)
}

// listingVerdict returns what ends the command under --exit-code: a module that could not be judged is no pass.
func listingVerdict(listing *report.Listing) error {
	var unjudged []string
	for _, m := range listing.Modules {
		if len(m.Vulns) > 0 {
			return errCheckFailed
		}
		unjudged = append(unjudged, m.Unjudged...)
	}
	switch {
	case len(unjudged) > 0:
		return text.Errorf("no vulnerability is known to be open, but there may be some in %s\n"+
			"Run without --exit-code to see why. Judge them by hand, and leave them out with --exclude.",
			strings.Join(unjudged, ", "))
	case slices.ContainsFunc(listing.Modules, report.ListedModule.Incomplete):
		return errors.New("no vulnerability is known to be open, but the list is incomplete\n" +
			"Run without --exit-code to see what is unavailable.")
	}
	return nil
}

func (a *app) notices(ctx context.Context, source *compare.Source) error {
	notices, err := a.engine.Notices(ctx, source, a.flags.options())
	if err != nil {
		return a.withNoticesHint(err)
	}
	a.console.warn(notices.Warnings...)
	return report.NoticesText(&a.out, notices)
}

// withNoticesHint takes the place of the usual hints for what is unavailable, which offer ways to a shorter answer.
func (a *app) withNoticesHint(err error) error {
	var hint string
	missing, lacksGoMod := errors.AsType[*moddiff.MissingError](err)
	_, isUnverified := errors.AsType[*modsource.UnverifiedError](err)
	_, inDirectory := errors.AsType[*moddiff.FileError](err)
	_, isProgram := errors.AsType[*compare.ProgramError](err)
	switch {
	case isUnverified:
		return err
	case isProgram:
		hint = "Name the revision that it was built from, with --packages and --platform."
	case lacksGoMod:
		hint = a.missingHint(missing)
	case errors.Is(err, moddiff.ErrBadWorkspace):
		hint = "Mend go.work, or set GOWORK=off."
	case !errors.Is(err, compare.ErrNoCode):
		return err
	case inDirectory:
		hint = "The directory must be in the repository."
	case a.flags.offline:
		hint = "Run once without --offline, to fill the cache."
	case errors.Is(err, modsource.ErrForbidden):
		hint = forbiddenHint
	default:
		hint = "If the module is private, add it to GOPRIVATE."
	}
	return fmt.Errorf("%s\nThe notices are whole, or are not printed. %s", text.Message(err), hint)
}
