//go:build unix

package main

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

func TestInterruptedFetch(t *testing.T) {
	repo := gittest.Init(t)
	repo.Commit("First", map[string]string{"go.mod": "module example.com/app\nrequire example.com/lib v1.0.0\n"})
	asked := make(chan struct{})
	proxy := proxytest.New(t, proxytest.Modules(nil))
	proxy.Fail("lib", 1, func(w http.ResponseWriter, r *http.Request, body []byte) {
		close(asked)
		proxytest.Stall(w, r, body)
	})

	var stdout, stderr strings.Builder
	cmd := exec.Command("moddiff", "HEAD", "--allow-incomplete")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = repo.Dir, isolatedEnv(t.TempDir(), proxy.URL), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-asked
	if err := cmd.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || stdout.Len() > 0 || stderr.String() != "moddiff: interrupted\n" {
		t.Errorf("%v, with stdout %q and stderr %q", err, &stdout, &stderr)
	}
}

// TestInterruptedChangelog sends a signal as soon as anything changes in the
// changelog's directory. The file is long, so that the write is then under way.
func TestInterruptedChangelog(t *testing.T) {
	repo := gittest.Init(t)
	repo.Commit("First", map[string]string{"go.mod": "module example.com/app\n"}, "v1.0.0")
	old := strings.Repeat(strings.Repeat("word ", 200)+"\n\n", 8000)
	whole := old[:len(old)-1] + "\n## Dependencies\n\n### Added\n_Nothing has changed._\n\n"

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			dir := t.TempDir()
			name := filepath.Join(dir, "notes.md")
			gittest.WriteFiles(t, dir, map[string]string{"notes.md": old})
			cmd := exec.Command("moddiff", "changelog", name, "v1.0.0", "--filter", "added")
			cmd.Dir, cmd.Env = repo.Dir, isolatedEnv(t.TempDir(), "off")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error, 1)
			go func() { ended <- cmd.Wait() }()
			untouched := func() bool {
				entries, _ := os.ReadDir(dir)
				info, err := os.Stat(name)
				return len(entries) == 1 && err == nil && info.Size() == int64(len(old))
			}
			for untouched() {
				if len(ended) > 0 && untouched() {
					t.Fatalf("ended without a write: %v", <-ended)
				}
			}
			_ = cmd.Process.Signal(signal) // it may be done by now
			t.Log(<-ended)

			if got, err := os.ReadFile(name); string(got) != old && string(got) != whole {
				t.Errorf("the file has %d bytes (%v), want the old %d or the new %d", len(got), err, len(old), len(whole))
			}
		})
	}
}
