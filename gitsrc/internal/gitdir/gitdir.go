// Package gitdir finds a repository's directories, and the formats of what is in them.
package gitdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/process"
)

// ErrNotRepository says that there is no repository at a path.
var ErrNotRepository = errors.New("not a git repository")

// A Layout says where the parts of a repository are. Its paths are absolute.
type Layout struct {
	GitDir      string // of this working tree
	CommonDir   string // shared by all working trees
	WorkTree    string // "" if there is none
	ObjectDirs  []string
	ConfigFiles []string
	Format      object.Format
	Reftable    bool
}

// Discover finds the repository that git would use in dir.
func Discover(dir string, env process.Env) (*Layout, error) {
	start, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", dir, ErrNotRepository, errors.Unwrap(err))
	}
	if gitDir := env.Get("GIT_DIR"); gitDir != "" {
		l, err := open(from(start, gitDir), start, start, env)
		if l == nil && err == nil {
			err = fmt.Errorf("GIT_DIR=%s: %w", gitDir, ErrNotRepository)
		}
		return l, err
	}
	ceilings := filepath.SplitList(env.Get("GIT_CEILING_DIRECTORIES"))
	for i, ceiling := range ceilings {
		ceilings[i] = resolved(ceiling)
	}
	for at := start; ; {
		if l, err := openAt(at, start, env); l != nil || err != nil {
			return l, err
		}
		parent := filepath.Dir(at)
		if parent == at || slices.Contains(ceilings, parent) {
			return nil, fmt.Errorf("%s: %w, nor is any directory above it", dir, ErrNotRepository)
		}
		at = parent
	}
}

// At opens the repository that a remote's path names. It looks in no parent directory.
func At(dir string) (*Layout, error) {
	for _, at := range []string{dir, dir + ".git"} {
		if l, err := openAt(resolved(at), at, nil); l != nil || err != nil {
			return l, err
		}
	}
	return nil, fmt.Errorf("%s: %w", dir, ErrNotRepository)
}

func openAt(dir, start string, env process.Env) (*Layout, error) {
	if l, err := open(filepath.Join(dir, ".git"), dir, start, env); l != nil || err != nil {
		return l, err
	}
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return open(dir, "", start, env)
	}
	return nil, nil
}

// open returns nil and no error if gitDir is neither a git directory nor a file that points to one.
// workTree is the default working tree, and paths in variables are relative to start.
func open(gitDir, workTree, start string, env process.Env) (*Layout, error) {
	info, err := os.Stat(gitDir)
	if errors.Is(err, os.ErrPermission) {
		return nil, err
	} else if err != nil {
		return nil, nil //nolint:nilerr // nothing is there
	}
	if !info.IsDir() {
		return follow(gitDir, workTree, start, env)
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); errors.Is(err, os.ErrPermission) {
		return nil, err
	} else if err != nil {
		return nil, nil //nolint:nilerr // an ordinary directory
	}
	l := &Layout{GitDir: resolved(gitDir), WorkTree: workTree}
	l.CommonDir = l.GitDir
	if common := env.Get("GIT_COMMON_DIR"); common != "" {
		l.CommonDir = from(start, common)
	} else if common := firstLine(filepath.Join(gitDir, "commondir")); common != "" {
		l.CommonDir = from(l.GitDir, common)
	}
	l.ObjectDirs = []string{filepath.Join(l.CommonDir, "objects")}
	if objects := env.Get("GIT_OBJECT_DIRECTORY"); objects != "" {
		l.ObjectDirs[0] = from(start, objects)
	}
	if !isDir(l.ObjectDirs[0]) || !isDir(filepath.Join(l.CommonDir, "refs")) {
		return nil, nil
	}
	for _, alternate := range filepath.SplitList(env.Get("GIT_ALTERNATE_OBJECT_DIRECTORIES")) {
		l.ObjectDirs = append(l.ObjectDirs, from(start, alternate))
	}
	if err := l.configure(); err != nil {
		return nil, err
	}
	if workTree := env.Get("GIT_WORK_TREE"); workTree != "" {
		l.WorkTree = from(start, workTree)
	}
	return l, nil
}

