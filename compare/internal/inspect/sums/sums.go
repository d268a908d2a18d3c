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

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/moddiff"
)

// A Line is a line of the go.sum of that name.
type Line struct {
	gosum.Line
	File string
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
		gosum.Scan(data, func(l gosum.Line) {
			k := key{l.Module, l.GoMod}
			all[k] = append(all[k], Line{l, name})
		})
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
			before := from[k]
			if len(before) > 0 && !slices.ContainsFunc(before, func(l Line) bool { return l.Hash == line.Hash }) {
				changes = append(changes, Change{line, before[0].Hash})
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(strings.Compare(a.File, b.File), a.Number-b.Number) })
	return changes
}
