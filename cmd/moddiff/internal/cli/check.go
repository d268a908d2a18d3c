package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/report"
)

const (
	formatSARIF = "sarif"
	configName  = ".moddiff.yaml"
)

type checkFlags struct {
	preset, config string
	strict         bool
}

func (f *checkFlags) addPresetFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(&choice{&f.preset, []string{"patch", "minor"}}, "preset", usage)
	completeChoices(cmd, "preset")
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [flags] [RANGE]",
		Short: "Run the release checklist on what moved",
		Long: `Look for moves that a release should not make: a downgrade, a raised go line,
a new major version, a retracted or vulnerable version, a replace that points
outside the repository or undoes a bump, and more. Each finding says what to do.
A rule that could not be evaluated shows as "not checked".

The preset is minor when TO is vX.Y.0 or a pre-release of it, and otherwise
patch. A ` + configName + ` beside go.mod or at the repository's root can change a
rule's level, and allow single findings:

  version: 1
  rules:
    minor: off                  # or error, or warning
  allow:
    - rule: downgrade
      module: example.com/lib   # a pattern, as in GOPRIVATE
      version: v1.2.0           # optional
      reason: v1.3.0 breaks on Windows

` + rangeHelp + `

The exit code is 1 on an error, and with --strict also on a warning or a lookup
that failed.`,
		Example: `  moddiff check --release v1.4.1 --vulns     before the tag exists
  moddiff check --to v1.4.1                  afterwards, as an audit
  moddiff check --release v1.4.1 >issue.md   a task list for the release issue
  moddiff check --strict -o sarif >moddiff.sarif`,
		Args:              between(0, 2),
		ValidArgsFunction: a.completeRevisions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.check(cmd.Context(), args, f) },
	}
	a.addRangeFlags(cmd)
	a.addReleaseFlag(cmd)
	a.addFormatFlag(cmd, formatSARIF)
	a.addPatternFlags(cmd)
	a.addVulnFlags(cmd)
	f.addPresetFlag(cmd, "the rules' levels (default: by TO's version)")
	cmd.Flags().StringVar(&f.config, "config", "", "read this `file` instead of "+configName)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on a warning too, and on a lookup that failed")
	return cmd
}

func (a *app) check(ctx context.Context, args []string, f checkFlags) error {
	rng, err := a.findRange(ctx, args)
	if err != nil {
		return err
	}
	opts := a.flags.options()
	opts.Check = &compare.Check{Preset: f.preset, ConfigFile: f.config}
	c, err := a.checklist(ctx, rng, opts)
	if errors.Is(err, compare.ErrOffline) { // the rule is then not checked
		opts.Vulns = false
		c, err = a.checklist(ctx, rng, opts)
	}
	if err != nil {
		return err
	}
	r := c.Report
	if r.Checklist.Identical = c.Identical(); r.Checklist.Identical {
		r.Warnings = append(r.Warnings, identicalWarning(rng))
	}
	a.console.warn(c.Warnings()...)

	if a.format() == formatSARIF {
		err = report.SARIF(&a.out, r, a.Version)
	} else {
		err = printer[*report.Report]{report.ChecklistTable, report.ChecklistMarkdown, report.JSON}.print(a, r, a.printOptions(c.PullRequestURL))
	}
	if err == nil && c.Failed(f.strict) {
		return errCheckFailed
	}
	return err
}

// checklist is compare under opts.Check. It names the flag that an unchecked rule needs.
func (a *app) checklist(ctx context.Context, rng compare.Range, opts compare.Options) (*compare.Result, error) {
	c, err := a.compare(ctx, rng, opts)
	if e, ok := errors.AsType[*fs.PathError](err); ok && opts.Check.ConfigFile != "" && e.Path == a.path(opts.Check.ConfigFile) {
		err = fmt.Errorf("cannot read --config %s: %w", opts.Check.ConfigFile, e.Err)
	}
	if err != nil {
		return nil, err
	}
	reasons := map[string]string{
		report.NeedsNetwork: "needs the network, and --offline is set", report.NeedsVulns: "needs --vulns", report.NeedsGraph: "needs --scope all",
		report.NeedsModules: "needs several modules: --module ./...",
		report.NeedsInspect: "needs --inspect",
	}
	if a.flags.options().Vulns {
		reasons[report.NeedsVulns] = reasons[report.NeedsNetwork]
	}
	for i, n := range c.Report.Checklist.NotChecked {
		c.Report.Checklist.NotChecked[i].Reason = cmp.Or(reasons[n.Reason], n.Reason)
	}
	return c, nil
}
