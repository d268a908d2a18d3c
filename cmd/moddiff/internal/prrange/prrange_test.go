package prrange

import (
	"errors"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forge"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestFind(t *testing.T) {
	//	start ─ left ─ tip ─────── merge     main is at tip, merged at merge, and old at start
	//	          └─── first ─ head ─┘
	repo := gittest.Init(t)
	start, left := repo.Commit("start", nil), repo.Commit("left", nil)
	tip := repo.Commit("tip", nil)
	repo.Git("checkout", "-q", "--detach", left)
	first, head := repo.Commit("first", nil), repo.Commit("head", nil)
	merge := repo.Git("commit-tree", "-p", tip, "-p", head, "-m", "merge", tip+"^{tree}")
	repo.Git("branch", "merged", merge)
	repo.Git("branch", "old", start)
	missing := strings.Repeat("1", 40)

	for name, tt := range map[string]struct {
		checkout string
		pull     forge.Pull
		want     Range // its Doubt is a part of the text
		err      string
	}{
		"the forge's merge":            {pull: forge.Pull{Head: head, Merge: merge}, want: Range{From: tip, To: merge, Head: head, Base: tip}},
		"a merge with no head":         {pull: forge.Pull{Merge: merge}, want: Range{From: tip, To: merge, Head: head, Base: tip}},
		"the merge is checked out":     {checkout: merge, pull: forge.Pull{Head: head}, want: Range{From: tip, To: merge, Head: head, Base: tip}},
		"another head's merge":         {checkout: merge, pull: forge.Pull{Head: first, Branch: "main", Merge: merge}, want: Range{From: left, To: first, Head: first, Base: tip}},
		"a merge that is gone":         {pull: forge.Pull{Head: head, Branch: "main", Merge: missing}, want: Range{From: left, To: head, Head: head, Base: tip}},
		"a stale base commit":          {pull: forge.Pull{Head: head, Branch: "main", Base: start}, want: Range{From: left, To: head, Head: head, Base: tip}},
		"a stale branch":               {pull: forge.Pull{Head: head, Branch: "old", Base: tip}, want: Range{From: left, To: head, Head: head, Base: tip}},
		"the forge's merge base":       {pull: forge.Pull{Head: head, Branch: "main", MergeBase: start}, want: Range{From: start, To: head, Head: head, Base: tip}},
		"a merge base and no branch":   {pull: forge.Pull{Head: head, MergeBase: left}, want: Range{From: left, To: head, Head: head, Base: left}},
		"an unknown branch":            {pull: forge.Pull{Head: head, Branch: "gone", Base: tip}, want: Range{From: left, To: head, Head: head, Base: tip, Doubt: "a newer gone"}},
		"already merged":               {pull: forge.Pull{Head: head, Branch: "merged", Base: tip}, want: Range{From: left, To: head, Head: head, Base: tip}},
		"already merged, with no base": {pull: forge.Pull{Head: head, Branch: "merged"}, err: "already has the pull request's commits"},
		"no base at all":               {pull: forge.Pull{Head: head, Branch: "gone"}, err: "cannot find where"},
		"a missing head":               {pull: forge.Pull{Head: missing, Branch: "main"}, err: "last commit"},
		"a missing merge base":         {pull: forge.Pull{Head: head, MergeBase: missing}, err: "starts from"},
	} {
		t.Run(name, func(t *testing.T) {
			if repo.Git("checkout", "-q", "--detach", head); tt.checkout != "" {
				repo.Git("checkout", "-q", "--detach", tt.checkout)
			}
			got, err := Find(t.Context(), open(t, repo), tt.pull)
			if (err != nil) != (tt.err != "") || err != nil && !strings.Contains(err.Error(), tt.err) {
				t.Fatalf("got the error %v, want %q", err, tt.err)
			}
			if tt.want.Doubt != "" && strings.Contains(got.Doubt, tt.want.Doubt) {
				got.Doubt = tt.want.Doubt
			}
			if got != tt.want {
				t.Errorf("got %+v\nwant %+v", got, tt.want)
			}
		})
	}

	repo.Git("checkout", "-q", "--detach", merge)
	if _, err := Find(t.Context(), open(t, repo), forge.Pull{Branch: "main"}); !errors.Is(err, ErrNoHead) {
		t.Errorf("a merge of unknown origin is checked out: got %v, want ErrNoHead", err)
	}

	repo.Git("remote", "add", "origin", "git@forge.example:Other/app.git")
	got, err := Find(t.Context(), open(t, repo), forge.Pull{Head: first, Branch: "merged", Base: tip, Fork: "other/app"})
	if err != nil || got.From != left || got.Base != tip || !strings.Contains(got.Doubt, "a clone of the fork") {
		t.Errorf("a fork's own branch must not count: got %+v, %v", got, err)
	}
}

func open(t *testing.T, repo *gittest.Repo) *gitsrc.Repo {
	t.Helper()
	r, err := gitsrc.Open(t.Context(), repo.Dir, gitsrc.Options{Environ: gittest.Env(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}
