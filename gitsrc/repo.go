package gitsrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/gitsrc/internal/bounded"
	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/gitdir"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/odb"
	"github.com/moddiff/moddiff/gitsrc/internal/refs"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
)

// ErrNotRepository is in the error of [Open] when there is no repository to open.
var ErrNotRepository = gitdir.ErrNotRepository

// Options say what a [Repo] may use. The zero value reads local repositories.
type Options struct {
	// Environ is the whole environment, as from [os.Environ]. It supplies git's
	// variables, the home directory, and the PATH on which git and ssh are found.
	Environ []string
	// Offline forbids asking a clone's remote or a server.
	Offline bool
	// CacheDir, if set, caches the answers of long walks through history between runs.
	CacheDir string
	// Interactive says that there is a terminal, on which git and ssh may ask for credentials.
	Interactive bool
	// Log, if set, gets a debug line for each request.
	Log *slog.Logger
}

// A Repo is an open repository, local or remote. It is safe for concurrent use.
type Repo struct {
	opts    Options
	layout  *gitdir.Layout // nil for a remote repository
	refs    refs.Store     // nil for a remote repository
	objects *odb.Store
	config  func() (*config.Config, error)
	origin  func() *origin
	rewrite rewrites

	trees   *bounded.Cache[object.ID, object.Tree]
	commits *bounded.Cache[object.ID, object.Commit]
	tags    tagLists

	submodules submodules
}

func newRepo(opts Options) *Repo {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	return &Repo{
		opts:    opts,
		objects: odb.New(),
		trees:   bounded.New[object.ID, object.Tree](4 << 20),
		commits: bounded.New[object.ID, object.Commit](4 << 20),

		submodules: submodules{byDir: map[string]*Repo{}, byCommit: map[object.ID]*Repo{}},
	}
}

// Open opens the repository that git would use in the absolute directory dir:
// the one that GIT_DIR names, or else the nearest at or above dir.
func Open(ctx context.Context, dir string, opts Options) (*Repo, error) {
	l, err := gitdir.Discover(dir, opts.Environ)
	if err != nil {
		return nil, err
	}
	r := newRepo(opts)
	r.layout = l
	if r.refs, err = refs.Open(l, opts.Environ); err != nil {
		return nil, err
	}
	r.config = sync.OnceValues(func() (*config.Config, error) {
		return config.Load(opts.Environ, config.Repository{Files: l.ConfigFiles, GitDirs: l.GitDirNames(dir), Branch: r.branch()})
	})
	r.origin = sync.OnceValue(r.findOrigin)
	if r.rewrite, err = r.readRewrites(ctx); err != nil {
		return nil, err
	}
	for _, dir := range l.ObjectDirs {
		r.objects.AddDir(dir, l.Format)
	}
	return r, nil
}

// OpenURL opens a repository over HTTP(S), SSH or git's own protocol, or at a file URL,
// with the user's git settings. It lists the references; objects are fetched as they are read.
func OpenURL(ctx context.Context, url string, opts Options) (*Repo, error) {
	c, err := config.Load(opts.Environ, config.Repository{})
	if err != nil {
		return nil, err
	}
	r := newRepo(opts)
	o := &origin{repo: r, config: c, url: url, partial: true}
	r.origin = func() *origin { return o }
	if _, local := remote.LocalPath(c.RewriteURL(url), ""); local {
		r.opts.Offline = false
	}
	if _, err := o.Lookup(ctx, "HEAD"); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read the repository: %w", err), r.Close())
	}
	return r, nil
}

// IsURL reports whether git takes s for a URL and not for a path:
// "scheme://host/path", or "user@host:path" as for scp.
func IsURL(s string) bool { return remote.IsURL(s) }

// Close releases the repository's files and connections, and drops what was fetched.
func (r *Repo) Close() error {
	return errors.Join(r.origin().close(), r.submodules.close(), r.objects.Close())
}

// WorkTree returns the absolute root of the working tree, with
// symbolic links resolved, or "" for a bare or remote repository.
func (r *Repo) WorkTree() string {
	if r.layout == nil {
		return ""
	}
	return r.layout.WorkTree
}

// RemoteURL returns the address of the repository's remote without credentials, or "" if it has none.
// Of several remotes it takes the one that a partial clone came from,
// or else origin, or else the current branch's, or else the first.
func (r *Repo) RemoteURL() string {
	o := r.origin()
	// An alias such as "gh:owner/repo" is spelled out. A mirror does not replace the real address.
	if host, _, _ := strings.Cut(o.url, ":"); o.url != "" && !strings.Contains(o.url, "://") && !strings.Contains(host, ".") {
		return remote.Redact(o.config.RewriteURL(o.url))
	}
	return remote.Redact(o.url)
}

// branch returns the branch that is checked out, or "".
func (r *Repo) branch() string {
	if files, ok := r.refs.(refs.Files); ok {
		return files.Branch()
	}
	return ""
}
