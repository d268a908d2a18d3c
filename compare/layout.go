package compare

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/moddiff/moddiff/compare/internal/modfind"
)

// A layout says where the modules of a source are, and how [Options.Modules] name them.
type layout interface {
	// find is [findModules] for a search whose leader has this layout.
	find(ctx context.Context, search moduleSearch) ([]modfind.Pair, error)
	precedence() precedence

	// counterpart returns the one module of s to compare with a file whose module has that path.
	counterpart(ctx context.Context, s *Source, modulePath string, opts Options) (modfind.Place, error)

	// placeInTree rewrites the places that were found from the base of s for its tree.
	placeInTree(s *Source, places []*modfind.Place) error

	// base returns the directory of the source's tree at which a search for modules starts.
	base() string

	// patterns returns what the options ask for, or else the nearest module in one of the sources.
	patterns(ctx context.Context, opts Options, sources []*Source) ([]modfind.Pattern, error)

	// fromBase converts a directory as the options have it, and asOption converts it back.
	fromBase(dir string) (_ string, inside bool)
	asOption(dir string) string
}

// A precedence decides which of two layouts pairs the modules: the one that leaves less to choose.
type precedence int

const (
	byPatterns precedence = iota
	byPath
	byProgram
)

// plainLayout has its modules at and below the root of the tree.
type plainLayout struct{}

func (plainLayout) precedence() precedence { return byPatterns }
func (plainLayout) base() string           { return "." }
func (plainLayout) fromBase(dir string) (string, bool) {
	return path.Clean(filepath.ToSlash(dir)), true
}
func (plainLayout) asOption(dir string) string { return dir }

func (plainLayout) placeInTree(*Source, []*modfind.Place) error { return nil }

func (plainLayout) find(ctx context.Context, search moduleSearch) ([]modfind.Pair, error) {
	return search.matchPatterns(ctx, search.to)
}

func (l plainLayout) patterns(_ context.Context, opts Options, _ []*Source) ([]modfind.Pattern, error) {
	if len(opts.Modules) == 0 {
		return []modfind.Pattern{{Dir: "."}}, nil
	}
	return parsePatterns(l, opts.Modules)
}

// A repositoryLayout names directories from where the user is in a repository.
type repositoryLayout struct {
	plainLayout
	repo *Repository
}

func (l repositoryLayout) find(ctx context.Context, search moduleSearch) ([]modfind.Pair, error) {
	from, to, opts := search.from, search.to, search.opts
	if opts.Touched && len(opts.Modules) == 0 && sharedRepository(from, to) != nil {
		return l.repo.findTouched(ctx, search)
	}
	return search.matchPatterns(ctx, to)
}

func (l repositoryLayout) patterns(ctx context.Context, opts Options, sources []*Source) ([]modfind.Pattern, error) {
	if len(opts.Modules) > 0 {
		return parsePatterns(l, opts.Modules)
	}
	dir, err := l.repo.nearestModule(ctx, sources)
	return []modfind.Pattern{{Dir: dir}}, err
}

func (l repositoryLayout) fromBase(dir string) (string, bool) {
	if filepath.IsAbs(dir) {
		return l.repo.inWorkTree(dir)
	}
	return path.Join(l.repo.relativeTo, filepath.ToSlash(dir)), true
}

func (l repositoryLayout) asOption(dir string) string {
	rel, _ := filepath.Rel(filepath.FromSlash(l.repo.relativeTo), filepath.FromSlash(dir)) // both are below one root
	return filepath.ToSlash(rel)
}

// nearestModule also looks at the working tree: a user who is in a new
// module does not mean the one above it.
func (r *Repository) nearestModule(ctx context.Context, sources []*Source) (string, error) {
	if r.start == "." {
		return ".", nil
	}
	here, err := r.revision(ctx, "")
	if err != nil {
		return "", err
	}
	trees := []fs.FS{here.tree.FS}
	for _, s := range sources {
		trees = append(trees, s.tree.FS)
	}
	return cmp.Or(modfind.Nearest(r.start, "go.mod", trees...), r.start), nil
}

// parsePatterns reads the entries of [Options.Modules] or [Options.Skip].
func parsePatterns(l layout, args []string) ([]modfind.Pattern, error) {
	var patterns []modfind.Pattern
	for _, arg := range args {
		dir := filepath.ToSlash(arg)
		last := path.Base(dir)
		if last == "..." || last == "go.mod" || last == "go.work" {
			dir = path.Dir(dir)
		}
		dir, inside := l.fromBase(filepath.FromSlash(dir))
		if !inside || !fs.ValidPath(dir) {
			return nil, fmt.Errorf("%s is %w", arg, ErrOutside)
		}
		patterns = append(patterns, modfind.Pattern{Dir: dir, Below: last == "..."})
	}
	return patterns, nil
}

func (s *Source) layout() layout { return s.kind.layout() }

// end returns a source's files as a search for modules sees them. s may be nil.
func (s *Source) end() modfind.End {
	if s == nil {
		return modfind.End{}
	}
	fsys, _ := fs.Sub(s.tree.FS, s.layout().base()) // the base is valid, and "." gives the same FS
	return modfind.End{Name: s.Name, FS: fsys}
}
