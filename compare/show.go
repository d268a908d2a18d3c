package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/inspect"
	"github.com/moddiff/moddiff/compare/internal/inspect/sums"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Show returns how the built files and the licences of one dependency differ in a range, or
// with all, how every file does. The notes say what was compared, a line each. Of the
// options, only those count that choose the main modules and what is built.
func (e *Engine) Show(ctx context.Context, rng Range, opts Options, path string, all bool) (files []moddiff.FileDiff, notes []string, err error) {
	for _, s := range []*Source{rng.From, rng.To} {
		if s.isProgram() {
			return nil, nil, &ProgramError{"Show", s.Name + " is a compiled program, " + noPackages}
		}
	}
	opts = Options{Modules: opts.Modules, Workspace: opts.Workspace, AllowIncomplete: opts.AllowIncomplete, Build: opts.Build}
	if !all {
		opts.Scope = moddiff.ScopeBuilt
	}
	r, err := e.drifts(ctx, rng, opts)
	if err != nil {
		return nil, nil, err
	}
	var known []string
	var shown [][]moddiff.FileDiff
	for _, m := range r.modules {
		b, err := r.bumpOfPath(m, path)
		if err != nil {
			return nil, nil, err
		}
		if b.from.Path == "" && b.to.Path == "" {
			known = append(known, paths(m.from.resolved, m.to.resolved)...)
			continue
		}
		note := "comparing " + b.from.String() + " with " + b.to.String()
		if !m.drift.Complete() {
			note += "; files may be missing, as code is unavailable"
		}
		err = e.withCode(ctx, b, func(from, to inspect.Side) error {
			if !all && len(from.Packages)+len(to.Packages) == 0 {
				note += "; none of its packages is built"
			}
			patch, err := inspect.Patch(ctx, from, to, all)
			if !slices.ContainsFunc(shown, func(other []moddiff.FileDiff) bool { return slices.Equal(patch, other) }) {
				shown, notes = append(shown, patch), append(notes, note)
			}
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	if len(shown) == 0 {
		return nil, nil, &NotDependencyError{text.Nearest(path, known, 5), fmt.Sprintf("%s is not a dependency at %s or at %s", path, rng.From.Name, rng.To.Name)}
	}
	return slices.Concat(shown...), notes, nil
}

// bumpOfPath returns what each side builds for a path, be that a fork or another major version.
func (r *Result) bumpOfPath(m comparedModule, path string) (bump, error) {
	b := bump{find(r.rng.From, m.from.resolved, m.from.graph, path), find(r.rng.To, m.to.resolved, m.to.graph, path)}
	if b.from.Path == "" {
		b.from = find(r.rng.From, m.from.resolved, m.from.graph, b.to.Path)
	} else if b.to.Path == "" {
		b.to = find(r.rng.To, m.to.resolved, m.to.graph, b.from.Path)
	}
	for _, row := range moddiff.Compare(m.from.resolved, m.to.resolved).Rows() {
		if row.Concerns(path) && row.MovedFrom+row.MovedTo != "" {
			b = r.bumpOf(m, row)
		}
	}
	for _, side := range []struct {
		*dependency
		source *Source
		list   *moddiff.BuildList
	}{{&b.from, r.rng.From, m.from.resolved}, {&b.to, r.rng.To, m.to.resolved}} {
		switch files := side.source.files(); {
		case side.Path != "" && side.code().Version == "":
			return b, text.Errorf("%s: %s is replaced by the directory %s, which has no zip\nUse git diff on that directory.", side.revision, side.Path, side.Replace.Path)
		case side.Path != "" && side.graph == nil && files != nil:
			all, err := sums.Read(files, side.list)
			if err != nil {
				return b, err
			}
			side.sum = all.Zip(side.code())
		}
	}
	return b, nil
}

func (d dependency) String() string {
	if d.Path == "" {
		return "nothing"
	}
	return d.code().Path + " " + d.code().Version
}

func paths(lists ...*moddiff.BuildList) (all []string) {
	for _, list := range lists {
		if list != nil {
			for _, m := range list.Modules {
				all = append(all, m.Path)
			}
		}
	}
	return all
}
