package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/gosum"
)

// completeGoSums gives each module in files, which were copied to the current
// directory, the go.sum lines of what the script has published without code.
// Like go mod tidy, it leaves a module that requires nothing without a go.sum.
func completeGoSums(ts *testscript.TestScript, files fs.FS) {
	published := publishedSums(ts)
	ts.Check(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "go.mod" || !entry.Type().IsRegular() {
			return err
		}
		if !strings.Contains(ts.ReadFile(name), "require") {
			return nil
		}
		goSum := ts.MkAbs(path.Join(path.Dir(name), "go.sum"))
		old, _ := os.ReadFile(goSum) // most scripts give none
		for _, line := range published {
			if !strings.Contains(string(old), line.Module.Path+" "+line.Module.Version) {
				appendTo(ts, goSum, fmt.Sprintf("%s %s/go.mod %s\n", line.Module.Path, line.Module.Version, line.Hash))
			}
		}
		return nil
	}))
}

// publishedSums returns the hash of each go.mod on the script's proxy that has no zip.
func publishedSums(ts *testscript.TestScript) (lines []gosum.Line) {
	proxy := os.DirFS(filepath.Join(ts.Getenv("WORK"), "proxy"))
	ts.Check(fs.WalkDir(proxy, ".", func(name string, _ fs.DirEntry, err error) error {
		stem, isGoMod := strings.CutSuffix(name, ".mod")
		if err != nil || !isGoMod {
			return err
		}
		if _, err := fs.Stat(proxy, stem+".zip"); err == nil {
			return nil
		}
		escaped, version, _ := strings.Cut(stem, "/@v/")
		modulePath, err := module.UnescapePath(escaped)
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(proxy, name)
		lines = append(lines, gosum.Line{Module: module.Version{Path: modulePath, Version: version}, Hash: gosum.Hash(data)})
		return err
	}))
	return lines
}
