package imports

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

const wildcard = "..."

func isLocal(pattern string) bool {
	return pattern == "." || pattern == ".." || strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../")
}

// slashed accepts patterns as they are typed on Windows.
func slashed(pattern string) string { return strings.ReplaceAll(pattern, `\`, "/") }

func checkPattern(pattern string) error {
	switch {
	case pattern == "":
		return &PatternError{pattern, "is empty"}
	case pathname.IsAbsolute(slashed(pattern)):
		return &PatternError{pattern, "is absolute; write it from the module's directory, as in ./cmd/..."}
	case slices.Contains([]string{"all", "std", "cmd"}, pattern):
		return &PatternError{pattern, "has a meaning of its own to the go command, which is not supported; " +
			"for a directory, write ./" + pattern + "/..."}
	}
	return nil
}

// matcher returns the test for a pattern with wildcards. As for the go command, x/... matches x too.
func matcher(pattern string) func(string) bool {
	expr := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\ufffd")), regexp.QuoteMeta(wildcard), ".*")
	if stem, ok := strings.CutSuffix(expr, "/.*"); ok {
		expr = stem + "(/.*)?"
	}
	return regexp.MustCompile("^" + expr + "$").MatchString
}

// match returns the import paths that a pattern names. They need not be built anywhere, or exist.
func (m *modules) match(pattern string) ([]string, error) {
	pattern = slashed(pattern)
	switch {
	case pattern == "tool":
		return m.tools, nil
	case pattern == "work":
		return m.packagesOf(m.chosenMains)
	case isLocal(pattern):
		return m.matchDirs(path.Join(m.base, pattern))
	case !strings.Contains(pattern, wildcard):
		return []string{path.Clean(pattern)}, nil
	}
	own, err := m.packagesOf(m.mains)
	matches := matcher(path.Clean(pattern))
	return slices.DeleteFunc(own, func(importPath string) bool { return !matches(importPath) }), err
}

// packagesOf returns what ./... matches in each of some main modules.
func (m *modules) packagesOf(mains []*provider) (paths []string, _ error) {
	for _, p := range mains {
		found, err := m.scan(p, ".", func(string) bool { return true })
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

// matchDirs takes a pattern that is written from the root of the tree.
func (m *modules) matchDirs(pattern string) (paths []string, _ error) {
	start := pattern
	matches := matcher(pattern)
	literal, _, wild := strings.Cut(pattern, wildcard)
	if wild {
		start = path.Dir(literal)
	}
	for _, p := range m.mains {
		from, inside := below(p.dir, start)
		if !inside {
			if _, covered := below(start, p.dir); !covered || !wild {
				continue
			}
			from = "."
		}
		index, root, err := m.index(p)
		if err != nil {
			return nil, m.fileError(p.dir, err)
		}
		if !wild {
			switch ok, err := index.holds(root, path.Join(root, from)); {
			case errors.Is(err, revfs.ErrSubmodule):
				m.skipSubmodule(start)
			case err != nil:
				return nil, m.fileError(start, err)
			case ok:
				paths = append(paths, path.Join(p.Path, from))
			}
			continue
		}
		found, err := m.scan(p, from, func(dir string) bool { return matches(path.Join(p.dir, dir)) })
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

// below returns the path from parent to dir, if dir is parent or lies in it.
func below(parent, dir string) (string, bool) {
	switch parent {
	case dir:
		return ".", true
	case ".":
		return dir, !pathname.IsOutside(dir)
	}
	return strings.CutPrefix(dir, parent+"/")
}

// scan returns the packages of a main module that a wildcard finds in and
// below start, and whose directories in the module keep accepts.
func (m *modules) scan(p *provider, start string, keep func(dir string) bool) ([]string, error) {
	index, root, err := m.index(p)
	if err != nil {
		return nil, m.fileError(p.dir, err)
	}
	var paths, dirs []string
	var budget revfs.Budget
	for pending := []string{start}; len(pending) > 0; pending = pending[1:] {
		dir := pending[0]
		name := path.Base(dir)
		full := path.Join(root, dir)
		if dir != "." && (IsHidden(name) || name == "testdata" || ignored(p.ignores, dir)) {
			continue
		}
		l, err := index.list(full)
		if errors.Is(err, revfs.ErrSubmodule) {
			m.skipSubmodule(path.Join(p.dir, dir))
			continue
		}
		if err != nil {
			return nil, m.fileError(path.Join(p.dir, dir), err)
		}
		if dir != "." && l.hasGoMod {
			continue
		}
		if err := budget.Spend(full, len(l.goFiles)+len(l.subdirs)); err != nil {
			err = text.Errorf("the module is %w", err).
				Advise("Leave out what holds no package, with an ignore line.")
			return nil, m.fileError(path.Join(p.dir, "go.mod"), err)
		}
		if ok, _ := index.holds(root, full); ok && keep(dir) {
			importPath := path.Join(p.Path, dir)
			if err := module.CheckImportPath(importPath); err != nil {
				m.warn(path.Join(p.dir, dir), moddiff.Warning{
					What: span.Format("the go command refuses this directory, so its imports are left out: %s",
						span.Foreign(err.Error())),
				})
			} else {
				paths = append(paths, importPath)
				dirs = append(dirs, full)
			}
		}
		if name != "vendor" {
			for _, subdir := range l.subdirs {
				pending = append(pending, path.Join(dir, subdir))
			}
		}
	}
	index.prefetch(dirs, true)
	return paths, nil
}

// ignored reports whether an ignore line covers a directory of the module.
// One that starts with ./ counts from the module's root, and any other at any depth.
func ignored(lines []string, dir string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		name, fromRoot := strings.CutPrefix(line, "./")
		i := strings.Index("/"+dir+"/", strings.TrimSuffix("/"+strings.Trim(name, "/"), "/")+"/")
		return i == 0 || i > 0 && !fromRoot
	})
}
