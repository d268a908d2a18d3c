package modsource

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/mod/module"
	"golang.org/x/sync/semaphore"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
)

const (
	zipKind = "zip"

	// maxZipDownloads is lower than for go.mod files: zips fill a line, and more
	// of them at once would only starve each other.
	maxZipDownloads = 32

	maxVanished = 3 // times that a zip is found, and gone before it is opened
)

// A BadZipError reports a zip that was found but cannot be believed: it has another
// hash, is cut short or damaged, is too large, or has a name that the go
// command refuses. It is never a reason to go on without the module.
type BadZipError struct {
	Origin string // the proxy or file that it came from
	Err    error  // a *moddiff.ChecksumError if it has another hash
}

func (e *BadZipError) Error() string {
	if moddiff.IsChecksumError(e.Err) {
		return e.Err.Error() // it names the origin
	}
	return text.Line(e.Origin) + ": " + e.Err.Error()
}

func (e *BadZipError) Unwrap() error { return e.Err }

// zips is what a [Source] knows of the zips that it was asked for.
type zips struct {
	downloads *semaphore.Weighted
	checks    *semaphore.Weighted // each holds a zip's directory in memory
	received  atomic.Int64

	mu        sync.Mutex
	searches  map[wanted]*zipSearch // running, or ended well
	temporary []string
}

// A zipSearch is shared by all who want one zip.
type zipSearch struct {
	done chan struct{}
	name string // of the checked file
	err  error  // nil if the search was abandoned
}

func newZips() *zips {
	return &zips{
		downloads: semaphore.NewWeighted(maxZipDownloads),
		checks:    semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		searches:  map[wanted]*zipSearch{},
	}
}

// Zip opens the zip of m, whose version must be canonical. Every name in it
// starts with "PATH@VERSION/" and is one that the go command would unpack. The
// caller closes it, before [Source.Close].
//
// If sum is not empty, it is the "h1:" hash that go.sum has for the module, and
// the zip has that hash. If it is empty, the checksum database gives the hash.
// Where the settings turn that off, nothing vouches for the zip, and it is not cached.
//
// A zip that cannot be believed is a [*BadZipError]. Any other error, but for
// that of ctx, means that the zip is unavailable, and has a line for each place
// that was asked. Neither names m. Calls at once for one zip share one download.
func (s *Source) Zip(ctx context.Context, m module.Version, sum string) (*zip.ReadCloser, error) {
	want, err := newWanted(m, sum)
	if err != nil {
		return nil, err
	}
	want.file = strings.TrimSuffix(want.file, ".mod") + ".zip"
	for vanished := 0; ctx.Err() == nil; {
		search, mine := s.zips.join(want)
		if mine {
			search.name, err = s.findZip(ctx, want)
			if ctx.Err() == nil {
				search.err = err
			}
			if err != nil {
				s.zips.forget(want, search)
			}
			close(search.done)
		}
		select {
		case <-search.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if search.err != nil {
			return nil, search.err
		}
		if search.name == "" {
			continue
		}
		z, err := zip.OpenReader(search.name)
		if err == nil {
			return z, nil
		}
		s.zips.forget(want, search) // a cache may have been trimmed or cleaned since
		if mine {
			vanished++
		}
		if vanished == maxVanished {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// ZipBytes returns how many bytes of zips have been downloaded so far.
// It grows while a download runs.
func (s *Source) ZipBytes() int64 { return s.zips.received.Load() }

// join returns the search for a zip. If it is new, the caller must run it.
func (z *zips) join(want wanted) (search *zipSearch, isNew bool) {
	z.mu.Lock()
	defer z.mu.Unlock()
	search = z.searches[want]
	if search != nil {
		return search, false
	}
	search = &zipSearch{done: make(chan struct{})}
	z.searches[want] = search
	return search, true
}

func (z *zips) forget(want wanted, search *zipSearch) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.searches[want] == search {
		delete(z.searches, want)
	}
}

func (z *zips) removeTemporary() {
	z.mu.Lock()
	defer z.mu.Unlock()
	for _, name := range z.temporary {
		os.Remove(name)
	}
	z.temporary = nil
}

// zipKey has the hash in it, so a cached zip is believed only under the hash that it matched.
func zipKey(want wanted) string { return want.String() + " " + want.sum }

// findZip returns the name of a file that has passed every check.
func (s *Source) findZip(ctx context.Context, want wanted) (string, error) {
	want, lookupErr := s.withDatabaseSum(ctx, want)
	if moddiff.IsChecksumError(lookupErr) {
		return "", &BadZipError{Origin: "the checksum database", Err: lookupErr}
	}
	name, err := s.zipInGoCache(ctx, want)
	if name != "" || moddiff.IsChecksumError(err) { // the go command fails on it too, and the user should know
		return name, err
	}
	if lookupErr != nil {
		return "", lookupErr
	}
	answers := []error{err} // a damaged copy counts only if no better one is found
	if name, ok := s.cache.GetFile(zipKind, zipKey(want)); ok {
		return name, nil
	}
	if s.cfg.Offline {
		answers = append(answers, errors.New("the caches of Go and of moddiff: not there"))
	}

	route, err := s.routeTo(want.Path)
	answers = append(answers, err)
	_, refusals, exhausted := route.walk(func(_ int, p *proxy) (_ reply, err error) {
		name, err = s.zipFromProxy(ctx, p, want)
		return reply{}, err
	})
	if name != "" {
		return name, nil
	}
	answers = append(answers, refusals...)
	if exhausted && route.end != endOfList {
		name, err := s.zipFromGoCommand(ctx, route, want)
		if name != "" {
			return name, nil
		}
		answers = append(answers, cmp.Or(err, errors.New("direct: the go command left no zip of this version")))
	}
	err = text.Join(answers...)
	if bad, ok := errors.AsType[*BadZipError](err); ok {
		return "", bad
	}
	return "", err
}

// zipInGoCache returns neither a name nor an error if the zip is not there.
// Like the go command, it takes the word of the .ziphash file beside it.
func (s *Source) zipInGoCache(ctx context.Context, want wanted) (string, error) {
	if s.modCache() == "" {
		return "", nil
	}
	name := s.inGoCache(want)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", nil //nolint:nilerr // whatever the reason, the next place is asked
	}
	data, _ := web.ReadFile(name+"hash", 1<<10)
	recorded := strings.TrimSpace(string(data))
	if !isHash(recorded) {
		recorded = ""
	}
	if err := s.checkZip(ctx, want, name, name, recorded); err != nil {
		if _, bad := errors.AsType[*BadZipError](err); !bad {
			err = fmt.Errorf("%s: %w", text.Line(name), err)
		}
		return "", err
	}
	return name, nil
}

// zipFromGoCommand has the go command download a zip at the end of a route, and returns its name or "".
func (s *Source) zipFromGoCommand(ctx context.Context, r *route, want wanted) (string, error) {
	err := s.atRouteEnd(ctx, r, func(ctx context.Context) error { return s.goDownload(ctx, want.Version) })
	if err != nil {
		return "", err
	}
	return s.zipInGoCache(ctx, want)
}
