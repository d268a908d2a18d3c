package moddiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/moddiff/internal/mvs"
)

// ErrNoModule reports that the directory has no go.mod or, for
// [Options.Workspace], no go.work.
var ErrNoModule = errors.New("no such file")

// A Resolver computes build lists. It asks its source for each go.mod once and
// remembers the answer, a failure too, so use one for both sides of a
// comparison and a new one for the next job. It is safe for concurrent use.
type Resolver struct {
	fetcher fetcher
}

// NewResolver returns a resolver that reads dependencies' go.mod files from
// source, which may be nil if [ScopeAll] is never asked for.
func NewResolver(source Source) *Resolver {
	return &Resolver{fetcher{source: source, fetches: map[fetchKey]*fetch{}}}
}

// Options say what to resolve. The zero value gives the build list of one module.
type Options struct {
	Scope     Scope // "" means ScopeAll
	Workspace bool  // read the directory's go.work instead of its go.mod

	// AllowIncomplete lists a dependency's unavailable go.mod in
	// [BuildList.Missing], where it would be a [*MissingError].
	AllowIncomplete bool

	// Store caches complete results for later runs. With one, the list is
	// without its graph, so leave it nil for [Explain] and [BuildList.Chain].
	Store Store
}

// Resolve returns the build list of the module in dir, a slash-separated path
// in the tree. With [ScopeAll] that is what `GOWORK=off go list -mod=mod -m all`
// prints there. Every go.mod from the source is checked against the go.sum.
//
// The error is [ErrNoModule] if there is no module, a [*FileError] if one of
// the tree's files is at fault, an [*InvalidError] if a dependency's go.mod is,
// and a [*MissingError] if one is unavailable.
func (r *Resolver) Resolve(ctx context.Context, t *Tree, dir string, opts Options) (*BuildList, error) {
	dir = path.Clean(dir)
	opts.Scope = cmp.Or(opts.Scope, ScopeAll)
	file, sumFile := path.Join(dir, "go.mod"), path.Join(dir, "go.sum")
	if opts.Workspace {
		file, sumFile = path.Join(dir, "go.work"), path.Join(dir, "go.work.sum")
	}
	cache := listCache{
		store:      opts.Store,
		tree:       t,
		first:      []string{file, sumFile},
		ids:        map[string]string{},
		checksumDB: r.fetcher.checksumDB,
	}
	useCache := opts.Store != nil && opts.Scope == ScopeAll // the other scopes are as quick as the cache
	if useCache {
		if l := cache.get(nil); l != nil {
			l.Edited = slices.ContainsFunc(l.Files, t.IsEdited)
			return l, nil
		}
	}
	l, err := r.resolve(ctx, t, file, opts)
	if err != nil {
		return nil, err
	}
	if useCache && len(l.Missing) == 0 {
		cache.put(l, slices.Concat(l.Files, l.main.sumFiles))
	}
	l.Edited = slices.ContainsFunc(l.Files, t.IsEdited)
	if opts.Store != nil {
		l.main, l.graph = nil, nil
	}
	return l, nil
}

// resolve computes the list of a go.mod or go.work.
func (r *Resolver) resolve(ctx context.Context, t *Tree, file string, opts Options) (*BuildList, error) {
	load := loadModule
	if opts.Workspace {
		load = loadWorkspace
	}
	if errors.Is(t.modFile(file).err, fs.ErrNotExist) {
		return nil, t.errorf(file, 0, "%w", ErrNoModule)
	}
	mm, err := load(t, path.Dir(file))
	if err != nil {
		return nil, err
	}
	l := mm.list
	l.Scope, l.main = opts.Scope, mm

	var selected []module.Version
	switch l.Scope {
	case ScopeAll:
		selected, err = r.selectAll(ctx, t, mm, opts)
	case ScopeGoMod, ScopeDirect:
		selected, err = mm.selectWith(listedOnly{})
	default:
		err = fmt.Errorf("unknown scope %q", l.Scope)
	}
	if errors.Is(err, mvs.ErrTooLarge) {
		if len(l.Requires) < mvs.MaxVersions {
			err = classError{err, ErrBadGraph}
		}
		err = t.errorf(file, 0, "%w", err)
	}
	if err != nil {
		return nil, err
	}

	l.Modules = make([]Module, 0, len(selected))
	for _, m := range selected {
		r := mm.replacement(m)
		if r.conflict != nil {
			return nil, r.conflict
		}
		if relation := mm.relation(m.Path); l.Scope != ScopeDirect || relation == Direct {
			l.Modules = append(l.Modules, Module{m.Path, m.Version, r.New, relation})
		}
	}
	if !opts.Workspace { // a member's go.mod is tidy for itself, whatever the others require
		l.warnUntidy()
		l.warnGoTooLow()
	}
	return l, nil
}

