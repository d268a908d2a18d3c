package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/policy"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/releasetag"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

const formatSARIF = "sarif"

type checkFlags struct {
	preset, config string
	strict         bool
}

func (f *checkFlags) addPresetFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(&choice{&f.preset, []string{string(policy.Patch), string(policy.Minor)}}, "preset", usage)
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
patch. A ` + policy.ConfigName + ` beside go.mod or at the repository's root can change a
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
	cmd.Flags().StringVar(&f.config, "config", "", "read this `file` instead of "+policy.ConfigName)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on a warning too, and on a lookup that failed")
	return cmd
}

func (a *app) check(ctx context.Context, args []string, f checkFlags) error {
	s, release, err := a.releaseSpan(ctx, args)
	if err != nil {
		return err
	}
	var opts policy.Options
	if a.flags.vulns && a.flags.offline {
		if _, err := a.vulnDB(); err != nil { // it is not on this machine
			a.flags.vulns, opts.VulnsOffline = false, true
		}
	}
	c, err := a.compareDespiteLocalReplace(ctx, s)
	if err != nil {
		return err
	}
	configs, err := a.configs(ctx, c, f.config)
	if err != nil {
		return err
	}
	opts.Preset, opts.Release = cmp.Or(policy.Preset(f.preset), policy.PresetFor(release)), release
	result, err := a.checklist(ctx, c, configs, opts)
	if err != nil {
		return err
	}
	if result.Identical = c.identical(); result.Identical {
		c.report.Warnings = append(c.report.Warnings, c.identicalWarning())
	}
	c.report.Checklist = &result.Checklist
	a.console.warn(slices.DeleteFunc(c.report.AllWarnings(), policy.HasRule)...)

	if a.format() == formatSARIF {
		err = report.SARIF(&a.out, c.report, a.Version)
	} else {
		err = printer[*report.Report]{report.ChecklistTable, report.ChecklistMarkdown, report.JSON}.print(a, c.report, a.printOptions(c))
	}
	if err == nil && result.Failed(f.strict) {
		return errCheckFailed
	}
	return err
}

// checklist applies the rules to c, with a config for each module, as the flags allow.
func (a *app) checklist(ctx context.Context, c *comparison, configs []*policy.Config, opts policy.Options) (*policy.Result, error) {
	modules := make([]policy.Module, len(c.modules))
	for i, m := range c.modules {
		modules[i] = policy.Module{Drift: m.drift, From: m.from, To: m.to, Config: configs[i]}
		if !c.to.tree.Published {
			modules[i].LineBefore = func(ctx context.Context) (string, *moddiff.BuildList, error) {
				return a.lineBefore(ctx, c, m, opts.Release)
			}
		}
	}
	opts.Vulns, opts.Keep = a.flags.vulns, func(path string) bool { return a.flags.keeps(path) }
	if !a.flags.offline {
		opts.Latest = a.source.Latest
	}
	return policy.Check(ctx, modules, opts)
}

// lineBefore is [policy.Module.LineBefore] for a module of c.
func (a *app) lineBefore(ctx context.Context, c *comparison, m comparedModule, release string) (string, *moddiff.BuildList, error) {
	dir, err := a.releaseDir(ctx, c.to)
	if err != nil {
		return "", nil, err
	}
	tag, err := releasetag.LastOfLineBefore(ctx, a.repo, gitsrc.ReleaseQuery{Dir: dir, Commit: c.to.Commit, Name: release})
	if err != nil || tag == "" {
		return "", nil, err
	}
	rev, err := a.tagRevision(ctx, tag)
	if err != nil {
		return "", nil, err
	}
	list, err := a.buildList(ctx, listKey{rev, cmp.Or(m.From, m.To)})
	return tag, list, err
}

// compareDespiteLocalReplace is compare, but goes on without a go.mod that is
// outside the repository if TO has such a replacement: to find that is the job.
func (a *app) compareDespiteLocalReplace(ctx context.Context, s span) (*comparison, error) {
	c, failure := a.compare(ctx, s)
	if missing, ok := errors.AsType[*moddiff.MissingError](failure); !ok || !missing.Outside {
		return c, failure
	}
	a.flags.allowIncomplete = true
	a.lists.Clear()
	c, err := a.compare(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, m := range c.modules {
		stillOutside := m.to != nil && slices.ContainsFunc(m.to.Replaces, func(r moddiff.Replacement) bool { return r.Outside })
		for _, missing := range m.drift.Missing {
			if !missing.Outside || !stillOutside {
				return nil, missing
			}
		}
	}
	return c, nil
}
