package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/moddiff"
)

// Modules returns the paths of a source's modules, by their directories as [Options.Modules] takes them.
func (s *Source) Modules() (map[string]string, error) {
	found, err := modfind.Below(s.end().FS, ".")
	modules := map[string]string{}
	for _, m := range found {
		if s.repo != nil {
			m.Dir = s.repo.relative(m.Dir)
		}
		modules[m.Dir] = m.Path
	}
	return modules, err
}

// relative returns a directory from the root as [Options.Modules] takes it.
func (r *Repository) relative(dir string) string {
	rel, _ := filepath.Rel(filepath.FromSlash(r.relativeTo), filepath.FromSlash(dir)) // both are below one root
	return filepath.ToSlash(rel)
}

// findModules returns the modules or workspaces to compare, with their place on each side. from may be nil.
func findModules(ctx context.Context, from, to *Source, opts Options) ([]modfind.Pair, error) {
	if from.isProgram() || to.isProgram() {
		return findWithProgram(ctx, from, to, opts)
	}
	if from.isOnDisk() || to.isOnDisk() {
		return findOnDisk(ctx, from, to, opts)
	}
	if opts.Touched && len(opts.Modules) == 0 && inOneRepository(from, to) {
		return findTouched(ctx, from, to, opts)
	}
	return matchPatterns(ctx, from, to, to, opts)
}

func isNoModule(err error) bool {
	_, ok := errors.AsType[*NoModuleError](err)
	return ok
}

// matchPatterns reads the options' directories as one of the sources has them.
func matchPatterns(ctx context.Context, from, to, reader *Source, opts Options) ([]modfind.Pair, error) {
	sources := []*Source{to}
	if from != nil {
		sources = []*Source{from, to}
	}
	patterns, err := reader.patterns(ctx, opts, sources...)
	if err != nil {
		return nil, err
	}
	prefetch(ctx, sources, patterns, opts)
	find, file := modfind.Modules, "go.mod"
	if opts.Workspace {
		find, file = modfind.Workspaces, "go.work"
	}
	pairs, err := find(from.end(), to.end(), patterns)
	if err == nil && len(opts.Skip) > 0 && (reader.repo != nil || reader.isOnDisk()) {
		return reader.skip(pairs, patterns, opts)
	}
	none, ok := errors.AsType[*modfind.NoMatchError](err)
	if !ok {
		return pairs, err
	}
	where := none.Pattern.Dir
	if where == "." {
		where = "the repository's root"
	}
	if opts.Workspace {
		where += " or above it"
	} else if none.Pattern.Below {
		where += " or below it"
	}
	return nil, &NoModuleError{sources, file + " in " + where}
}

// patterns returns what the options ask for, or else the nearest module in one of the sources.
func (s *Source) patterns(ctx context.Context, opts Options, sources ...*Source) (patterns []modfind.Pattern, _ error) {
	switch {
	case s.repo == nil && !s.isOnDisk() && (len(opts.Modules) > 0 || opts.Workspace):
		return nil, fmt.Errorf("%s is %w", s.Name, ErrOneModule)
	case s.repo == nil && len(opts.Modules) == 0:
		return []modfind.Pattern{{Dir: "."}}, nil
	case len(opts.Modules) == 0:
		dir, err := s.repo.nearestModule(ctx, sources)
		return []modfind.Pattern{{Dir: dir}}, err
	}
	for _, arg := range opts.Modules {
		p, err := s.pattern(arg)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// pattern reads an entry of [Options.Modules].
func (s *Source) pattern(arg string) (modfind.Pattern, error) {
	dir, below := filepath.ToSlash(arg), false
	if base := path.Base(dir); base == "..." || base == "go.mod" || base == "go.work" {
		dir, below = path.Dir(dir), base == "..."
	}
	inside := true
	switch {
	case s.repo == nil:
		dir = path.Clean(dir)
	case filepath.IsAbs(arg):
		dir, inside = s.repo.inWorkTree(filepath.FromSlash(dir))
	default:
		dir = path.Join(s.repo.relativeTo, dir)
	}
	if !inside || !fs.ValidPath(dir) {
		return modfind.Pattern{}, fmt.Errorf("%s is %w", arg, ErrOutside)
	}
	return modfind.Pattern{Dir: dir, Below: below}, nil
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

// releaseDir returns the directory whose tags are the releases of the chosen modules.
func (s *Source) releaseDir(ctx context.Context, opts Options) (string, error) {
	patterns, err := s.patterns(ctx, opts, s)
	if err != nil {
		return "", err
	}
	dir := patterns[0].Dir
	if opts.Workspace {
		return cmp.Or(modfind.Nearest(dir, "go.work", s.tree.FS), "."), nil
	}
	for _, p := range patterns {
		dir = commonDir(dir, p.Dir)
	}
	return dir, nil
}

// prefetch saves a remote repository a request for each file.
func prefetch(ctx context.Context, sources []*Source, patterns []modfind.Pattern, opts Options) {
	var files []string
	for _, p := range patterns {
		files = append(files, moduleFiles(p.Dir, opts)...)
	}
	commits := map[*Repository][]string{}
	for _, s := range sources {
		if s.Commit != "" {
			commits[s.repo] = append(commits[s.repo], s.Commit)
		}
	}
	for repo, ids := range commits {
		repo.git.Prefetch(ctx, ids, files)
	}
}

func moduleFiles(dir string, opts Options) []string {
	if opts.resolvedScope() != moddiff.ScopeAll {
		return []string{path.Join(dir, "go.mod")}
	}
	return []string{path.Join(dir, "go.mod"), path.Join(dir, "go.sum")}
}
