package imports

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A project is a generated repository, what it depends on, and a question about it.
type project struct {
	*rand.Rand
	files     proxytest.Files
	published map[string]proxytest.Files
	opts      Options

	vendored, workspace bool
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (p *project) oneIn(n int) bool { return p.IntN(n) == 0 }

func newProject(seed uint64) *project {
	p := &project{Rand: rand.New(rand.NewPCG(seed, 12)), files: proxytest.Files{}, published: map[string]proxytest.Files{}}
	p.vendored, p.workspace = p.oneIn(4), p.oneIn(6)
	goLine := pick(p.Rand, "1.16", "1.17", "1.21", "1.25", "1.25", "1.25")

	// A package imports only those before it, so there is no cycle.
	var importable, programs []string
	var requires, replaces string
	paths := []string{"a.test/one", "a.test/one/inner", "a.test/two/v2", "b.test/Upper", "b.test/three", "c.test/four", "c.test/five",
		"d.test/six", "d.test/seven", "example.com/app/nested"}
	p.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	for _, modulePath := range paths {
		version := "v1.0.0"
		if strings.HasSuffix(modulePath, "/v2") {
			version = "v2.0.0"
		}
		files := proxytest.Files{"go.mod": fmt.Sprintf("module %s\n\ngo %s\n\n%s", modulePath, pick(p.Rand, "1.16", goLine), requires)}
		for _, dir := range []string{".", "sub", "testdata/deep"}[p.IntN(2) : 2+p.IntN(2)] {
			p.addPackage(files, dir, "lib", importable)
			importable = append(importable, path.Join(modulePath, dir))
		}
		if p.oneIn(3) {
			p.addPackage(files, "cmd/gen", "main", importable)
			programs = append(programs, modulePath+"/cmd/gen")
		}
		requires += fmt.Sprintf("require %s %s\n", modulePath, version)
		switch dir := path.Base(modulePath); {
		case dir == "nested" || p.oneIn(8):
			replaces += fmt.Sprintf("replace %s => ./%s\n", modulePath, dir)
			for name, text := range files {
				p.files[path.Join(dir, name)] = text
			}
		case version == "v1.0.0" && p.oneIn(8):
			replaces += fmt.Sprintf("replace %s => fork.test/%s v1.5.0\n", modulePath, dir)
			p.published["fork.test/"+dir+"@v1.5.0"] = files
		default:
			p.published[modulePath+"@"+version] = files
		}
	}

	gomod := fmt.Sprintf("module example.com/app\n\ngo %s\n\n%s%s", goLine, requires, replaces)
	for _, dir := range []string{"testdata/x", "_hidden", ".dot", "skipped", "internal/skipped", "internal/x", "x/vendor", "."} {
		if dir == "." || p.oneIn(2) {
			p.addPackage(p.files, dir, "lib", importable)
			if dir != ".dot" {
				importable = append(importable, path.Join("example.com/app", dir))
			}
		}
	}
	p.addPackage(p.files, "cmd/a", "main", importable)
	p.addPackage(p.files, "cmd/b", "main", importable)
	if p.oneIn(2) {
		p.files["tools/tools.go"] = fmt.Sprintf("//go:build tools\n\npackage tools\n\nimport _ %q\n", pick(p.Rand, slices.Concat(programs, importable)...))
	}
	if goLine == "1.25" {
		gomod += pick(p.Rand, "", "ignore skipped\n", "ignore ./skipped\n", "ignore (\n\t./internal\n)\n")
		if len(programs) > 0 && p.oneIn(2) {
			gomod += "tool " + pick(p.Rand, programs...) + "\n"
		}
	}
	p.files["go.mod"] = gomod
	if p.workspace {
		p.files["go.work"] = "go 1.25\n\nuse (\n\t.\n\t./member\n)\n"
		p.files["member/go.mod"] = fmt.Sprintf("module example.com/member\n\ngo %s\n\n%s%s", goLine, requires, strings.ReplaceAll(replaces, "./", "../"))
		p.addPackage(p.files, "member/cmd", "main", slices.DeleteFunc(importable, func(s string) bool { return strings.HasPrefix(s, "example.com") }))
	}
	p.ask()
	return p
}

func (p *project) ask() {
	p.opts.Platforms = []string{pick(p.Rand, "linux/amd64", "windows/amd64", "darwin/arm64", pick(p.Rand, Platforms()...))}
	if p.oneIn(2) {
		p.opts.Platforms = append(p.opts.Platforms, pick(p.Rand, "windows/386", "android/arm64", "ios/arm64", "illumos/amd64", "js/wasm"))
	}
	if !p.oneIn(4) {
		p.opts.Cgo = new(p.oneIn(2))
	}
	if names := strings.Join(p.opts.Platforms, " "); strings.Contains(names, "android") || strings.Contains(names, "ios") {
		p.opts.Cgo = new(true) // without it, the go command lists no program there
	}
	p.opts.Tags = pick(p.Rand, nil, nil, nil, []string{"extra"}, []string{"extra", "windows"})
	if p.oneIn(3) && !p.workspace {
		for range 1 + p.IntN(2) {
			p.opts.Packages = append(p.opts.Packages, pick(p.Rand, ".", "./cmd/a", "./cmd/...", "./cmd/b/", "./internal/...", "./...", "./c...",
				"example.com/app/cmd/a", "example.com/app/cmd/...", "./testdata/x", "./testdata/...", "./testdata/x/...", "./.../x", "./skipped"))
		}
	}
}

// addPackage adds a few files, which import some of the given packages.
func (p *project) addPackage(files proxytest.Files, dir, name string, importable []string) {
	for i := range 1 + p.IntN(4) {
		file, header := fmt.Sprint("f", i), ""
		if i == 0 && p.oneIn(6) { // a package may lack files on some platforms, but one that never has any breaks every build
			header = "//go:build " + pick(p.Rand, "linux", "!windows", "extra", "cgo") + "\n\n"
		} else if i > 0 {
			file = pick(p.Rand, "", "", "", "", "", "", "", "_", ".") + file + pick(p.Rand, "", "", "", "", "_linux", "_windows", "_darwin", "_arm64",
				"_linux_amd64", "_solaris", "_unix", "_zos", "_amd64_linux", "_js.pb")
			header = p.header()
		}
		imports := map[string]bool{}
		for range p.IntN(3) {
			if len(importable) > 0 && !p.oneIn(3) {
				imports[pick(p.Rand, importable...)] = true
			}
		}
		clause := name
		switch {
		case i > 0 && p.oneIn(4):
			file += "_test"
			clause += pick(p.Rand, "", "_test")
		case p.oneIn(8):
			imports["C"] = true
		}
		text := header + "package " + clause + pick(p.Rand, "\n\n", ";", " // remark\n", "\n/* "+strings.Repeat("long ", 400+p.IntN(10))+"*/\n")
		for _, path := range slices.Sorted(maps.Keys(imports)) {
			text += fmt.Sprintf(pick(p.Rand, "import %q\n", "import (\n\t%q\n)\n", "import `%s`;"), path)
		}
		text += "\nconst _ = `\nimport \"no.test/such\"`\n"
		if p.oneIn(10) {
			text = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		files[path.Join(dir, file+".go")] = text
	}
	if p.oneIn(3) {
		files[path.Join(dir, "other"+pick(p.Rand, "", "_linux", "_amd64")+pick(p.Rand, ".s", ".S", ".c", ".h", ".syso", ".txt"))] = p.header() + "TEXT\n"
	}
}

// header returns the comments that open a file.
func (p *project) header() string {
	switch p.IntN(10) {
	case 0, 1, 2, 3:
		return "// Copyright\n\n//go:build " + p.constraint(2) + pick(p.Rand, "\n", "\n\n", "\n// +build ignore\n\n")
	case 4:
		return fmt.Sprintf("// +build %s,!%s %s\n", p.tag(), p.tag(), p.tag()) + pick(p.Rand, "\n", "", "// +build "+p.tag()+"\n\n")
	case 5:
		return pick(p.Rand, "/*\n//go:build ignore\n*/\n", "/* first */\n// +build ignore\n\n", "/* first */\n//go:build windows\n", "// go:build ignore\n\n")
	}
	return ""
}

func (p *project) constraint(depth int) string {
	if depth == 0 || p.oneIn(2) {
		return pick(p.Rand, "", "", "!") + p.tag()
	}
	return pick(p.Rand, "", "!") + "(" + p.constraint(depth-1) + pick(p.Rand, " && ", " || ") + p.constraint(depth-1) + ")"
}

func (p *project) tag() string {
	return pick(p.Rand, "linux", "windows", "darwin", "solaris", "unix", "amd64", "arm64", "cgo", "gc", "gccgo", "go1.18", "go1.99",
		"extra", "tools", "ignore", "amd64.v1", "amd64.v3", "goexperiment.regabiargs")
}
