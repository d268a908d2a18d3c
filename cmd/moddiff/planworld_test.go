package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

const (
	planModules  = 7
	planVersions = 6
)

// A planWorld is a generated project, with dependencies whose later versions
// require more, import other packages and need a newer Go, and with entries about them.
type planWorld struct {
	random     *rand.Rand
	app        map[string]string
	isVendored bool
	modules    map[string]proxytest.Files
	retracted  map[string]bool // by PATH@VERSION
	entries    map[string]planEntry
}

type planEntry struct{ module, pkg, introduced, fixed string }

func planPath(module int) string     { return fmt.Sprintf("example.com/m%d", module) }
func planVersion(version int) string { return fmt.Sprintf("v1.%d.0", version) }

func newPlanWorld(seed uint64) *planWorld {
	w := &planWorld{
		random:     rand.New(rand.NewPCG(seed, 1)),
		isVendored: seed%4 == 1,
		modules:    map[string]proxytest.Files{},
		retracted:  map[string]bool{},
		entries:    map[string]planEntry{},
	}
	for module := range planModules {
		w.addModule(module)
		for range 1 + w.random.IntN(3) {
			w.addEntry(module)
		}
	}
	requires, imports := w.dependencies(4)
	gomod := "module example.com/app\n\ngo " + planGoLine + "\n" + requires
	switch pinned := planPath(w.random.IntN(planModules)); seed % 6 {
	case 2:
		gomod += fmt.Sprintf("replace %s => %[1]s v1.0.0\n", pinned)
	case 5:
		gomod += fmt.Sprintf("replace %s %s => %[1]s v1.0.0\n", pinned, planVersion(w.random.IntN(3)))
	}
	w.app = map[string]string{"go.mod": gomod, "app.go": "package app\n" + imports}
	return w
}

// dependencies returns the lines of a go.mod and of a Go file that use some of the modules.
func (w *planWorld) dependencies(count int) (requires, imports string) {
	for _, module := range w.random.Perm(planModules)[:count] {
		requires += fmt.Sprintf("require %s v1.0.0\n", planPath(module))
		imports += fmt.Sprintf("import _ %q\n", w.packageOf(module))
	}
	return requires, imports
}

func (w *planWorld) packageOf(module int) string {
	return planPath(module) + "/" + []string{"a", "a", "b"}[w.random.IntN(3)]
}

// addModule adds every version of a module. It depends only on those with a higher number.
func (w *planWorld) addModule(module int) {
	path := planPath(module)
	goLines := []string{"1.21", "1.22.0", "1.22.3", "1.23.0", "1.24.0"}
	goLine := 0
	retracted := planVersion(1 + w.random.IntN(2*planVersions))
	imports := map[string]int{} // the module that each package imports
	imported := map[string]string{}
	for version := range planVersions {
		if version > 0 && w.random.IntN(2) == 0 {
			goLine = min(goLine+1, len(goLines)-1)
		}
		files := proxytest.Files{"go.mod": fmt.Sprintf("module %s\n\ngo %s\n", path, goLines[goLine])}
		required := map[int]bool{}
		for _, name := range []string{"a", "b"} {
			if version == 0 || w.random.IntN(5) == 0 {
				imports[name] = module + 1 + w.random.IntN(4)
				imported[name] = w.packageOf(imports[name])
			}
			files[name+"/p.go"] = "package " + name + "\n"
			other := imports[name]
			if other >= planModules {
				continue
			}
			files[name+"/p.go"] += fmt.Sprintf("import _ %q\n", imported[name])
			if !required[other] {
				required[other] = true
				files["go.mod"] += fmt.Sprintf("require %s %s\n", planPath(other), planVersion(w.random.IntN(version+1)))
			}
		}
		if isLast := version == planVersions-1; isLast && retracted != planVersion(version) {
			files["go.mod"] += "retract " + retracted + "\n"
			w.retracted[path+"@"+retracted] = true
		}
		w.modules[path+"@"+planVersion(version)] = files
	}
}

func (w *planWorld) addEntry(module int) {
	introduced := max(0, w.random.IntN(2*planVersions-2)-planVersions+1)
	e := planEntry{module: planPath(module), pkg: w.packageOf(module), introduced: planVersion(introduced)}
	if w.random.IntN(8) > 0 {
		e.fixed = planVersion(min(introduced+1+w.random.IntN(3), planVersions-1))
	}
	w.entries[fmt.Sprintf("GO-2000-%04d", len(w.entries))] = e
}

// database returns the files of the entries.
func (w *planWorld) database() map[string]string {
	const modified = `"modified":"2024-01-01T00:00:00Z"`
	files := map[string]string{"index/db.json": "{" + modified + "}"}
	listed := map[string][]string{}
	for id, e := range w.entries {
		events := fmt.Sprintf(`{"introduced":%q}`, e.introduced[1:])
		if e.fixed != "" {
			events += fmt.Sprintf(`,{"fixed":%q}`, e.fixed[1:])
		}
		files["ID/"+id+".json"] = fmt.Sprintf(`{"id":%q,%s,"affected":[{"package":{"name":%q,"ecosystem":"Go"},`+
			`"ranges":[{"type":"SEMVER","events":[%s]}],"ecosystem_specific":{"imports":[{"path":%q}]}}]}`,
			id, modified, e.module, events, e.pkg)
		listed[e.module] = append(listed[e.module], fmt.Sprintf(`{"id":%q,%s}`, id, modified))
	}
	var index []string
	for _, module := range slices.Sorted(maps.Keys(listed)) {
		index = append(index, fmt.Sprintf(`{"path":%q,"vulns":[%s]}`, module, strings.Join(listed[module], ",")))
	}
	files["index/modules.json"] = "[" + strings.Join(index, ",") + "]"
	return files
}
