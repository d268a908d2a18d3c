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

	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func submodule(r *gittest.Repo, args ...string) {
	r.TB.Helper()
	r.Git(append([]string{"-c", "protocol.file.allow=always", "submodule", "-q"}, args...)...)
}

// superproject has lib at deps/lib, under another name, and lib has a submodule of its own. From v1 to v2, lib moves.
func superproject(t *testing.T) *gittest.Repo {
	leaf := gittest.Init(t)
	leaf.Commit("leaf", map[string]string{"leaf.go": "leaf"})
	lib := gittest.Init(t)
	submodule(lib, "add", fileURL(leaf.Dir), "leaf")
	lib.Commit("old", map[string]string{"pkg/lib.go": "old"}, "old")
	lib.Commit("new", map[string]string{"pkg/lib.go": "new"})

	r := gittest.Init(t)
	submodule(r, "add", "--name", "the/library", fileURL(lib.Dir), "deps/lib")
	r.Git("-C", "deps/lib", "checkout", "-q", "old")
	r.Commit("one", map[string]string{"go.mod": "module app"}, "v1")
	r.Git("-C", "deps/lib", "checkout", "-q", "main")
	r.Commit("two", nil, "v2")
	submodule(r, "update", "--init", "--recursive")
	return r
}

func wantContent(t *testing.T, fsys fs.FS, name, want string) {
	t.Helper()
	if got, err := fs.ReadFile(fsys, name); string(got) != want || err != nil {
		t.Errorf("%s is %q, %v; want %q", name, got, err, want)
	}
}

// wantAbsent checks that dir is listed, and that nothing is said of what it holds.
func wantAbsent(t *testing.T, fsys fs.FS, dir string) {
	t.Helper()
	if info, err := fs.Stat(fsys, dir); err != nil || !info.IsDir() {
		t.Errorf("%s is %v, %v; want a directory", dir, info, err)
	}
	if listed, _ := fs.Glob(fsys, dir+"*"); !slices.Contains(listed, dir) {
		t.Errorf("%s is not listed", dir)
	}
	_, listErr := fs.ReadDir(fsys, dir)
	_, deepErr := fs.ReadDir(fsys, dir+"/a/b")
	_, readErr := fs.ReadFile(fsys, dir+"/go.mod")
	_, statErr := fs.Stat(fsys, dir+"/pkg/lib.go")
	for i, err := range []error{listErr, deepErr, readErr, statErr} {
		if !errors.Is(err, revfs.ErrSubmodule) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("read %d in %s: %v", i, dir, err)
		}
	}
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	origin := superproject(t)
	linked := &gittest.Repo{TB: t, Dir: t.TempDir()}
	clone(t, origin.Dir).Git("worktree", "add", "-q", "--detach", linked.Dir)
	submodule(linked, "update", "--init", "--recursive")
	embedded := clone(t, origin.Dir)
	embedded.Git("-c", "protocol.file.allow=always", "clone", "-q", "--recursive", filepath.Join(origin.Dir, "deps", "lib"), "deps/lib")
	sparse := clone(t, origin.Dir)
	submodule(sparse, "update", "--init", "--recursive")
	sparse.Git("sparse-checkout", "set", "deps")

	for name, r := range map[string]*gittest.Repo{"absorbed": origin, "linked": linked, "embedded": embedded, "sparse": sparse} {
		t.Run(name, func(t *testing.T) {
			repo := open(t, r.Dir, isolated())
			workTree, err := repo.WorkTreeFS(t.Context())
			check(t, err)
			want := strings.Fields(origin.Git("ls-files", "--recurse-submodules"))
			for _, fsys := range []fs.FS{repo.FS(t.Context(), resolve(t, repo, "v2")), workTree} {
				if got := walk(t, fsys); !slices.Equal(got, want) {
					t.Errorf("the walk found %q, want %q", got, want)
				}
				check(t, fstest.TestFS(fsys, want...))
				wantContent(t, fsys, "deps/lib/pkg/lib.go", "new")
				wantContent(t, fsys, "deps/lib/leaf/leaf.go", "leaf")
				if _, err := fs.Stat(fsys, "deps/lib/none/go.mod"); !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("a file that the submodule does not have: %v", err)
				}
			}
			wantContent(t, repo.FS(t.Context(), resolve(t, repo, "v1")), "deps/lib/pkg/lib.go", "old")
		})
	}
}

