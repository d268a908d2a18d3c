// Package modsource finds the go.mod files and zips of published module versions,
// under the go command's own settings. It asks, in this order:
//
//  1. Go's module cache, which it only reads.
//  2. Its own cache.
//  3. The repository's own tags, for a go.mod, through [Config.Sibling].
//  4. The proxies of GOPROXY, unless the module is private.
//  5. The go command, for "direct" and for private modules.
//
// A file is checked against its go.sum hash wherever it comes from. One that
// go.sum lacks is checked against the checksum database, under GOSUMDB, GONOSUMDB
// and GOPRIVATE. If the database gives no answer, only a file in Go's cache is
// used: the go command verified it when it came.
package modsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"
	"golang.org/x/sync/semaphore"

	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/goenv"
	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/largefile"
	"github.com/moddiff/moddiff/internal/memo"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/internal/goauth"
)

const (
	defaultConcurrency = 128 // beyond this, connections cost more than the round trips they save
	maxGoCommands      = 4   // at once; each may clone a repository
	cacheKind          = "mod"
)

// Config says where a [Source] may look.
type Config struct {
	// Environ is the environment, as [os.Environ] gives it. Go's settings, their
	// files, netrc, HTTPS_PROXY and the go command are found through it alone.
	Environ []string

	// DefaultProxy is the GOPROXY to use when Go's settings have none.
	DefaultProxy string

	// DefaultSumDB is the GOSUMDB to use when Go's settings have none. Without
	// either, no checksum database is asked: see [Source.Unverified].
	DefaultSumDB string

	// CacheDir holds the source's own cache, which processes may share.
	// If it is empty, nothing is cached.
	CacheDir string

	// Offline forbids the network and the go command. A file:// proxy is still read.
	Offline bool

	// Concurrency is the most requests in flight at once; 0 means a default.
	Concurrency int

	// Log, if set, gets a debug line for each request and command. None holds a secret.
	Log *slog.Logger

	// Sibling, if set, returns the go.mod at the repository's own tag for m, or
	// an error that is [fs.ErrNotExist]. It is asked with remote false before
	// GOPROXY, and with remote true, which lets it fetch the tag, after it. It
	// is asked only when go.sum has a hash, and trusted only when that matches.
	// It is called from many goroutines at once.
	Sibling func(ctx context.Context, m module.Version, remote bool) ([]byte, error)
}

// A Source is a [moddiff.Source], a [moddiff.Prefetcher] and a [moddiff.Verifier].
// It is safe for concurrent use.
type Source struct {
	cfg        Config
	settings   *goenv.Settings
	modCache   func() string
	route      func() (*route, error)
	auth       func() (*goauth.Auth, error)
	goSumDB    func() string
	sumDB      func() (*sumDB, error)
	cache      *cache.Cache
	client     *web.Client
	deadline   time.Duration
	slots      *semaphore.Weighted // one for each request in flight
	goCommands *semaphore.Weighted
	prefetcher prefetcher
	downloads  atomic.Int64
	doubted    atomic.Bool
	unverified atomic.Bool
	zips       *zips
	versions   memo.Map[string, *Versions]

	ctx    context.Context // of the work that calls share; it ends with Close
	cancel context.CancelFunc
}

