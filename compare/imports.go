package compare

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"io/fs"
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/moddiff"
)

// Build says what is built, for [Options.Imports] and [moddiff.ScopeBuilt].
// The zero value is ./... on every port, with and without cgo.
type Build struct {
	Packages  []string // patterns, from each module's directory
	Platforms []string // GOOS/GOARCH
	Tags      []string
	Cgo       *bool  // nil for both
	GoVersion string // such as "go1.22.3", for the go1.N tags; "" is the newest that is known, or that go.mod asks for
}

// Errors about what is built, for [errors.Is].
var (
	ErrPlatform    = imports.ErrPlatform    // an entry of Build.Platforms is no port of Go
	ErrPattern     = imports.ErrPattern     // an entry of Build.Packages is malformed, or matches nothing
	ErrNoCode      = imports.ErrNoCode      // a module's zip or directory is unavailable
	ErrNotProvided = imports.ErrNotProvided // no module provides a package that is built on every chosen platform
)

func (o Options) readsImports() bool { return o.Imports || o.Inspect || o.Scope == moddiff.ScopeBuilt }

func (o Options) importOptions() imports.Options {
	b := o.Build
	return imports.Options{
		Packages: b.Packages, Platforms: b.Platforms, Tags: b.Tags, Cgo: b.Cgo, GoVersion: b.GoVersion,
		BuiltOnly: o.Scope == moddiff.ScopeBuilt, AllowIncomplete: o.AllowIncomplete,
	}
}

// A side is one module of one source. Its lists are nil where there is no module.
type side struct {
	source   *Source
	build    Build              // how it is built: the options, and what they leave to the project's config
	list     *moddiff.BuildList // in the scope that was asked for, with its Usage if imports were read
	resolved *moddiff.BuildList // before what is not built was dropped
	graph    *imports.Graph     // nil unless imports were read
}

// side resolves a module, and reads its imports if the options need them.
func (e *Engine) side(ctx context.Context, s *Source, place modfind.Place, opts Options) (side, error) {
	if s.isProgram() {
		list := s.programList()
		return side{source: s, build: opts.Build, list: list, resolved: list}, nil
	}
	if opts.readsImports() {
		if err := opts.importOptions().Check(); err != nil {
			return side{}, err
		}
	}
	resolved, err := e.buildList(ctx, s, place, opts)
	if resolved == nil || !opts.readsImports() {
		return side{source: s, build: opts.Build, list: resolved, resolved: resolved}, err
	}
	if !opts.Workspace && len(opts.Modules) == 0 && s.lacksCode(resolved) {
		return side{}, fmt.Errorf("%s comes without its module's Go files, so what is built cannot be told\nName a revision, or a directory that has the code.", s.Name)
	}
	graph, err := e.importGraph(ctx, s, place, resolved, opts)
	if err != nil {
		return side{}, err
	}

	list := *resolved
	list.Warnings = slices.Concat(list.Warnings, graph.Warnings)
	list.Usage = &moddiff.Usage{Modules: make(map[string]moddiff.ModuleUse, len(graph.Modules))}
	for path, m := range graph.Modules {
		list.Usage.Modules[path] = moddiff.ModuleUse{Use: m.Use, Programs: m.Programs, Chain: m.Chain}
	}
	for _, missing := range graph.Missing {
		m := module.Version{Path: missing.Module.Path, Version: missing.Module.Version}
		list.Usage.Missing = append(list.Usage.Missing, moddiff.MissingCode{Module: m, Message: missing.Error()})
	}
	if opts.Scope == moddiff.ScopeBuilt {
		// A module that unavailable code may build stays: to drop it would report it as removed.
		list.Scope = moddiff.ScopeBuilt
		list.Modules = slices.DeleteFunc(slices.Clone(list.Modules), func(m moddiff.Module) bool { return !graph.MayBeBuilt(m.Path) })
	}
	return side{source: s, build: opts.Build, list: &list, resolved: resolved, graph: graph}, nil
}

// withUndecided adds, under [moddiff.ScopeBuilt], the modules that the other side
// keeps only because code is unavailable there. They then have a row only if they moved.
func (s side) withUndecided(other side) side {
	if s.graph == nil || other.graph == nil || !other.graph.Partial || s.list.Scope != moddiff.ScopeBuilt {
		return s
	}
	list := *s.list
	list.Modules = slices.DeleteFunc(slices.Clone(s.resolved.Modules), func(m moddiff.Module) bool {
		undecided := other.graph.MayBeBuilt(m.Path) && other.graph.Modules[m.Path].Use == ""
		return !undecided && !s.graph.MayBeBuilt(m.Path)
	})
	s.list = &list
	return s
}

// importGraph reads the imports of each of a source's modules once.
func (e *Engine) importGraph(ctx context.Context, s *Source, place modfind.Place, list *moddiff.BuildList, opts Options) (*imports.Graph, error) {
	// Any module may provide a package, whatever the scope. From go 1.17 on, go.mod lists those that do.
	if list.Scope != moddiff.ScopeAll {
		wider := Options{Scope: moddiff.ScopeAll, AllowIncomplete: opts.AllowIncomplete}
		if !place.Workspace && version.Compare(version.Lang("go"+list.Go), "go1.17") >= 0 {
			wider.Scope = moddiff.ScopeGoMod
		}
		var err error
		if list, err = e.buildList(ctx, s, place, wider); list == nil {
			return nil, cmp.Or(err, s.errRemoved(place))
		}
	}
	load := opts.importOptions()
	return s.graphs.Get(ctx, fmt.Sprint(place, list.Scope, load.Key()), func() (*imports.Graph, error) {
		tree, err := e.codeTree(ctx, s)
		if err != nil {
			return nil, err
		}
		return e.imports.Load(ctx, tree, list, load)
	})
}

// codeTree returns a source's files. Those of a published version are in its zip.
func (e *Engine) codeTree(ctx context.Context, s *Source) (*moddiff.Tree, error) {
	if s.published.Path == "" {
		return s.tree, nil
	}
	return e.publishedCode.Get(ctx, s.published, func() (*moddiff.Tree, error) {
		zip, err := e.source.Zip(ctx, s.published, "")
		if err != nil {
			return nil, imports.NewCodeError("", moddiff.Module{Path: s.published.Path, Version: s.published.Version}, nil, err)
		}
		e.zips.Store(zip, nil)
		files, err := fs.Sub(zip, s.published.String())
		return &moddiff.Tree{Name: s.Name, FS: files, Published: true}, err
	})
}

// missingZip returns the first of a graph's unavailable modules that is not replaced by a directory.
func missingZip(graph *imports.Graph) error {
	if graph == nil {
		return nil
	}
	for _, missing := range graph.Missing {
		if r := missing.Module.Replace; r.Path == "" || r.Version != "" {
			return missing
		}
	}
	return nil
}

// checkPatterns fails for a pattern that matches nothing in any of the sides.
func checkPatterns(sides []side, opts Options, where string) error {
	for _, pattern := range opts.Build.Packages {
		matches := func(s side) bool { return s.graph != nil && !slices.Contains(s.graph.Unmatched, pattern) }
		if opts.readsImports() && !slices.ContainsFunc(sides, matches) {
			return &imports.PatternError{Pattern: pattern, Problem: "matches no package that is built on a chosen platform, at " + where}
		}
	}
	return nil
}