func (r *Resolver) selectAll(ctx context.Context, t *Tree, mm *mainModules, opts Options) ([]module.Version, error) {
	if r.fetcher.source == nil {
		return nil, errors.New("ScopeAll needs a Source")
	}
	t.prefetch(slices.Concat(mm.list.Files, mm.sumFiles))
	sums := map[module.Version]string{}
	for _, name := range mm.sumFiles {
		data, err := t.readSum(name)
		if err != nil {
			return nil, err
		}
		if bad := gosum.Parse(data, sums); bad > 0 {
			return nil, t.errorf(name, bad, "malformed line: want a module, a version and a hash").
				advise("Restore the file, or delete it and run go mod tidy.")
		}
	}
	prefetch := r.prefetchByPath(ctx, sums)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // stops the fetches that an error makes useless
	load := &loader{
		ctx:             ctx,
		fetcher:         &r.fetcher,
		tree:            t,
		main:            mm,
		sums:            sums,
		missingSums:     map[module.Version]bool{},
		prefetch:        prefetch,
		allowIncomplete: opts.AllowIncomplete,
		missing:         map[module.Version]bool{},
		goLines:         map[module.Version]string{},
	}
	selected, err := mm.selectWith(load)
	if err != nil {
		return nil, err
	}
	mm.list.setGoRequirements(load.goLines)
	mm.list.MissingSums = slices.Collect(maps.Keys(load.missingSums))
	module.Sort(mm.list.MissingSums)
	for _, m := range selected {
		// Nothing else checks the path of a version that is listed but not loaded.
		if err := module.CheckImportPath(m.Path); err != nil {
			return nil, t.errorf(mm.list.GoPos.File, 0, "a dependency requires a module with a %w", classError{err, ErrBadGraph})
		}
	}
	return selected, nil
}

// prefetchByPath returns a function that starts on all of a path's versions in go.sum.
// That saves rounds of requests. Starting on the whole file would save a few more,
// but a stale line may name a private module, which the go command would never ask for.
func (r *Resolver) prefetchByPath(ctx context.Context, sums map[module.Version]string) func(path string) {
	waiting := map[string][]module.Version{}
	for m := range sums {
		waiting[m.Path] = append(waiting[m.Path], m)
	}
	return func(path string) {
		versions := waiting[path]
		delete(waiting, path)
		if len(versions) < 2 { // that one is being fetched, or else is stale
			return
		}
		likely := map[module.Version]string{}
		for _, m := range versions {
			likely[m] = sums[m]
		}
		r.fetcher.prefetch(ctx, likely)
	}
}

// selectWith runs version selection, and keeps its graph in the list.
func (mm *mainModules) selectWith(loader mvs.Loader) ([]module.Version, error) {
	var err error
	l := mm.list
	if mm.workspace {
		l.graph, err = mvs.Workspace(mm.members, loader)
	} else {
		l.graph, err = mvs.Module(l.Path, mm.members[l.Path], loader)
	}
	if err != nil {
		return nil, err
	}
	return mm.list.graph.BuildList(), nil
}

// listedOnly is the loader of the scopes that look no further than go.mod.
type listedOnly struct{}

func (listedOnly) Expect(module.Version) {}
func (listedOnly) Load(*mvs.Graph, module.Version) (mvs.Summary, error) {
	return mvs.Summary{}, nil
}

func (l *BuildList) warnUntidy() {
	for _, r := range l.Requires {
		if m, ok := l.Lookup(r.Path); ok && semver.Compare(r.Version, m.Version) < 0 {
			l.Warnings = append(l.Warnings, Warning{
				Code:   WarnUntidy,
				Module: r.Path,
				Pos:    r.Pos,
				What: span.Format("%s is listed at %s, but %s is selected",
					span.Path(r.Path), span.Version(r.Version), span.Version(m.Version)),
				Advice: span.Words("run go mod tidy"),
			})
		}
	}
}