// New returns a source. It reads nothing yet: a setting is read, and found
// wrong, only when a file needs it. Call [Source.Close] after the last use.
func New(cfg Config) *Source {
	if cfg.Concurrency <= 0 {
		cfg.Concurrency = defaultConcurrency
	}
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	s := &Source{
		cfg:        cfg,
		settings:   goenv.New(cfg.Environ),
		cache:      cache.Open(cfg.CacheDir),
		client:     web.New(web.Options{Environ: cfg.Environ, Log: cfg.Log}),
		deadline:   deadline,
		slots:      semaphore.NewWeighted(int64(cfg.Concurrency)),
		goCommands: semaphore.NewWeighted(maxGoCommands),
		prefetcher: prefetcher{known: map[module.Version]*prefetch{}, running: map[*prefetch]context.CancelFunc{}},
		zips:       newZips(),
	}
	s.modCache = sync.OnceValue(s.settings.ModCache)
	s.route = sync.OnceValues(s.readRoute)
	s.auth = sync.OnceValues(func() (*goauth.Auth, error) { return goauth.New(s.settings.Get("GOAUTH"), cfg.Environ) })
	s.goSumDB = sync.OnceValue(s.readGoSumDB)
	s.sumDB = sync.OnceValues(s.openSumDB)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// GoMod returns the go.mod of m, whose version must be canonical. The result has
// the hash sum or, if that is empty, the one in the checksum database. A file with
// another is a [*moddiff.ChecksumError]. Any other error is an [*UnverifiedError],
// or has a line for each place that was asked.
func (s *Source) GoMod(ctx context.Context, m module.Version, sum string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	want, err := newWanted(m, sum)
	if err != nil {
		return nil, err
	}
	if data, found, err := s.fromGoCache(ctx, want); found {
		if err != nil {
			return nil, err
		}
		err = s.verify(ctx, want, data, s.inGoCache(want))
		if isUnverified(err) {
			s.doubted.Store(true)
		} else if err != nil {
			return nil, err
		}
		return data, nil
	}
	var answers []error
	if data, ok := s.cache.GetIf(cacheKind, m.String(), func(size int64) bool { return largefile.Admit(ctx, size) }); ok {
		// Whoever cached it had another go.sum, or other settings.
		const origin = "moddiff's cache"
		if _, err = want.check(data, origin); err == nil {
			err = s.verify(ctx, want, data, origin)
		}
		if err == nil {
			return data, nil
		}
		if isUnverified(err) {
			return nil, err
		}
		answers = append(answers, err) // reported only if no better copy is found
	} else if s.cfg.Offline {
		answers = append(answers, errors.New("the caches of Go and of moddiff: not there"))
	}
	for _, ask := range []func(context.Context, wanted) ([]byte, error){s.fromLocalTag, s.download} {
		if ctx.Err() != nil {
			break
		}
		data, err := ask(ctx, want)
		if data != nil {
			return data, nil
		}
		answers = append(answers, err)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, summary(answers)
}

// Exposes reports whether a request about a private module would still name it to a proxy or a checksum
// database. That is so where GONOPROXY or GONOSUMDB covers less than [Source.Private] does.
func (s *Source) Exposes(path string) bool {
	if !s.Private(path) {
		return false
	}
	direct := module.MatchPrefixPatterns(s.settings.Private("GONOPROXY"), path)
	return !direct || s.ChecksumDB(path) != ""
}

// Private reports whether GOPRIVATE or GONOPROXY matches the module
// path, so that it should be named to no public service.
func (s *Source) Private(path string) bool {
	for _, key := range []string{"GOPRIVATE", "GONOPROXY"} {
		if module.MatchPrefixPatterns(s.settings.Get(key), path) {
			return true
		}
	}
	return false
}

// Downloads returns how many go.mod files have come from proxies and from the
// go command so far.
func (s *Source) Downloads() int { return int(s.downloads.Load()) }

// Doubtful reports whether a go.mod without a hash in go.sum was returned that
// its server ended by hanging up, or that only Go's cache vouches for. The source
// does not cache such a file, and a caller should not cache results computed from it.
func (s *Source) Doubtful() bool { return s.doubted.Load() }

// Close abandons prefetches, finishes writing to the cache, removes temporary
// files, and keeps the cache within its bounds. It does not wait for the network.
func (s *Source) Close() {
	s.cancel()
	s.prefetcher.stop()
	s.client.Close()
	s.zips.removeTemporary()
	s.cache.Trim()
}

// inGoCache returns the name that a file has in Go's cache.
func (s *Source) inGoCache(want wanted) string {
	return filepath.Join(s.modCache(), "cache", "download", filepath.FromSlash(want.file))
}

// fromGoCache skips a file that is not a go.mod, unless go.sum shows
// it to be wrong: then the go command fails too, and the user should know.
func (s *Source) fromGoCache(ctx context.Context, want wanted) (data []byte, found bool, err error) {
	if s.modCache() == "" {
		return nil, false, nil
	}
	name := s.inGoCache(want)
	data, readErr := web.ReadFileContext(ctx, name, modzip.MaxGoMod)
	if want.sum == "" || readErr != nil {
		return data, readErr == nil && wellFormed(data) == nil, nil
	}
	if got := gosum.Hash(data); got != want.sum {
		return nil, true, want.mismatch(got, name)
	}
	return data, true, nil
}

func (s *Source) fromLocalTag(ctx context.Context, want wanted) ([]byte, error) {
	return s.fromTag(ctx, want, false)
}

// fromTag returns neither a file nor an error if there is no such tag.
func (s *Source) fromTag(ctx context.Context, want wanted, remote bool) ([]byte, error) {
	if s.cfg.Sibling == nil || want.sum == "" || remote && s.cfg.Offline {
		return nil, nil
	}
	data, err := s.cfg.Sibling(ctx, want.Version, remote)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("the repository's own tag: %w", err)
	case gosum.Hash(data) != want.sum:
		return nil, errors.New("the repository's own tag: its go.mod is not the one that go.sum names")
	}
	s.store(want, data)
	return data, nil
}

// download asks the places that may need the network.
func (s *Source) download(ctx context.Context, want wanted) ([]byte, error) {
	route, routeErr := s.routeTo(want.Path)
	early, earlier := s.prefetcher.claim(ctx, want)
	if early.data != nil {
		if err := s.verify(ctx, want, early.data, early.origin); err != nil {
			return nil, err
		}
		return early.data, nil
	}
	got, answers, exhausted := route.walk(func(i int, p *proxy) (reply, error) {
		return s.get(ctx, p, want.request(p), earlier.at(i))
	})
	if got.data != nil {
		return s.accept(ctx, want, got)
	}
	data, err := s.fromTag(ctx, want, true)
	if data != nil {
		return data, nil
	}
	answers = append(answers, routeErr, err)
	if exhausted && route.end != endOfList {
		data, err := s.fromGoCommand(ctx, route, want)
		if err == nil {
			return s.accept(ctx, want, reply{data: data, origin: "the go command"})
		}
		answers = append(answers, err)
	}
	return nil, summary(answers)
}

// accept verifies a file that was downloaded, and only then caches it.
func (s *Source) accept(ctx context.Context, want wanted, got reply) ([]byte, error) {
	if err := s.verify(ctx, want, got.data, got.origin); err != nil {
		return nil, err
	}
	s.downloaded(want, got)
	return got.data, nil
}

func (s *Source) downloaded(want wanted, got reply) {
	s.downloads.Add(1)
	if got.doubtful {
		s.doubted.Store(true)
	} else {
		s.store(want, got.data)
	}
}

// store caches a file, unless it declares another path and has no hash in
// go.sum: it could be a fork's, or a server's mistake.
func (s *Source) store(want wanted, data []byte) {
	if want.sum != "" || modfile.ModulePath(data) == want.Path {
		s.cache.Put(cacheKind, want.String(), data)
	}
}

// summary returns the last checksum error, which takes precedence, or else all answers.
func summary(answers []error) error {
	result := text.Join(answers...)
	for _, err := range answers {
		if mismatch, ok := errors.AsType[*moddiff.ChecksumError](err); ok {
			result = mismatch
		}
	}
	return result
}

// fromGoCommand returns a go.mod from the end of a route, once it is checked.
func (s *Source) fromGoCommand(ctx context.Context, r *route, want wanted) ([]byte, error) {
	_, data, err := s.fromRouteEnd(ctx, r, want.Path, want.Version.Version)
	if err != nil {
		return nil, err
	}
	_, err = want.check(data, "the go command")
	return data, err
}
