package moddiff

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/largefile"
	"github.com/moddiff/moddiff/internal/text"
)

const (
	// maxFetches bounds the goroutines that wait on a source. The source
	// itself limits how many of them use the network at once.
	maxFetches = 256

	// Reads from disk need no more workers than processors. A fetch that takes
	// this long is waiting for the network, and lifts that limit.
	slowFetch = 2 * time.Millisecond
)

// A fetcher gets and parses each published go.mod once, in the background.
type fetcher struct {
	source Source
	large  largefile.Gate

	mu      sync.Mutex
	fetches map[fetchKey]*fetch
	queue   []*fetch
	workers int
	waiting bool // some fetch was slow
}

// A fetchKey has a sum only for a second try: when revisions' go.sum files
// disagree, the first answer may not hold for all of them.
type fetchKey struct {
	module module.Version
	sum    string
	lookUp bool // the checksum database must vouch for it, whatever another revision's go.sum says
}

type fetch struct {
	ctx    context.Context // of the first caller
	module module.Version
	want   string // the hash that was asked for, or ""

	done      chan struct{}
	got       string
	size      int64
	summary   *summary
	err       error
	invalid   bool // err is about the file's content
	cancelled bool // err came after ctx ended
}

func (f *fetcher) prefetch(ctx context.Context, sums map[module.Version]string) {
	if p, ok := f.source.(Prefetcher); ok {
		p.Prefetch(ctx, sums)
	}
}

// checksumDB is [Verifier.ChecksumDB] for any source.
func (f *fetcher) checksumDB(path string) string {
	if v, ok := f.source.(Verifier); ok {
		return v.ChecksumDB(path)
	}
	return ""
}

// firstKey returns the key of the first try for m, whose hash in go.sum is sum.
func (f *fetcher) firstKey(m module.Version, sum string) fetchKey {
	return fetchKey{module: m, lookUp: sum == "" && f.checksumDB(m.Path) != ""}
}

func (f *fetcher) start(ctx context.Context, key fetchKey, want string) *fetch {
	f.mu.Lock()
	defer f.mu.Unlock()
	if job := f.fetches[key]; job != nil && !job.abandoned() {
		return job
	}
	job := &fetch{ctx: ctx, module: key.module, want: want, done: make(chan struct{})}
	f.fetches[key] = job
	f.queue = append(f.queue, job)
	f.startWorkers(1)
	return job
}

// startWorkers starts up to n more workers. The caller holds f.mu.
func (f *fetcher) startWorkers(n int) {
	limit := maxFetches
	if !f.waiting {
		limit = runtime.GOMAXPROCS(0)
	}
	for range min(n, limit-f.workers) {
		f.workers++
		go f.work()
	}
}

func (f *fetcher) work() {
	slow := time.AfterFunc(slowFetch, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.waiting = true
		f.startWorkers(len(f.queue))
	})
	defer slow.Stop()
	for {
		f.mu.Lock()
		if len(f.queue) == 0 {
			f.workers--
			f.mu.Unlock()
			return
		}
		job := f.queue[0]
		f.queue = f.queue[1:]
		f.mu.Unlock()
		slow.Reset(slowFetch)
		f.large.Do(job.ctx, func(ctx context.Context) { job.run(ctx, f.source) })
		job.cancelled = job.err != nil && job.ctx.Err() != nil
		close(job.done)
	}
}

func (job *fetch) run(ctx context.Context, source Source) {
	if job.err = ctx.Err(); job.err != nil {
		return
	}
	data, err := source.GoMod(ctx, job.module, job.want)
	if err != nil {
		job.err = err
		return
	}
	job.size = int64(len(data))
	job.got = gosum.Hash(data)
	if job.want != "" && job.got != job.want {
		job.err = &ChecksumError{Module: job.module, Want: job.want, Got: job.got}
		return
	}
	if len(data) > modzip.MaxGoMod {
		job.err = fmt.Errorf("it is over the limit of %d MiB", modzip.MaxGoMod>>20)
	} else {
		job.summary, job.err = parseSummary(data)
	}
	if job.err != nil {
		job.err = text.OneLine(job.err)
	}
	job.invalid = job.err != nil
}

// abandoned reports whether the job failed after its context ended,
// which says nothing about the file.
func (job *fetch) abandoned() bool {
	select {
	case <-job.done:
		return job.cancelled
	default:
		return false
	}
}

// validFor reports whether a fetch with this sum would have the same result.
func (job *fetch) validFor(sum string) bool {
	if job.want == sum {
		return true
	}
	if job.err == nil {
		return sum == "" || sum == job.got
	}
	_, mismatch := errors.AsType[*ChecksumError](job.err)
	return sum == "" && !mismatch
}

// get returns the finished fetch of m. It fails only if ctx ends first.
func (f *fetcher) get(ctx context.Context, m module.Version, sum string) (*fetch, error) {
	key := f.firstKey(m, sum)
	for ctx.Err() == nil {
		job := f.start(ctx, key, sum)
		select {
		case <-job.done:
		case <-ctx.Done():
			continue
		}
		switch {
		case job.abandoned():
		case job.validFor(sum):
			return job, nil
		default:
			key.sum = "=" + sum
		}
	}
	return nil, ctx.Err()
}
