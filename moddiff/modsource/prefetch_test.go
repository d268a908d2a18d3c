package modsource

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// many serves lib, and n modules whose hashes it returns.
func many(t *testing.T, n int) (*proxytest.Proxy, map[module.Version]string) {
	gomods, sums := map[string]string{lib.String(): libMod}, map[module.Version]string{}
	for i := range n {
		m := module.Version{Path: fmt.Sprintf("many.example/m%d", i), Version: "v1.0.0"}
		gomods[m.String()], sums[m] = "", gosum.Hash([]byte("module "+m.Path+"\n"))
	}
	return proxytest.New(t, proxytest.Modules(gomods)), sums
}

func getAll(t *testing.T, s *Source, sums map[module.Version]string) {
	var wg sync.WaitGroup
	for m, sum := range sums {
		wg.Go(func() {
			if data, err := s.GoMod(t.Context(), m, sum); err != nil || gosum.Hash(data) != sum {
				t.Errorf("%v: %q, %v", m, data, err)
			}
		})
	}
	wg.Wait()
}

func TestEachFileOnceWithinTheBound(t *testing.T) {
	for _, concurrency := range []int{1, 2, 7} {
		server, sums := many(t, 40)
		server.SetDelay(2 * time.Millisecond)
		dir := t.TempDir()
		s := open(t, Config{Concurrency: concurrency, CacheDir: dir}, "GOPROXY="+server.URL)
		s.Prefetch(t.Context(), sums)
		s.Prefetch(t.Context(), sums)
		getAll(t, s, sums)
		s.Close()
		if server.Count("") != 40 || server.Peak() > concurrency || entries(dir) != 40 {
			t.Errorf("-c %d: %d requests, %d at once, %d entries", concurrency, server.Count(""), server.Peak(), entries(dir))
		}
	}
}

func TestPrefetchesWaitForAMiss(t *testing.T) {
	server, sums := many(t, 20)
	sums[module.Version{Path: "corp.example/secret", Version: "v1.0.0"}] = libSum
	cfg, env := Config{CacheDir: t.TempDir()}, []string{"GOPROXY=" + server.URL, "GOPRIVATE=corp.example"}
	wantLib(t, open(t, cfg, env...), libSum)
	server.Reset()

	s := open(t, cfg, env...)
	s.Prefetch(t.Context(), sums)
	wantLib(t, s, libSum)
	s.prefetcher.wg.Wait()
	if got := server.Requests(); len(got) > 0 {
		t.Errorf("a run that the cache serves asked for %q", got)
	}
	if _, err := s.GoMod(t.Context(), module.Version{Path: "many.example/m0", Version: "v1.0.0"}, ""); err != nil {
		t.Fatal(err)
	}
	s.prefetcher.wg.Wait()
	if server.Count("many") != 20 || server.Count("secret") != 0 {
		t.Errorf("requests: %q", server.Requests())
	}
}

func TestStalledPrefetchesBlockNothing(t *testing.T) {
	server, sums := many(t, 20)
	server.Fail("many", proxytest.Always, proxytest.Stall)
	s := open(t, Config{Concurrency: 4}, "GOPROXY="+server.URL)
	s.Prefetch(t.Context(), sums)
	wantLib(t, s, libSum)
	wantLib(t, s, libSum)
	s.Close()
	if n := server.Count("many"); n > 3 {
		t.Errorf("%d prefetches: one was waited out, or took the last slot", n)
	}
}

func TestFailedPrefetchIsTheFirstAttempt(t *testing.T) {
	for name, tt := range map[string]struct {
		fault           proxytest.Fault
		count, requests int
		found           bool
		pause           time.Duration
	}{
		"passing":     {proxytest.Status(503), 3, 4, true, 0},
		"permanent":   {proxytest.Status(503), 4, 4, false, 0},
		"not found":   {proxytest.Status(404), 1, 1, false, 0},
		"Retry-After": {proxytest.RetryAfter(http.StatusTooManyRequests, "1"), 1, 2, true, time.Second},
		"wrong file":  {proxytest.Reply("module wrong.example\n"), 1, 2, true, 0},
	} {
		t.Run(name, func(t *testing.T) {
			server, sums := many(t, 1)
			server.Fail("many", tt.count, tt.fault)
			s := open(t, Config{}, "GOPROXY="+server.URL)
			start := time.Now()
			s.Prefetch(t.Context(), sums)
			wantLib(t, s, libSum)
			s.prefetcher.wg.Wait()
			if n := server.Count("many"); n != 1 {
				t.Fatalf("the prefetch made %d requests", n)
			}
			for m, sum := range sums {
				_, err := s.GoMod(t.Context(), m, sum)
				if (err == nil) != tt.found || server.Count("many") != tt.requests || time.Since(start) < tt.pause {
					t.Errorf("%v after %d requests and %v", err, server.Count("many"), time.Since(start))
				}
			}
		})
	}
}

func TestPrefetchUnderAnotherHashIsNotUsed(t *testing.T) {
	server, sums := many(t, 1)
	server.Fail("!lib", proxytest.Always, proxytest.Reply(otherMod))
	s := open(t, Config{}, "GOPROXY="+server.URL)
	s.Prefetch(t.Context(), map[module.Version]string{lib: gosum.Hash([]byte(otherMod))})
	getAll(t, s, sums)
	s.prefetcher.wg.Wait()
	wantMismatch(t, s, server.URL)
}
