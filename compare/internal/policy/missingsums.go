package policy

import (
	"cmp"
	"errors"
	goparser "go/parser"
	"go/token"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/sums"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// maxMissingSums is the most modules that get a finding each. One go mod tidy mends them all.
const maxMissingSums = 10

// missingSums finds the lines that go.sum lacks, and without which the go command stops.
// In a workspace it does not stop: it adds them to go.work.sum. After a bump in memory, go get would add them.
func missingSums(s *subject) (hits []hit) {
	if s.ToFS == nil || isWorkspace(s.To) || s.To.Edited {
		return nil
	}
	if _, err := fs.Stat(s.ToFS, path.Join(s.To.Dir, "go.mod")); errors.Is(err, fs.ErrNotExist) {
		return nil // the list is not from these files
	}
	pos := s.at(path.Join(s.To.Dir, "go.sum"), 0)
	zips, err := s.missingZipSums()
	if err != nil {
		return []hit{{pos: pos, what: span.Format("Cannot tell whether go.sum is whole: %s", brief(err.Error()))}}
	}

	lines := map[string][]string{} // by path, each as go.sum would have it
	for _, m := range zips {
		lines[m.Path] = append(lines[m.Path], m.Version)
	}
	unavailable := map[module.Version]bool{} // go mod tidy would not get those either
	for _, e := range s.To.Missing {
		unavailable[cmp.Or(e.Replace, e.Module)] = true
	}
	for _, m := range s.To.MissingSums {
		if !unavailable[m] {
			lines[m.Path] = append(lines[m.Path], m.Version+"/go.mod")
		}
	}
	paths := slices.Sorted(maps.Keys(lines))
	paths = slices.DeleteFunc(paths, func(path string) bool { return !s.keep(path) })

	if len(paths) > maxMissingSums {
		return []hit{missingSumHit(pos, span.Format("lines for %s", nameSome(paths, span.Path)))}
	}
	for _, path := range paths {
		versions := span.Join(" and ", texts(lines[path], span.Foreign)...)
		h := missingSumHit(pos, span.Join(" ", span.Path(path), versions))
		h.module = path
		h.version = s.selected(path).Version
		hits = append(hits, h)
	}
	return hits
}

func missingSumHit(pos moddiff.Position, lines span.Text) hit {
	h := hit{pos: pos, what: span.Format("go.sum lacks %s, which the go command needs", lines)}
	h.advise(span.Words("Run go mod tidy."))
	return h
}

// missingZipSums returns the versions that certainly provide a package, and whose code has no hash in go.sum.
func (s *subject) missingZipSums() (missing []module.Version, err error) {
	recorded, err := sums.Read(s.ToFS, s.To)
	if err != nil {
		return nil, err
	}
	scanImports := sync.OnceValues(func() ([]string, error) { return ownImports(s.ToFS, s.To.Dir) })
	for _, m := range s.To.Modules {
		code := cmp.Or(m.Replace, module.Version{Path: m.Path, Version: m.Version})
		inDirectory := code.Version == ""
		if inDirectory || recorded.Zip(code) != "" {
			continue
		}
		use := s.To.Usage.Of(m.Path).Use
		if s.InWorkspace {
			use = "" // it may be that of another member
		}
		needed := use != "" && use != moddiff.UseUnused
		if use == "" && m.Relation == moddiff.Direct {
			imports, err := scanImports()
			if err != nil {
				return nil, err
			}
			needed = slices.ContainsFunc(imports, func(imported string) bool {
				return imported == m.Path || strings.HasPrefix(imported, m.Path+"/")
			})
		}
		if needed {
			missing = append(missing, code)
		}
	}
	return missing, nil
}

// ownImports returns the paths that the Go files of the module in dir import.
func ownImports(fsys fs.FS, dir string) ([]string, error) {
	found := map[string]bool{}
	err := fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		base := entry.Name()
		hidden := imports.IsHidden(base)
		if entry.IsDir() {
			_, noGoMod := fs.Stat(fsys, path.Join(name, "go.mod"))
			if hidden || base == "testdata" || base == "vendor" || noGoMod == nil {
				return fs.SkipDir
			}
			return nil
		}
		if hidden || !entry.Type().IsRegular() || path.Ext(base) != ".go" {
			return nil
		}
		return addImports(fsys, name, found)
	})
	return slices.Collect(maps.Keys(found)), err
}

// addImports reads the head of one file. What is malformed there is for the compiler to report.
func addImports(fsys fs.FS, name string, found map[string]bool) error {
	const maxHead = 1 << 20
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(f, maxHead))
	if err != nil {
		return err
	}
	file, _ := goparser.ParseFile(token.NewFileSet(), name, head, goparser.ImportsOnly)
	for _, spec := range file.Imports {
		if imported, err := strconv.Unquote(spec.Path.Value); err == nil {
			found[imported] = true
		}
	}
	return nil
}
