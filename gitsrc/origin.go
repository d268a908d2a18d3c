package gitsrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
)

var (
	errOffline  = errors.New("nothing is fetched offline")
	errNoRemote = errors.New("there is no remote to fetch from")
)

// An origin is the remote that has what the repository lacks: the clone's own,
// or the whole of a remote repository. Its errors begin with its address.
type origin struct {
	repo      *Repo
	config    *config.Config
	configErr error // why the settings could not be read
	name, url string

	shallow      bool
	partial      bool // a shallow or partial clone, or no clone at all
	noTags       bool // cloned with --no-tags
	singleBranch bool // other branches, and the tags on them, were not cloned

	newer atomic.Bool // a name or a commit was fetched, so the clone's own tags may be out of date

	mu     sync.Mutex
	remote remote.Remote
}

func (r *Repo) findOrigin() *origin {
	o := &origin{repo: r, shallow: r.layout.Shallow()}
	o.config, o.configErr = r.config()
	if o.configErr != nil {
		o.partial = true // unknown, so assume it: the error then appears when an object is missing
		return o
	}
	c := o.config
	names := []string{"origin", c.Get("branch." + r.branch() + ".remote")}
	for name := range c.Subsections("remote", "url") {
		names = append(names, name)
	}
	promisor := func(name string) bool {
		return c.Bool("remote."+name+".promisor", false) || name == c.Get("extensions.partialclone")
	}
	names = slices.DeleteFunc(names, func(name string) bool { return c.Get("remote."+name+".url") == "" })
	promised := slices.IndexFunc(names, promisor) // a fork that was added as origin need not have what was left out
	o.partial = o.shallow || promised >= 0
	if len(names) == 0 {
		return o
	}
	o.name = names[max(promised, 0)]
	o.url = c.All("remote." + o.name + ".url")[0]
	o.noTags = c.Get("remote."+o.name+".tagopt") == "--no-tags"
	specs := c.All("remote." + o.name + ".fetch")
	o.singleBranch = specs != nil && !slices.ContainsFunc(specs, func(spec string) bool { return strings.Contains(spec, "*") })
	return o
}

// String names the kind of repository, for errors.
func (o *origin) String() string {
	switch {
	case o.shallow:
		return "this shallow clone"
	case o.repo.layout == nil || o.url == "":
		return "the repository"
	case o.partial:
		return "this partial clone"
	}
	return "this clone"
}

// missingError reports that something is missing locally, and why it was not fetched.
func (o *origin) missingError(what string, cause error, hint string) error {
	if o.repo.layout == nil {
		return fmt.Errorf("cannot fetch %s: %w", what, cause)
	}
	return fmt.Errorf("%s is missing from %s: %w%s", what, o, cause, hint)
}

// hint returns a line that gives the git command which fetches what is missing.
func (o *origin) hint(flags, refspec string) string {
	if o.configErr != nil {
		return ""
	}
	return "\nTo get it, run: " + strings.Join(strings.Fields("git fetch "+flags+" "+cmp.Or(o.name, "URL")+" "+refspec), " ")
}

// historyHint is the hint that fetches for a shallow clone all of its history and tags.
func (o *origin) historyHint() string { return o.hint("--unshallow --tags", "") }

// active reports whether an object that is missing may just not have been fetched yet.
func (o *origin) active() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.partial || o.remote != nil
}

func (o *origin) connect() (remote.Remote, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.remote != nil {
		return o.remote, nil
	}
	r := o.repo
	s := remote.Settings{
		Store: r.objects, Config: o.config, Env: r.opts.Environ, Name: o.name,
		Interactive: r.opts.Interactive, Log: r.opts.Log,
	}
	if l := r.layout; l != nil {
		s.Dir = cmp.Or(l.WorkTree, l.GitDir)
		// git refuses another user's repository, since its settings can name programs to run.
		if l.Foreign() && !o.config.Trusts(s.Dir) {
			s.Config = o.config.WithoutLocalCommands()
		}
	}
	var err error
	o.remote, err = remote.Open(o.config.RewriteURL(o.url), s)
	return o.remote, err
}

func (o *origin) withRemote(f func(remote.Remote) error) error {
	switch {
	case o.configErr != nil:
		return o.configErr
	case o.url == "":
		return errNoRemote
	case o.repo.opts.Offline && o.repo.layout == nil:
		return fmt.Errorf("%s: %w", remote.Redact(o.url), errOffline)
	case o.repo.opts.Offline:
		return errOffline
	}
	withURL := func(err error) error { return fmt.Errorf("%s: %w", remote.Redact(o.config.RewriteURL(o.url)), err) }
	rem, err := o.connect()
	if err != nil {
		return withURL(err)
	}
	if err := f(rem); err != nil {
		return withURL(err)
	}
	return nil
}

// Lookup implements refs.Store.
func (o *origin) Lookup(ctx context.Context, name string) (id object.ID, err error) {
	err = o.withRemote(func(rem remote.Remote) (err error) {
		id, err = rem.Lookup(ctx, name)
		if id != "" {
			o.newer.Store(true)
		}
		return err
	})
	return id, err
}

// Names implements refs.Store.
func (o *origin) Names(ctx context.Context, prefix string) (names []string, err error) {
	err = o.withRemote(func(rem remote.Remote) (err error) {
		names, err = rem.Names(ctx, prefix)
		return err
	})
	return names, err
}

// fetch succeeds only if the first object of the need is then in the store.
func (o *origin) fetch(ctx context.Context, need remote.Need) error {
	return o.withRemote(func(rem remote.Remote) error {
		err := rem.Fetch(ctx, need)
		if !o.repo.objects.Has(need.IDs[0]) {
			return cmp.Or(err, remote.ErrNotServed)
		}
		if need.OfCommits() {
			o.newer.Store(true)
		}
		return nil
	})
}

func (o *origin) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.remote == nil {
		return nil
	}
	return o.remote.Close()
}
