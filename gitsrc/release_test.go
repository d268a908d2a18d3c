package gitsrc_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// previous returns the tag before a revision, or "none". "NAME=REV" gives the revision a name.
func previous(tb testing.TB, repo *gitsrc.Repo, dir, to string) string {
	tb.Helper()
	name, rev, named := strings.Cut(to, "=")
	if !named {
		rev = name
	}
	release, err := repo.PreviousRelease(tb.Context(), gitsrc.ReleaseQuery{Dir: dir, Commit: resolve(tb, repo, rev), Name: name})
	if errors.Is(err, gitsrc.ErrNoRelease) {
		return "none"
	}
	check(tb, err)
	return release.Tag
}

func releases(tb testing.TB) *gittest.Repo {
	r := gittest.Init(tb)
	r.Commit("untagged", nil)
	r.Commit("1", nil, "v1.9.0", "sub/v0.1.0")
	r.Commit("2", nil, "v1.9.1", "v1.10", "v1.11.0+build", "1.12.0", "sub/v2.0.0")
	r.Git("checkout", "-qb", "release-1.9")
	r.Commit("3", nil, "v1.9.2")
	r.Commit("4", nil, "v1.9.10")
	r.Git("checkout", "-qb", "release-1.10", "main")
	r.Commit("5", nil, "v1.10.0-rc.1")
	r.Commit("6", nil, "v1.10.0-rc.2")
	r.Commit("7", nil, "v1.10.0")
	r.Commit("8", nil, "v1.10.1")
	r.Git("checkout", "-q", "main")
	r.Commit("9", nil, "v2.0.0", "sub/v2.1.0")
	r.Commit("10", nil, "v2.1.3")
	r.Commit("11", nil, "v3.0.0-beta.1")
	r.Git("tag", "v9.0.0", "HEAD^{tree}")
	return r
}

func TestPreviousRelease(t *testing.T) {
	t.Parallel()
	repo := open(t, releases(t).Dir, isolated())
	for _, c := range [][3]string{
		{".", "HEAD", "v2.1.3"},
		{".", "release-1.9", "v1.9.10"},
		{".", "v1.9.0~1", "none"},
		{".", "v1.9.0", "none"},
		{".", "v1.9.10", "v1.9.2"},
		{"", "refs/tags/v1.10.1", "v1.10.0"},
		{".", "v1.10.0", "v1.9.1"},
		{".", "v1.10.0-rc.1", "v1.9.1"},
		{".", "v1.10.0-rc.2", "v1.10.0-rc.1"},
		{".", "v2.0.0", "v1.10.0"},
		{".", "v2.1.3", "v2.0.0"},
		{".", "v1.9.11=HEAD", "v1.9.10"},
		{".", "v3.0.0=HEAD", "v2.1.3"},
		{".", "sub/v2.1.0", "v2.0.0"},
		{"untagged", "v1.9.2", "v1.9.1"},
		{"sub", "sub/v2.0.0", "sub/v0.1.0"},
		{"sub", "v2.1.1=HEAD", "sub/v2.1.0"},
		{"sub", "v1.9.2", "sub/v2.0.0"},
		{"sub/v2", "sub/v2.1.0", "sub/v2.0.0"},
		{"sub/v2", "sub/v2.0.0", "none"},
	} {
		if got := previous(t, repo, c[0], c[1]); got != c[2] {
			t.Errorf("in %q before %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestReleases(t *testing.T) {
	t.Parallel()
	repo := open(t, releases(t).Dir, isolated())
	for dir, want := range map[string]string{
		"sub":    "[{sub/v0.1.0 v0.1.0} {sub/v2.0.0 v2.0.0} {sub/v2.1.0 v2.1.0}]",
		"sub/v2": "[{sub/v2.0.0 v2.0.0} {sub/v2.1.0 v2.1.0}]",
		"v2":     "[{v2.0.0 v2.0.0} {v2.1.3 v2.1.3}]",
	} {
		if got, err := repo.Releases(t.Context(), dir); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v; want %s", dir, got, err, want)
		}
	}
}

func TestClonesWithoutAllTags(t *testing.T) {
	t.Parallel()
	origin := releases(t)
	for _, flag := range []string{"--depth=3", "--no-tags", "--single-branch"} {
		r := clone(t, fileURL(origin.Dir), flag)
		if got := previous(t, open(t, r.Dir, isolated()), ".", "v2.0.0"); got != "v1.10.0" {
			t.Errorf("%s: got %s", flag, got)
		}
		if got := previous(t, open(t, r.Dir, isolated()), ".", "origin/release-1.9"); got != "v1.9.10" {
			t.Errorf("%s: on another branch got %s", flag, got)
		}
		repo := open(t, r.Dir, offline())
		_, err := repo.PreviousRelease(t.Context(), gitsrc.ReleaseQuery{Commit: resolve(t, repo, "HEAD"), Name: "v2.0.0"})
		wantError(t, err, "tags is missing", "offline", "git fetch", "--tags origin")
		if got, err := repo.LocalTags(t.Context()); strings.Join(got, "\n") != r.Git("tag") {
			t.Errorf("%s: the local tags are %q, %v", flag, got, err)
		}
	}
}

func TestAFetchWithoutTags(t *testing.T) {
	t.Parallel()
	origin, r := releases(t), gittest.Init(t)
	r.Commit("own", nil)
	r.Git("remote", "add", "origin", origin.Dir)
	if got := previous(t, open(t, r.Dir, offline()), ".", "HEAD"); got != "none" {
		t.Errorf("before the fetch: got %s", got)
	}
	r.Git("fetch", "-q", "--no-tags", "origin")
	if got := previous(t, open(t, r.Dir, isolated()), ".", "origin/main"); got != "v2.1.3" {
		t.Errorf("got %s", got)
	}
	shallow := clone(t, fileURL(origin.Dir), "--depth=1")
	_, err := open(t, clone(t, fileURL(shallow.Dir)).Dir, isolated()).Tags(t.Context())
	wantError(t, err, "itself a shallow clone")
}

func TestAKeptAnswerIsNeverStale(t *testing.T) {
	t.Parallel()
	r := gittest.Init(t)
	fastImport(r, strings.Repeat("commit refs/heads/main\ncommitter t <t@example.com> 1 +0000\ndata 0\n", 100))
	r.Git("tag", "v1.0.0", "main~99")
	r.Git("tag", "v1.0.1", "main~90")
	opts := isolated()
	opts.CacheDir = t.TempDir()
	for _, step := range [][2]string{
		{"status", "v1.0.1"},
		{"status", "v1.0.1"},
		{"replace --graft main~5 v1.0.0", "v1.0.0"},
		{"replace -d main~5", "v1.0.1"},
		{"tag -d v1.0.1", "v1.0.0"},
	} {
		r.Git(strings.Fields(step[0])...)
		if got := previous(t, open(t, r.Dir, opts), ".", "HEAD"); got != step[1] {
			t.Errorf("after git %s: got %s, want %s", step[0], got, step[1])
		}
	}
	if cached, _ := os.ReadDir(opts.CacheDir); len(cached) == 0 {
		t.Error("nothing was cached")
	}
}
