package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// A program is a main package of the project.
type program struct {
	dir  string // as in [moddiff.Row.Programs]
	name string // that of the file which go build writes; "" if it is not known
	rank programRank
}

// A programRank orders programs by how likely they are what the project ships.
type programRank int

const (
	atRoot programRank = iota
	inCmd
	atModuleRoot // of a module below the root
	inModuleCmd
	elsewhere
)

// programNames names the programs of d that are in dirs, the likeliest first.
// Those that would have the same name go by their directories.
func programNames(d *moddiff.Drift, dirs []string) []span.Text {
	programs := each(sets.Sorted(dirs), func(dir string) program { return newProgram(d, dir) })
	slices.SortStableFunc(programs, func(a, b program) int { return cmp.Compare(a.rank, b.rank) })
	named := map[string]int{}
	for _, p := range programs {
		named[p.name]++
	}
	return each(programs, func(p program) span.Text {
		switch {
		case p.name == "":
			return span.Words("the program at the root")
		case named[p.name] > 1 && p.dir != ".":
			return span.File(p.dir)
		}
		return span.File(p.name)
	})
}

func newProgram(d *moddiff.Drift, dir string) program {
	home, within := moduleOf(d, dir)
	p := program{dir: dir, name: executableName(path.Join(home.Path, within)), rank: elsewhere}
	isRootModule := home.Dir == "." || home.Dir == d.Dir
	isInCmd := within == "cmd" || strings.HasPrefix(within, "cmd/")
	switch {
	case within == "." && isRootModule:
		p.rank = atRoot
	case isInCmd && isRootModule, strings.HasPrefix(dir, "cmd/"):
		p.rank = inCmd
	case within == ".":
		p.rank = atModuleRoot
	case isInCmd:
		p.rank = inModuleCmd
	}
	if within == "." && home.Path == "go.work" { // a workspace does not tell the path of the module at its root
		p.name = ""
	}
	return p
}

// moduleOf returns the module that a program's directory is in, and the way from there.
func moduleOf(d *moddiff.Drift, dir string) (home moddiff.MergedModule, within string) {
	home = moddiff.MergedModule{Path: d.Path, Dir: "."}
	within = dir
	for _, m := range d.Merged {
		rest, isBelow := strings.CutPrefix(dir, m.Dir+"/")
		switch {
		case dir == m.Dir:
			return m, "."
		case m.Dir == "." && within == dir:
			home = m
		case isBelow && len(rest) < len(within):
			home, within = m, rest
		}
	}
	return home, within
}

// executableName returns the last element of an import path that is no major version, as the go command does.
func executableName(importPath string) string {
	if prefix, major, ok := module.SplitPathVersion(importPath); ok && strings.HasPrefix(major, "/") {
		return path.Base(prefix)
	}
	return path.Base(importPath)
}
