package compare

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/memo"
	"github.com/moddiff/moddiff/internal/web"
)

// A Repository is a git repository, opened when it is first needed.
type Repository struct {
	// Name is what a report calls it. It starts as its location, without credentials.
	Name string

	engine   *Engine
	location string
	opening  memo.Map[struct{}, *gitsrc.Repo]
	tags     memo.Map[string, *Source] // so that the ranges on both sides of a release share its build lists
	siblings siblings

	// Git sets these. The directories are slash-separated, from the root.
	git        *gitsrc.Repo
	start      string // the search for the nearest module begins here
	relativeTo string // and Options.Modules are relative to this
}

// Repository returns the repository at a path or a URL. [Options.Modules] start at
// its root. For "" it is the one that git would use in [Config.Dir], and they start there.
func (e *Engine) Repository(location string) *Repository {
	return &Repository{Name: web.Redact(location), engine: e, location: location, start: ".", relativeTo: "."}
}

// Git opens the repository, once. [Engine.Close] closes it.
func (r *Repository) Git(ctx context.Context) (*gitsrc.Repo, error) {
	return r.opening.Get(ctx, struct{}{}, func() (*gitsrc.Repo, error) {
		err := r.open(ctx)
		if err == nil {
			r.engine.opened.Store(r, true)
		}
		return r.git, err
	})
}

func (r *Repository) gitOptions() gitsrc.Options {
	c := r.engine.config
	opts := gitsrc.Options{
		Environ:     c.Environ,
		Offline:     c.Offline,
		CacheDir:    c.CacheDir,
		Log:         c.Log,
		Interactive: c.Interactive,
	}
	if r.location != "" {
		// In a git hook these name the hook's repository, and not the one that was asked for.
		opts.Environ = slices.DeleteFunc(slices.Clone(c.Environ), func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
		})
	}
	return opts
}

func (r *Repository) open(ctx context.Context) (err error) {
	opts := r.gitOptions()
	if gitsrc.IsURL(r.location) {
		r.git, err = gitsrc.OpenURL(ctx, r.location, opts)
		return err
	}
	dir, err := r.engine.abs(r.location)
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is %w: there is no such directory", dir, gitsrc.ErrNotRepository)
	}
	r.git, err = gitsrc.Open(ctx, dir, opts)
	if err != nil {
		return err
	}
	if inside, ok := r.inWorkTree(dir); ok {
		r.start = inside
		if r.location == "" {
			r.relativeTo = inside
		}
	}
	return nil
}

// inWorkTree returns an absolute directory's name from the working tree's root.
func (r *Repository) inWorkTree(dir string) (string, bool) {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	rel, err := filepath.Rel(r.git.WorkTree(), dir)
	return filepath.ToSlash(rel), r.git.WorkTree() != "" && err == nil && filepath.IsLocal(rel)
}
