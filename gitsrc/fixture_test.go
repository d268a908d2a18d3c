package gitsrc_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// isolated has no PATH, and so no git.
func isolated(env ...string) gitsrc.Options {
	return gitsrc.Options{Environ: append(gittest.Env(), env...)}
}

func withGit() gitsrc.Options { return isolated("PATH=" + os.Getenv("PATH")) }

func offline() gitsrc.Options {
	opts := isolated()
	opts.Offline = true
	return opts
}

func open(tb testing.TB, dir string, opts gitsrc.Options) *gitsrc.Repo {
	tb.Helper()
	opener := gitsrc.Open
	if gitsrc.IsURL(dir) {
		opener = gitsrc.OpenURL
	}
	repo, err := opener(tb.Context(), dir, opts)
	check(tb, err)
	tb.Cleanup(func() { check(tb, repo.Close()) })
	return repo
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			tb.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func resolve(tb testing.TB, repo *gitsrc.Repo, rev string) string {
	tb.Helper()
	commit, err := repo.Resolve(tb.Context(), rev)
	check(tb, err)
	return commit
}

// agree checks a revision's commit and files against git's answers in oracle.
func agree(tb testing.TB, repo *gitsrc.Repo, oracle *gittest.Repo, rev string, files ...string) {
	tb.Helper()
	commit := resolve(tb, repo, rev)
	if want := oracle.Git("rev-parse", rev+"^{commit}"); commit != want {
		tb.Fatalf("%s is %s, want %s", rev, commit, want)
	}
	for _, name := range files {
		data, err := fs.ReadFile(repo.FS(tb.Context(), commit), name)
		check(tb, err)
		if want := oracle.Git("show", commit+":"+name); strings.TrimSpace(string(data)) != want {
			tb.Fatalf("%s:%s is %q, want %q", rev, name, data, want)
		}
	}
}

// modules returns two go.mod files that are long enough to be stored as deltas.
func modules(n int) map[string]string {
	text := fmt.Sprintf("module example.com/app\n\nrequire example.com/lib v1.0.%d\n%s", n, strings.Repeat("// more\n", 80))
	return map[string]string{"go.mod": text, "tools/gen/go.mod": "// gen\n" + text}
}

// project makes a history with releases, a side branch and a pull request that no branch holds.
func project(tb testing.TB, flags ...string) *gittest.Repo {
	r := gittest.Init(tb, flags...)
	r.Commit("one", modules(1))
	r.Git("tag", "-a", "-m", "one", "v1.0.0")
	r.Commit("two", modules(2), "v1.1.0")
	r.Git("checkout", "-qb", "topic")
	r.Commit("three", modules(3))
	r.Git("checkout", "-q", "main")
	r.Commit("readme", map[string]string{"docs/readme": "text"})
	r.Git("checkout", "-q", "--detach")
	r.Git("merge", "-q", "--no-ff", "-m", "Merge topic", "topic")
	r.Git("update-ref", "refs/pull/7/merge", "HEAD")
	r.Git("checkout", "-q", "main")
	r.Commit("four", modules(4))
	r.Git("tag", "-a", "-m", "four", "v1.2.0")
	r.Commit("five", modules(5))
	r.Git("config", "uploadpack.allowFilter", "true")
	return r
}

func fileURL(dir string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") }

func clone(tb testing.TB, address string, flags ...string) *gittest.Repo {
	r := &gittest.Repo{TB: tb, Dir: tb.TempDir()}
	r.Git(append(append([]string{"clone", "-q"}, flags...), address, ".")...)
	return r
}

// ciCheckout fetches the pull request's merge commit alone, as GitHub's checkout action does.
func ciCheckout(tb testing.TB, from *gittest.Repo, url string) *gittest.Repo {
	r := gittest.Init(tb)
	r.Git("remote", "add", "origin", fileURL(from.Dir))
	r.Git("fetch", "-q", "--no-tags", "--depth=1", "origin", "+refs/pull/7/merge:refs/remotes/pull/7/merge")
	r.Git("checkout", "-q", "refs/remotes/pull/7/merge")
	r.Git("remote", "set-url", "origin", url)
	return r
}

// unchanged fails the test if anything below dir is different when the returned function is called.
func unchanged(tb testing.TB, dir string) func() {
	snapshot := func() map[string]string {
		files := map[string]string{}
		check(tb, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
			if err == nil {
				data, _ := os.ReadFile(name)
				files[name] = fmt.Sprint(info.ModTime(), sha256.Sum256(data))
			}
			return err
		}))
		return files
	}
	before := snapshot()
	return func() {
		if !maps.Equal(before, snapshot()) {
			tb.Errorf("%s was written to", dir)
		}
	}
}

func fastImport(r *gittest.Repo, stream string) {
	r.TB.Helper()
	cmd := r.Command("fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(stream)
	if out, err := cmd.CombinedOutput(); err != nil {
		r.TB.Fatalf("git fast-import: %v\n%s", err, out)
	}
}

func symlink(tb testing.TB, target, dir, name string) {
	if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
		tb.Skip("symbolic links are not available: ", err)
	}
}
