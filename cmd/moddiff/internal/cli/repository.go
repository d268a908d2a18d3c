package cli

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
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// workingTreeName names the revision that has no other name.
const workingTreeName = "working tree"

// A location is where in the repository the user stands. Both directories are
// slash-separated, from the root.
type location struct {
	start      string // the search for the nearest module begins here
	relativeTo string // and --module is relative to this
	remote     bool   // the repository is a URL
}

// typed returns a directory as --module takes it.
func (l location) typed(dir string) string {
	rel, _ := filepath.Rel(filepath.FromSlash(l.relativeTo), filepath.FromSlash(dir)) // both are below one root
	return filepath.ToSlash(rel)
}

// A revision is one end of a range.
type revision struct {
	report.Revision
	tree   *moddiff.Tree
	doubts []moddiff.Warning // about taking it as the previous release
}

func (r *revision) isWorkingTree() bool { return r.Commit == "" && !r.tree.Published }

// openRepository sets a.repo and a.base, once.
func (a *app) openRepository(ctx context.Context) error {
	if a.repo != nil {
		return nil
	}
	stdin, _ := a.Stdin.(*os.File)
	opts := gitsrc.Options{
		Environ: a.Environ, Offline: a.flags.offline, CacheDir: a.cacheDir(), Log: a.log,
		Interactive: stdin != nil && isTerminal(stdin) && isTerminal(a.Stderr),
	}
	if a.flags.repository != "" {
		// In a git hook these name the hook's repository, and not the one that was asked for.
		opts.Environ = slices.DeleteFunc(slices.Clone(a.Environ), func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
		})
	}
	a.base = location{start: ".", relativeTo: "."}
	var err error
	if url, ok := a.repositoryURL(); ok {
		a.base.remote = true
		a.repo, err = gitsrc.OpenURL(ctx, url, opts)
		return err
	}

	dir := a.path(a.flags.repository)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not a git repository: there is no such directory\nGive --repository a path, a URL or github.com/owner/repo.", dir)
	}
	a.repo, err = gitsrc.Open(ctx, dir, opts)
	if errors.Is(err, gitsrc.ErrNotRepository) {
		return fmt.Errorf("%w\nRun moddiff in a repository, name one with --repository, or compare published versions: moddiff PATH@VERSION VERSION.", err)
	}
	if err != nil {
		return err
	}
	if inside, ok := a.inWorkTree(dir); ok {
		a.base.start = inside
		if a.flags.repository == "" {
			a.base.relativeTo = inside
		}
	}
	return nil
}

// repositoryURL returns --repository as a URL, unless it names a local directory.
func (a *app) repositoryURL() (string, bool) {
	name := a.flags.repository
	if name == "" {
		return "", false
	}
	if _, err := os.Stat(a.path(name)); err == nil {
		return "", false
	}
	if gitsrc.IsURL(name) {
		return name, true
	}
	host, rest, _ := strings.Cut(name, "/")
	return "https://" + name, strings.Contains(host, ".") && !strings.HasPrefix(host, ".") && strings.Contains(rest, "/")
}

// inWorkTree returns an absolute directory's name from the working tree's root.
func (a *app) inWorkTree(dir string) (string, bool) {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	rel, err := filepath.Rel(a.repo.WorkTree(), dir)
	if a.repo.WorkTree() == "" || err != nil || !filepath.IsLocal(rel) {
		return "", false
	}
	return filepath.ToSlash(rel), true
}

// revision resolves a name in the open repository. The empty name is the
// working tree, or HEAD where there is none.
func (a *app) revision(ctx context.Context, name string) (*revision, error) {
	if name == "" && a.repo.WorkTree() != "" {
		return a.workingTree(ctx)
	}
	if name == "" {
		name = "HEAD"
	}
	commit, err := a.repo.Resolve(ctx, name)
	if unknown, ok := errors.AsType[*gitsrc.UnknownRevisionError](err); ok {
		if advice := a.suggestRevision(ctx, unknown); advice != "" {
			err = fmt.Errorf("%w\n%s", err, advice)
		}
	}
	if err != nil {
		return nil, err
	}
	return a.commitRevision(ctx, name, commit), nil
}

func (a *app) commitRevision(ctx context.Context, name, commit string) *revision {
	return &revision{Revision: report.Revision{Name: name, Commit: commit}, tree: &moddiff.Tree{Name: name, FS: a.repo.FS(ctx, commit)}}
}

func (a *app) workingTree(ctx context.Context) (*revision, error) {
	fsys, err := a.repo.WorkTreeFS(ctx)
	if err != nil {
		return nil, err
	}
	// On disk, the go command follows a replacement wherever it leads, and so do we.
	outside := func(dir string) fs.FS {
		if dir = filepath.FromSlash(dir); !filepath.IsAbs(dir) {
			dir = filepath.Join(a.repo.WorkTree(), dir)
		}
		return os.DirFS(dir)
	}
	leaves := func(dir string) bool {
		_, inside := a.inWorkTree(filepath.Join(a.repo.WorkTree(), filepath.FromSlash(dir)))
		return !inside
	}
	tree := &moddiff.Tree{Name: workingTreeName, FS: fsys, Outside: outside, Leaves: leaves}
	return &revision{Revision: report.Revision{Name: workingTreeName}, tree: tree}, nil
}

// head returns the commit that a revision is, or that the working tree is based on.
func (a *app) head(ctx context.Context, rev *revision) (string, error) {
	if rev.Commit != "" {
		return rev.Commit, nil
	}
	return a.repo.Resolve(ctx, "HEAD")
}
