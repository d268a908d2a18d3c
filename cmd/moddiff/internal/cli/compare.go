package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/layout"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/vulndb"
	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A comparison is a range's report, with the build lists behind it.
type comparison struct {
	span
	report  *report.Report
	modules []comparedModule // as report.Modules

	pullRequestURL func(number int) string // nil if the remote is unknown
}

type comparedModule struct {
	layout.Pair
	from, to *moddiff.BuildList // nil at an end that lacks the module
	drift    *moddiff.Drift
}

// compareArgs compares the range that the command line names.
func (a *app) compareArgs(ctx context.Context, args []string) (*comparison, error) {
	s, err := a.span(ctx, args)
	if err != nil {
		return nil, err
	}
	return a.compare(ctx, s)
}

// compare does all that the flags ask for: the rows, causes, vulnerabilities and filters.
func (a *app) compare(ctx context.Context, s span) (*comparison, error) {
	pairs, err := a.targets(ctx, s)
	if err != nil {
		return nil, err
	}
	var keys []listKey
	for _, p := range pairs {
		keys = append(keys, listKey{s.from, p.From}, listKey{s.to, p.To})
	}
	lists, err := inOrder(ctx, keys, a.buildList)
	if err != nil {
		return nil, err
	}

	c := &comparison{span: s, report: &report.Report{
		Scope: moddiff.Scope(a.flags.scope), From: s.from.Revision, To: s.to.Revision,
		Explained: a.flags.explain, VulnsChecked: a.flags.vulns,
	}}
	for i, p := range pairs {
		m := comparedModule{Pair: p, from: lists[2*i], to: lists[2*i+1]}
		m.drift = moddiff.Compare(m.from, m.to)
		if p.From.Workspace != p.To.Workspace {
			m.drift.Warnings = append(m.drift.Warnings, oneSidedWorkspace(s, m))
		}
		c.modules, c.report.Modules = append(c.modules, m), append(c.report.Modules, m.drift)
	}
	if a.flags.explain {
		if err := a.explain(ctx, c); err != nil {
			return nil, err
		}
	}
	_, err = inOrder(ctx, c.report.Modules, func(ctx context.Context, d *moddiff.Drift) (struct{}, error) {
		return struct{}{}, a.narrow(ctx, d)
	})
	return c, err
}

func oneSidedWorkspace(s span, m comparedModule) moddiff.Warning {
	without, instead := s.from, m.from
	if m.From.Workspace {
		without, instead = s.to, m.to
	}
	standIn := "nothing"
	if instead != nil {
		standIn = "the module " + instead.Path + " alone"
	}
	return moddiff.Warning{Code: "workspace", Message: without.Name + " has no go.work, so the workspace is compared with " + standIn}
}

// narrow applies the filters, and adds the vulnerabilities. Those follow the
// choice of modules, but not of lists: a hidden list still introduces them.
func (a *app) narrow(ctx context.Context, d *moddiff.Drift) error {
	d.Filter(func(row *moddiff.Row) bool {
		return a.flags.keeps(row.Path, row.From.Replaces.Path, row.To.Replaces.Path)
	})
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w moddiff.Warning) bool { return w.Module != "" && !a.flags.keeps(w.Module) })
	if a.flags.vulns {
		db, err := a.vulnDB()
		if err == nil {
			d.Vulns, err = db.Compare(ctx, d)
		}
		if err != nil {
			return &vulnError{err}
		}
	}
	d.Filter(func(row *moddiff.Row) bool { return a.flags.shows(report.ListOf(row)) })
	return nil
}

// A vulnError is the database's fault and no release's, so history does not pass over it.
type vulnError struct{ error }

func (a *app) openVulnDB() (*vulndb.DB, error) {
	location := cmp.Or(a.flags.vulndb, environ.Get(a.Environ, "GOVULNDB"), vulndb.DefaultURL)
	return vulndb.Open(location, web.New(web.Options{Environ: a.Environ, Log: a.log}), a.flags.offline)
}

// A listKey names a build list. Revisions are compared by identity.
type listKey struct {
	rev   *revision
	place layout.Place
}

// buildList resolves each key once. The list is nil where there is no module.
func (a *app) buildList(ctx context.Context, key listKey) (*moddiff.BuildList, error) {
	once, _ := a.lists.LoadOrStore(key, sync.OnceValues(func() (*moddiff.BuildList, error) {
		opts := moddiff.Options{AllowIncomplete: a.flags.allowIncomplete}
		if !a.flags.explain {
			opts.Store = a.store()
		}
		return a.resolve(ctx, key, opts)
	}))
	return once.(func() (*moddiff.BuildList, error))()
}

func (a *app) resolve(ctx context.Context, key listKey, opts moddiff.Options) (*moddiff.BuildList, error) {
	if key.place.Dir == "" {
		return nil, nil
	}
	a.siblings.note(key.rev.tree, key.place.Dir)
	opts.Scope, opts.Workspace = moddiff.Scope(a.flags.scope), key.place.Workspace
	list, err := a.resolver.Resolve(ctx, key.rev.tree, key.place.Dir, opts)
	if errors.Is(err, moddiff.ErrNoModule) {
		return nil, nil
	}
	return list, err
}

// listStore keeps build lists in the cache, apart for each version of moddiff.
type listStore struct {
	cache   *cache.Cache
	version string
}

func (a *app) store() listStore { return listStore{a.cache, a.Version} }

func (s listStore) Get(key string) ([]byte, bool) { return s.cache.Get("list", s.version+" "+key) }
func (s listStore) Put(key string, value []byte)  { s.cache.Put("list", s.version+" "+key, value) }
