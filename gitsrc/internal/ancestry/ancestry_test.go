package ancestry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

var errUnavailable = errors.New("unavailable")

// A testGraph names commits by their hashes in hexadecimal, as git prints them.
type testGraph struct {
	commits             map[object.ID]object.Commit
	remote, unavailable map[object.ID]bool
}

func (g testGraph) Peek(id object.ID) (object.Commit, bool) {
	if g.remote[id] || g.unavailable[id] {
		return object.Commit{}, false
	}
	return g.commits[id], true
}

func (g testGraph) Load(_ context.Context, id object.ID, _ []object.ID) (object.Commit, error) {
	if g.unavailable[id] {
		return object.Commit{}, errUnavailable
	}
	return g.commits[id], nil
}

func ids(lines string) (all []object.ID) {
	for _, hash := range strings.Fields(lines) {
		all = append(all, object.ID(hash))
	}
	return all
}

// randomHistory has criss-cross merges, several roots, and dates that are wrong by up to skew.
func randomHistory(t *testing.T, random *rand.Rand, skew int) (*gittest.Repo, testGraph, []object.ID) {
	var stream strings.Builder
	for i := range 40 {
		fmt.Fprintf(&stream, "commit refs/heads/c%d\nmark :%d\ncommitter t <t@example.com> %d +0000\ndata 3\n%3d\n", i, i+1, 1000+i/2+random.IntN(skew+1), i)
		parents := []int{1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 0}[random.IntN(11)]
		for n, back := range random.Perm(min(i, 6))[:min(i, parents)] {
			fmt.Fprintf(&stream, "%s :%d\n", []string{"from", "merge"}[min(n, 1)], i-back)
		}
	}
	repo := gittest.Init(t)
	cmd := repo.Command("fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(stream.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	g := testGraph{commits: map[object.ID]object.Commit{}, remote: map[object.ID]bool{}}
	var all []object.ID
	for line := range strings.Lines(repo.Git("rev-list", "--all", "--timestamp", "--parents")) {
		fields := ids(line)
		date, _ := strconv.ParseInt(string(fields[0]), 10, 64)
		g.commits[fields[1]], g.remote[fields[1]] = object.Commit{Time: date, Parents: fields[2:]}, random.IntN(4) == 0
		all = append(all, fields[1])
	}
	return repo, g, all
}

// With every commit available the answers are git's. With one unavailable they are git's or an error.
func TestAgreesWithGit(t *testing.T) {
	random, ctx := rand.New(rand.NewPCG(1, 2)), t.Context()
	refused := 0
	for _, skew := range []int{0, 0, 3, 3, 100, 100} {
		repo, g, all := randomHistory(t, random, skew)
		pick := func() object.ID { return all[random.IntN(len(all))] }
		for range 12 {
			a, b, candidates := pick(), pick(), []object.ID{pick(), pick(), pick(), pick()}
			// Ranges in git trust dates, so the expected answers come from whole lists of ancestors.
			belowA, belowB := ids(repo.Git("rev-list", string(a))), ids(repo.Git("rev-list", string(b)))
			wantFirst := slices.IndexFunc(candidates, func(id object.ID) bool { return slices.Contains(belowB, id) })
			wantLine := slices.DeleteFunc(ids(repo.Git("rev-list", "--first-parent", "--reverse", string(b))),
				func(id object.ID) bool { return slices.Contains(belowA, id) })
			out, _ := repo.Command("merge-base", string(a), string(b)).Output() // it fails if there is none
			wantBase := object.ID(strings.TrimSpace(string(out)))

			for _, g.unavailable = range []map[object.ID]bool{nil, {pick(): true}} {
				check := func(question string, right bool, err error) {
					if errors.Is(err, errUnavailable) && g.unavailable != nil {
						refused++
					} else if err != nil || !right {
						t.Errorf("skew %d: %s of %.7s and %.7s differs from git's: %v", skew, question, string(a), string(b), err)
					}
				}
				is, err := IsAncestor(ctx, g, a, b)
				check("IsAncestor", is == slices.Contains(belowB, a), err)
				first, err := FirstAncestor(ctx, g, b, candidates)
				check("FirstAncestor", first == wantFirst, err)
				base, err := MergeBase(ctx, g, a, b)
				check("MergeBase", base == wantBase, err)
				line, err := FirstParents(ctx, g, a, b)
				check("FirstParents", slices.Equal(line, wantLine), err)
			}
		}
	}
	if refused == 0 {
		t.Error("no walk needed an unavailable commit")
	}
}

func TestLoopAndCancellation(t *testing.T) {
	g := testGraph{commits: map[object.ID]object.Commit{"a": {Parents: ids("b")}, "b": {Parents: ids("a")}, "root": {}}}
	if _, err := FirstParents(t.Context(), g, "root", "a"); err == nil || !strings.Contains(err.Error(), "loop") {
		t.Errorf("a history with a loop gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := IsAncestor(ctx, g, "root", "a"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled walk gave %v", err)
	}
}
