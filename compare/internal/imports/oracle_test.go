package imports

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

var (
	projects  = flag.Uint64("projects", 12, "how many generated projects the property test takes")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

func TestAgreesWithGo(t *testing.T) {
	for i := range *projects {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			p := newProject(seed)
			o := newOracle(t, p)
			want := o.answer()

			source := newSource(t, o.proxy.URL)
			tree := &moddiff.Tree{FS: os.DirFS(o.dir)}
			list, err := moddiff.NewResolver(source).Resolve(t.Context(), tree, ".", moddiff.Options{Workspace: p.workspace})
			if err != nil {
				t.Fatal(err)
			}
			o.proxy.Reset()
			g, err := NewLoader(source, nil).Load(t.Context(), tree, list, p.opts)
			if err != nil {
				t.Fatalf("%v\n%+v", err, p.opts)
			}
			if n := o.proxy.Count(".zip"); g.Vendored != p.vendored || p.vendored && n > 0 {
				t.Errorf("vendored: %t, want %t, with %d zips downloaded; %v", g.Vendored, p.vendored, n, g.Warnings)
			}
			if diff := gocmp.Diff(want, answerOf(t, g, p, source), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%+v (-go +moddiff):\n%s", p.opts, diff)
			}
		})
	}
}

func newSource(t testing.TB, proxy string) *modsource.Source {
	dir := t.TempDir()
	source := modsource.New(modsource.Config{Environ: []string{"GOENV=off", "GOPROXY=" + proxy, "GOMODCACHE=" + dir}, CacheDir: dir})
	t.Cleanup(source.Close)
	return source
}

// An answer is about dependencies, by module.
type answer struct {
	Uses     map[string]moddiff.Use // but for the unused
	Programs map[string][]string
	Files    map[string][]string // import path and name
	Distance map[string]int      // the length of the shortest chain to a built module
}

func newAnswer() answer {
	return answer{map[string]moddiff.Use{}, map[string][]string{}, map[string][]string{}, map[string]int{}}
}

// comparableUse merges what the oracles cannot tell apart. With other patterns than
// the default, `go list -test ./...` also names the packages that were not chosen and have no tests.
func comparableUse(use moddiff.Use, p *project) moddiff.Use {
	if len(p.opts.Packages) > 0 && use != Built {
		return Other
	}
	return use
}

func answerOf(t *testing.T, g *Graph, p *project, zips Zips) answer {
	a := newAnswer()
	for modulePath, m := range g.Modules {
		if m.Use != Unused {
			a.Uses[modulePath] = comparableUse(m.Use, p)
		}
		if len(m.Programs) > 0 {
			a.Programs[modulePath] = m.Programs
		}
		if m.Use != Built {
			continue
		}
		a.Distance[modulePath] = len(m.Chain.Packages)
		packages, err := g.Packages(modulePath, filesOf(t, g, modulePath, zips))
		if err != nil {
			t.Fatal(err)
		}
		for _, pkg := range packages {
			for _, f := range pkg.Files {
				a.Files[modulePath] = sets.Sorted(append(a.Files[modulePath], pkg.Path+" "+f.Name))
			}
		}
	}
	return a
}

func filesOf(t *testing.T, g *Graph, modulePath string, zips Zips) fs.FS {
	m := g.Modules[modulePath]
	fsys, root, err := g.Directory(modulePath)
	if m.Dir == "" {
		z, zipErr := zips.Zip(t.Context(), m.Code, m.Sum)
		gittest.Check(t, zipErr)
		t.Cleanup(func() { z.Close() })
		fsys, root, err = z, m.Code.String(), nil
	}
	gittest.Check(t, err)
	files, err := fs.Sub(fsys, root)
	gittest.Check(t, err)
	return files
}

// An oracle asks the go command about a project.
type oracle struct {
	t     *testing.T
	p     *project
	dir   string
	env   []string
	proxy *proxytest.Proxy
}

func newOracle(t *testing.T, p *project) *oracle {
	files, gosum := proxytest.Code(p.published)
	root := t.TempDir()
	o := &oracle{t: t, p: p, dir: filepath.Join(root, "tree"), proxy: proxytest.New(t, files)}
	o.env = []string{"GOENV=off", "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "GOWORK=", "GOFLAGS=-modcacherw -buildvcs=false",
		"GOMODCACHE=" + filepath.Join(root, "cache"), "GOPROXY=" + o.proxy.URL}
	p.files["go.sum"] = gosum
	gittest.WriteFiles(t, o.dir, p.files)
	if !p.workspace {
		o.run("mod", "tidy", "-e")
		// That drops the lines which only a package outside ./... needs.
		if slices.ContainsFunc(p.opts.Packages, func(s string) bool { return strings.Contains(s, "testdata") || strings.Contains(s, "skipped") }) {
			gittest.WriteFiles(t, o.dir, p.files)
			p.vendored = false
		}
	}
	return o
}

