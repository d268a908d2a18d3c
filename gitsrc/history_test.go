package gitsrc_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/gitsrc/internal/gitserver"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestCommit(t *testing.T) {
	t.Parallel()
	origin := project(t)
	repo := open(t, ciCheckout(t, origin, "").Dir, offline())
	got, err := repo.Commit(t.Context(), resolve(t, repo, "HEAD"))
	check(t, err)
	f := strings.Fields(origin.Git("log", "-1", "--format=%H %P", "pull/7/merge"))
	want := gitsrc.Commit{ID: f[0], Parents: f[1:], Time: time.Date(2024, 1, 5, 0, 0, 0, 0, time.UTC), Message: "Merge topic\n"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// drawHistory returns a stream for git fast-import, with a branch cN for each
// commit. It has criss-cross merges, several roots, equal dates and wrong ones.
func drawHistory(t *rapid.T, commits int) string {
	var stream strings.Builder
	skew := rapid.SampledFrom([]int{0, 3, 100}).Draw(t, "skew")
	for i := range commits {
		date := 1000 + i/2 + rapid.IntRange(-skew, skew).Draw(t, "date")
		fmt.Fprintf(&stream, "commit refs/heads/c%d\nmark :%d\ncommitter t <t@example.com> %d +0000\ndata 3\n%3d\n", i, i+1, date, i)
		if i > 0 {
			parents := rapid.SampledFrom([]int{1, 1, 1, 1, 1, 2, 2, 2, 3, 0}).Draw(t, "parents")
			word := "from"
			for _, back := range rapid.SliceOfNDistinct(rapid.IntRange(0, min(i-1, 7)), min(i, parents), min(i, parents), rapid.ID).Draw(t, "back") {
				fmt.Fprintf(&stream, "%s :%d\n", word, i-back)
				word = "merge"
			}
		}
	}
	for patch, at := range rapid.SliceOfN(rapid.IntRange(1, commits), 1, 30).Draw(t, "tags") {
		fmt.Fprintf(&stream, "tag v1.0.%d\nfrom :%d\ntagger t <t@example.com> 1 +0000\ndata 0\n", patch, at)
	}
	return stream.String()
}

func TestHistoryAgreesWithGit(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "12"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			check(t, f.Value.Set(value))
		}
	}
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		commits := rapid.IntRange(10, 80).Draw(rt, "commits")
		r := gittest.Init(t)
		fastImport(r, drawHistory(rt, commits))
		r.Git("config", "uploadpack.allowFilter", "true")
		shallow := clone(t, fileURL(r.Dir), "--bare", "--depth=2", "--branch", fmt.Sprint("c", commits-1))
		shallow.Git("remote", "set-url", "origin", gitserver.ServeHTTP(t, gitserver.Backend(t, r.Dir)).URL)
		repos := []*gitsrc.Repo{open(t, r.Dir, offline()), open(t, shallow.Dir, isolated())}
		cut := open(t, shallow.Dir, offline())
		for range 5 {
			a := resolve(t, repos[0], fmt.Sprint("c", rapid.IntRange(0, commits-1).Draw(rt, "a")))
			b := resolve(t, repos[0], fmt.Sprint("c", commits-1-rapid.IntRange(0, commits-1).Draw(rt, "b")))
			want := gitsAnswers(r, a, b)
			for _, repo := range repos {
				if diff := cmp.Diff(want, ourAnswers(t, repo, a, b)); diff != "" {
					rt.Fatalf("%s %s (-git +ours):\n%s", a, b, diff)
				}
			}
			for question, got := range ourAnswers(t, cut, a, b) {
				if got != want[question] && !strings.Contains(got, "run: git fetch") {
					rt.Fatalf("%s %s: a cut history gave the %s %s, want %s", a, b, question, got, want[question])
				}
			}
		}
	})
}

// gitsAnswers uses whole lists of ancestors, since git's own ranges trust dates.
func gitsAnswers(r *gittest.Repo, a, b string) map[string]string {
	ofA, ofB := strings.Fields(r.Git("rev-list", a)), strings.Fields(r.Git("rev-list", b))
	base, _ := r.Command("merge-base", a, b).Output()
	line := slices.DeleteFunc(strings.Fields(r.Git("rev-list", "--first-parent", "--reverse", b)), func(id string) bool { return slices.Contains(ofA, id) })
	release := ""
	for tag := range strings.Lines(r.Git("tag", "--sort=version:refname", "--format=%(*objectname) %(refname:short)")) {
		if f := strings.Fields(tag); slices.Contains(ofB, f[0]) {
			release = f[1]
		}
	}
	return map[string]string{
		"ancestry": fmt.Sprint(slices.Contains(ofB, a)), "merge base": strings.TrimSpace(string(base)),
		"first parents": strings.Join(line, " "), "release": release,
	}
}

func ourAnswers(t *testing.T, repo *gitsrc.Repo, a, b string) map[string]string {
	answers := map[string]string{}
	note := func(question, answer string, err error) {
		if err != nil && !strings.Contains(err.Error(), "unrelated") && !strings.Contains(err.Error(), "no previous release") {
			answer = err.Error()
		}
		answers[question] = answer
	}
	is, err := repo.IsAncestor(t.Context(), a, b)
	note("ancestry", fmt.Sprint(is), err)
	base, err := repo.MergeBase(t.Context(), a, b)
	note("merge base", base, err)
	commits, err := repo.FirstParents(t.Context(), a, b)
	var line []string
	for _, c := range commits {
		line = append(line, c.ID)
	}
	note("first parents", strings.Join(line, " "), err)
	release, err := repo.PreviousRelease(t.Context(), gitsrc.ReleaseQuery{Commit: b})
	note("release", release.Tag, err)
	return answers
}

func TestAShallowCloneAnswersWhatItCan(t *testing.T) {
	t.Parallel()
	origin := project(t)
	repo := open(t, clone(t, fileURL(origin.Dir), "--depth=2").Dir, offline())
	head, parent := resolve(t, repo, "HEAD"), resolve(t, repo, "HEAD^")
	if base, err := repo.MergeBase(t.Context(), head, parent); base != parent {
		t.Errorf("the merge base is %s, %v", base, err)
	}
	if line, err := repo.FirstParents(t.Context(), parent, head); len(line) != 1 {
		t.Errorf("the first parents are %v, %v", line, err)
	}
}