func TestRemovedSubmodule(t *testing.T) {
	t.Parallel()
	r := superproject(t)
	r.Git("rm", "-q", "deps/lib")
	r.Commit("remove", nil)
	repo := open(t, r.Dir, isolated())
	wantContent(t, repo.FS(t.Context(), resolve(t, repo, "v1")), "deps/lib/leaf/leaf.go", "leaf")
}

func TestAbsentSubmodules(t *testing.T) {
	t.Parallel()
	origin := superproject(t)
	r := clone(t, origin.Dir)
	for _, location := range []string{r.Dir, fileURL(r.Dir)} {
		repo := open(t, location, withGit())
		for _, tag := range []string{"v1", "v2"} {
			fsys := repo.FS(t.Context(), resolve(t, repo, tag)).(revfs.FS)
			wantAbsent(t, fsys, "deps/lib")
			if got, err := fsys.FileID("deps/lib"); got != r.Git("rev-parse", tag+":deps/lib") || err != nil {
				t.Errorf("%s: the submodule's ID is %q, %v", tag, got, err)
			}
		}
	}

	workTree, err := open(t, r.Dir, isolated()).WorkTreeFS(t.Context())
	check(t, err)
	wantAbsent(t, workTree, "deps/lib")
	check(t, os.Remove(filepath.Join(r.Dir, ".gitmodules")))
	wantAbsent(t, workTree, "deps/lib")
	check(t, os.Mkdir(filepath.Join(r.Dir, "empty"), 0o777))
	if _, err := fs.Stat(workTree, "empty/go.mod"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty directory that is no submodule: %v", err)
	}

	// As CI checks out: the newest commit of lib alone, and not its own submodule.
	r = clone(t, origin.Dir)
	submodule(r, "update", "--init", "--depth=1")
	repo := open(t, r.Dir, withGit())
	workTree, err = repo.WorkTreeFS(t.Context())
	check(t, err)
	wantAbsent(t, workTree, "deps/lib/leaf")
	wantAbsent(t, repo.FS(t.Context(), resolve(t, repo, "v2")), "deps/lib/leaf")
	wantAbsent(t, repo.FS(t.Context(), resolve(t, repo, "v1")), "deps/lib")
}

func TestSubmoduleLacksAnObject(t *testing.T) {
	t.Parallel()
	r := superproject(t)
	inner := &gittest.Repo{TB: t, Dir: filepath.Join(r.Dir, "deps", "lib")}
	inner.Commit("loose", map[string]string{"loose.go": "loose"})
	head := r.Commit("three", nil)
	blob := inner.Git("rev-parse", "HEAD:loose.go")
	check(t, os.Remove(filepath.Join(inner.Git("rev-parse", "--absolute-git-dir"), "objects", blob[:2], blob[2:])))
	_, err := fs.ReadFile(open(t, r.Dir, isolated()).FS(t.Context(), head), "deps/lib/loose.go")
	if !errors.Is(err, revfs.ErrSubmodule) {
		t.Errorf("got %v", err)
	}
}

func TestSubmoduleNameStaysInside(t *testing.T) {
	t.Parallel()
	other := gittest.Init(t)
	commit := other.Commit("other", map[string]string{"go.mod": "module other"})
	r := gittest.Init(t)
	name, err := filepath.Rel(filepath.Join(r.Dir, ".git", "modules"), other.Dir)
	check(t, err)
	r.Commit("name", map[string]string{".gitmodules": "[submodule \"" + filepath.ToSlash(name) + "\"]\n\tpath = sub\n"})
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+",sub")
	r.Git("commit", "-qm", "link")
	repo := open(t, r.Dir, isolated())
	wantAbsent(t, repo.FS(t.Context(), resolve(t, repo, "HEAD")), "sub")
}

func TestNestedRepositoryIsFiles(t *testing.T) {
	t.Parallel()
	r := project(t)
	r.Git("init", "-q", "nested")
	r.Write(map[string]string{"nested/a.go": "a"})
	workTree, err := open(t, r.Dir, isolated()).WorkTreeFS(t.Context())
	check(t, err)
	if files := walk(t, workTree); !slices.Contains(files, "nested/a.go") || slices.Contains(files, "nested/.git/HEAD") {
		t.Errorf("the walk found %q", files)
	}
}
