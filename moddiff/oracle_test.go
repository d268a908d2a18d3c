package moddiff_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/moddiff"
)

var graphs = flag.Uint64("graphs", 200, "how many generated graphs each property test takes")

func TestModulesAgreeWithGo(t *testing.T) {
	agreeWithGo(t, (*universe).module, moddiff.Options{}, "GOWORK=off", "GOFLAGS=-mod=mod")
}

func TestWorkspacesAgreeWithGo(t *testing.T) {
	agreeWithGo(t, (*universe).workspace, moddiff.Options{Workspace: true}, "GOWORK=", "GOFLAGS=")
}

// agreeWithGo wants the go command's list where it prints one, and an error where it refuses.
func agreeWithGo(t *testing.T, generate func(*universe) map[string]string, opts moddiff.Options, env ...string) {
	var listed, ran atomic.Uint64
	t.Cleanup(func() {
		t.Logf("go listed %d of %d graphs, and refused the others", listed.Load(), ran.Load())
		if ran.Load() == *graphs && listed.Load() < *graphs/2 {
			t.Error("too few graphs are valid for the test to mean much")
		}
	})
	for seed := range *graphs {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			ran.Add(1)
			u := newUniverse(seed)
			files := generate(u)
			list, err := moddiff.NewResolver(u.published).Resolve(t.Context(), treeOf(files), ".", opts)
			want, goErr := goList(t, u, files, env)
			switch {
			case goErr != nil && err != nil:
			case goErr != nil || err != nil:
				t.Errorf("go: %v\nmoddiff: %v\n%q", goErr, err, files)
			default:
				listed.Add(1)
				if diff := cmp.Diff(want, list.String()); diff != "" {
					t.Errorf("-go +moddiff:\n%s\n%q", diff, files)
				}
			}
		})
	}
}

func goList(t *testing.T, u *universe, files map[string]string, env []string) (string, error) {
	dir := t.TempDir()
	gittest.WriteFiles(t, filepath.Join(dir, "tree"), files)
	var stderr bytes.Buffer
	cmd := exec.Command("go", "list", "-m", "all")
	cmd.Dir, cmd.Stderr = filepath.Join(dir, "tree"), &stderr
	cmd.Env = append(append(os.Environ(), env...), "GOENV=off", "GOTOOLCHAIN=local", "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=",
		"GOMODCACHE="+filepath.Join(dir, "cache"), "GOPROXY="+proxytest.New(t, proxytest.Modules(u.published)).URL)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}
