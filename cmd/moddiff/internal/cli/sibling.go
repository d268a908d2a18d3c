package cli

import (
	"context"
	"io/fs"
	"path"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/layout"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// siblings knows which module paths lie in this repository. It reads nothing
// until a go.mod is in no cache.
type siblings struct {
	mu      sync.Mutex
	pending []func() string
	roots   map[string]bool // module paths that the repository's root goes by
}

// note says that a module in dir is being resolved.
func (s *siblings) note(t *moddiff.Tree, dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fsys := t.FS
	s.pending = append(s.pending, func() string {
		self, _ := layout.PathOf(fsys, dir) // resolving it reports the error
		if root, ok := strings.CutSuffix(self, "/"+dir); ok {
			return root
		}
		self, _, _ = module.SplitPathVersion(self)
		return strings.TrimSuffix(self, "/"+dir)
	})
}

// dir returns the directory that a module's tags are named for, if it is a sibling.
func (s *siblings) dir(modulePath string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.roots == nil {
		s.roots = map[string]bool{}
	}
	for _, root := range s.pending {
		s.roots[root()] = true
	}
	s.pending = nil
	prefix, _, _ := module.SplitPathVersion(modulePath)
	for root := prefix; root != "." && root != "/"; root = path.Dir(root) {
		if s.roots[root] {
			return path.Join(".", strings.TrimPrefix(prefix, root)), true
		}
	}
	return "", false
}

// siblingGoMod is [modsource.Config.Sibling].
func (a *app) siblingGoMod(ctx context.Context, m module.Version, remote bool) ([]byte, error) {
	if a.repo == nil || a.base.remote && !remote {
		return nil, fs.ErrNotExist
	}
	dir, ok := a.siblings.dir(m.Path)
	if !ok {
		return nil, fs.ErrNotExist
	}
	rev := text.Revision(m.Version)
	if rev == "" {
		rev = "refs/tags/" + path.Join(dir, strings.TrimSuffix(m.Version, "+incompatible"))
	}
	resolve := a.repo.ResolveLocal
	if remote {
		resolve = a.repo.Resolve
	}
	commit, err := resolve(ctx, rev)
	if err != nil {
		a.log.Debug("no tag for a sibling module", "module", m, "error", err)
		return nil, fs.ErrNotExist
	}
	// From v2 on, a module may also live in a subdirectory named for its major version.
	_, major, _ := module.SplitPathVersion(m.Path)
	fsys := a.repo.FS(ctx, commit)
	if data, err := layout.ReadGoMod(fsys, path.Join(dir, major)); err == nil && modfile.ModulePath(data) == m.Path {
		return data, nil
	}
	return layout.ReadGoMod(fsys, dir)
}
