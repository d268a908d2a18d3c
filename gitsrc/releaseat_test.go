package gitsrc_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestReleaseAtAgreesWithGit(t *testing.T) {
	oracle := gittest.Init(t)
	cases := []struct{ tags, root, sub string }{
		{"v1.0.0", "v1.0.0", ""},
		{"nightly v1.1 v1.0.1+build", "", ""},
		{"v1.1.0-rc.1 sub/v0.1.0", "v1.1.0-rc.1", "sub/v0.1.0"},
		{"v1.1.0-rc.2 v1.1.0 v1.2.0-alpha.0", "v1.1.0", ""},
		{"v1.1.9 v1.1.10", "v1.1.10", ""},
		{"v1.0.2", "v1.0.2", ""}, // an ancestor is higher
		{"", "", ""},
	}
	var commits []string
	for i, c := range cases {
		commits = append(commits, oracle.Commit("Work", nil))
		for _, tag := range strings.Fields(c.tags) {
			if i%2 == 0 {
				oracle.Git("tag", "-a", "-m", tag, tag)
			} else {
				oracle.Git("tag", tag)
			}
		}
	}
	oracle.Git("tag", "v9.0.0", "HEAD^{tree}")
	agree := func(state string) {
		repo := open(t, oracle.Dir, isolated())
		for i, c := range cases {
			there := strings.Fields(oracle.Git("tag", "--points-at", commits[i]))
			for dir, want := range map[string]string{".": c.root, "sub": c.sub} {
				got, err := repo.ReleaseAt(t.Context(), gitsrc.ReleaseQuery{Dir: dir, Commit: commits[i]})
				check(t, err)
				if got.Tag != want || want != "" && !slices.Contains(there, want) {
					t.Errorf("%s: in %s, got %q of %q, want %q", state, dir, got.Tag, there, want)
				}
			}
		}
	}
	agree("loose")
	oracle.Git("pack-refs", "--all")
	agree("packed")
	oracle.Git("tag", "-f", "v1.0.0", "HEAD")
	cases[0].root, cases[6].root = "", "v1.0.0"
	agree("moved after packing")
}
