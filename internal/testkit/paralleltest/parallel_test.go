// Package paralleltest runs many real moddiff processes on one cache.
package paralleltest

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/testkit/synth"
)

func TestSharedCacheSurvivesKills(t *testing.T) {
	program := filepath.Join(t.TempDir(), "moddiff.exe")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../../../cmd/moddiff").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// Without go.sum, only the cache itself can notice a damaged entry.
	for name, withSums := range map[string]bool{"with go.sum": true, "without go.sum": false} {
		t.Run(name, func(t *testing.T) {
			release := synth.Wide(300)
			if !withSums {
				release.From.GoSum, release.To.GoSum = "", ""
			}
			share(t, program, release)
		})
	}
}

func share(t *testing.T, program string, release *synth.Release) {
	repo, cache, home := t.TempDir(), t.TempDir(), t.TempDir()
	if err := release.TwoTags().Write(repo); err != nil {
		t.Fatal(err)
	}
	run := func(ctx context.Context, goproxy string, args ...string) (string, error) {
		var stdout bytes.Buffer
		cmd := exec.CommandContext(ctx, program, append(args, "v1.0.0", "v1.0.1")...)
		cmd.Env = []string{
			"HOME=" + home, "MODDIFF_CACHE=" + cache, "GOPROXY=" + goproxy, "GOSUMDB=off", "SystemRoot=" + os.Getenv("SystemRoot"),
		}
		cmd.Dir, cmd.Stdout, cmd.Stderr = repo, &stdout, &stdout
		err := cmd.Run()
		return stdout.String(), err
	}
	want := synth.Section(release.From, release.To)
	check := func(what, goproxy string, args ...string) {
		if got, err := run(t.Context(), goproxy, args...); err != nil || got != want {
			t.Errorf("%s: %v\n%.1000s", what, err, got)
		}
	}

	// Each victim dies at a later request of its own, while it writes earlier
	// replies. The others get no reply until one has, so not all can finish first.
	var wg sync.WaitGroup
	var killed atomic.Int32
	firstKill, killedOne := context.WithCancel(t.Context())
	defer killedOne()
	for i := range 20 {
		ctx, kill := context.WithCancel(t.Context())
		defer kill()
		victim := i%3 == 0
		var requests atomic.Int32
		proxy := proxytest.New(t, release.Proxy)
		proxy.Fail("", proxytest.Always, func(w http.ResponseWriter, r *http.Request, body []byte) {
			switch {
			case !victim:
				<-firstKill.Done()
			case int(requests.Add(1)) > 20+3*i:
				kill()
				proxytest.Stall(w, r, body)
			}
			_, _ = w.Write(body)
		})
		wg.Go(func() {
			if !victim {
				check("run "+strconv.Itoa(i), proxy.URL, "-c", "16")
				return
			}
			defer killedOne()
			if got, err := run(ctx, proxy.URL, "-c", "16"); ctx.Err() != nil {
				killed.Add(1)
			} else if err != nil || got != want {
				t.Errorf("run %d, which was not killed: %v\n%.1000s", i, err, got)
			}
		})
	}
	wg.Wait()
	if killed.Load() == 0 {
		t.Error("no run was killed")
	}

	check("the next run", "off", "--offline")
	// A cached build list would hide the go.mod entries, and --explain reads those.
	if got, err := run(t.Context(), "off", "--offline", "--explain"); err != nil || !strings.HasPrefix(got, want) {
		t.Errorf("the next run with --explain: %v\n%.1000s", err, got)
	}
}
