package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/cli"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// Each command that walks a tree refuses one that has no end.
func TestEndlessTrees(t *testing.T) {
	t.Parallel()
	dir, r := t.TempDir(), gittest.Init(t)
	proxy, sums := proxytest.Code(map[string]proxytest.Files{"example.com/lib@v1.0.0": {"lib.go": "package lib\n"}})
	if err := os.CopyFS(filepath.Join(dir, "proxy"), proxy); err != nil {
		t.Fatal(err)
	}
	r.Commit("Start", map[string]string{
		"go.mod": "module example.com/app\ngo 1.21\nrequire example.com/lib v1.0.0\n", "go.sum": sums, "main.go": "package main\nimport _ \"example.com/lib\"\n",
		"vendor/modules.txt":            "# example.com/lib v1.0.0\n## explicit\nexample.com/lib\n",
		"vendor/example.com/lib/lib.go": "package lib\n",
	}, "v1.0.0")
	mktree := func(entries string) string {
		cmd := r.Command("mktree")
		cmd.Stdin = strings.NewReader(entries)
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(out))
	}
	entry := func(id, name string) string { return "040000 tree " + id + "\t" + name + "\n" }
	endless, long := r.Git("rev-parse", "HEAD:vendor/example.com/lib"), strings.Repeat("d", 200) // long names reach a limit soonest
	for range 40 {
		endless = mktree(entry(endless, long+"a") + entry(endless, long+"b"))
	}
	root := r.Git("ls-tree", "HEAD") + "\n"
	vendor := mktree(r.Git("ls-tree", "HEAD:vendor") + "\n" + entry(endless, "x"))
	for args, entries := range map[string]string{
		"--imports": root + entry(endless, "x"),
		"check":     strings.Replace(root, r.Git("rev-parse", "HEAD:vendor"), vendor, 1),
	} {
		commit := r.Git("commit-tree", "-p", "HEAD", "-m", args, mktree(entries))
		var out bytes.Buffer
		p := cli.Process{Args: []string{args, "v1.0.0", commit}, Dir: r.Dir, Environ: isolatedEnv(dir, fileURL(filepath.Join(dir, "proxy"))), Stdout: &out, Stderr: &out}
		if code := cli.Run(t.Context(), p); code != 2 || !strings.Contains(out.String(), "over the limit of 500,000 files and directories") {
			t.Errorf("moddiff %s: exit code %d\n%.500s", args, code, &out)
		}
	}
}
