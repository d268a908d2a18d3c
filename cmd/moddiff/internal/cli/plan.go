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

func (a *app) planCommand() *cobra.Command {
	var only []string
	cmd := &cobra.Command{
		Use:   "plan [flags] [REV|PATTERN]...",
		Short: "Find the smallest bumps that close the vulnerabilities",
		Long: `For each revision, or else the working tree, find the smallest bumps that close
its imported vulnerabilities, and print them as commands to paste. PATTERN is a
shell glob for releases or, if it matches none, for branches.

The first step keeps the language version of the go line, as a patch release
must. What needs a newer Go is a step of its own. Each bump is to the lowest
version that does the job and is not retracted, and a step also closes what its
own bumps bring in.

What stays open is listed with a reason: no-fix, unavailable, replaced, allowed
or not-imported. No file is changed.`,
		Example: `  moddiff plan
  moddiff plan 'origin/release-*' --only CVE-2025-22870
  moddiff plan -m ./... >issue.md`,
		Args:              between(0, math.MaxInt),
		ValidArgsFunction: a.completeRevisions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.plan(cmd.Context(), args, only) },
	}
	a.addFormatFlag(cmd)
	a.addHeaderLevelFlag(cmd)
	a.addPatternFlags(cmd)
	a.addVulnDBFlag(cmd)
	a.addToolchainFlag(cmd)
	cmd.Flags().Var(&repeated{values: &only}, "only",
		"plan for this `ID` or alias alone, imported or not; repeatable")
	complete(cmd, "only", cobra.NoFileCompletions)
	cmd.Flags().BoolVar(&a.flags.exitCode, "exit-code", false, "exit 1 if there is any step, else 2 if the plan is incomplete")
	return cmd
}

func (a *app) plan(ctx context.Context, revisions, only []string) error {
	if slices.Contains(revisions, "") {
		return errors.New("a revision is empty")
	}
	plans, err := a.repo.Plan(ctx, revisions, only, a.flags.options())
	if err != nil {
		return err
	}
	a.console.warn(plans.Warnings...)
	if err := a.write(plans, a.printOptions(nil)); err != nil {
		return err
	}
	if a.flags.exitCode && !plans.HasSteps() && plans.Incomplete {
		return incompletePlan(plans)
	}
	return a.exitIf(plans.HasSteps())
}

// incompletePlan keeps a plan that has no step for want of a version from passing for an all-clear.
func incompletePlan(plans *report.Plans) error {
	err := text.Errorf("there is no step to make, but the plan is incomplete")
	for _, plan := range plans.Plans {
		for _, open := range plan.Open {
			if open.Reason == report.OpenUnavailable {
				err = err.Detail(text.Line(fmt.Sprintf("%s: %s stays open in %s", plan.Revision.Name, open.ID, open.Module)))
			}
		}
	}
	return err.Advise("Run without --exit-code to see what is unavailable.")
}

// isEntryID reports whether a name has the form of a vulnerability's ID or alias.
func isEntryID(name string) bool {
	prefix, _, _ := strings.Cut(strings.ToUpper(name), "-")
	return slices.Contains([]string{"GO", "CVE", "GHSA"}, prefix)
}
