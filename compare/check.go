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
)

// Check says how to run the release checklist. By default, each module's config is
// the .moddiff.yaml beside its go.mod or at the root: in the working tree, or else at To.
type Check struct {
	Preset     string  // "patch" or "minor"; "" goes by [Range.Release]
	ConfigFile string  // use this config for all modules
	ConfigFrom *Source // or else look only here, such as at the base of a pull request
}

// Failed reports whether the checklist found an error or, if strict, a warning or a lookup that failed.
func (r *Result) Failed(strict bool) bool { return r.checklist != nil && r.checklist.Failed(strict) }

func (e *Engine) check(ctx context.Context, rng Range, opts Options) (*Result, error) {
	r, err := e.compareDespiteLocalReplace(ctx, rng, opts)
	if err != nil {
		return nil, err
	}
	var modules, workspaces []policy.Module
	for i := range r.modules {
		m := &r.modules[i]
		config, err := e.findConfig(ctx, opts.Check, []end{{rng.From, m.From}, {rng.To, m.To}})
		if err != nil {
			return nil, err
		}
		chosenByUser := opts.Check.ConfigFrom != nil || opts.Check.ConfigFile != ""
		if note := "using " + config.name; config.Config != nil && !chosenByUser && !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
		if !opts.Inspect {
			if err := e.warnOfEdits(ctx, *m, opts); err != nil {
				return nil, err
			}
		}
		if m.workspace, err = e.compareWorkspace(ctx, *m, r.opts); err != nil {
			return nil, err
		}
		subject := e.policyModule(r, *m, config.Config)
		subject.BrokenWorkspace = m.to.workspaceErr != nil
		if m.workspace != nil {
			subject.InWorkspace = m.to.workspace != nil
			workspace := e.policyModule(r, *m.workspace, config.Config)
			workspace.Governs = true
			workspaces = append(workspaces, workspace)
		}
		modules = append(modules, subject)
	}
	r.Report.Workspaces = workspaceDrifts(r.modules)
	rules := policy.Options{
		Preset:  cmp.Or(policy.Preset(opts.Check.Preset), policy.PresetFor(rng.Release)),
		Release: rng.Release, Vulns: opts.Vulns, Inspected: opts.Inspect, Zip: e.openZip, Keep: func(path string) bool { return opts.keeps(path) },
	}
	rules.GoMod = e.source.GoMod
	if repo := rng.To.repository(); repo != nil {
		rules.HasTag = func(ctx context.Context, name string) bool {
			_, err := repo.git.ResolveLocal(ctx, "refs/tags/"+name)
			return err == nil
		}
	}
	if !e.config.Offline {
		rules.Latest = e.source.Latest
	}
	if r.checklist, err = policy.Check(ctx, append(modules, workspaces...), rules); err != nil {
		return nil, err
	}
	r.Report.Checklist = &r.checklist.Checklist
	return r, nil
}

func (e *Engine) policyModule(r *Result, m comparedModule, config *policy.Config) policy.Module {
	from, to := r.rng.From, r.rng.To
	subject := policy.Module{
		Drift:         m.drift,
		From:          m.from.list,
		To:            m.to.list,
		Config:        config,
		FromFS:        from.files(),
		ToFS:          to.files(),
		FromPublished: m.from.published,
		ToPublished:   m.to.published,
	}
	if to.repository() != nil {
		subject.LineBefore = func(ctx context.Context) (string, *moddiff.BuildList, error) { return e.lineBefore(ctx, r, m) }
	}
	return subject
}

// lineBefore is [policy.Module.LineBefore] for a module of r.
func (e *Engine) lineBefore(ctx context.Context, r *Result, m comparedModule) (string, *moddiff.BuildList, error) {
	repo := r.rng.To.repository()
	tag, err := releasetag.LastOfLineBefore(ctx, repo.git, gitsrc.ReleaseQuery{Dir: r.rng.Dir, Commit: r.rng.To.Commit, Name: r.rng.Release})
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
	if r, err = e.compare(ctx, rng, opts); err != nil {
		return nil, err
	}
	for _, m := range r.modules {
		stillOutside := m.to.list != nil && slices.ContainsFunc(m.to.list.Replaces, func(r moddiff.Replacement) bool { return r.Outside })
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
