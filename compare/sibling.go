package compare

import (
	"context"
	"io/fs"
	"path"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// siblings knows which module paths lie in this repository. It reads nothing
// until a go.mod is in no cache.
type siblings struct {
	mu      sync.Mutex
	pending []func() string
	roots   map[string]bool // module paths that the repository's root has
}

// note says that a module in dir is being resolved.
func (s *siblings) note(t *moddiff.Tree, dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fsys := t.FS
	s.pending = append(s.pending, func() string {
		self, _ := modfind.PathOf(fsys, dir) // resolving it reports the error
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
func (e *Engine) siblingGoMod(ctx context.Context, m module.Version, remote bool) ([]byte, error) {
	for key := range e.opened.Range {
		if r := key.(*Repository); remote || !gitsrc.IsURL(r.location) {
			if dir, ok := r.siblings.dir(m.Path); ok {
				return r.goModAtTag(ctx, m, dir, remote)
			}
		}
	}
	return nil, fs.ErrNotExist
}

func (r *Repository) goModAtTag(ctx context.Context, m module.Version, dir string, remote bool) ([]byte, error) {
	rev := text.Revision(m.Version)
	if rev == "" {
		rev = "refs/tags/" + path.Join(dir, strings.TrimSuffix(m.Version, "+incompatible"))
	}
	resolve := r.git.ResolveLocal
	if remote {
		resolve = r.git.Resolve
	}
	commit, err := resolve(ctx, rev)
	if err != nil {
		r.engine.config.Log.Debug("no tag for a sibling module", "module", m, "error", err)
		return nil, fs.ErrNotExist
	}
	// From v2 on, a module may also live in a subdirectory named for its major version.
	_, major, _ := module.SplitPathVersion(m.Path)
	fsys := r.git.FS(ctx, commit)
	if data, err := modfind.ReadGoMod(fsys, path.Join(dir, major)); err == nil && modfile.ModulePath(data) == m.Path {
		return data, nil
	}
	return modfind.ReadGoMod(fsys, dir)
}
