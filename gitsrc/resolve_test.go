package gitsrc_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
)

func TestRevisionsAgreeWithGit(t *testing.T) {
	t.Parallel()
	r := clone(t, project(t).Dir)
	first := r.Git("rev-parse", "v1.0.0^0")
	for command := range strings.Lines(`tag -a -m outer outer v1.0.0
		tag twice v1.0.0
		branch twice v1.1.0
		branch bump/lib@v2 v1.1.0
		branch config v1.1.0
		branch ` + first[:9] + ` v1.2.0
		tag blob HEAD:go.mod
		fetch -q origin refs/pull/7/merge
		reset -q --hard FETCH_HEAD`) {
		r.Git(strings.Fields(command)...)
	}
	var stream strings.Builder
	for i := range 700 {
		fmt.Fprintf(&stream, "commit refs/heads/many\ncommitter t <t@example.com> %d +0000\ndata 0\nM 644 inline f\ndata 4\n%4d\n", i, i)
	}
	fastImport(r, stream.String())
	revs := []string{
		"HEAD", "@", "@^2", "HEAD^^", "HEAD~0", "HEAD^2~2", "HEAD^3", "HEAD~50", "ORIG_HEAD", "FETCH_HEAD", "MERGE_HEAD",
		"outer", "outer^{}", "outer^{tag}", "v1.1.0^{tag}", "outer^{object}^0", "HEAD^{tree}", "blob", "HEAD:docs", "HEAD^{nonsense}",
		"twice", "heads/twice", "refs/tags/twice", "bump/lib@v2", "config", "description", "refs", "origin", "origin/topic", "remotes/origin/HEAD",
		"v9.9.9", "", "-h", "../HEAD", "a b", "v1.0.0..HEAD", strings.Repeat("x", 5000), "HEAD/x", strings.Repeat("0", 40),
		first, strings.ToUpper(first), first[:3], first[:7], first[:9], r.Git("rev-parse", "outer")[:8], r.Git("describe", "origin/main"),
	}
	// Short hashes that several objects share: git takes the commit if only one is.
	seen := map[string]bool{}
	for hash := range strings.FieldsSeq(r.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")) {
		if seen[hash[:4]] {
			revs = append(revs, hash[:4])
		}
		seen[hash[:4]] = true
	}
	needGit := []string{"@{u}", "main@{upstream}~1", "HEAD@{1}", "HEAD@{99}", "@{-9}", "twice@{u}", "HEAD^{/three}"}
	defer unchanged(t, r.Dir)()
	compare := func(repo *gitsrc.Repo, rev string) {
		out, gitErr := r.Command("rev-parse", "--verify", "--end-of-options", rev+"^{commit}").Output()
		got, err := repo.Resolve(t.Context(), rev)
		_, unknown := errors.AsType[*gitsrc.UnknownRevisionError](err)
		if gitErr != nil && !unknown || gitErr == nil && got != strings.TrimSpace(string(out)) {
			t.Errorf("%.50q is %q, %v; git says %q, %v", rev, got, err, out, gitErr)
		}
	}
	alone, helped := open(t, r.Dir, offline()), open(t, r.Dir, withGit())
	for _, rev := range revs {
		compare(alone, rev)
	}
	for _, rev := range needGit {
		compare(helped, rev)
		_, err := alone.Resolve(t.Context(), rev)
		wantError(t, err, "unsupported", "git is not on PATH")
	}
	if got, want := resolve(t, helped, ":/three"), r.Git("rev-parse", ":/three"); got != want {
		t.Errorf("the search found %s, want %s", got, want)
	}
}
