package compare

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/modfind"
)

// counterpart prefers the module that the options choose, then the one of that path, and then the nearest.
func (plainLayout) counterpart(ctx context.Context, s *Source, modulePath string, opts Options) (modfind.Place, error) {
	pairs, err := findModules(ctx, nil, s, opts)
	chosen := len(opts.Modules) > 0 || opts.Workspace
	if err != nil && chosen {
		return modfind.Place{}, err
	}
	for _, p := range pairs {
		isTheWorkspace := p.To.Workspace && len(pairs) == 1
		if isTheWorkspace || pathAt(s.tree.FS, p.To.Dir) == modulePath {
			return p.To, nil
		}
	}
	if !chosen && s.repository() != nil && modulePath != "" {
		all, err := modfind.Below(s.tree.FS, ".")
		if err != nil {
			return modfind.Place{}, err
		}
		if i := slices.IndexFunc(all, func(m modfind.Module) bool { return m.Path == modulePath }); i >= 0 {
			return modfind.Place{Dir: all[i].Dir}, nil
		}
	}
	if err != nil {
		return modfind.Place{}, err
	}
	if len(pairs) != 1 {
		return modfind.Place{}, fmt.Errorf("%s: none of the %d chosen modules is %s", s.Name, len(pairs), modulePath)
	}
	return pairs[0].To, nil
}

// pathAt returns the path of the module in dir, or "": what is wrong with it is told when it is resolved.
func pathAt(fsys fs.FS, dir string) string {
	declared, _ := modfind.PathOf(fsys, dir)
	return declared
}
