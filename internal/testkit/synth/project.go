package synth

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A Size is that of a [Project].
type Size struct {
	Modules  int // that are built
	Packages int // that are built, of all those modules
	Bytes    int // of a Go file
	Data     int // bytes of test data in the largest module, which do not compress
}

// HelmSize is about Helm v3.17.0: 151 modules whose zips have 103 MB, with 3,100
// packages of which 800 are built.
var HelmSize = Size{Modules: 151, Packages: 800, Bytes: 12000, Data: 35 << 20}

// A Project is a program and the code of its dependencies, at two revisions.
type Project struct {
	From, To  map[string]string // its files
	Proxy     fstest.MapFS      // it has .ziphash files too, so that it can be copied into Go's cache
	BuiltRows int               // how many of the modules that moved are built
	Typical   string            // the path of a built module that is among the larger ones
}

const (
	filesPerPackage  = 6
	unbuiltPerBuilt  = 3 // packages of a module that nothing imports
	ownPackagesShare = 12
)

// NewProject returns a project in which every third dependency moves. Beside those
// that are built, some serve only tests, and some are only in the build list.
func NewProject(size Size) *Project {
	g := &projectBuilder{Size: size, random: rand.New(rand.NewPCG(1, 2))}
	g.filler = g.code(max(4*size.Bytes, 1<<20))
	total := size.Modules + size.Modules/10
	p := &Project{Proxy: fstest.MapFS{}, Typical: dependency("lib", min(4, size.Modules-1), false).Path}

	// Each has an element for From, and one for To.
	var required [2][]module.Version
	var sums [2]strings.Builder
	for i := range total {
		moves := i%3 == 1
		if moves && i < size.Modules {
			p.BuiltRows++
		}
		var release proxytest.Release
		for side, moved := range []bool{false, moves} {
			m := dependency("lib", i, moved)
			if side == 0 || moved {
				release = proxytest.NewRelease(m.String(), g.module(i, m))
				release.AddTo(p.Proxy)
				p.Proxy[m.Path+"/@v/"+m.Version+".ziphash"] = &fstest.MapFile{Data: []byte(release.Sum)}
			}
			required[side] = append(required[side], m)
			sums[side].WriteString(release.GoSum())
		}
	}
	p.From = g.own(total)
	p.To = maps.Clone(p.From)
	for side, files := range []map[string]string{p.From, p.To} {
		files["go.mod"] = goMod(MainPath, "1.21", required[side])
		files["go.sum"] = sums[side].String()
	}
	editSome(p.To)
	return p
}

// editSome changes about a tenth of the Go files, as a release does.
func editSome(files map[string]string) {
	for i, name := range slices.Sorted(maps.Keys(files)) {
		if i%10 == 0 && path.Ext(name) == ".go" {
			files[name] += "// Changed.\n"
		}
	}
}

// History returns the project's two revisions as v1.0.0 and v1.0.1.
func (p *Project) History() *History { return twoTags(p.From, p.To) }

type projectBuilder struct {
	Size
	random *rand.Rand
	filler string
}

// packages returns how many packages of a module are built. As in real projects, a few modules have most.
func (g *projectBuilder) packages(i int) int {
	var harmonic float64
	for k := range g.Modules {
		harmonic += 1 / float64(k+2)
	}
	return 1 + int(float64(g.Packages-g.Modules)/harmonic/float64(i+2)+0.5)
}

func libPackage(module, pkg int) string {
	return fmt.Sprintf("%s/p%d", dependency("lib", module, false).Path, pkg)
}

// module returns the files of a dependency. Its packages form a tree, and so do the built modules.
func (g *projectBuilder) module(i int, m module.Version) proxytest.Files {
	files := proxytest.Files{
		"go.mod":  goMod(m.Path, "1.21", []module.Version{dependency("leaf", i, m.Version == newVersion)}),
		"LICENSE": "All rights reserved.\n",
	}
	built := g.packages(i)
	for pkg := range built * (1 + unbuiltPerBuilt) {
		imports := []string{"fmt", "strings"}
		for _, child := range treeChildren(pkg, 3, built) {
			imports = append(imports, libPackage(i, child))
		}
		if pkg == 0 {
			for _, child := range treeChildren(i, 4, g.Modules) {
				imports = append(imports, libPackage(child, 0))
			}
		}
		g.addPackage(files, fmt.Sprintf("p%d", pkg), "p", imports)
	}
	if i == 0 && g.Data > 0 {
		data := make([]byte, g.Data)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		files["testdata/corpus.bin"] = string(data)
	}
	return files
}

// treeChildren returns the children of a node, in a tree of size nodes that are numbered level by level.
func treeChildren(node, fanOut, size int) []int {
	var children []int
	first := fanOut*node + 1
	for child := first; child < min(first+fanOut, size); child++ {
		children = append(children, child)
	}
	return children
}

// own returns the code of the main module, which imports the modules beyond the built ones from tests.
func (g *projectBuilder) own(modules int) map[string]string {
	files := map[string]string{}
	var all []string
	for pkg := range g.Packages/ownPackagesShare + 1 {
		dir := fmt.Sprintf("pkg/p%d", pkg)
		g.addPackage(files, dir, "p", []string{"os", libPackage(pkg%g.Modules, 0)})
		for chart := range 12 {
			files[fmt.Sprintf("%s/testdata/chart%d/values.yaml", dir, chart)] = fmt.Sprintf("name: chart-%d-%d\n", pkg, chart)
		}
		all = append(all, MainPath+"/"+dir)
	}
	g.addPackage(files, "cmd/app", "main", all)
	var testOnly []string
	for i := g.Modules; i < modules; i++ {
		testOnly = append(testOnly, libPackage(i, 0))
	}
	files["cmd/app/app_test.go"] = g.file("", "main", testOnly)
	return files
}

func (g *projectBuilder) addPackage(files map[string]string, dir, name string, imports []string) {
	const specialFiles = 3 // two for systems, and a test
	for f := range filesPerPackage - specialFiles {
		files[fmt.Sprintf("%s/f%d.go", dir, f)] = g.file("", name, imports)
	}
	files[dir+"/os_windows.go"] = g.file("", name, []string{"syscall"})
	files[dir+"/os_other.go"] = g.file("//go:build !windows\n\n", name, []string{"os"})
	files[dir+"/f_test.go"] = g.file("", name, []string{"testing"})
}

// file returns a head that parses, and a body that only compresses as code does.
func (g *projectBuilder) file(constraint, pkg string, imports []string) string {
	var b strings.Builder
	b.WriteString(strings.Repeat("// A line of the licence, as most files have at their top.\n", 12))
	fmt.Fprintf(&b, "\n%spackage %s\n\nimport (\n", constraint, pkg)
	for _, path := range imports {
		fmt.Fprintf(&b, "\t_ %q\n", path)
	}
	start := g.random.IntN(len(g.filler) - g.Bytes)
	fmt.Fprintf(&b, ")\n\nconst _ = `%s`\n", g.filler[start:start+g.Bytes])
	return b.String()
}

// code returns at least n bytes of lines that resemble Go.
func (g *projectBuilder) code(n int) string {
	words := strings.Fields("request response client config status options context value result object")
	word := func() string { return words[g.random.IntN(len(words))] }
	var b strings.Builder
	for b.Len() < n {
		fmt.Fprintf(&b, "\tif err := %s.%s%d(%s, %s); err != nil {\n\t\treturn %s\n\t}\n",
			word(), word(), g.random.IntN(1e6), word(), word(), word())
		fmt.Fprintf(&b, "\t%s = %#x\n", word(), g.random.Uint32())
	}
	return b.String()
}
