package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/policy"
	"github.com/moddiff/moddiff/compare/internal/releasetag"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Check says how to run the release checklist. By default, each module's config is
// the .moddiff.yaml beside its go.mod or at the root: in the working tree, or else at To.
type Check struct {
	Preset     string  // "patch" or "minor"; "" goes by [Range.Release]
	ConfigFile string  // use this config for all modules
	ConfigFrom *Source // or else look only here, such as at the base of a pull request

	// PullRequest says that the range is no release. It may then well be identical, and code
	// that cannot be inspected makes the report incomplete, so that reviewers still get one.
	PullRequest bool

	// DescribeNeed words why a rule is not checked, in the calling program's own terms. It may be nil.
	DescribeNeed func(report.Need) string

	isOfPlan bool // the range is a step of a plan, which has searched for fixes already
}

// Failed reports whether the checklist found an error or, if strict, a warning or a lookup that failed.
func (r *Result) Failed(strict bool) bool { return r.checklist != nil && r.checklist.Failed(strict) }

// check is compare with the checklist.
func (e *Engine) check(ctx context.Context, rng Range, opts Options) (*Result, error) {
	r, err := e.checkOnce(ctx, rng, opts)
	if opts.Check.PullRequest && opts.Inspect && errors.Is(err, ErrNoCode) {
		opts.AllowIncomplete = true
		return e.checkOnce(ctx, rng, opts)
	}
	return r, err
}

func (e *Engine) checkOnce(ctx context.Context, rng Range, opts Options) (*Result, error) {
	rules := e.policyOptions(rng, opts)
	opts.Vulns = rules.Vulns
	r, err := e.compareDespiteLocalReplace(ctx, rng, opts)
	if err != nil {
		return nil, err
	}
	subjects, err := e.policyModules(ctx, r, opts)
	if err != nil {
		return nil, err
	}
	r.Report.Workspaces = workspaceDrifts(r.modules)
	r.checklist, err = policy.Check(ctx, subjects, rules)
	if err != nil {
		return nil, err
	}
	for _, m := range r.modules {
		if m.addsVendor && !r.checklist.Judged("vendor") {
			m.drift.Warnings = append(m.drift.Warnings, newVendorWarning())
		}
	}
	r.Report.Checklist = &r.checklist.Checklist
	return r, nil
}

// policyOptions returns what the rules may use. Offline, a release's rules that need the network are not checked.
func (e *Engine) policyOptions(rng Range, opts Options) policy.Options {
	rules := policy.Options{
		Preset:       cmp.Or(policy.Preset(opts.Check.Preset), policy.PresetFor(rng.Release)),
		Release:      rng.Release,
		PullRequest:  opts.Check.PullRequest,
		Today:        opts.today(),
		Vulns:        opts.Vulns,
		Inspected:    opts.Inspect,
		DescribeNeed: opts.Check.DescribeNeed,
		GoMod:        e.source.GoMod,
		Exposes:      e.source.Exposes,
		Zip:          e.openZip,
		Keep:         func(path string) bool { return opts.keeps(path) },
	}
	if opts.Vulns && !opts.Check.PullRequest {
		_, err := e.vulnDB()
		rules.VulnsOffline = errors.Is(err, ErrOffline)
		rules.Vulns = !rules.VulnsOffline
	}
	if !e.config.Offline {
		rules.Latest = e.source.Latest
	}
	if repo := rng.To.repository(); repo != nil {
		rules.HasTag = repo.hasLocalTag
	}
	return rules
}

func (r *Repository) hasLocalTag(ctx context.Context, name string) bool {
	_, err := r.git.ResolveLocal(ctx, "refs/tags/"+name)
	return err == nil
}

// policyModules returns what the rules judge: each of the result's modules, and then the workspaces that govern them.
func (e *Engine) policyModules(ctx context.Context, r *Result, opts Options) ([]policy.Module, error) {
	var modules, workspaces []policy.Module
	for i := range r.modules {
		m := &r.modules[i]
		config, err := e.findConfig(ctx, opts.Check, []end{{r.rng.From, m.From}, {r.rng.To, m.To}})
		if err != nil {
			return nil, err
		}
		chosenByUser := opts.Check.ConfigFrom != nil || opts.Check.ConfigFile != ""
		if config.Config != nil && !chosenByUser {
			r.Notes = union(r.Notes, []string{"using " + config.name})
		}
		if !opts.Inspect {
			if err := e.warnOfEdits(ctx, m, opts); err != nil {
				return nil, err
			}
		}
		m.workspace, err = e.compareWorkspace(ctx, *m, r.opts)
		if err != nil {
			return nil, err
		}
		subject := e.policyModule(r, *m, config.Config)
		subject.Remedies, err = e.remedies(ctx, *m, opts)
		if err != nil {
			return nil, err
		}
		subject.BuildGaps = m.to.buildGaps()
		if m.workspace != nil {
			subject.InWorkspace = m.to.workspace != nil
			workspace := e.policyModule(r, *m.workspace, config.Config)
			workspace.Governs = true
			workspace.Remedies = subject.Remedies
			workspaces = append(workspaces, workspace)
		}
		modules = append(modules, subject)
	}
	return append(modules, workspaces...), nil
}

func (e *Engine) policyModule(r *Result, m comparedModule, config *policy.Config) policy.Module {
	from, to := r.rng.From, r.rng.To
	subject := policy.Module{
		Drift:         m.drift,
		Unfiltered:    m.unfiltered,
		From:          m.from.list,
		To:            m.to.list,
		Config:        config,
		FromFS:        from.files(),
		ToFS:          to.files(),
		FromPublished: m.from.published,
		ToPublished:   m.to.published,
		Open:          e.openAt(m, r.opts),
	}
	if to.repository() != nil {
		subject.LineBefore = func(ctx context.Context) (string, *moddiff.BuildList, error) {
			return e.lineBefore(ctx, r, m)
		}
	}
	return subject
}

// lineBefore is [policy.Module.LineBefore] for a module of r.
func (e *Engine) lineBefore(ctx context.Context, r *Result, m comparedModule) (string, *moddiff.BuildList, error) {
	repo := r.rng.To.repository()
	query := gitsrc.ReleaseQuery{Dir: r.rng.Dir, Commit: r.rng.To.Commit, Name: r.rng.Release}
	tag, err := releasetag.LastOfLineBefore(ctx, repo.git, query)
	if err != nil || tag == "" {
		return "", nil, err
	}
	s, err := repo.tag(ctx, tag)
	if err != nil {
		return "", nil, err
	}
	list, err := e.buildList(ctx, s, cmp.Or(m.From, m.To), r.opts)
	return tag, list, err
}

// compareDespiteLocalReplace goes on without a go.mod that is outside the
// repository if To has such a replacement: a rule reports that.
func (e *Engine) compareDespiteLocalReplace(ctx context.Context, rng Range, opts Options) (*Result, error) {
	r, err := e.compare(ctx, rng, opts)
	if missing, ok := errors.AsType[*moddiff.MissingError](err); !ok || !missing.Outside {
		return r, err
	}
	opts.AllowIncomplete = true
	r, err = e.compare(ctx, rng, opts)
	if err != nil {
		return nil, err
	}
	for _, m := range r.modules {
		stillOutside := m.to.list != nil && slices.ContainsFunc(m.to.list.Replaces, leadsOutside)
		for _, missing := range m.drift.Missing {
			if !missing.Outside || !stillOutside {
				return nil, missing
			}
		}
		for _, graph := range []*imports.Graph{m.from.graph, m.to.graph} {
			if err := missingZip(graph); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func leadsOutside(r moddiff.Replacement) bool { return r.Outside }
