package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/module"
	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// inspectionVersion is part of every key. Raise it with any change that can alter an inspection.
const inspectionVersion = 4

// A dependency is an entry of one side's build list, with where to find its code. It is zero for none.
type dependency struct {
	moddiff.Module
	revision string
	sum      string         // of its zip, or ""
	graph    *imports.Graph // nil if imports were not read
}

func (d dependency) code() module.Version { return codeOf(d.Module) }

// A bump is what one side has against what the other has in its place.
type bump struct{ from, to dependency }

// find returns the entry of a list that go.mod files ask for by the given path, or else that it replaces.
func find(s *Source, list *moddiff.BuildList, graph *imports.Graph, path string) dependency {
	if list == nil || path == "" {
		return dependency{}
	}
	m, ok := list.Lookup(path)
	if i := slices.IndexFunc(list.Modules, func(m moddiff.Module) bool { return m.Replace.Path == path }); !ok && i >= 0 {
		m = list.Modules[i]
	} else if !ok {
		return dependency{}
	}
	d := dependency{Module: m, revision: s.Name, graph: graph}
	if graph != nil && graph.Modules[m.Path] != nil {
		d.sum = graph.Modules[m.Path].Sum
	}
	return d
}

// bumpOf returns a row's two sides. In a major move, one is that of the other row.
func (r *Result) bumpOf(m comparedModule, row *moddiff.Row) bump {
	required := func(side moddiff.Side, moved string) string {
		switch {
		case side.Version == "":
			return moved
		case side.Replaces.Path != "":
			return side.Replaces.Path
		}
		return row.Path
	}
	return bump{
		find(r.rng.From, m.from.resolved, m.from.graph, required(row.From, row.MovedFrom)),
		find(r.rng.To, m.to.resolved, m.to.graph, required(row.To, row.MovedTo)),
	}
}

// inspect looks inside the rows that are not unused, and the modules that are newly built.
func (e *Engine) inspect(ctx context.Context, r *Result) error {
	var mu sync.Mutex
	causes := map[*moddiff.Row]error{}
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(16) // for downloads; those that compare hold whole files, and take turns
	turns := make(chan struct{}, min(runtime.GOMAXPROCS(0), 4))
	for _, m := range r.modules {
		m.drift.NewlyBuilt, m.drift.BuiltLeftOut = newlyBuilt(m, r.opts), builtLeftOut(m)
		for _, row := range slices.Concat(m.drift.Rows(), m.drift.NewlyBuilt) {
			if row.Use() != moddiff.UseUnused {
				g.Go(func() (err error) {
					row.Inspection, err = e.inspectBump(ctx, r.bumpOf(m, row), r.cacheKey(m), turns)
					missing, ok := errors.AsType[*imports.CodeError](err)
					if !ok || missing.Invalid || ctx.Err() != nil {
						return err
					}
					version := codeOf(missing.Module).Version
					row.Inspection = &moddiff.Inspection{Unavailable: "the zip of " + text.Version(version) + " is unavailable"}
					mu.Lock()
					defer mu.Unlock()
					causes[row] = err
					return nil
				})
			}
		}
	}
	err := g.Wait()
	for _, m := range r.modules {
		for _, row := range m.drift.Removed {
			now := find(r.rng.To, m.to.resolved, m.to.graph, row.Required())
			if row.Inspection != nil && now.Path != "" && now.code().Version == "" && m.to.graph.MayBeBuilt(now.Path) {
				row.Inspection.ToDir = now.Replace.Path
			}
		}
		for _, row := range slices.Concat(m.drift.Rows(), m.drift.NewlyBuilt) {
			if cause := causes[row]; cause != nil && len(m.drift.MissingCode) == 0 { // which would say the same
				message := "not inspected: " + strings.Join(strings.Fields(cause.Error()), " ")
				m.drift.Warnings = append(m.drift.Warnings, moddiff.Warning{Code: moddiff.WarnInspect, Module: row.Path, Message: message})
			}
		}
	}
	return err
}