// follow opens the git directory that the .git file of a linked working tree or a submodule names.
func follow(file, workTree, start string, env process.Env) (*Layout, error) {
	target, ok := strings.CutPrefix(firstLine(file), "gitdir: ")
	if !ok {
		return nil, fmt.Errorf("%s: %w: the file does not begin with \"gitdir: \"", file, ErrNotRepository)
	}
	target = from(filepath.Dir(file), target)
	if isDir(target) {
		if l, err := open(target, workTree, start, env); l != nil || err != nil {
			return l, err
		}
	}
	return nil, fmt.Errorf("%s points to %s, which is %w", file, target, ErrNotRepository)
}

// configure applies the settings that git reads before it follows any include.
func (l *Layout) configure() error {
	l.ConfigFiles = []string{filepath.Join(l.CommonDir, "config")}
	c, err := config.ReadFiles(l.ConfigFiles...)
	if err != nil {
		return err
	}
	if err := l.readFormats(c); err != nil {
		return fmt.Errorf("%s: %w", l.ConfigFiles[0], err)
	}
	if c.Bool("extensions.worktreeconfig", false) {
		l.ConfigFiles = append(l.ConfigFiles, filepath.Join(l.GitDir, "config.worktree"))
		if c, err = config.ReadFiles(l.ConfigFiles...); err != nil {
			return err
		}
	} else if l.GitDir != l.CommonDir {
		return nil // the shared settings describe the main working tree
	}
	if c.Bool("core.bare", false) {
		l.WorkTree = ""
	} else if workTree := c.Get("core.worktree"); workTree != "" {
		l.WorkTree = from(l.GitDir, workTree)
	}
	return nil
}

func (l *Layout) readFormats(c *config.Config) (err error) {
	version, _ := strconv.Atoi(c.Get("core.repositoryformatversion"))
	if version > 1 {
		return fmt.Errorf("the repository format version %d is not supported", version)
	}
	for _, name := range c.Names("extensions") {
		switch name {
		case "noop", "noop-v1", "preciousobjects", "partialclone", "worktreeconfig", "relativeworktrees",
			"objectformat", "compatobjectformat", "refstorage", "submodulepathconfig":
		default:
			if version == 1 {
				return fmt.Errorf("the repository extension %q is not supported", name)
			}
		}
	}
	switch storage := c.Get("extensions.refstorage"); storage {
	case "", "files":
	case "reftable":
		l.Reftable = true
	default:
		return fmt.Errorf("the reference format %q is not supported", storage)
	}
	l.Format, err = object.FormatNamed(c.Get("extensions.objectformat"))
	return err
}

// Shallow reports whether the repository's history was cut short when it was fetched.
func (l *Layout) Shallow() bool {
	info, err := os.Stat(filepath.Join(l.CommonDir, "shallow"))
	return err == nil && info.Size() > 0
}

// Fetched reports whether "git fetch" has run in the repository. "git clone" does not count.
func (l *Layout) Fetched() bool {
	_, err := os.Stat(filepath.Join(l.CommonDir, "FETCH_HEAD"))
	return err == nil
}

// from resolves name against dir. As for the system, ".." counts after symbolic links.
func from(dir, name string) string {
	if !filepath.IsAbs(name) {
		name = dir + string(filepath.Separator) + name
	}
	return resolved(name)
}

func resolved(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return filepath.Clean(name)
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// firstLine returns the first line of a small regular file, or "".
func firstLine(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	data, _ := os.ReadFile(name)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimRight(line, "\r")
}

// GitDirNames returns the git directory's true path, and its
// path through the symbolic links of dir, in which it was discovered.
func (l *Layout) GitDirNames(dir string) []string {
	if way, err := filepath.Rel(resolved(dir), l.GitDir); err == nil {
		return []string{l.GitDir, filepath.Join(dir, way)}
	}
	return []string{l.GitDir}
}
