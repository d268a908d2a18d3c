// Package sums reads the go.sum files of a build list, and finds the hashes that changed.
package sums

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// emptyGoMod is the hash that early go commands wrote by mistake, and later ones ignore.
const emptyGoMod = "h1:G7mAYYxgmS0lVkHyy2hEOLQCFB0DlQFTMLWggykrydY="

// A Line is one "h1:" line of a go.sum.
type Line struct {
	Module module.Version
	GoMod  bool // the hash is of its go.mod, not of its zip
	Hash   string
	File   string
	Number int
}

type key struct {
	module.Version
	goMod bool
}

// Sums are the lines of a module's go.sum, or of all those of a workspace.
type Sums map[key][]Line

// Read returns the sums of a list whose files are in fsys. It skips malformed
// lines, which are for the selection of versions to report.
func Read(fsys fs.FS, list *moddiff.BuildList) (Sums, error) {
	names := []string{path.Join(list.Dir, "go.sum")}
	for _, name := range list.Files {
		if base := path.Base(name); (base == "go.sum" || base == "go.work.sum") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	all := Sums{}
	for _, name := range names {
		data, err := fs.ReadFile(fsys, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		n := 0
		for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
			n++
			if f := strings.Fields(line); len(f) >= 3 && strings.HasPrefix(f[2], "h1:") && f[2] != emptyGoMod {
				version, goMod := strings.CutSuffix(f[1], "/go.mod")
				k := key{module.Version{Path: strings.Trim(f[0], `"`), Version: version}, goMod}
				all[k] = append(all[k], Line{k.Version, goMod, f[2], name, n})
			}
		}
	}
	return all, nil
}

// Zip returns the hash of a module's zip, or "".
func (s Sums) Zip(m module.Version) string {
	if lines := s[key{m, false}]; len(lines) > 0 {
		return lines[0].Hash
	}
	return ""
}

// A Change is a line that gives a version another hash than it had.
type Change struct {
	Line
	Was string
}

// Changes returns the lines of to that contradict from, in the order of their files.
func Changes(from, to Sums) (changes []Change) {
	for k, lines := range to {
		for _, line := range lines {
			if before := from[k]; len(before) > 0 && !slices.ContainsFunc(before, func(l Line) bool { return l.Hash == line.Hash }) {
				changes = append(changes, Change{line, before[0].Hash})
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(strings.Compare(a.File, b.File), a.Number-b.Number) })
	return changes
}
