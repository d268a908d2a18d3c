package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// A release is a case of the corpus, as a repository with the tags from and to.
type release struct {
	t                 testing.TB
	corpus, dir, repo string
	module            string // the directory that moddiff runs in
	env               []string
}

func newRelease(t testing.TB, name string) *release {
	corpus, tmp := gittest.Corpus(t), t.TempDir()
	r := &release{t: t, corpus: corpus, dir: filepath.Join(corpus, "corpus", name), repo: filepath.Join(tmp, "repo")}
	if out, err := exec.Command("bash", filepath.Join(corpus, "tools", "corpus-repo"), name, r.repo).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	_, rest, _ := strings.Cut(r.file("case.txt"), "module-dir: ")
	r.module = filepath.Join(r.repo, strings.Fields(rest)[0])
	r.env = isolatedEnv(tmp, fileURL(filepath.Join(corpus, "modproxy")))
	return r
}

func (r *release) file(name string) string {
	data, err := os.ReadFile(filepath.Join(r.dir, name))
	if err != nil {
		r.t.Fatal(err)
	}
	return string(data)
}

// moddiff runs with neither go nor git on PATH.
func (r *release) moddiff(args ...string) string {
	r.t.Helper()
	return output(r.t, r.module, append(r.env, "PATH="), "moddiff", args...)
}

func output(t testing.TB, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func same[T string | []string](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// A document is the part of the JSON report that tests look at.
type document struct {
	Modules []struct {
		Added, Changed, Removed []documentRow
		Causes                  []struct{ Rows []string }
		Vulns                   []struct{ ID, Status, Module string }
	}
}

type documentRow struct {
	Path      string
	From, To  *documentSide
	Downgrade bool
	Chain     []string
	Commits   []struct{ Commit string }
}

type documentSide struct {
	Version  string
	Replaces *struct{ Path, Version string }
}

func parseDocument(t testing.TB, data string) (doc document, rows []documentRow) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &doc); err != nil {
		t.Fatal(err)
	}
	m := doc.Modules[0]
	return doc, slices.Concat(m.Added, m.Changed, m.Removed)
}

func TestCorpus(t *testing.T) {
	cases, err := os.ReadDir(filepath.Join(gittest.Corpus(t), "corpus"))
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range cases {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			r := newRelease(t, c.Name())
			same(t, "the section", r.file("expected.md"), r.moddiff("from", "to"))
			same(t, "the section, from the cache", r.file("expected.md"), r.moddiff("from", "to"))
			same(t, "the list at from", r.file("from.list"), r.moddiff("list", "from"))
			same(t, "the list at to", r.file("to.list"), r.moddiff("list", "to"))

			doc, rows := parseDocument(t, r.moddiff("from", "to", "-o", "json", "--explain", "--vulndb", filepath.Join(r.corpus, "vulndb")))
			r.checkVulns(doc)
			r.checkChains(rows)
			var paths, caused []string
			for _, row := range rows {
				paths = append(paths, row.Path)
			}
			for _, cause := range doc.Modules[0].Causes {
				caused = append(caused, cause.Rows...)
			}
			same(t, "the rows under causes", sorted(paths), sorted(caused))
		})
	}
}

func sorted(s []string) []string { return slices.Sorted(slices.Values(s)) }

func (r *release) checkVulns(doc document) {
	var got []string
	for _, v := range doc.Modules[0].Vulns {
		if v.Module != "stdlib" && v.Module != "toolchain" {
			got = append(got, fmt.Sprintf("%s\t%s\t%s\n", v.Status, v.Module, v.ID))
		}
	}
	same(r.t, "vulnerabilities", slices.Sorted(strings.Lines(r.file("vulns.tsv"))), sorted(got))
}

// checkChains compares each chain with the edges that go mod graph prints.
func (r *release) checkChains(rows []documentRow) {
	edges := map[string]map[string]bool{}
	for _, side := range []string{"from", "to"} {
		(&gittest.Repo{TB: r.t, Dir: r.repo}).Git("checkout", "-qf", side)
		edges[side] = map[string]bool{}
		env := append(slices.Clone(r.env), "GOWORK=off", "GOFLAGS=-mod=mod -modcacherw", "GOSUMDB=off", "GOTOOLCHAIN=local")
		for line := range strings.Lines(output(r.t, r.module, env, "go", "mod", "graph")) {
			from, to, _ := strings.Cut(strings.TrimSpace(line), " ")
			if !strings.Contains(from, "@") {
				from = "go.mod"
			}
			edges[side][from+" "+to] = true
		}
	}
	for _, row := range rows {
		side, end := "to", row.To
		if row.To == nil || row.Downgrade {
			side, end = "from", row.From
		}
		want := row.Path + "@" + end.Version
		if end.Replaces != nil {
			want = end.Replaces.Path + "@" + end.Replaces.Version
		}
		last := "go.mod"
		for _, link := range row.Chain {
			if !edges[side][last+" "+link] {
				r.t.Errorf("%s: go mod graph at %s has no edge from %s to %s", row.Path, side, last, link)
			}
			last = link
		}
		same(r.t, "the end of the chain of "+row.Path, want, last)
	}
}

func TestCorpusPublishedLinks(t *testing.T) {
	for _, name := range []string{"cluster-api-v1.14.0", "external-provisioner-v5.3.0", "livenessprobe-v2.16.0"} {
		r := newRelease(t, name)
		same(t, name, r.file("published.md"), r.moddiff("from", "to", "--link=github"))
	}
}

func TestCorpusScopeGoMod(t *testing.T) {
	r := newRelease(t, "external-snapshotter-v8.6.0")
	paths := func(section string) (paths []string) {
		list := ""
		for line := range strings.Lines(section) {
			if row, ok := strings.CutPrefix(line, "- "); ok {
				paths = append(paths, list+strings.Fields(row)[0])
			} else if strings.HasPrefix(line, "### ") {
				list = line
			}
		}
		return sorted(paths)
	}
	same(t, "rows", paths(r.file("published.md")), paths(r.moddiff("from", "to", "--scope", "gomod")))
}

func TestCorpusGoBumpFixesStandardLibrary(t *testing.T) {
	r := newRelease(t, "cloud-provider-azure-v1.29.11")
	if out := r.moddiff("from", "to", "--vulndb", filepath.Join(r.corpus, "vulndb")); !strings.Contains(out, "- Fixed: GO-2024-3106") {
		t.Errorf("GO-2024-3106 is not fixed in:\n%s", out)
	}
}
