// Package compare tells how a module's dependencies moved between two sources,
// such as two tags. It is the engine of the moddiff command: sources and options
// go in, and a report comes out, which package report prints.
package compare

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/memo"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

// Config says where an [Engine] may look. All fields are optional.
type Config struct {
	Environ      []string     // as from os.Environ: the settings of Go and git are found through it alone
	Dir          string       // where relative paths start; "" is the current directory
	CacheDir     string       // "" caches nothing between runs
	Version      string       // of the calling program; versions share no cached results
	DefaultProxy string       // the GOPROXY to use if Go's settings have none
	DefaultSumDB string       // the same for GOSUMDB; see [Engine.Unverified]
	VulnDB       string       // a URL or a directory; "" is GOVULNDB, or else Go's database
	Offline      bool         // use no network
	Interactive  bool         // git and ssh may ask for credentials on the terminal
	Concurrency  int          // the most requests in flight; 0 is a default
	Log          *slog.Logger // gets a debug line for each request and command

	// Advise returns a clause that tells the user what to do about a doubt, in the
	// calling program's own terms, or "". It becomes the warning's Advice.
	Advise func(Doubt) string
}

// An Engine is safe for concurrent use, and its calls share what they read.
// It remembers tags, the working tree and failed downloads, so use one for each job.
type Engine struct {
	config   Config
	cache    *cache.Cache
	source   *modsource.Source
	resolver *moddiff.Resolver
	vulnDB   func() (*vulndb.DB, error)
	opened   sync.Map // of each *Repository that is open

	imports       *imports.Loader
	licenses      *license.Namer
	publishedCode memo.Map[module.Version, *moddiff.Tree]
	zips          sync.Map // of each *zip.ReadCloser that those hold open

	ctx    context.Context // of what calls share; it ends with Close
	cancel context.CancelFunc
}

// New returns an engine, which has read nothing yet.
func New(c Config) *Engine {
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	e := &Engine{config: c, cache: cache.Open(c.CacheDir)}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.source = modsource.New(modsource.Config{
		Environ:      c.Environ,
		DefaultProxy: c.DefaultProxy,
		DefaultSumDB: c.DefaultSumDB,
		CacheDir:     c.CacheDir,
		Offline:      c.Offline,
		Concurrency:  c.Concurrency,
		Log:          c.Log,
		Sibling:      e.siblingGoMod,
	})
	e.resolver = moddiff.NewResolver(e.source)
	e.licenses = &license.Namer{Store: store{e, "inspect"}}
	e.imports = imports.NewLoader(e.source, store{e, "imports"})
	e.vulnDB = sync.OnceValues(func() (*vulndb.DB, error) {
		location := cmp.Or(c.VulnDB, environ.Get(c.Environ, "GOVULNDB"), vulndb.DefaultURL)
		return vulndb.Open(location, web.New(web.Options{Environ: c.Environ, Log: c.Log}), c.Offline, c.Concurrency)
	})
	return e
}

// Close finishes writing to the cache, and closes the repositories.
func (e *Engine) Close() {
	e.cancel()
	for z := range e.zips.Range {
		_ = z.(io.Closer).Close() // it was only read
	}
	e.source.Close()
	e.cache.Trim()
	for r := range e.opened.Range {
		_ = r.(*Repository).git.Close() // it was only read
	}
}

// Private reports whether GOPRIVATE or GONOPROXY matches a module's path.
func (e *Engine) Private(path string) bool { return e.source.Private(path) }

// Unverified reports whether a file that go.sum lacks has been used unverified
// because neither Go's settings nor the [Config] give GOSUMDB a value.
func (e *Engine) Unverified() bool { return e.source.Unverified() }

// Downloads returns how many go.mod files have been downloaded so far.
func (e *Engine) Downloads() int { return e.source.Downloads() }

// ZipBytes returns how many bytes of modules' zips have been downloaded so far.
func (e *Engine) ZipBytes() int64 { return e.source.ZipBytes() }

// abs returns the absolute name of a file that the caller named.
func (e *Engine) abs(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(e.config.Dir, name)
	}
	return filepath.Abs(name)
}

// A store caches one kind of result between runs, separately for each version of the program.
type store struct {
	engine *Engine
	kind   string
}

func (s store) Get(key string) ([]byte, bool) {
	return s.engine.cache.Get(s.kind, s.engine.config.Version+" "+key)
}

func (s store) Put(key string, value []byte) {
	s.engine.cache.Put(s.kind, s.engine.config.Version+" "+key, value)
}
