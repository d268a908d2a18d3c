package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

var (
	allClearCases = flag.Uint64("allclear.cases", 24, "how many generated changes to build with the go command")
	allClearSeed  = flag.Uint64("allclear.seed", 0, "the seed of the first")
)

// An edit is a change to a library: of one file, from one text to another.
type edit struct {
	name, file    string
	before, after string
	with          proxytest.Files // what makes the library read the file
}

// edits change what the library's Value returns, or are to files that nothing builds.
func edits() []edit {
	value := func(head, body string) proxytest.Files {
		return proxytest.Files{"value.go": "package lib\n" + head + "\nfunc Value() int { " + body + " }\n"}
	}
	withC := func(preamble string) proxytest.Files {
		return value("/*\n"+preamble+"\n*/\nimport \"C\"", "return int(C.f())")
	}
	const one, two = "static int f(void) { return 1; }\n", "static int f(void) { return 2; }\n"
	all := []edit{
		{"nothing", "README.md", "", "", nil},
		{"README", "README.md", "one", "two", nil},
		{"README beside C", "README.md", "one", "two", withC("#include <stdlib.h>\n" + one)},
		{"test", "lib_test.go", "package lib", "package lib\nimport _ \"os/exec\"", nil},
		{"unbuilt package", "idle/idle.go", "package idle", "package idle\nconst N = 2", nil},
		{"patch of the go line", "go.mod", "go 1.22.0", "go 1.22.1", nil},
		{"Go", "n.go", "package lib\nconst n = 1", "package lib\nconst n = 2", value("", "return n")},
		{"inner package", "inner/inner.go", "package inner\nconst N = 1", "package inner\nconst N = 2", value(`import "example.com/lib/inner"`, "return inner.N")},
		{"embedded", "data/a.txt", "one", "three", value("import _ \"embed\"\n//go:embed data/a.txt\nvar s string", "return len(s)")},
		{"language", "go.mod", "go 1.21", "go 1.22", value("", "var p []*int; for i := 0; i < 2; i++ { p = append(p, &i) }; return *p[0]")},
		{"include", "src/f.c", one, two, withC(`#include "src/f.c"`)},
		{"include on a search path", "src/f.h", one, two, withC("#cgo CFLAGS: -I${SRCDIR}/src\n#include <f.h>")},
		{"include by a macro", "src/f.c", one, two, withC("#define F \"src/f.c\"\n#include F")},
		{"include beside the package", "f.inc", one, two, withC(`#include "f.inc"`)},
	}
	if runtime.GOARCH == "amd64" {
		all = append(all, edit{"assembly", "asm/n.h", "#define N $1\n", "#define N $2\n", proxytest.Files{
			"value.go":      "package lib\nfunc Value() int\n",
			"value_amd64.s": "#include \"asm/n.h\"\nTEXT ·Value(SB),0,$0-8\nMOVQ N, ret+0(FP)\nRET\n",
		}})
	}
	return all
}

// library returns a module's files, with one text of the edited file.
func (e edit) library(modulePath, text string) proxytest.Files {
	files := proxytest.Files{"go.mod": "go 1.22", "value.go": "package lib\nfunc Value() int { return 0 }\n"}
	maps.Copy(files, e.with)
	files[e.file] = text
	files["go.mod"] = "module " + modulePath + "\n" + files["go.mod"] + "\n"
	files["value.go"] = strings.ReplaceAll(files["value.go"], "example.com/lib", modulePath)
	return files
}

// A provision says where one revision gets the library from.
type provision struct {
	version     string
	replacement string // of the library, in go.mod
	inWorkspace string // likewise, in go.work
	copied      string // "before" or "after": what third_party/lib holds
	patch       string // likewise, for the file in vendor/
	relay       string // the version of the module that imports the library for the program
}

