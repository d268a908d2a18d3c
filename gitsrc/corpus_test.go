package gitsrc_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestCorpusStates(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "states")
	if out, err := exec.Command(filepath.Join(gittest.Corpus(t), "tools", "git-states"), dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cases, err := os.ReadFile(filepath.Join(dir, "cases.tsv"))
	check(t, err)
	defer unchanged(t, dir)()
	for line := range strings.Lines(string(cases)) {
		f := strings.Split(strings.TrimSpace(line), "\t")
		name, dir, env, rev, want, marker := f[0], f[1], f[2], f[3], f[4], f[5]
		t.Run(name, func(t *testing.T) {
			opts := isolated(strings.Fields(env)...)
			if name == "reftable" || strings.Contains(rev, "@{") {
				opts = withGit()
			}
			repo := open(t, dir, opts)
			commit, err := repo.Resolve(t.Context(), rev)
			if want == "error" && err != nil {
				return
			}
			if commit != want {
				t.Fatalf("got %s, %v; want %s", commit, err, want)
			}
			data, err := fs.ReadFile(repo.FS(t.Context(), commit), "go.mod")
			if !strings.Contains(string(data), "example.com/marker "+marker+"\n") {
				t.Fatalf("got %q, %v; want %s", data, err, marker)
			}
		})
	}
}
