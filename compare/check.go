package compare

import (
	"cmp"
	"context"
	"errors"
	"os"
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
	configs, err := e.configs(ctx, r)
	if err != nil {
		return nil, err
	}
	modules := make([]policy.Module, len(r.modules))
	for i, m := range r.modules {
		modules[i] = policy.Module{Drift: m.drift, From: m.from.list, To: m.to.list, Config: configs[i], FromFS: rng.From.files(), ToFS: rng.To.files()}
		modules[i].FromPublished, modules[i].ToPublished = rng.From.published, rng.To.published
		if rng.To.repo != nil {
			modules[i].LineBefore = func(ctx context.Context) (string, *moddiff.BuildList, error) { return e.lineBefore(ctx, r, m) }
		}
	}
	rules := policy.Options{
		Preset:  cmp.Or(policy.Preset(opts.Check.Preset), policy.PresetFor(rng.Release)),
		Release: rng.Release, Vulns: opts.Vulns, Inspected: opts.Inspect, Zip: e.openZip, Keep: func(path string) bool { return opts.keeps(path) },
	}
	rules.GoMod = e.source.GoMod
	if repo := rng.To.repo; repo != nil {
		rules.HasTag = func(ctx context.Context, name string) bool {
			_, err := repo.git.ResolveLocal(ctx, "refs/tags/"+name)
			return err == nil
		}
	}
	if !e.config.Offline {
		rules.Latest = e.source.Latest
	}
	if r.checklist, err = policy.Check(ctx, modules, rules); err != nil {
		return nil, err
	}
	r.Report.Checklist = &r.checklist.Checklist
	return r, nil
}

// lineBefore is [policy.Module.LineBefore] for a module of r.
func (e *Engine) lineBefore(ctx context.Context, r *Result, m comparedModule) (string, *moddiff.BuildList, error) {
	repo := r.rng.To.repo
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

// configs returns each module's config, which may be nil.
func (e *Engine) configs(ctx context.Context, r *Result) ([]*policy.Config, error) {
	check, to := r.opts.Check, r.rng.To
	if check.ConfigFile != "" {
		config, err := e.readConfig(check.ConfigFile)
		return slices.Repeat([]*policy.Config{config}, len(r.modules)), err
	}
	sources := []*Source{cmp.Or(check.ConfigFrom, to)}
	if check.ConfigFrom == nil && to.Commit != "" && to.repo.git.WorkTree() != "" {
		here, err := to.repo.workingTree(ctx)
		if err != nil {
			return nil, err
		}
		sources = []*Source{here, to}
	}
	configs := make([]*policy.Config, len(r.modules))
	for i, m := range r.modules {
		dir := m.drift.Dir
		if check.ConfigFrom != nil {
			dir = cmp.Or(m.From.Dir, m.To.Dir) // a pull request may have moved the module
		}
		for _, s := range sources {
			prefix := s.Name + ": "
			if s.workTree {
				prefix = ""
			}
			config, name, err := policy.FindConfig(s.tree.FS, dir, prefix)
			if err != nil {
				return nil, err
			}
			if configs[i] = config; config != nil {
				if check.ConfigFrom == nil && !slices.Contains(r.Notes, "using "+name) {
					r.Notes = append(r.Notes, "using "+name)
				}
				break
			}
		}
	}
	return configs, nil
}

func (e *Engine) readConfig(name string) (*policy.Config, error) {
	file, err := e.abs(name)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return policy.ReadConfig(name, f)
}
