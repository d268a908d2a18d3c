package compare_test

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/report"
)

const mainFile = "package main\n\nfunc main() {}\n"

// A consumedModule is example.com/app, of which v1.0.0 is released and v1.0.1 is judged.
type consumedModule struct {
	repo  *gittest.Repo
	proxy *proxytest.Proxy
	files fs.FS // of the proxy
}

// newConsumedModule commits and publishes both versions. They have the given lines in go.mod, and the same code.
func newConsumedModule(t *testing.T, from, to string, code map[string]string) *consumedModule {
	published, _ := proxytest.Code(map[string]proxytest.Files{
		"example.com/lib@v1.0.0":     {"lib.go": "package lib\n"},
		"example.com/lib@v1.0.1":     {"lib.go": "package lib\n"},
		"example.com/lib@v1.2.0":     {"lib.go": "package lib\n", "go.mod": "module example.com/renamed\n"},
		"example.com/lib@v0.0.0":     {"lib.go": "package lib\n"},
		"example.com/fork@v1.0.0":    {"lib.go": "package lib\n", "go.mod": "module example.com/lib\n"},
		"example.com/app/api@v1.0.0": {"api.go": "package api\n"},
		"example.com/mid@v1.0.0":     {"mid.go": "package mid\n"},
		"example.com/mid@v1.0.1": {
			"mid.go": "package mid\n",
			"go.mod": "module example.com/mid\ngo 1.22\nrequire example.com/app/api v0.0.0\n",
		},
	})
	repo := gittest.Init(t)
	repo.Write(map[string]string{
		"api/go.mod":  "module example.com/app/api\n",
		"api/main.go": mainFile,
		"copy/go.mod": "module example.com/lib\n",
	})
	for i, lines := range []string{from, to} {
		version := fmt.Sprintf("v1.0.%d", i)
		files := map[string]string{"app.go": "package app\n"}
		maps.Copy(files, code)
		files["go.mod"] = "module example.com/app\ngo 1.22\n" + strings.ReplaceAll(lines, "; ", "\n") + "\n"
		repo.Commit(version, files, version)
		proxytest.NewRelease("example.com/app@"+version, files).AddTo(published)
	}
	published["example.com/app/@v/list"] = &fstest.MapFile{Data: []byte("v1.0.0\nv1.0.1\n")}
	return &consumedModule{repo, proxytest.New(t, published), published}
}

func (m *consumedModule) environ(t *testing.T) []string {
	return append(gittest.Env(), "GOPROXY="+m.proxy.URL, "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "GOWORK=off",
		"GOFLAGS=-modcacherw", "GOTOOLCHAIN=local", "GOMODCACHE="+t.TempDir(), "GOBIN="+t.TempDir())
}

// works reports whether an outsider can install a program of a version, and whether one can import it.
func (m *consumedModule) works(t *testing.T, version string) (install, imports bool) {
	dir, proxy := t.TempDir(), t.TempDir()
	gittest.Check(t, os.CopyFS(proxy, m.files)) // the server would answer for any version's .info
	env := slices.Concat(os.Environ(), m.environ(t), []string{"GOPROXY=file://" + filepath.ToSlash(proxy)})
	run := func(want string, args ...string) bool {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.CombinedOutput()
		t.Logf("go %s: %v\n%.400s", args[0], err, out)
		return err == nil && strings.Contains(string(out), want)
	}
	install = run("a.out", "install", "-n", "example.com/app/...@"+version)
	gittest.WriteFiles(t, dir, map[string]string{"go.mod": "module importer\ngo 1.22\n"})
	return install, run("added", "get", "example.com/app@"+version) && run(version, "list", "-m", "all")
}

// check returns the rule's findings, and why it was not checked.
func (m *consumedModule) check(t *testing.T, spec compare.RangeSpec) (findings []report.Finding, skipped string) {
	t.Helper()
	engine := compare.New(compare.Config{Dir: m.repo.Dir, Environ: m.environ(t)})
	defer engine.Close()
	opts := compare.Options{Check: &compare.Check{Preset: "patch"}}
	rng, err := engine.Repository("").Range(t.Context(), spec, opts)
	gittest.Check(t, err)
	result, err := engine.Compare(t.Context(), rng, opts)
	gittest.Check(t, err)
	list := result.Report.Checklist
	for _, n := range list.NotChecked {
		if n.Rule == "consumers" {
			skipped = n.Why.String()
		}
	}
	return slices.DeleteFunc(list.Findings, func(f report.Finding) bool { return f.Rule != "consumers" }), skipped
}