func (o *oracle) run(args ...string) { goCommand(o.t, o.dir, o.env, args...) }

type listedPackage struct {
	ImportPath, Name, Dir string
	DepOnly               bool
	Imports, Deps         []string
	Module                struct {
		Path string
		Main bool
	}
	GoFiles, CgoFiles, CFiles, HFiles, SFiles, SysoFiles, TestGoFiles, XTestGoFiles []string
}

func (p listedPackage) inDependency() bool { return p.Module.Path != "" && !p.Module.Main }

func (o *oracle) list(env, tags []string, args ...string) map[string]listedPackage {
	const fields = "ImportPath,Name,Dir,DepOnly,Imports,Deps,Module,GoFiles,CgoFiles,CFiles,HFiles,SFiles,SysoFiles,TestGoFiles,XTestGoFiles"
	args = append([]string{"list", "-e", "-deps", "-json=" + fields, "-tags=" + strings.Join(tags, ",")}, args...)
	packages := map[string]listedPackage{}
	for d := json.NewDecoder(strings.NewReader(goCommand(o.t, o.dir, slices.Concat(o.env, env), args...))); d.More(); {
		var p listedPackage
		if err := d.Decode(&p); err != nil {
			o.t.Fatal(err)
		}
		packages[p.ImportPath] = p
	}
	return packages
}

func (o *oracle) answer() answer {
	a, opts := newAnswer(), o.p.opts
	own := []string{"./..."}
	vendor := []string{"mod", "vendor"}
	if o.p.workspace {
		own, vendor[0] = append(own, "./member/..."), "work"
	}
	chosen := opts.Packages
	if chosen == nil {
		chosen = own
	}
	found := map[moddiff.Use][]listedPackage{}
	add := func(use moddiff.Use, packages map[string]listedPackage) {
		found[use] = slices.AppendSeq(found[use], maps.Values(packages))
	}
	for _, platform := range opts.Platforms {
		for _, cgo := range []bool{false, true} {
			if opts.Cgo != nil && *opts.Cgo != cgo {
				continue
			}
			env := append(platformEnv(platform), cgoEnv(cgo))
			built := o.list(env, opts.Tags, chosen...)
			add(Built, built)
			o.addBuilt(a, built)
			add(Test, o.list(env, opts.Tags, append([]string{"-test"}, own...)...))
			add(Tool, o.list(env, append([]string{"tools"}, opts.Tags...), own...))
			if strings.Contains(o.p.files["go.mod"], "\ntool ") {
				add(Tool, o.list(env, opts.Tags, "tool"))
			}
		}
	}
	for _, use := range []moddiff.Use{Built, Test, Tool} {
		for _, p := range found[use] {
			if p.inDependency() {
				a.Uses[p.Module.Path] = cmp.Or(a.Uses[p.Module.Path], comparableUse(use, o.p))
			}
		}
	}

	o.run(append(vendor, "-e")...)
	text, _ := os.ReadFile(filepath.Join(o.dir, "vendor", "modules.txt"))
	current := ""
	for line := range strings.Lines(string(text)) {
		if f := strings.Fields(line); f[0] == "#" {
			current = f[1]
		} else if f[0] != "##" {
			a.Uses[current] = cmp.Or(a.Uses[current], Other)
		}
	}
	if o.p.vendored = o.p.vendored && len(text) > 0; !o.p.vendored {
		os.RemoveAll(filepath.Join(o.dir, "vendor"))
	}
	return a
}

// addBuilt adds what one configuration builds.
func (o *oracle) addBuilt(a answer, packages map[string]listedPackage) {
	var level []string
	for _, p := range packages {
		if !p.DepOnly {
			level = append(level, p.ImportPath)
		}
		for _, dep := range p.Deps {
			if from := packages[dep]; p.Name == "main" && !p.DepOnly && from.inDependency() {
				dir := strings.TrimPrefix(strings.TrimPrefix(p.ImportPath, "example.com/"), "app/")
				a.Programs[from.Module.Path] = sets.Sorted(append(a.Programs[from.Module.Path], path.Clean(dir)))
			}
		}
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.HFiles, p.SFiles, p.SysoFiles) {
			if p.inDependency() {
				a.Files[p.Module.Path] = sets.Sorted(append(a.Files[p.Module.Path], p.ImportPath+" "+name))
			}
		}
	}
	for length := 1; len(level) > 0; length++ {
		var next []string
		for _, importPath := range sets.Sorted(level) {
			p := packages[importPath]
			if p.inDependency() {
				a.Distance[p.Module.Path] = min(length, cmp.Or(a.Distance[p.Module.Path], length))
			}
			if p.Module.Path != "" {
				next = append(next, p.Imports...)
			}
		}
		level = next
	}
}
