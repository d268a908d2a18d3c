// Package program reads what a compiled Go program records of its own build.
// The program is never run.
package program

import (
	"cmp"
	"debug/buildinfo"
	"debug/macho"
	"errors"
	"fmt"
	"go/version"
	"io"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

// Errors of [Read].
var (
	ErrNotGo     = errors.New("not a Go program")
	ErrNoModules = errors.New("a Go program that records no modules: " +
		"it is part of Go, or was built in GOPATH mode or not by the go command")
)

// The go command's words for a module without a version, and for a package that was named by its files.
const (
	devel     = "(devel)"
	fromFiles = "command-line-arguments"
)

// A Program is the build information of one. Its text is untrusted.
type Program struct {
	Package string         // the import path of its main package; "" if it was built from a list of files
	Main    moddiff.Module // that package's module; without Version if it was built from a directory
	Members []string       // Main, and the other modules of its workspace that it links
	Modules []moddiff.Module
	Sums    map[string]string // the hashes of the modules' zips, by path, as far as they are recorded

	// Release is the code of Main, with the version that was downloaded or that the go
	// command derived from the repository. It has no Version if the program records none.
	Release module.Version

	Go string // such as go1.22.3, without experiments

	// Go records these from 1.18 on.
	Platform string   // GOOS/GOARCH
	Tags     []string // those of -tags, and those that other settings turn on
	Cgo      *bool
	Commit   string

	// A macOS universal file has several programs. It has the modules of them all, and the settings of the first.
	Parts       []*Program
	Differences []string // between the parts, a clause each
}

// Read returns the build information in a file.
func Read(file io.ReaderAt) (*Program, error) {
	if fat, err := macho.NewFatFile(file); err == nil {
		return readUniversal(file, fat)
	}
	return readOne(file)
}

func readOne(file io.ReaderAt) (*Program, error) {
	info, err := buildinfo.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrNotGo, err)
	}
	return fromInfo(info)
}

func fromInfo(info *debug.BuildInfo) (*Program, error) {
	p := &Program{Go: release(info.GoVersion), Sums: map[string]string{}}
	if info.Main.Path != "" && info.Main.Path != fromFiles {
		p.Main.Path = info.Main.Path
		p.Members = []string{info.Main.Path}
		if info.Main.Sum != "" || info.Main.Replace != nil {
			p.Main, p.Sums[info.Main.Path] = entry(&info.Main)
		}
		p.Release = releaseOf(&info.Main)
	}
	if info.Path != fromFiles {
		p.Package = info.Path
	}
	for _, dep := range info.Deps {
		if dep.Version == devel && dep.Replace == nil {
			p.Members = append(p.Members, dep.Path)
			continue
		}
		m, sum := entry(dep)
		if err := check(m); err != nil {
			return nil, err
		}
		p.Modules = append(p.Modules, m)
		p.Sums[m.Path] = sum
	}
	for _, path := range p.Members {
		if module.CheckImportPath(path) != nil {
			return nil, fmt.Errorf("a Go program whose build information is damaged: %.200q is no module path", path)
		}
	}
	if len(p.Members) == 0 && len(p.Modules) == 0 && info.Path != fromFiles {
		return nil, ErrNoModules
	}
	if p.Main.Path == "" && len(p.Members) == 1 {
		p.Main.Path = p.Members[0]
	}
	slices.SortFunc(p.Modules, byPath)
	p.readSettings(info.Settings)
	return p, nil
}

func byPath(a, b moddiff.Module) int { return strings.Compare(a.Path, b.Path) }

// releaseOf is [Program.Release] for a main module.
func releaseOf(main *debug.Module) module.Version {
	code := cmp.Or(main.Replace, main)
	if !semver.IsValid(code.Version) || module.CheckImportPath(code.Path) != nil {
		return module.Version{Path: main.Path}
	}
	return module.Version{Path: code.Path, Version: code.Version}
}

// entry returns a module as a build list has it, and the hash of its code.
func entry(dep *debug.Module) (m moddiff.Module, sum string) {
	m = moddiff.Module{Path: dep.Path, Version: dep.Version}
	sum = dep.Sum
	if r := dep.Replace; r != nil {
		m.Replace = module.Version{Path: r.Path, Version: strings.TrimSuffix(r.Version, devel)}
		sum = r.Sum
	}
	return m, sum
}

// check refuses what the go command would not have written.
func check(m moddiff.Module) error {
	valid := module.CheckImportPath(m.Path) == nil && semver.IsValid(m.Version)
	if m.Replace.Version != "" {
		valid = valid && module.CheckImportPath(m.Replace.Path) == nil && semver.IsValid(m.Replace.Version)
	}
	if !valid {
		return fmt.Errorf("a Go program whose build information is damaged: %.200q is no module version", m.String())
	}
	return nil
}

// release cuts "go1.22.3 X:boringcrypto" and "devel go1.23-0a1b2c3 Mon…" down to a version, or to "".
func release(recorded string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(recorded, "devel "), " ")
	name, _, _ = strings.Cut(name, "-")
	if version.IsValid(name) {
		return name
	}
	return ""
}

func (p *Program) readSettings(list []debug.BuildSetting) {
	settings := map[string]string{}
	for _, s := range list {
		settings[s.Key] = s.Value
	}
	if settings["GOOS"] != "" && settings["GOARCH"] != "" {
		p.Platform = settings["GOOS"] + "/" + settings["GOARCH"]
	}
	if cgo, err := strconv.ParseBool(settings["CGO_ENABLED"]); err == nil {
		p.Cgo = &cgo
	}
	p.Commit = settings["vcs.revision"]

	p.Tags = commaList(settings["-tags"])
	for _, tag := range []string{"race", "msan", "asan"} {
		if settings["-"+tag] == "true" {
			p.Tags = append(p.Tags, tag)
		}
	}
	for _, name := range commaList(settings["GOEXPERIMENT"]) {
		if !strings.HasPrefix(name, "no") {
			p.Tags = append(p.Tags, "goexperiment."+name)
		}
	}
	// A level of the architecture, such as GOAMD64=v3, sets the tags of those below it too.
	arch := settings["GOARCH"]
	level, _, _ := strings.Cut(settings["GO"+strings.ToUpper(strings.TrimSuffix(arch, "le"))], ",")
	if stem := strings.TrimRight(level, "0123456789"); stem != level {
		top, _ := strconv.ParseUint(level[len(stem):], 10, 8)
		for n := range top + 1 {
			p.Tags = append(p.Tags, fmt.Sprintf("%s.%s%d", arch, stem, n))
		}
	}
}

func commaList(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' })
}

// Dir returns the directory of the main package in its module, or "" if that is not recorded.
func (p *Program) Dir() string {
	if p.Package != "" && p.Package == p.Main.Path {
		return "."
	}
	if dir, ok := strings.CutPrefix(p.Package, p.Main.Path+"/"); ok {
		return dir
	}
	return ""
}
