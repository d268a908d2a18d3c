package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A vulnWorld is a module, its dependencies, and a database in which every entry covers the newer side only.
type vulnWorld struct {
	app, database map[string]string
	goMods        [2]string
	modules       map[string]proxytest.Files
	index         map[string][]string // IDs, by module
}

func (w *vulnWorld) addEntry(module, introduced string, packages ...string) {
	id := fmt.Sprintf("GO-2000-%04d", len(w.database))
	for i, path := range packages {
		packages[i] = fmt.Sprintf(`{"path":%q}`, path)
	}
	w.index[module] = append(w.index[module], fmt.Sprintf(`{"id":%q,"modified":"2024-01-01T00:00:00Z"}`, id))
	w.database["ID/"+id+".json"] = fmt.Sprintf(`{"id":%q,"modified":"2024-01-01T00:00:00Z","affected":[{"package":{"name":%q,"ecosystem":"Go"},`+
		`"ranges":[{"type":"SEMVER","events":[{"introduced":%q}]}],"ecosystem_specific":{"imports":[%s]}}]}`, id, module, introduced, strings.Join(packages, ","))
}

func newVulnWorld(seed uint64, forks bool) *vulnWorld {
	const modules = 12
	random := rand.New(rand.NewPCG(seed, 0))
	w := &vulnWorld{database: map[string]string{}, modules: map[string]proxytest.Files{}, index: map[string][]string{}}
	w.goMods = [2]string{"module example.com/app\ngo 1.21.0\n", "module example.com/app\ngo 1.22.0\n"}
	source := func(name string, imports ...string) string {
		return "package " + name + "\n\nimport _ \"" + strings.Join(imports, "\"\nimport _ \"") + "\"\n"
	}
	packageAfter := func(i int) string {
		if i += 1 + random.IntN(4); i < modules {
			return fmt.Sprintf("example.com/m%d/%c", i, 'a'+random.IntN(3))
		}
		return []string{"encoding/json", "archive/zip", "text/template"}[random.IntN(3)]
	}
	for i := range modules {
		required := fmt.Sprintf("example.com/m%d", i)
		files, built := proxytest.Files{"go.mod": "module " + required + "\ngo 1.21\n"}, required
		for _, name := range []string{"a", "b", "c"} {
			files[name+"/p.go"] = source(name, packageAfter(i))
			files[name+"/p_plan9.go"] = source(name, packageAfter(i))
			files[name+"/p_test.go"] = source(name, packageAfter(i))
		}
		if forks && i%4 == 1 {
			built = fmt.Sprintf("example.com/fork%d", i)
		}
		for side, version := range []string{"v1.0.0", "v1.1.0"} {
			w.modules[built+"@"+version] = files
			w.goMods[side] += "require " + required + " " + version + "\n"
			if built != required {
				w.goMods[side] += "replace " + required + " => " + built + " " + version + "\n"
			}
		}
		w.addEntry(built, "1.1.0")
		w.addEntry(built, "1.1.0", built+"/a")
		w.addEntry(built, "1.1.0", built+"/b", built+"/c")
	}
	for _, path := range strings.Fields("encoding/json archive/zip text/template compress/flate reflect runtime net/http html/template testing") {
		w.addEntry("stdlib", "1.22.0", path)
	}
	w.addEntry("toolchain", "1.22.0", "cmd/go")
	var index []string
	for _, module := range slices.Sorted(maps.Keys(w.index)) {
		index = append(index, fmt.Sprintf(`{"path":%q,"vulns":[%s]}`, module, strings.Join(w.index[module], ",")))
	}
	w.database["index/modules.json"] = "[" + strings.Join(index, ",") + "]"
	w.database["index/db.json"] = `{"modified":"2024-01-01T00:00:00Z"}`
	w.app = map[string]string{"p.go": source("app", "example.com/m1/a", packageAfter(1)), "p_test.go": source("app", "testing", packageAfter(-1))}
	return w
}

// write returns the world's repository, with the tags old and new, and the environment for it.
func (w *vulnWorld) write(t *testing.T) (repo, database string, env []string) {
	dir, git := t.TempDir(), gittest.Init(t)
	files, gosum := proxytest.Code(w.modules)
	database = filepath.Join(dir, "vulndb")
	gittest.WriteFiles(t, database, w.database)
	for side, tag := range []string{"old", "new"} {
		w.app["go.mod"], w.app["go.sum"] = w.goMods[side], gosum
		git.Commit(tag, w.app, tag)
	}
	return git.Dir, database, append(isolatedEnv(dir, proxytest.New(t, files).URL), "PATH="+os.Getenv("PATH"), "GOCACHE="+buildCache(),
		"GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw", "GOWORK=off", "CGO_ENABLED=0")
}

// govulncheck tells for each entry whether govulncheck finds one of its packages at the newer side.
func (w *vulnWorld) govulncheck(t *testing.T) map[string]bool {
	imported := map[string]bool{}
	for name := range w.database {
		if id, ok := strings.CutPrefix(strings.TrimSuffix(name, ".json"), "ID/"); ok {
			imported[id] = false
		}
	}
	repo, database, env := w.write(t)
	out := output(t, repo, env, "govulncheck", "-db", fileURL(database), "-scan", "package", "-format", "json", "./...")
	maps.Copy(imported, importedFindings(t, out))
	return imported
}

func TestImportedAgreesWithGovulncheck(t *testing.T) {
	if _, err := exec.LookPath("govulncheck"); err != nil {
		t.Skip("govulncheck is not on PATH")
	}
	for seed := range uint64(4) {
		// govulncheck reports no entry of a fork, so it gets the same code without any.
		want := newVulnWorld(seed, false).govulncheck(t)
		repo, _, env := newVulnWorld(seed, seed%2 == 1).write(t)
		for _, command := range []string{"old..new", "new..old", "list new"} { // introduced, fixed and open
			var doc struct {
				Modules []struct {
					Vulns []struct {
						ID       string
						Imported *bool
					}
				}
			}
			args := strings.Fields(command + " --vulns --imports --cgo=false -o json --platform " + runtime.GOOS + "/" + runtime.GOARCH)
			if err := json.Unmarshal([]byte(output(t, repo, env, "moddiff", args...)), &doc); err != nil {
				t.Fatal(err)
			}
			got := map[string]bool{}
			for _, v := range doc.Modules[0].Vulns {
				if v.Imported != nil {
					got[v.ID] = *v.Imported
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("seed %d, %s (-govulncheck +moddiff):\n%s", seed, command, diff)
			}
		}
	}
}
