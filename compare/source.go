package compare

import (
	"cmp"
	"context"
	"path/filepath"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/program"
	"github.com/moddiff/moddiff/internal/memo"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A Source yields build lists. It fetches files under the context that it was made with.
type Source struct {
	report.Revision

	tree     *moddiff.Tree // its files
	repo     *Repository   // its history, or nil: it is then one module, at the root of tree
	workTree bool
	base     string           // of a go.mod or directory that was named by its path: its place in tree
	program  *program.Program // of a compiled program, whose tree is empty
	lists    memo.Map[listKey, *moddiff.BuildList]

	published module.Version // zero unless it is a published version
	graphs    memo.Map[string, *imports.Graph]
}

// IsWorkTree reports whether the source is a repository's working tree.
func (s *Source) IsWorkTree() bool { return s.workTree }

// Source returns the revision of that name. "" is the working tree, or HEAD where
// there is none. PATH@VERSION is a published version, and a name that starts with ./
// or ../, or is absolute, is for [Engine.File]. Those need no repository.
func (r *Repository) Source(ctx context.Context, name string) (*Source, error) {
	if pathname.IsPath(name) {
		return r.engine.File(name)
	}
	if r.isPublished(ctx, name) {
		return r.engine.published(ctx, name)
	}
	return r.revision(ctx, name)
}

func (r *Repository) revision(ctx context.Context, name string) (*Source, error) {
	git, err := r.Git(ctx)
	if err != nil {
		return nil, err
	}
	if name == "" && git.WorkTree() != "" {
		return r.workingTree(ctx)
	}
	name = cmp.Or(name, "HEAD")
	commit, err := git.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.named(ctx, name, commit), nil
}

// Commit returns the source of a full hash that [Repository.Git] gave.
func (r *Repository) Commit(ctx context.Context, id string) *Source {
	return r.named(ctx, text.Hash(id), id)
}

func (r *Repository) named(ctx context.Context, name, commit string) *Source {
	return &Source{Revision: report.Revision{Name: name, Commit: commit}, repo: r, tree: &moddiff.Tree{Name: name, FS: r.git.FS(ctx, commit)}}
}

// tag returns the one source of a tag. Calls share it, so only Close ends its fetches.
func (r *Repository) tag(ctx context.Context, tag string) (*Source, error) {
	return r.tags.Get(ctx, tag, func() (*Source, error) {
		commit, err := r.git.Resolve(ctx, "refs/tags/"+tag)
		if err != nil {
			return nil, err
		}
		return r.named(r.engine.ctx, tag, commit), nil
	})
}

func (r *Repository) workingTree(ctx context.Context) (*Source, error) {
	fsys, err := r.git.WorkTreeFS(ctx)
	if err != nil {
		return nil, err
	}
	leaves := func(dir string) bool {
		_, inside := r.inWorkTree(filepath.Join(r.git.WorkTree(), filepath.FromSlash(dir)))
		return !inside
	}
	tree := &moddiff.Tree{Name: "working tree", FS: fsys, Outside: outsideOf(r.git.WorkTree()), Leaves: leaves}
	return &Source{Revision: report.Revision{Name: tree.Name}, repo: r, tree: tree, workTree: true}, nil
}

// head returns the commit that a revision is, or that the working tree is based on.
func (s *Source) head(ctx context.Context) (string, error) {
	if s.workTree {
		return s.repo.git.Resolve(ctx, "HEAD")
	}
	return s.Commit, nil
}
