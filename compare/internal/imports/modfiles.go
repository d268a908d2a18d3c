package imports

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/textfile"
	"github.com/moddiff/moddiff/moddiff"
)

// readText returns a file of the tree without what editors add to it.
func (m *modules) readText(name string) ([]byte, error) {
	if pathname.IsOutside(name) {
		m.unhashed.Store(true)
	}
	fsys, dir, err := open(m.tree, path.Dir(name))
	if err != nil {
		return nil, m.fileError(name, err)
	}
	data, err := fs.ReadFile(fsys, path.Join(dir, path.Base(name)))
	if err != nil {
		return nil, m.fileError(name, err)
	}
	data = textfile.Decode(data)
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data, nil
}

func (m *modules) fileError(name string, err error) error {
	return &moddiff.FileError{Pos: moddiff.Position{Revision: m.tree.Name, File: name}, Err: text.WithoutPath(err)}
}

// readDirectives reads what a build list leaves out of a go.mod or go.work. The resolver has checked the file.
func (m *modules) readDirectives(name string) (map[string][]string, error) {
	data, err := m.readText(name)
	if err != nil {
		return nil, err
	}
	f, err := modfile.ParseLax(name, data, nil)
	if err != nil {
		return nil, m.fileError(name, err)
	}
	return directives(f), nil
}

// directives returns the arguments of the lines of a go.mod or go.work that have one, by directive.
func directives(f *modfile.File) map[string][]string {
	lines := map[string][]string{}
	add := func(tokens []string) {
		if len(tokens) == 2 {
			unquoted, _ := strconv.Unquote(tokens[1])
			lines[tokens[0]] = append(lines[tokens[0]], cmp.Or(unquoted, tokens[1]))
		}
	}
	for _, stmt := range f.Syntax.Stmt {
		switch stmt := stmt.(type) {
		case *modfile.Line:
			add(stmt.Token)
		case *modfile.LineBlock:
			for _, line := range stmt.Line {
				add(slices.Concat(stmt.Token, line.Token))
			}
		}
	}
	return lines
}

func (m *modules) readSums(files []string) (map[module.Version]string, error) {
	revfs.Prefetch(m.tree.FS, slices.DeleteFunc(slices.Clone(files), pathname.IsOutside))
	sums := map[module.Version]string{}
	for _, name := range files {
		data, err := m.readText(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		gosum.ParseZips(data, sums)
	}
	return sums, nil
}
