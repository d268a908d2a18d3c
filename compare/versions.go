package compare

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Versions returns a column for each module of each repository at each revision.
// A revision is a name as for [Repository.Source], or a shell glob for releases or, if it
// matches none, for branches; oldest first. A dependency that has one version in all
// columns is left out, unless the options have Include.
func (e *Engine) Versions(ctx context.Context, repos []*Repository, revisions []string, opts Options) (*report.Versions, error) {
	opts.Imports = false // no cell has a use
	opts, err := e.withProgramsAmong(revisions, opts)
	if err != nil {
		return nil, err
	}
	type request struct {
		repo     *Repository
		revision string
	}
	var requests []request
	for _, repo := range repos {
		for _, revision := range revisions {
			requests = append(requests, request{repo, revision})
		}
	}
	resolved, err := inOrder(ctx, requests, func(ctx context.Context, r request) ([]resolution, error) {
		all, err := r.repo.resolveRevision(ctx, r.revision, opts)
		if err != nil && len(repos) > 1 {
			err = text.Errorf("%s: %w", web.Redact(r.repo.location), err)
		}
		return all, err
	})
	if err != nil {
		return nil, err
	}

	t := versionTable{Versions: report.Versions{Scope: opts.scope()}}
	seen := map[request]bool{}
	for i, r := range requests {
		for _, at := range resolved[i] {
			if key := (request{r.repo, at.Name}); !seen[key] {
				seen[key] = true
				t.addColumns(r.repo.Name, at)
			}
		}
	}
	t.addRows(opts)
	if len(t.Modules) == 0 && len(opts.Include) > 0 && len(opts.Exclude) == 0 {
		asked := strings.Join(opts.Include, ",")
		t.Warnings = append(t.Warnings, neverRequired(span.Words("build lists"), asked, slices.Concat(resolved...)))
	}
	return &t.Versions, nil
}

// resolveRevision resolves one revision, or the releases or branches that match a glob.
func (r *Repository) resolveRevision(ctx context.Context, name string, opts Options) ([]resolution, error) {
	if isPattern(name) {
		targets, err := r.matching(ctx, name, opts)
		if err != nil {
			return nil, err
		}
		all, err := r.resolveTargets(ctx, targets, r.engine.sides, opts)
		slices.Reverse(all)
		return all, err
	}
	s, err := r.Source(ctx, name)
	if err != nil {
		return nil, err
	}
	lists, err := r.engine.Lists(ctx, s, opts)
	return []resolution{{Revision: s.Revision, lists: lists}}, err
}

// A versionTable is a table with the list behind each column, which is nil if there is none.
type versionTable struct {
	report.Versions
	lists []*moddiff.BuildList
}

func (t *versionTable) addColumns(repository string, at resolution) {
	t.Warnings = append(t.Warnings, at.warnings()...)
	switch {
	case at.noModule:
		what := span.Format("%s is left out: %s", span.Name(at.Name), span.Foreign(at.failure()))
		t.Warnings = append(t.Warnings, moddiff.Warning{Code: moddiff.WarnAbsent, What: what})
	case at.err != nil:
		t.lists = append(t.lists, nil)
		t.Columns = append(t.Columns, report.Column{Revision: at.Revision, Repository: repository, Failure: at.failure()})
	}
	for _, l := range at.lists {
		column := report.Column{Revision: at.Revision, Repository: repository, Path: l.Path, Dir: l.Dir, Go: l.Go}
		if len(l.Missing) > 0 {
			column.Failure = text.Summary(l.Missing[0])
		}
		t.lists = append(t.lists, l)
		t.Columns = append(t.Columns, column)
	}
}

func (t *versionTable) addRows(opts Options) {
	blank := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		if c.Failure != "" {
			blank[i] = report.UnknownVersion
		}
	}
	rows := map[string]*report.ModuleVersions{}
	forks := map[string][]string{}
	for i, l := range t.lists {
		if l == nil {
			continue
		}
		for _, m := range l.Modules {
			row := rows[m.Path]
			if row == nil {
				row = &report.ModuleVersions{Path: m.Path, Versions: slices.Clone(blank)}
				rows[m.Path] = row
			}
			switch m.Replace.Path {
			case "":
				row.Versions[i] = m.Version
			case m.Path:
				row.Versions[i] = m.Replace.Version
			default:
				replacement := strings.TrimSpace(m.Replace.Path + " " + m.Replace.Version)
				row.Versions[i] = strings.TrimSpace(m.Version + " => " + replacement)
				if row.Replacements == nil {
					row.Replacements = map[int]string{}
				}
				row.Replacements[i] = replacement
				forks[m.Path] = append(forks[m.Path], m.Replace.Path)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(rows)) {
		if !opts.keeps(append(slices.Compact(forks[path]), path)...) {
			continue
		}
		row := rows[path]
		differs := slices.ContainsFunc(row.Versions, func(v string) bool { return v != row.Versions[0] })
		if differs || len(opts.Include) > 0 {
			t.Modules = append(t.Modules, *row)
		} else {
			t.Same++
		}
	}
}
