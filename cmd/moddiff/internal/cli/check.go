package cli

import (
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

func (f *checkFlags) options() *compare.Check {
	return &compare.Check{Preset: f.preset, ConfigFile: f.config, DescribeNeed: describeNeed}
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
rule's level, list licences, deny modules, and allow single findings:

  version: 1
  rules:
    minor: off                  # or error, or warning
  licenses: [Apache-2.0, MIT]   # with --inspect
  deny: [{module: example.com/old, reason: unmaintained}]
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
	a.addWithFlag(cmd)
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
	opts.Check = f.options()
	c, err := a.checklist(ctx, rng, opts)
	if err != nil {
		return err
	}
	r := c.Report
	a.console.warn(c.Warnings()...)

	if a.format() == formatSARIF {
		err = report.SARIF(&a.out, r, a.Version)
	} else {
		err = a.write(r, a.printOptions(c.PullRequestURL))
	}
	if err == nil && c.Failed(f.strict) {
		return errCheckFailed
	}
	return err
}

// checklist is compare under opts.Check.
func (a *app) checklist(ctx context.Context, rng compare.Range, opts compare.Options) (*compare.Result, error) {
	result, err := a.compare(ctx, rng, opts)
	config := opts.Check.ConfigFile
	if failed, ok := errors.AsType[*fs.PathError](err); ok && config != "" && failed.Path == a.path(config) {
		return nil, fmt.Errorf("cannot read --config %s: %w", config, failed.Err)
	}
	return result, err
}