// deliveries are the ways in which an edit reaches a build, or seems to.
var deliveries = map[string][2]provision{
	"bump":                    {{}, {version: "v1.0.1"}},
	"fork":                    {{}, {replacement: "example.com/fork v1.0.0"}},
	"end of a fork":           {{replacement: "example.com/fork v1.0.0"}, {}},
	"fork in go.work":         {{}, {inWorkspace: "example.com/fork v1.0.0"}},
	"bump that go.work masks": {{inWorkspace: "example.com/lib v1.0.0"}, {version: "v1.0.1", inWorkspace: "example.com/lib v1.0.0"}},
	"new directory":           {{}, {replacement: "./third_party/lib", copied: "after"}},
	"edited directory":        {{replacement: "./third_party/lib", copied: "before"}, {replacement: "./third_party/lib", copied: "after"}},
	"patch in vendor":         {{}, {patch: "after"}},
	"dropped patch":           {{patch: "after"}, {version: "v1.0.2"}},
	"major version":           {{}, {relay: "v1.1.0"}},
	"one more package":        {{}, {relay: "v1.2.0"}},
}

// A generatedChange is two revisions with the same code of the project's own.
type generatedChange struct {
	edit
	delivery                       string
	vendored, workspace, submodule bool
}

func newGeneratedChange(seed uint64) generatedChange {
	r := rand.New(rand.NewPCG(seed, 18))
	all, names := edits(), sortedKeys(deliveries)
	c := generatedChange{edit: all[r.IntN(len(all))], delivery: names[r.IntN(len(names))]}
	sides := deliveries[c.delivery]
	c.workspace = sides[1].inWorkspace != "" || r.IntN(4) == 0
	c.vendored = sides[0].patch+sides[1].patch != "" || r.IntN(4) == 0
	c.submodule = r.IntN(5) == 0
	if c.vendored && strings.ContainsRune(c.file, '/') && path.Ext(c.file) != ".go" && path.Ext(c.file) != ".txt" {
		return newGeneratedChange(seed + 1<<32) // go mod vendor would leave the file out
	}
	return c
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (c generatedChange) published() map[string]proxytest.Files {
	relay := func(require, imports, value string) proxytest.Files {
		return proxytest.Files{
			"go.mod":   "module example.com/relay\ngo 1.22\nrequire " + require + "\n",
			"relay.go": "package relay\nimport (" + imports + ")\nfunc Value() int { return " + value + " }\n",
		}
	}
	modules := map[string]proxytest.Files{
		"example.com/lib@v1.0.0":    c.library("example.com/lib", c.before),
		"example.com/lib@v1.0.1":    c.library("example.com/lib", c.after),
		"example.com/lib@v1.0.2":    c.library("example.com/lib", c.before),
		"example.com/fork@v1.0.0":   c.library("example.com/lib", c.after),
		"example.com/lib/v2@v2.0.0": c.library("example.com/lib/v2", c.after),
		"example.com/relay@v1.0.0":  relay("example.com/lib v1.0.0", `"example.com/lib"`, "lib.Value()"),
		"example.com/relay@v1.1.0":  relay("example.com/lib/v2 v2.0.0", `"example.com/lib/v2"`, "lib.Value() + 10"),
		"example.com/relay@v1.2.0":  relay("example.com/lib v1.0.0", `"example.com/lib"; "example.com/lib/more"`, "lib.Value() + more.N"),
	}
	modules["example.com/lib@v1.0.0"]["more/more.go"] = "package more\nconst N = 20\n"
	return modules
}

// write makes dir one of the revisions.
func (c generatedChange) write(t *testing.T, dir string, p provision, gosum string, env []string) {
	texts := map[string]string{"before": c.before, "after": c.after}
	files := map[string]string{"go.sum": gosum, "go.mod": "module example.com/app\ngo 1.23\n" +
		"require example.com/relay " + cmp.Or(p.relay, "v1.0.0") + "\nrequire example.com/lib " + cmp.Or(p.version, "v1.0.0") + "\n"}
	if p.relay == "v1.1.0" {
		files["go.mod"] += "require example.com/lib/v2 v2.0.0\n"
	}
	if p.replacement != "" {
		files["go.mod"] += "replace example.com/lib => " + p.replacement + "\n"
	}
	vendor := []string{"mod", "vendor"}
	if c.workspace {
		files["go.work"], vendor[0] = "go 1.23\nuse .\n", "work"
	}
	if p.inWorkspace != "" {
		files["go.work"] += "replace example.com/lib => " + p.inWorkspace + "\n"
	}
	if p.copied != "" {
		for name, text := range c.library("example.com/lib", texts[p.copied]) {
			files["third_party/lib/"+name] = text
		}
	}
	gittest.Check(t, os.RemoveAll(filepath.Join(dir, "vendor")))
	gittest.WriteFiles(t, dir, files)
	if c.vendored {
		output(t, dir, env, "go", vendor...)
	}
	switch {
	case p.patch == "":
	case c.file == "go.mod":
		name := filepath.Join(dir, "vendor", "modules.txt")
		list, err := os.ReadFile(name)
		gittest.Check(t, err)
		gittest.Check(t, os.WriteFile(name, []byte(strings.Replace(string(list), "; "+c.before+"\n", "; "+c.after+"\n", 1)), 0o666))
	default:
		gittest.WriteFiles(t, dir, map[string]string{"vendor/example.com/lib/" + c.file: texts[p.patch]})
	}
}

// TestAllClearAgreesWithGo builds and runs both revisions. There is an all-clear exactly if they print the same.
func TestAllClearAgreesWithGo(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("gcc is not installed")
	}
	t.Parallel()
	for i := range *allClearCases {
		seed := *allClearSeed + i
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			checkAllClear(t, newGeneratedChange(seed))
		})
	}
}