func TestConsumersAgreesWithTheGoCommand(t *testing.T) {
	const (
		lib    = "require example.com/lib v1.0.0"
		forked = "; replace example.com/lib => example.com/fork v1.0.0"
		copied = "; replace example.com/lib => ./copy"
		api    = "; replace example.com/app/api => ./api"
		zero   = "v0.0.0-00010101000000-000000000000"
	)
	program := map[string]string{"cmd/tool/tool.go": mainFile}
	noProgram := map[string]string{
		"gen.go":             "//go:build ignore\n\n" + mainFile,
		"tools/tools.go":     "//go:build tools\n\n" + mainFile,
		"testdata/main.go":   mainFile,
		"_example/main.go":   mainFile,
		"other/main_test.go": mainFile,
	}
	usesLib := map[string]string{"app.go": "package app\n\nimport _ \"example.com/lib\"\n"}
	usesMid := map[string]string{"app.go": "package app\n\nimport _ \"example.com/mid\"\n"}
	for _, c := range []struct {
		name, from, to string
		code           map[string]string
		breaks         bool
	}{
		{"a first replace", lib, lib + forked, program, true},
		{"a replace without effect", "", forked, program, true},
		{"a first exclude", lib, lib + "; exclude example.com/lib v1.0.1", program, true},
		{"an internal program", lib, lib + copied, map[string]string{"internal/x/x.go": "//go:build !plan9\n\n" + mainFile}, true},
		{"a second directive", lib + forked, lib + forked + "; exclude example.com/lib v1.0.1", program, false},
		{"no program", lib, lib + forked, noProgram, false},
		{"a placeholder", "", "require example.com/app/api v0.0.0" + api, nil, true},
		{"the zero pseudo-version", "", "require example.com/app/api " + zero + api, nil, true},
		{"a second placeholder", "require example.com/app/api " + zero + api,
			"require example.com/app/api " + zero + api + "; require example.com/lib " + zero + copied, nil, false},
		{"a real v0.0.0", "", "require example.com/lib v0.0.0" + forked, usesLib, false},
		{"a published sibling", "", "require example.com/app/api v1.0.0" + api, nil, false},
		{"a sibling that was not tagged", "", "require example.com/app/api v1.0.1" + api, nil, true},
		{"a bump behind a fork", lib + forked, "require example.com/lib v1.0.1" + forked, usesLib, false},
		{"no such version behind a fork", lib + forked, "require example.com/lib v1.9.0" + forked, usesLib, true},
		{"no such version behind a directory", lib, "require example.com/lib v1.9.0" + copied, usesLib, true},
		{"no such version before", "require example.com/lib v1.8.0" + forked, "require example.com/lib v1.9.0" + forked, usesLib, false},
		{"a version of another path", lib, "require example.com/lib v1.2.0" + forked, usesLib, true},
		{"a path without a host", "", "require lib v1.0.0; replace lib => ./copy", nil, true},
		{"a dependency's placeholder", "require example.com/mid v1.0.0",
			"require example.com/mid v1.0.1; replace example.com/app/api => example.com/app/api v1.0.0", usesMid, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := newConsumedModule(t, c.from, c.to, c.code)
			installed, imported := m.works(t, "v1.0.0")
			installs, imports := m.works(t, "v1.0.1")
			if breaks := installed && !installs || imported && !imports; breaks != c.breaks {
				t.Fatalf("the go command: install %v → %v, import %v → %v", installed, installs, imported, imports)
			}
			specs := []compare.RangeSpec{{From: "v1.0.0", To: "v1.0.1"}}
			if !strings.Contains(c.to, "=> ./") { // a published version's build list has no directories
				specs = append(specs, compare.RangeSpec{From: "example.com/app@v1.0.0", To: "v1.0.1"})
			}
			for _, spec := range specs {
				findings, skipped := m.check(t, spec)
				fails := slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Level == report.LevelError })
				if fails != c.breaks || len(findings) > 0 != c.breaks || skipped != "" {
					t.Errorf("from %s: findings %v, not checked: %q", spec.From, findings, skipped)
				}
			}
		})
	}
}

func TestConsumersTrustsNoFailedLookup(t *testing.T) {
	m := newConsumedModule(t, "", "require example.com/lib v1.0.1; replace example.com/lib => ./copy", nil)
	m.proxy.Fail("lib/@v/v1.0.1.mod", proxytest.Always, proxytest.Status(http.StatusForbidden))
	findings, skipped := m.check(t, compare.RangeSpec{From: "v1.0.0", To: "v1.0.1"})
	if len(findings) > 0 || !strings.Contains(skipped, "example.com/lib v1.0.1") {
		t.Errorf("findings %v, not checked: %q", findings, skipped)
	}
}

func TestConsumersAsksNoProxyAboutASiblingOrAPlaceholder(t *testing.T) {
	const api = "; replace example.com/app/api => ./api"
	m := newConsumedModule(t, "", "require example.com/app/api v1.0.1"+api, nil)
	m.repo.Git("tag", "api/v1.0.1")
	for version, want := range map[string]int{"v1.0.1": 0, "v1.0.2": 0, "v0.0.0": 1} {
		gomod := "module example.com/app\ngo 1.22\nrequire example.com/app/api " + version + "\nreplace example.com/app/api => ./api\n"
		gittest.Check(t, os.WriteFile(filepath.Join(m.repo.Dir, "go.mod"), []byte(gomod), 0o600))
		findings, skipped := m.check(t, compare.RangeSpec{From: "v1.0.0", Release: "v1.0.2"})
		if len(findings) != want || skipped != "" || len(m.proxy.Requests()) > 0 {
			t.Errorf("%s: findings %v, not checked: %q, requests %q", version, findings, skipped, m.proxy.Requests())
		}
	}
}
