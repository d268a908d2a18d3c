package gitsrc_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func walk(tb testing.TB, fsys fs.FS) (files []string) {
	tb.Helper()
	check(tb, fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files = append(files, name)
		}
		return err
	}))
	return files
}

// wantFailure checks that reading a file fails, and not as if there were none.
func wantFailure(tb testing.TB, fsys fs.FS, name string, parts ...string) {
	tb.Helper()
	_, err := fs.ReadFile(fsys, name)
	if wantError(tb, err, parts...); errors.Is(err, fs.ErrNotExist) {
		tb.Fatalf("%v passes for a missing file", err)
	}
}

func TestFileSystems(t *testing.T) {
	t.Parallel()
	r := project(t)
	r.Commit("names that git sorts differently", map[string]string{"tools.go": "", "tools-x/é": "é"})
	repo := open(t, r.Dir, isolated())
	workTree, err := repo.WorkTreeFS(t.Context())
	check(t, err)
	for _, fsys := range []fs.FS{repo.FS(t.Context(), resolve(t, repo, "HEAD")), workTree} {
		check(t, fstest.TestFS(fsys, "go.mod", "tools.go", "tools-x/é", "tools/gen/go.mod"))
		for _, name := range []string{"go.sum", "tools/none/go.mod", "go.mod/go.mod"} {
			if _, err := fs.ReadFile(fsys, name); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestLinks(t *testing.T) {
	t.Parallel()
	r := project(t)
	for name, target := range map[string]string{
		"file": "tools/gen/go.mod", "dir": "./tools//gen/", "docs/up": "../dir/../gen/go.mod", "dangling": "none",
		"out": "docs/../../x", "absolute": filepath.Join(r.Dir, "go.mod"), "loop": "loop",
	} {
		symlink(t, target, r.Dir, name)
	}
	head := r.Commit("links", nil)
	repo := open(t, r.Dir, isolated())
	fsys := repo.FS(t.Context(), head)
	for name, want := range map[string]string{"file": "tools/gen/go.mod", "dir/go.mod": "tools/gen/go.mod", "docs/up": "tools/gen/go.mod", "dangling": ""} {
		if want != "" {
			want = r.Git("rev-parse", "HEAD:"+want)
		}
		if got, err := repo.FileID(t.Context(), head, name); got != want || err != nil {
			t.Errorf("%s is %q, %v; want %q", name, got, err, want)
		}
	}
	wantFailure(t, fsys, "out", "leads outside the repository")
	wantFailure(t, fsys, "absolute", "leads outside the repository")
	wantFailure(t, fsys, "loop/go.mod", "loop")

	workTree, err := repo.WorkTreeFS(t.Context())
	check(t, err)
	want := strings.Fields(r.Git("ls-files"))
	for _, fsys := range []fs.FS{fsys, workTree} {
		if got := walk(t, fsys); !slices.Equal(got, want) {
			t.Errorf("the walk found %q, want %q", got, want)
		}
	}
}

func TestMissingAndDamagedObjects(t *testing.T) {
	t.Parallel()
	r := project(t)
	file := func(rev string) string {
		hash := r.Git("rev-parse", rev)
		return filepath.Join(r.Dir, ".git", "objects", hash[:2], hash[2:])
	}
	blob, tree, swapped := file("HEAD:go.mod"), file("HEAD:tools"), file("v1.0.0:go.mod")
	check(t, errors.Join(os.Remove(tree), os.Remove(swapped), os.Rename(blob, swapped)))
	repo := open(t, r.Dir, isolated())
	head := repo.FS(t.Context(), resolve(t, repo, "HEAD"))
	wantFailure(t, head, "go.mod", "git object", "is missing")
	wantFailure(t, head, "tools/gen/go.mod", "git object", "is missing")
	wantError(t, fs.WalkDir(head, ".", func(_ string, _ fs.DirEntry, err error) error { return err }), "is missing")
	wantFailure(t, repo.FS(t.Context(), resolve(t, repo, "v1.0.0")), "go.mod", "does not match its hash")
}

func TestAFileOverTheLimit(t *testing.T) {
	t.Parallel()
	const size = 64<<20 + 1
	r := gittest.Init(t)
	head := r.Commit("large", map[string]string{"go.sum": strings.Repeat("x", size)})
	fsys := open(t, r.Dir, isolated()).FS(t.Context(), head)
	if info, err := fs.Stat(fsys, "go.sum"); err != nil || info.Size() != size {
		t.Errorf("got %v, %v", info, err)
	}
	wantFailure(t, fsys, "go.sum", "limit of 64 MiB")
}

func TestSparseCheckout(t *testing.T) {
	t.Parallel()
	origin := project(t)
	origin.Commit("more", map[string]string{"tools/note": "", "tools/other/go.mod": "", "gone": ""})
	for _, patterns := range []string{"--sparse-index docs", "--cone tools/other", "--no-cone /go* docs/ !gen"} {
		r := clone(t, fileURL(origin.Dir), "--filter=blob:none", "--sparse")
		r.Git(append([]string{"sparse-checkout", "set"}, strings.Fields(patterns)...)...)
		r.Write(map[string]string{"go.mod": "edited"})
		check(t, os.Remove(filepath.Join(r.Dir, "gone")))
		fsys, err := open(t, r.Dir, isolated()).WorkTreeFS(t.Context())
		check(t, err)
		want := slices.DeleteFunc(strings.Fields(origin.Git("ls-files")), func(name string) bool { return name == "gone" })
		if got := walk(t, fsys); !slices.Equal(got, want) {
			t.Errorf("%s: the walk found %q, want %q", patterns, got, want)
		}
		for name, want := range map[string]string{"go.mod": "edited", "tools/gen/go.mod": modules(5)["tools/gen/go.mod"]} {
			if got, err := fs.ReadFile(fsys, name); string(got) != want {
				t.Errorf("%s: %s is %q, %v", patterns, name, got, err)
			}
		}
		if _, err := fs.Stat(fsys, "gone"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: a deleted file: %v", patterns, err)
		}
	}
}

func TestNothingCheckedOut(t *testing.T) {
	t.Parallel()
	origin := project(t)
	linked := &gittest.Repo{TB: t, Dir: t.TempDir()}
	origin.Git("worktree", "add", "-q", "--detach", "--no-checkout", linked.Dir)
	for _, r := range []*gittest.Repo{linked, clone(t, fileURL(origin.Dir), "--no-checkout", "--filter=tree:0")} {
		fsys, err := open(t, r.Dir, isolated()).WorkTreeFS(t.Context())
		check(t, err)
		if got, want := walk(t, fsys), strings.Fields(origin.Git("ls-files")); !slices.Equal(got, want) {
			t.Errorf("the walk found %q, want %q", got, want)
		}
		if got, err := fs.ReadFile(fsys, "go.mod"); string(got) != modules(5)["go.mod"] {
			t.Errorf("go.mod is %q, %v", got, err)
		}
	}
}
