package compare

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/builds"
	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// Build says what is built, for [Options.Imports] and [moddiff.ScopeBuilt].
// What it leaves out is as the project's .moddiff.yaml has it, and else ./... on every port, with and without cgo.
type Build struct {
	Packages  []string // patterns, from each module's directory
	Platforms []string // GOOS/GOARCH
	Tags      []string // nil leaves them to the config, and then to GOFLAGS
	Cgo       *bool    // nil for both
	GoVersion string   // such as "go1.22.3", for the go1.N tags; "" is the newest known. A higher go line overrules it

	isProgramsBuild bool // it is how a program was built, to which no config or setting adds
	isProgramsGo    bool // GoVersion built a program, whatever the other side's go.mod asks for
}

// goForTags returns the Go whose go1.N tags hold, or "" for the default. One below the go line could not build the module.
func (b Build) goForTags(goLine string) string {
	if b.predatesLanguage(goLine) {
		return "go" + goLine
	}
	return b.GoVersion
}

// predatesLanguage reports whether GoVersion is of an older language than a go line, and so does not count.
func (b Build) predatesLanguage(goLine string) bool {
	isOlder := version.Compare(version.Lang(b.GoVersion), version.Lang("go"+goLine)) < 0
	return b.GoVersion != "" && isOlder && !b.isProgramsGo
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
		Packages:        b.Packages,
		Platforms:       b.Platforms,
		Tags:            b.Tags,
		Cgo:             b.Cgo,
		GoVersion:       b.GoVersion,
		BuiltOnly:       o.Scope == moddiff.ScopeBuilt,
		AllowIncomplete: o.AllowIncomplete,
	}
}

// importGraph reads the imports of each of a source's modules once. member is as in [imports.Options].
func (e *Engine) importGraph(ctx context.Context, s side, member string, opts Options) (*imports.Graph, error) {
	tree, err := s.source.kind.code(ctx, e, s, opts)
	if err != nil {
		return nil, err
	}
	list, err := e.providers(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	load := opts.importOptions()
	load.Member = member
	load.Mod = e.modMode()
	load.GoVersion = opts.Build.goForTags(list.Go)
	return s.source.graphs.Get(ctx, fmt.Sprint(s.place, list.Scope, load.Key()), func() (*imports.Graph, error) {
		return e.imports.Load(ctx, tree, list, load)
	})
}

// locate returns a side's build. If its imports were not read, that says only where each module's code is.
func (e *Engine) locate(s side) (builds.Build, error) {
	if s.graph != nil || s.list == nil {
		return builds.Of(s.graph), nil
	}
	graph, err := e.imports.Locate(s.source.tree, s.resolved, imports.Options{Mod: e.modMode()})
	return builds.Of(graph), err
}

// providers returns a list with every module that may provide a package, whatever the
// scope. From go 1.17 on, go.mod lists those that do, unless it was just edited.
func (e *Engine) providers(ctx context.Context, s side, opts Options) (*moddiff.BuildList, error) {
	if s.resolved.Scope == moddiff.ScopeAll {
		return s.resolved, nil
	}
	wider := Options{Scope: moddiff.ScopeAll, AllowIncomplete: opts.AllowIncomplete}
	isPruned := goversion.PrunesGraph(s.resolved.Go)
	if isPruned && !s.place.Workspace && !s.resolved.Edited {
		wider.Scope = moddiff.ScopeGoMod
	}
	list, err := e.buildList(ctx, s.source, s.place, wider)
	if list == nil {
		return nil, cmp.Or(err, s.source.errRemoved(s.place))
	}
	return list, nil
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
	unmatched := unmatchedPatterns(sides, opts.Build.Packages)
	if !opts.readsImports() || len(unmatched) == 0 {
		return nil
	}
	problem := "matches no package that is built on a chosen platform, at " + where
	return &imports.PatternError{Pattern: unmatched[0], Problem: problem}
}

func unmatchedPatterns(sides []side, patterns []string) (unmatched []string) {
	for _, pattern := range patterns {
		matches := func(s side) bool { return s.graph != nil && !slices.Contains(s.graph.Unmatched, pattern) }
		if !slices.ContainsFunc(sides, matches) {
			unmatched = append(unmatched, pattern)
		}
	}
	return unmatched
}