func checkAllClear(t *testing.T, c generatedChange) {
	t.Logf("%s by %s; vendored %t, workspace %t, submodule %t", c.name, c.delivery, c.vendored, c.workspace, c.submodule)
	work, repo := t.TempDir(), gittest.Init(t)
	proxy, gosum := proxytest.Code(c.published())
	gittest.Check(t, os.CopyFS(filepath.Join(work, "proxy"), proxy))
	env := append(isolatedEnv(work, fileURL(filepath.Join(work, "proxy"))),
		"PATH="+os.Getenv("PATH"), "GOSUMDB=off", "GOTOOLCHAIN=local", "CGO_ENABLED=1", "GOFLAGS=-modcacherw", "GOCACHE="+buildCache())

	repo.Write(map[string]string{"cmd/main.go": "package main\nimport \"example.com/relay\"\nfunc main() { println(relay.Value()) }\n"})
	if c.submodule {
		inner := &gittest.Repo{TB: t, Dir: filepath.Join(repo.Dir, "cmd")}
		inner.Git("init", "-q")
		inner.Commit("The program", nil)
	}
	var printed [2]string
	for i, p := range deliveries[c.delivery] {
		c.write(t, repo.Dir, p, gosum, env)
		repo.Commit("A revision", nil, fmt.Sprint("v1.0.", i))
		program := filepath.Join(work, fmt.Sprint("program", i, ".exe"))
		output(t, repo.Dir, env, "go", "build", "-trimpath", "-buildvcs=false", uncached(c, p), "-o", program, "./cmd")
		printed[i], _ = transcript(t, work, nil, program)
	}
	same := printed[0] == printed[1]

	for _, args := range [][]string{{"v1.0.0", "v1.0.1", "-o", "table"}, {"v1.0.0", "-o", "markdown"}, {"comment", "--dry-run", "--offline", "v1.0.0", "v1.0.1"}} {
		said := output(t, repo.Dir, env, "moddiff", append(args, "-q", "--inspect")...)
		if strings.Contains(said, "No code that is built changes") != same {
			t.Errorf("the programs print %q, and moddiff %s says:\n%s", printed, args, said)
		}
	}
	var doc struct {
		Modules []struct {
			BuiltCode string `json:"built_code"`
		}
	}
	gittest.Check(t, json.Unmarshal([]byte(output(t, repo.Dir, env, "moddiff", "v1.0.0", "v1.0.1", "-q", "--inspect", "-o", "json")), &doc))
	if want := map[bool]string{true: "unchanged", false: "changed"}[same]; doc.Modules[0].BuiltCode != want {
		t.Errorf("the programs print %q, and built_code is %q", printed, doc.Modules[0].BuiltCode)
	}
	if said := output(t, repo.Dir, env, "moddiff", "comment", "-q", "--dry-run", "--offline", "v1.0.0", "v1.0.1"); !same && strings.Contains(said, "no change") {
		t.Errorf("the programs print %q, and without --inspect the comment is:\n%s", printed, said)
	}
}

// uncached returns a flag that differs for builds that differ. The go command's cache does not
// cover included files, so it would reuse what it made of other ones.
func uncached(c generatedChange, p provision) string {
	return fmt.Sprintf("-gcflags=example.com/lib/...=-D=/%x", sha256.Sum256(fmt.Append(nil, c.name, p)))
}
