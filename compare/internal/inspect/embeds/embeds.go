// Package embeds finds the files that //go:embed lines name.
package embeds

import (
	"bytes"
	"errors"
	"go/ast"
	"go/scanner"
	"go/token"
	"io/fs"
	"path"
	"strings"

	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
)

// In returns the files of a module that one of its Go files, which holds src, embeds: in no
// order, and perhaps twice. A pattern that the compiler would refuse matches nothing.
func In(module fs.FS, goFile string, src []byte) (names []string, err error) {
	sub, err := fs.Sub(module, path.Dir(goFile))
	if err != nil {
		return nil, err
	}
	watched := &watchedFS{FS: sub}
	dir := &revfs.BoundedFS{FS: watched}
	for _, pattern := range patterns(src) {
		glob, all := strings.CutPrefix(pattern, "all:")
		if glob == "." || !fs.ValidPath(glob) {
			continue
		}
		matches, _ := fs.Glob(dir, glob) // the only error is a bad pattern
		for _, match := range matches {
			err := fs.WalkDir(dir, match, func(name string, e fs.DirEntry, err error) error {
				if err != nil {
					return err
				}
				hidden := name != match && !all && strings.ContainsAny(e.Name()[:1], "._")
				if e.IsDir() && (hidden || isModule(sub, name)) {
					return fs.SkipDir
				}
				if !hidden && e.Type().IsRegular() {
					names = append(names, path.Join(path.Dir(goFile), name))
				}
				return nil
			})
			if err != nil && !errors.Is(err, revfs.ErrTooManyFiles) {
				return nil, err
			}
		}
		if err := dir.Spend("", 0); err != nil { // Glob hides it
			return nil, text.Errorf("what %s embeds is %w", goFile, err)
		}
	}
	return names, watched.err
}

// A watchedFS remembers that a submodule could not be read, which [fs.Glob] takes for no match.
type watchedFS struct {
	fs.FS
	err error
}

func (w *watchedFS) Open(name string) (fs.File, error) {
	f, err := w.FS.Open(name)
	return f, w.note(err)
}

func (w *watchedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return entries, w.note(err)
}

func (w *watchedFS) note(err error) error {
	if errors.Is(err, revfs.ErrSubmodule) {
		w.err = err
	}
	return err
}

func isModule(fsys fs.FS, dir string) bool {
	info, err := fs.Stat(fsys, path.Join(dir, "go.mod"))
	return err == nil && !info.IsDir()
}

func patterns(src []byte) (found []string) {
	if !bytes.Contains(src, []byte("//go:embed")) {
		return nil
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, scanner.ScanComments)
	for pos, tok, comment := s.Scan(); tok != token.EOF; pos, tok, comment = s.Scan() {
		if tok != token.COMMENT {
			continue
		}
		if d, ok := ast.ParseDirective(pos, comment); ok && d.Tool == "go" && d.Name == "embed" {
			args, _ := d.ParseArgs() // none if they are malformed
			for _, arg := range args {
				found = append(found, arg.Arg)
			}
		}
	}
	return found
}
