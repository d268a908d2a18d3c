package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// TestTemplatesPage runs each template of the page, and compares what it prints.
func TestTemplatesPage(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "templates.md"))
	if err != nil {
		t.Fatal(err)
	}
	const metrics = "v0.0.0-20240312094501-7c1e5b0a92df"
	work, repo := t.TempDir(), gittest.Init(t)
	for _, m := range []string{"router v1.4.0", "router v1.5.0", "old v1.0.0", "metrics " + metrics} {
		name, version, _ := strings.Cut(m, " ")
		gittest.WriteFiles(t, work, map[string]string{"proxy/example.com/" + name + "/@v/" + version + ".mod": "module example.com/" + name + "\n"})
	}
	repo.Commit("First", map[string]string{"go.mod": "module example.com/shop\ngo 1.22\nrequire example.com/router v1.4.0\nrequire example.com/old v1.0.0\n"}, "v1.0.0")
	repo.Commit("Second", map[string]string{"go.mod": "module example.com/shop\ngo 1.23.0\nrequire example.com/router v1.5.0\nrequire example.com/metrics " + metrics + "\n"}, "v1.0.1")
	env := isolatedEnv(work, fileURL(filepath.Join(work, "proxy")))

	blocks := strings.Split(string(page), "```console\n$ cat ")[1:]
	if len(blocks) != 3 {
		t.Fatalf("the page has %d examples", len(blocks))
	}
	for _, block := range blocks {
		name, rest, _ := strings.Cut(block, "\n")
		template, rest, _ := strings.Cut(rest, "$ moddiff ")
		args, rest, _ := strings.Cut(rest, "\n")
		want, _, _ := strings.Cut(rest, "```")
		gittest.WriteFiles(t, repo.Dir, map[string]string{name: template})
		same(t, name, want, output(t, repo.Dir, env, "moddiff", strings.Fields(args)...))
	}
}

func TestParallelRunsKeepEachOthersSections(t *testing.T) {
	const releases = 12
	work, repo := t.TempDir(), gittest.Init(t)
	var notes string
	for i := range releases + 1 {
		version := fmt.Sprint("v1.0.", i)
		gittest.WriteFiles(t, work, map[string]string{"proxy/example.com/lib/@v/" + version + ".mod": "module example.com/lib\n"})
		repo.Commit(version, map[string]string{"go.mod": "module example.com/app\ngo 1.22\nrequire example.com/lib " + version + "\n"}, version)
		notes = "# " + version + "\n\n" + notes
	}
	repo.Write(map[string]string{"notes.md": notes})

	var group errgroup.Group
	for i := range releases {
		cmd := exec.Command("moddiff", "changelog", "notes.md", "--to", fmt.Sprint("v1.0.", i+1))
		cmd.Dir = repo.Dir
		cmd.Env = isolatedEnv(t.TempDir(), fileURL(filepath.Join(work, "proxy"))) // they share no cache
		group.Go(cmd.Run)
	}
	gittest.Check(t, group.Wait())

	written, err := os.ReadFile(filepath.Join(repo.Dir, "notes.md"))
	gittest.Check(t, err)
	same(t, "the rows", fmt.Sprint(releases), fmt.Sprint(strings.Count(string(written), "- example.com/lib: ")))
	same(t, "what git finds", "?? notes.md", repo.Git("status", "--porcelain", "--ignored"))
}

// The reference notes claim v1.29.10..v1.29.11, and start one merge later.
func TestCorpusAuditFindsTheTrueStart(t *testing.T) {
	claimed, published := newRelease(t, "cloud-provider-azure-v1.29.11"), newRelease(t, "cloud-provider-azure-v1.29.11-as-published")
	repo := gittest.Init(t)
	commit := func(r *release, side string, tags ...string) {
		repo.Commit(side, map[string]string{"go.mod": r.file(side + "/go.mod"), "go.sum": r.file(side + "/go.sum")}, tags...)
	}
	commit(claimed, "from", "v1.29.10")
	commit(published, "from", "merge")
	commit(claimed, "to", "v1.29.11")
	gittest.WriteFiles(t, repo.Dir, map[string]string{"notes.md": "# v1.29.11\n\n" + claimed.file("published.md")})

	out, code := transcript(t, repo.Dir, claimed.env, "moddiff", "changelog", "notes.md", "--check", "--all", "-o", "json")
	var doc struct {
		Releases []struct {
			Verdict string
			TrueFor struct{ From, To string } `json:"true_for"`
		}
	}
	if err := json.Unmarshal([]byte(out), &doc); err != nil || code != 1 || len(doc.Releases) != 1 {
		t.Fatalf("exit code %d, %v:\n%s", code, err, out)
	}
	merge := strings.TrimSpace(output(t, repo.Dir, gittest.Env(), "git", "rev-parse", "merge^{commit}"))
	got := doc.Releases[0]
	same(t, "the verdict", []string{"wrong", merge, "v1.29.11"}, []string{got.Verdict, got.TrueFor.From, got.TrueFor.To})
}
