// Package imports tells which modules of a build list provide code that is
// built, as `go list -deps` does, for any number of platforms at once.
//
// It reads only the heads of files, and runs nothing. It knows no git or HTTP:
// the repository is an [fs.FS], and zips come from the caller.
package imports

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/version"
	"io/fs"
	"runtime"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// cacheVersion is part of every key. Raise it with any change that can alter
// an index or a result, new tables of ports and packages included.
const cacheVersion = "imports 7 "

// Zips gives the zips of module versions. It is called from many goroutines at once.
type Zips interface {
	// Zip returns a zip that was checked against sum, the "h1:" hash from go.sum or "".
	Zip(ctx context.Context, m module.Version, sum string) (*zip.ReadCloser, error)
}

// Options say what is built. The zero value is ./... on every port, with and without cgo.
type Options struct {
	Packages  []string // patterns, from the module's directory
	Platforms []string // GOOS/GOARCH
	Tags      []string
	Cgo       *bool // nil for both

	// Member is the directory, in the tree, of the one module of a workspace that is built.
	// Patterns and the names of programs then start there. "" is all of them.
	Member string

	// Mod is the value of the go command's -mod, if it has one. It overrules
	// what the files say about whether code comes from vendor/.
	Mod string

	// GoVersion, such as "go1.22.3", decides which go1.N tags hold. By default it
	// is the Go that the tables describe, or a later one that the module asks for.
	GoVersion string

	// BuiltOnly looks no further than the chosen packages, which needs fewer
	// zips. The modules that are not built may then have no use.
	BuiltOnly bool

	// AllowIncomplete lists unavailable code in [Graph.Missing], where it would be a [*CodeError].
	AllowIncomplete bool
}

// Check returns a [*PlatformError] or a [*PatternError] if the options are bad whatever the module.
func (o Options) Check() error {
	for _, pattern := range o.Packages {
		if err := checkPattern(pattern); err != nil {
			return err
		}
	}
	_, err := o.configurations()
	return err
}

// Key returns a string that differs for options that can give different results.
func (o Options) Key() string {
	chosen, _ := o.configurations()
	tags := sets.Sorted(o.Tags)
	return fmt.Sprintf("%q %x %q %q %q %q %t %t",
		o.Packages, chosen, tags, version.Lang(o.GoVersion), o.Member, o.Mod, o.BuiltOnly, o.AllowIncomplete)
}

// A Loader finds what is built. Its loads share what any of them has read,
// and may run at once.
type Loader struct {
	zips  Zips
	store moddiff.Store
	slots chan struct{} // bounds the directories that are parsed at once

	treeDirs sync.Map // key → directory

	mu         sync.Mutex
	zipIndexes map[zipID]*zipIndex
}

// NewLoader returns a loader that caches indexes and results in store, unless that is nil.
func NewLoader(zips Zips, store moddiff.Store) *Loader {
	return &Loader{
		zips: zips, store: store,
		slots:      make(chan struct{}, 2*runtime.GOMAXPROCS(0)),
		zipIndexes: map[zipID]*zipIndex{},
	}
}

// Load returns the use of each module of list, which was resolved from t and
// must hold every module that provides a package.
//
// The error is a [*CodeError] if code is unavailable or bad, an [*ImportError] if nothing
// provides a package, a [*moddiff.FileError] if the head of a built file does
// not parse, or one that [Options.Check] returns.
func (l *Loader) Load(ctx context.Context, t *moddiff.Tree, list *moddiff.BuildList, opts Options) (*Graph, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	chosen, _ := opts.configurations()
	g := &Graph{Tree: t, List: list}
	g.target = target{chosen: chosen, tags: opts.Tags, goVersion: cmp.Or(version.Lang(opts.GoVersion), goVersion(list))}
	key := resultKey(t.FS, list, opts)
	if data, ok := l.get(key); ok && json.Unmarshal(data, &g.Result) == nil {
		for i := range g.Warnings {
			g.Warnings[i].Pos.Revision = t.Name
		}
		return g, nil
	}

	g.Result = Result{}
	mods, err := readModules(l, t, list, opts)
	if err != nil {
		return nil, err
	}
	defer mods.release()
	if err := g.classify(newPackages(ctx, mods, g.target.goVersion), opts); err != nil {
		return nil, err
	}
	if len(g.Missing) == 0 && !mods.unhashed.Load() {
		l.put(key, g.Result)
	}
	return g, nil
}

// Locate returns a graph that only says where each module's code is. It reads no Go file and no zip.
func (l *Loader) Locate(t *moddiff.Tree, list *moddiff.BuildList, opts Options) (*Graph, error) {
	mods, err := readModules(l, t, list, opts)
	if err != nil {
		return nil, err
	}
	g := &Graph{Tree: t, List: list}
	g.locate(mods)
	return g, nil
}

// resultKey covers all that a result depends on, or is "" if the files have no hash.
func resultKey(fsys fs.FS, list *moddiff.BuildList, opts Options) string {
	rev, ok := fsys.(revfs.FS)
	if !ok || len(list.Missing) > 0 {
		return ""
	}
	root, err := rev.FileID(".")
	if err != nil || root == "" {
		return ""
	}
	listed := list.String()
	if list.Edited { // the root's hash is of the files before the edit
		listed += fmt.Sprintln(list.Go, list.Toolchain)
		for _, r := range list.Requires {
			listed += r.Path + " " + r.Version + "\n"
		}
	}
	listHash := sha256.Sum256([]byte(listed))
	return fmt.Sprintf("result %s %q %q %s %x %s", root, list.Dir, list.Path, list.Scope, listHash, opts.Key())
}

func (l *Loader) get(key string) ([]byte, bool) {
	if l.store == nil || key == "" {
		return nil, false
	}
	return l.store.Get(cacheVersion + key)
}

func (l *Loader) put(key string, value any) {
	if l.store == nil || key == "" {
		return
	}
	if data, err := json.Marshal(value); err == nil {
		l.store.Put(cacheVersion+key, data)
	}
}

// parsing waits for a turn to parse, and returns the function that ends it.
func (l *Loader) parsing() (done func()) {
	l.slots <- struct{}{}
	return func() { <-l.slots }
}
