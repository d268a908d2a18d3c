package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A generatedHistory is a repository whose commits, merges among them, edit
// go.mod and the go.mod of a directory that it is replaced by.
type generatedHistory struct {
	*gittest.Repo
	env     []string
	commits []string // along first parents; the i-th is tagged v1.0.i
}

func newGeneratedHistory(t *testing.T, seed uint64) *generatedHistory {
	rng := rand.New(rand.NewPCG(seed, 2))
	requirement := func(n int) string { return fmt.Sprintf("require example.com/m%d v1.%d.0\n", n, rng.IntN(4)) }
	gomods := map[string]string{}
	for n := range 8 {
		for v := range 4 {
			gomods[fmt.Sprintf("example.com/m%d@v1.%d.0", n, v)] = fmt.Sprintf("module example.com/m%d\ngo 1.%d\n", n, 16+rng.IntN(4)) + requirement(3+rng.IntN(5))
		}
	}
	h := &generatedHistory{Repo: gittest.Init(t)}
	h.env = append(isolatedEnv(t.TempDir(), proxytest.New(t, proxytest.Modules(gomods)).URL), "GOFLAGS=-mod=mod", "GOSUMDB=off", "PATH="+os.Getenv("PATH"))

	lines := []string{requirement(0), requirement(1), requirement(2), ""}
	files := map[string]string{"local/go.mod": "module example.com/local\n"}
	for i := range 10 {
		switch n := rng.IntN(6); n {
		case 3:
			lines[3] = strings.Repeat("require example.com/local v0.0.0\nreplace example.com/local => ./local\n", rng.IntN(3))
		case 4:
			files["local/go.mod"] = "module example.com/local\n" + requirement(3+rng.IntN(5))
		case 5:
			files["readme"] = fmt.Sprint(i)
		default:
			lines[n] = requirement(n)
		}
		files["go.mod"] = "module example.com/app\ngo 1.21\n" + strings.Join(lines, "")
		if i > 0 && rng.IntN(3) == 0 {
			h.Git("checkout", "-qB", "topic")
			h.Commit("On the side", files)
			h.Git("checkout", "-q", "main")
			h.Git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
		} else {
			h.Commit("Edit", files)
		}
		h.Git("tag", fmt.Sprint("v1.0.", i))
		h.commits = append(h.commits, h.Git("rev-parse", "HEAD"))
	}
	return h
}

func TestCommitsAgreeWithGo(t *testing.T) {
	attributed := 0
	for seed := range uint64(8) {
		h := newGeneratedHistory(t, seed)
		_, rows := parseDocument(t, output(t, h.Dir, h.env, "moddiff", "v1.0.0", "HEAD", "--explain", "-o", "json"))

		movedBy := map[string][]string{}
		var before map[string]string
		for _, commit := range h.commits {
			h.Git("checkout", "-qf", commit)
			list := map[string]string{}
			for line := range strings.Lines(output(t, h.Dir, h.env, "go", "list", "-m", "all")) {
				path, version, _ := strings.Cut(line, " ")
				list[path] = version
			}
			for _, row := range rows {
				if before != nil && before[row.Path] != list[row.Path] {
					movedBy[row.Path] = append(movedBy[row.Path], commit)
				}
			}
			before = list
		}
		for _, row := range rows {
			var got []string
			for _, c := range row.Commits {
				got = append(got, c.Commit)
			}
			same(t, fmt.Sprintf("seed %d: the commits of %s", seed, row.Path), movedBy[row.Path], got)
			attributed += len(got)
		}
	}
	if attributed == 0 {
		t.Error("no history moved anything")
	}
}

func TestHistoryEqualsSeparateComparisons(t *testing.T) {
	h := newGeneratedHistory(t, 1)
	var documents []json.RawMessage
	if err := json.Unmarshal([]byte(output(t, h.Dir, h.env, "moddiff", "history", "--explain", "-o", "json")), &documents); err != nil {
		t.Fatal(err)
	}
	if len(documents) != len(h.commits)-1 {
		t.Fatalf("%d documents for %d releases", len(documents), len(h.commits))
	}
	slices.Reverse(documents)
	for i, got := range documents {
		tag := fmt.Sprint("v1.0.", i+1)
		same(t, tag, strings.Fields(output(t, h.Dir, h.env, "moddiff", "--to", tag, "--module", ".", "--explain", "-o", "json")), strings.Fields(string(got)))
	}
}
