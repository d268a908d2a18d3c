package compare

import (
	"cmp"
	"context"
	"errors"
	"path"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/moddiff"
)

// Modules returns the paths of a source's modules, by their directories as [Options.Modules] takes them.
func (s *Source) Modules() (map[string]string, error) {
	found, err := modfind.Below(s.end().FS, ".")
	modules := map[string]string{}
	for _, m := range found {
		modules[s.layout().asOption(m.Dir)] = m.Path
	}
	return modules, err
}

// findModules returns the modules or workspaces to compare, with their place on each side. from may be nil.
func findModules(ctx context.Context, from, to *Source, opts Options) ([]modfind.Pair, error) {
	search := moduleSearch{from: from, to: to, leader: to, opts: opts}
	if from != nil && from.layout().precedence() > to.layout().precedence() {
		search.leader = from
	}
	return search.leader.layout().find(ctx, search)
}

// A moduleSearch asks for the modules of one or two sources.
type moduleSearch struct {
	from, to *Source // from may be nil
	leader   *Source // the one of the two whose layout pairs the modules
	opts     Options
}

// other returns the source that is not the leader, or nil.
func (s moduleSearch) other() *Source {
	if s.leader == s.to {
		return s.from
	}
	return s.to
}

// pair returns the one pair of a place in the leader and a place in the other source.
func (s moduleSearch) pair(ours, theirs modfind.Place) []modfind.Pair {
	if s.leader == s.to {
		return []modfind.Pair{{From: theirs, To: ours}}
	}
	return []modfind.Pair{{From: ours, To: theirs}}
}

// matchPatterns reads the options' directories as one of the sources has them.
func (s moduleSearch) matchPatterns(ctx context.Context, reader *Source) ([]modfind.Pair, error) {
	from, to, opts := s.from, s.to, s.opts
	sources := []*Source{to}
	if from != nil {
		sources = []*Source{from, to}
	}
	patterns, err := reader.layout().patterns(ctx, opts, sources)
	if err != nil {
		return nil, err
	}
	prefetch(ctx, sources, patterns, opts)
	find := modfind.Modules
	if opts.Workspace {
		find = modfind.Workspaces
	}
	pairs, err := find(from.end(), to.end(), patterns)
	if none, ok := errors.AsType[*modfind.NoMatchError](err); ok {
		return nil, &NoModuleError{sources, describeSought(none.Pattern, opts.Workspace)}
	}
	if err != nil || len(opts.Skip) == 0 {
		return pairs, err
	}
	return reader.skip(pairs, patterns, opts)
}

// describeSought says which file a pattern asks for, and where.
func describeSought(p modfind.Pattern, workspace bool) string {
	where := p.Dir
	if where == "." {
		where = "the repository's root"
	}
	switch {
	case workspace:
		return "go.work in " + where + " or above it"
	case p.Below:
		return "go.mod in " + where + " or below it"
	}
	return "go.mod in " + where
}

// releaseDir returns the directory whose tags are the releases of the chosen modules.
func (s *Source) releaseDir(ctx context.Context, opts Options) (string, error) {
	patterns, err := s.layout().patterns(ctx, opts, []*Source{s})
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
			repo := s.repository()
			commits[repo] = append(commits[repo], s.Commit)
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