// newlyBuilt returns a row for each module that is built only at TO, and has none since its version stayed.
func newlyBuilt(m comparedModule, opts Options) (rows []*moddiff.Row) {
	if m.from.list == nil || m.to.list == nil || opts.Why != "" {
		return nil
	}
	for _, dep := range m.to.list.Modules {
		old, _ := m.from.list.Lookup(dep.Path)
		before, after := m.from.list.Usage.Of(dep.Path), m.to.list.Usage.Of(dep.Path)
		code := codeOf(dep)
		if code.Version == "" || code != codeOf(old) || !opts.keeps(dep.Path, code.Path) ||
			after.Use != moddiff.UseBuilt || before.Use == moddiff.UseBuilt || before.Use == "" {
			continue
		}
		row := &moddiff.Row{Path: code.Path, Relation: dep.Relation, To: moddiff.Side{Version: code.Version}}
		if dep.Replace.Path != "" {
			row.To.Replaces = module.Version{Path: dep.Path, Version: dep.Version}
		}
		row.From = row.To
		row.From.Use, row.To.Use, row.Programs.To = before.Use, after.Use, after.Programs
		rows = append(rows, row)
	}
	return rows
}

// builtLeftOut counts the modules that are built at TO from another zip than before, and have no row.
func builtLeftOut(m comparedModule) (n int) {
	if m.from.graph == nil || m.to.graph == nil {
		return 0
	}
	shown := map[string]bool{}
	for _, row := range slices.Concat(m.drift.Added, m.drift.Changed) {
		shown[row.Required()] = true
	}
	for path, now := range m.to.graph.Modules {
		old := m.from.graph.Modules[path]
		if now.Use == moddiff.UseBuilt && now.Code.Version != "" && !shown[path] && (old == nil || old.Code != now.Code) {
			n++
		}
	}
	return n
}

// cacheKey has what decides, beside the packages that are reached, which of their files are built.
func (r *Result) cacheKey(m comparedModule) string {
	key := fmt.Sprintln(inspectionVersion, r.opts.importOptions().Key())
	for _, list := range []*moddiff.BuildList{m.from.list, m.to.list} {
		if list != nil {
			key += fmt.Sprintln(list.Go, list.Toolchain)
		}
	}
	return key
}

func (e *Engine) inspectBump(ctx context.Context, b bump, key string, turns chan struct{}) (*moddiff.Inspection, error) {
	cached, verified := store{e, "inspect"}, true
	for _, d := range []dependency{b.from, b.to} {
		if key += "|"; d.Path == "" {
			continue
		}
		if m := d.graph.Modules[d.Path]; m != nil && m.Use == "" && d.graph.MayBeBuilt(d.Path) {
			return &moddiff.Inspection{Unavailable: "a zip is unavailable, so what is built of it is not known"}, nil
		}
		key, verified = key+fmt.Sprintln(d.Path, d.code(), d.sum, d.graph.Reached[d.Path]), verified && d.sum != ""
	}
	in := new(moddiff.Inspection)
	if data, ok := cached.Get(key); ok && json.Unmarshal(data, in) == nil {
		return in, nil
	}
	err := e.withCode(ctx, b, func(from, to inspect.Side) (err error) {
		turns <- struct{}{}
		defer func() { <-turns }()
		in, err = inspect.Compare(ctx, from, to, e.licenses)
		return err
	})
	if bad, ok := errors.AsType[*imports.CodeError](err); ok && bad.Invalid && errors.Is(bad.Err, fs.ErrNotExist) {
		return &moddiff.Inspection{Unavailable: "vendor/ has a package that its zip lacks"}, nil // which a rule reports
	} else if err != nil {
		return nil, err
	}
	if data, err := json.Marshal(in); err == nil && verified {
		cached.Put(key, data)
	}
	return in, nil
}

// withCode calls use while both zips of a bump are open. Its errors are a [*imports.CodeError].
func (e *Engine) withCode(ctx context.Context, b bump, use func(from, to inspect.Side) error) error {
	var sides [2]inspect.Side
	var last dependency
	damaged := func(err error) error {
		if err == nil || ctx.Err() != nil {
			return err
		}
		return &imports.CodeError{Revision: last.revision, Module: last.Module, Invalid: true, Err: err}
	}
	for i, d := range []dependency{b.from, b.to} {
		if d.Path == "" {
			continue
		}
		files, closer, err := e.openZip(ctx, d.code(), d.sum)
		if err != nil {
			return imports.NewCodeError(d.revision, d.Module, nil, err)
		}
		defer closer.Close()
		if sides[i], last = (inspect.Side{Version: d.code().Version, FS: files}), d; d.graph != nil {
			if sides[i].Packages, err = d.graph.Packages(d.Path, files); err != nil {
				return damaged(err)
			}
		}
	}
	return damaged(use(sides[0], sides[1]))
}
