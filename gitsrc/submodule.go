package gitsrc

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/gitdir"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/odb"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
)

// errAbsent reports that the files of the submodule in dir are not on this machine.
func errAbsent(dir string) error { return text.Errorf("%s: %w", dir, revfs.ErrSubmodule) }

// top returns the directory at the top of n's repository: the nearest submodule above n, or the root.
func (n *node) top() *node {
	for n.parent != nil {
		n = n.parent
		if n.Mode == filemode.Submodule {
			break
		}
	}
	return n
}

// readError keeps an object that a submodule lacks from being fetched.
func (n *node) readError(err error) error {
	if _, missing := errors.AsType[odb.MissingError](err); missing && n.top().Mode == filemode.Submodule {
		return errAbsent(n.top().pathFrom(nil))
	}
	return err
}

// submoduleEntries is entries for a submodule: the root of the commit that n names.
func (n *node) submoduleEntries() (object.Tree, *Repo, error) {
	sub, err := n.repo.submodules.withCommit(n)
	if err != nil {
		return nil, nil, err
	}
	commit, err := sub.localCommit(n.ID)
	if err != nil {
		return nil, nil, err
	}
	tree, err := sub.localTree(commit.Tree)
	if _, missing := errors.AsType[odb.MissingError](err); missing {
		return nil, nil, errAbsent(n.pathFrom(nil))
	}
	return tree, sub, err
}

// gitmodules returns the .gitmodules file of the repository that has the submodule n.
func (n *node) gitmodules() ([]byte, error) {
	file, err := n.top().child(".gitmodules")
	if err != nil {
		return nil, err
	}
	return file.content()
}

// submoduleDirs returns where git may keep the repository of the submodule n.
func (n *node) submoduleDirs() ([]string, error) {
	layout := n.repo.layout
	if layout == nil {
		return nil, nil
	}
	gitmodules, err := n.gitmodules()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var dirs []string
	dir := n.pathFrom(n.top())
	// Whoever commits chooses the name, so it must not lead to another repository of this machine.
	if name := submoduleName(gitmodules, dir); filepath.IsLocal(name) {
		dirs = append(dirs, filepath.Join(layout.GitDir, "modules", name), filepath.Join(layout.CommonDir, "modules", name))
	}
	if layout.WorkTree != "" && filepath.IsLocal(dir) {
		checkout := filepath.Join(layout.WorkTree, dir)
		target, _ := filepath.EvalSymlinks(checkout)
		if _, err := os.Lstat(filepath.Join(checkout, ".git")); err == nil && target == checkout {
			dirs = append(dirs, checkout)
		}
	}
	return dirs, nil
}

// submoduleName returns the name that a .gitmodules gives the submodule in dir, or "".
func submoduleName(gitmodules []byte, dir string) string {
	c, err := config.Parse(gitmodules)
	if err != nil {
		return "" // git cannot have initialised it from this file either
	}
	for name, value := range c.Subsections("submodule", "path") {
		if path.Clean(value) == dir {
			return name
		}
	}
	return ""
}

// submodules holds the open repositories of a repository's submodules. Only their objects are read.
type submodules struct {
	mu       sync.Mutex
	byDir    map[string]*Repo
	byCommit map[object.ID]*Repo
}

// withCommit returns a repository that has the commit of the submodule n.
func (s *submodules) withCommit(n *node) (*Repo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sub := s.byCommit[n.ID]; sub != nil {
		return sub, nil
	}
	dirs, err := n.submoduleDirs()
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if sub := s.open(dir); sub != nil && sub.objects.Has(n.ID) {
			s.byCommit[n.ID] = sub
			return sub, nil
		}
	}
	return nil, errAbsent(n.pathFrom(nil))
}

// open returns nil if dir is no repository that can be read.
func (s *submodules) open(dir string) *Repo {
	if sub := s.byDir[dir]; sub != nil {
		return sub
	}
	layout, err := gitdir.At(dir)
	if err != nil {
		return nil
	}
	sub := newRepo(Options{Offline: true})
	sub.layout = layout
	sub.objects.AddDir(layout.ObjectDirs[0], layout.Format)
	s.byDir[dir] = sub
	return sub
}

func (s *submodules) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, sub := range s.byDir {
		errs = append(errs, sub.submodules.close(), sub.objects.Close())
	}
	return errors.Join(errs...)
}
