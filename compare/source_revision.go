package compare

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A revision is the kind of a commit.
type revision struct {
	inRepository
	name   string
	commit string
	files  fs.FS
}

// revision returns the source that a name stands for in git. "" is the working tree, or HEAD where there is none.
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

// named returns the source of a commit, under the name that reports are to give it.
func (r *Repository) named(ctx context.Context, name, commit string) *Source {
	files := r.git.FS(ctx, commit)
	k := revision{inRepository: inRepository{repo: r}, name: name, commit: commit, files: files}
	s := newSource(k, &moddiff.Tree{Name: name, FS: files})
	s.Commit = commit
	return s
}

func (k revision) release() string {
	name := strings.TrimPrefix(strings.TrimPrefix(k.name, "refs/"), "tags/")
	name = name[strings.LastIndexByte(name, '@')+1:]
	version := "v" + strings.TrimLeft(path.Base(name), "vV")
	isWhole := semver.Canonical(version)+semver.Build(version) == version
	if !isWhole {
		return ""
	}
	return name
}

func (k revision) history() gitHistory                  { return k }
func (k revision) head(context.Context) (string, error) { return k.commit, nil }
func (revision) tracks(string) (bool, error)            { return true, nil }

func (k revision) lastCause(ctx context.Context) (string, error) { return k.head(ctx) }

func (k revision) workingTree(ctx context.Context, _ *Source) (*Source, error) {
	if k.repo.git.WorkTree() == "" {
		return nil, nil
	}
	return k.repo.workingTree(ctx)
}

func (revision) firstEdit(context.Context, string, string, bool) (string, error) { return "", nil }

func (k revision) movedSince(_ context.Context, older modfind.End, q modfind.Query) ([]string, error) {
	return k.repo.touched(older, modfind.End{Name: k.name, FS: k.files}, q)
}

// inRepository is the part of a kind that a revision and the working tree share.
type inRepository struct {
	plainFiles
	repo *Repository
}

func (k inRepository) repository() *Repository { return k.repo }
func (k inRepository) layout() layout          { return repositoryLayout{repo: k.repo} }

func (k inRepository) ownModules(ctx context.Context, s *Source, l *moddiff.BuildList, search ownSearch) []vulndb.OwnModule {
	return k.repo.ownModules(ctx, s, l, search)
}
