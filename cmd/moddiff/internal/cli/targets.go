package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/layout"
)

// ends returns the revisions of a span, whose from is nil for a single one.
func (s span) ends() []*revision {
	if s.from == nil {
		return []*revision{s.to}
	}
	return []*revision{s.from, s.to}
}

// patterns returns what --module asks for, or else the nearest module.
func (a *app) patterns(ctx context.Context, s span) ([]layout.Pattern, error) {
	if s.to.tree.Published {
		return []layout.Pattern{{Dir: "."}}, nil
	}
	if len(a.flags.modules) == 0 {
		dir, err := a.nearestModule(ctx, s)
		return []layout.Pattern{{Dir: dir}}, err
	}
	var patterns []layout.Pattern
	for _, arg := range a.flags.modules {
		dir, below := filepath.ToSlash(arg), false
		if path.Base(dir) == "..." {
			dir, below = path.Dir(dir), true
		} else if base := path.Base(dir); base == "go.mod" || base == "go.work" {
			dir = path.Dir(dir)
		}
		inside := true
		if filepath.IsAbs(arg) {
			dir, inside = a.inWorkTree(filepath.FromSlash(dir))
		} else {
			dir = path.Join(a.base.relativeTo, dir)
		}
		if !inside || !fs.ValidPath(dir) {
			return nil, fmt.Errorf("--module %s is outside the repository\nName a directory in it, or another repository with --repository.", arg)
		}
		patterns = append(patterns, layout.Pattern{Dir: dir, Below: below})
	}
	return patterns, nil
}

// nearestModule also looks at the working tree: a user who stands in a new
// module does not mean the one above it.
func (a *app) nearestModule(ctx context.Context, s span) (string, error) {
	if a.base.start == "." {
		return ".", nil
	}
	here, err := a.revision(ctx, "")
	if err != nil {
		return "", err
	}
	trees := []fs.FS{here.tree.FS}
	for _, rev := range s.ends() {
		trees = append(trees, rev.tree.FS)
	}
	return cmp.Or(layout.Nearest(a.base.start, "go.mod", trees...), a.base.start), nil
}

// releaseDir returns the directory whose tags are the releases of the chosen modules.
func (a *app) releaseDir(ctx context.Context, to *revision) (string, error) {
	patterns, err := a.patterns(ctx, span{to: to})
	if err != nil {
		return "", err
	}
	if a.flags.workspace {
		return cmp.Or(layout.Nearest(patterns[0].Dir, "go.work", to.tree.FS), "."), nil
	}
	dir := patterns[0].Dir
	for _, p := range patterns {
		for dir != "." && p.Dir != dir && !strings.HasPrefix(p.Dir, dir+"/") {
			dir = path.Dir(dir)
		}
	}
	return dir, nil
}

// targets returns the modules or workspaces to compare, with their place at each end.
func (a *app) targets(ctx context.Context, s span) ([]layout.Pair, error) {
	patterns, err := a.patterns(ctx, s)
	if err != nil {
		return nil, err
	}
	a.prefetch(ctx, s, patterns)
	from, to := layout.End{}, layout.End{Name: s.to.Name, FS: s.to.tree.FS}
	if s.from != nil {
		from = layout.End{Name: s.from.Name, FS: s.from.tree.FS}
	}
	find := layout.Modules
	if a.flags.workspace {
		find = layout.Workspaces
	}
	pairs, err := find(from, to, patterns)
	if none, ok := errors.AsType[*layout.NoMatchError](err); ok {
		return nil, &noModuleError{a, s, none.Pattern}
	}
	return pairs, err
}

// prefetch spares a remote repository a request for each file.
func (a *app) prefetch(ctx context.Context, s span, patterns []layout.Pattern) {
	var commits, files []string
	for _, rev := range s.ends() {
		if rev.Commit != "" {
			commits = append(commits, rev.Commit)
		}
	}
	for _, p := range patterns {
		files = append(files, a.moduleFiles(p.Dir)...)
	}
	if len(commits) > 0 {
		a.repo.Prefetch(ctx, commits, files)
	}
}

func (a *app) moduleFiles(dir string) []string {
	files := []string{path.Join(dir, "go.mod")}
	if a.flags.scope == "all" {
		files = append(files, path.Join(dir, "go.sum"))
	}
	return files
}

// A noModuleError reports that neither end of a range has what was asked for.
type noModuleError struct {
	app     *app
	span    span
	pattern layout.Pattern
}

func (e *noModuleError) Error() string {
	var names []string
	for _, rev := range e.span.ends() {
		names = append(names, rev.Name)
	}
	file, where := "go.mod", e.pattern.Dir
	if where == "." {
		where = "the repository's root"
	}
	if e.app.flags.workspace {
		file, where = "go.work", where+" or above it"
	} else if e.pattern.Below {
		where += " or below it"
	}
	return fmt.Sprintf("no %s in %s, at %s", file, where, strings.Join(slices.Compact(names), " or "))
}

// wayOut lists the modules that do exist.
func (e *noModuleError) wayOut() string {
	if e.app.flags.workspace {
		return "Leave out --workspace."
	}
	var dirs []string
	for _, rev := range e.span.ends() {
		found, err := layout.Below(rev.tree.FS, ".")
		if err != nil {
			return "Name a module's directory with --module. The modules cannot be listed: " + err.Error()
		}
		for _, m := range found {
			dirs = append(dirs, e.app.base.typed(m.Dir))
		}
	}
	slices.Sort(dirs)
	const most = 30
	switch dirs = slices.Compact(dirs); {
	case len(dirs) == 0:
		return "The repository has no Go module there. Choose other revisions."
	case len(dirs) > most:
		dirs = append(dirs[:most], fmt.Sprintf("and %d more", len(dirs)-most))
	}
	return "These directories have one:\n  " + strings.Join(dirs, "\n  ") + "\nChoose with --module DIR, or take all with --module ./..."
}
