package gitsrc

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/process"
	"github.com/moddiff/moddiff/gitsrc/internal/wildmatch"
	"github.com/moddiff/moddiff/internal/textfile"
)

// Ignored returns those of the named files that git add would leave out: they are
// not in the index, and a .gitignore, info/exclude or core.excludesFile excludes them.
func (w *workTreeFS) Ignored(names []string) ([]string, error) {
	head, err := w.head()
	if err != nil || head == nil {
		return nil, err
	}
	rules, err := head.repo.ignoreRules(w)
	if err != nil {
		return nil, err
	}
	indexed, indexErr := head.repo.indexedFiles(head.ctx)
	if errors.Is(indexErr, fs.ErrNotExist) {
		return nil, nil // made with --no-checkout: the files are those of HEAD
	}
	tracked := make(map[string]bool, len(indexed))
	for _, name := range indexed {
		tracked[rules.fold(name)] = true
	}
	var ignored []string
	for _, name := range names {
		if tracked[rules.fold(name)] {
			continue
		}
		dir, err := rules.directory(path.Dir(name))
		if err != nil {
			return nil, err
		}
		if dir.excludes(rules.fold(name), false) {
			ignored = append(ignored, name)
		}
	}
	if len(ignored) > 0 && indexErr != nil {
		return nil, indexErr
	}
	return ignored, nil
}

// ignoreRules reads each .gitignore of a working tree once, when a file below it is asked about.
type ignoreRules struct {
	files      *workTreeFS
	ignoreCase bool
	outermost  *ignoreScope // of core.excludesFile and info/exclude
	scopes     map[string]*ignoreScope
}

// An ignoreScope is the patterns that hold in one directory.
type ignoreScope struct {
	parent    *ignoreScope
	prefix    string // the directory and a slash; "" at the root
	patterns  []ignorePattern
	excluded  bool // the directory itself, and so all below it
	submodule bool // it is in another repository, of which git commits only a hash
}

type ignorePattern struct {
	glob     string
	negated  bool
	dirOnly  bool
	anchored bool // it matches a path from the directory of its file, and not a name at any depth
}

func (r *Repo) ignoreRules(files *workTreeFS) (*ignoreRules, error) {
	c, err := r.config()
	if err != nil {
		return nil, err
	}
	rules := &ignoreRules{
		files:      files,
		ignoreCase: c.Bool("core.ignorecase", false),
		outermost:  &ignoreScope{},
		scopes:     map[string]*ignoreScope{},
	}
	env := process.Env(r.opts.Environ)
	users := filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config")), "git", "ignore")
	if len(c.All("core.excludesfile")) > 0 {
		users = env.ExpandHome(c.Get("core.excludesfile"))
	}
	for _, name := range []string{r.fromWorkTree(users), filepath.Join(r.layout.CommonDir, "info", "exclude")} {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		data, _ := os.ReadFile(name) // git goes on without a file that it cannot read
		rules.outermost.patterns = append(rules.outermost.patterns, parseIgnore(rules.fold(string(data)))...)
	}
	return rules, nil
}

func (r *ignoreRules) fold(s string) string {
	if r.ignoreCase {
		return strings.ToLower(s)
	}
	return s
}

func (r *ignoreRules) directory(dir string) (*ignoreScope, error) {
	if scope := r.scopes[dir]; scope != nil {
		return scope, nil
	}
	scope := &ignoreScope{parent: r.outermost}
	if dir != "." {
		parent, err := r.directory(path.Dir(dir))
		if err != nil {
			return nil, err
		}
		_, err = fs.Lstat(r.files.disk, path.Join(dir, ".git"))
		scope = &ignoreScope{
			parent:    parent,
			prefix:    r.fold(dir) + "/",
			excluded:  parent.excludes(r.fold(dir), true),
			submodule: parent.submodule || err == nil,
		}
	}
	r.scopes[dir] = scope
	name := path.Join(dir, ".gitignore")
	if info, err := fs.Lstat(r.files.disk, name); err == nil && !info.Mode().IsRegular() {
		return scope, nil // git follows no symbolic link here
	}
	data, err := fs.ReadFile(r.files, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	scope.patterns = parseIgnore(r.fold(string(data)))
	return scope, nil
}

// excludes reports whether an entry of the scope's directory is ignored. The last pattern of the nearest file decides.
func (s *ignoreScope) excludes(name string, isDir bool) bool {
	if s.excluded || s.submodule {
		return !s.submodule
	}
	for ; s != nil; s = s.parent {
		for _, p := range slices.Backward(s.patterns) {
			if p.matches(strings.TrimPrefix(name, s.prefix), isDir) {
				return !p.negated
			}
		}
	}
	return false
}

func (p ignorePattern) matches(name string, isDir bool) bool {
	if !p.anchored {
		name = path.Base(name)
	}
	switch {
	case p.dirOnly && !isDir:
		return false
	case !strings.ContainsAny(p.glob, `*?[\`):
		return name == p.glob
	}
	return wildmatch.Match(p.glob, name)
}

// parseIgnore reads the format of gitignore(5).
func parseIgnore(text string) (patterns []ignorePattern) {
	for line := range strings.Lines(string(textfile.SkipBOM([]byte(text)))) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		var p ignorePattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		p.glob = strings.TrimPrefix(line, "/")
		patterns = append(patterns, p)
	}
	return patterns
}
