// Package remote reads references and objects from another repository, asking for as little as it can.
package remote

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/gitdir"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/odb"
	"github.com/moddiff/moddiff/gitsrc/internal/process"
	"github.com/moddiff/moddiff/gitsrc/internal/refs"
	"github.com/moddiff/moddiff/internal/web"
)

// ErrNotServed says that the remote answered, but does not have or give an object.
var ErrNotServed = errors.New("the remote does not have it")

// A Remote is another repository. It is safe for concurrent use.
// Its Lookup may give the object behind an annotated tag in place of the tag.
type Remote interface {
	refs.Store
	// Fetch brings objects into the store. The caller sees there whether they came.
	Fetch(ctx context.Context, need Need) error
	Close() error
}

// A Kind says what is likely to be read after the objects of a Need.
type Kind int

// The kinds of need.
const (
	Snapshots Kind = iota // commits, and then their files
	History               // commits, and then their ancestors
	Objects               // trees and blobs, and nothing more
	Subtrees              // trees, and then all trees below them
)

// A Need is a set of missing objects.
type Need struct {
	Kind    Kind
	IDs     []object.ID
	Commits []object.ID // that hold the trees and blobs, for a server that gives only whole commits
	Depth   int         // how many generations of History to take, or 0 for all
}

// OfCommits reports whether the objects are commits.
func (n Need) OfCommits() bool { return n.Kind == Snapshots || n.Kind == History }

// Settings are what a Remote works with.
type Settings struct {
	Store       *odb.Store
	Config      *config.Config
	Env         process.Env
	Dir         string // from which relative paths count
	Name        string // of the remote in Config, or ""
	Interactive bool
	Log         *slog.Logger

	stall time.Duration // for tests, in place of web.DefaultStall
}

// Open prepares to read the repository at an address to which insteadOf was applied. It sends nothing yet.
func Open(address string, s Settings) (Remote, error) {
	if dir, ok := LocalPath(address, s.Dir); ok {
		return openDirectory(dir, s)
	}
	u, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	s.stall = cmp.Or(s.stall, web.DefaultStall)
	var t transport
	switch u.Scheme {
	case "ssh":
		t = &streamTransport{settings: s, dial: sshDialer(u, s)}
	case "git":
		t = &streamTransport{settings: s, dial: daemonDialer(u, s)}
	default:
		if t, err = newHTTPTransport(u, s); err != nil {
			return nil, err
		}
	}
	return &server{settings: s, transport: t, turn: make(chan struct{}, 1)}, nil
}

// A directory is a remote on this machine. Its objects are read where they are.
type directory struct {
	refs.Store
	shallow bool
}

func openDirectory(dir string, s Settings) (Remote, error) {
	l, err := gitdir.At(dir)
	if errors.Is(err, gitdir.ErrNotRepository) {
		return nil, errors.New("there is no git repository") // not to be taken for the user's own
	} else if err != nil {
		return nil, err
	}
	store, err := refs.Open(l, s.Env)
	if err != nil {
		return nil, err
	}
	s.Store.AddDir(l.ObjectDirs[0], l.Format)
	return directory{store, l.Shallow()}, nil
}

func (d directory) Names(ctx context.Context, prefix string) ([]string, error) {
	if d.shallow {
		return nil, errors.New("it is itself a shallow clone, and may not have every tag")
	}
	return d.Store.Names(ctx, prefix)
}

func (directory) Fetch(context.Context, Need) error { return nil }
func (directory) Close() error                      { return nil }

// protocol returns what asks a server for version 2 of git's protocol, or "" if the user turned that off.
func (s Settings) protocol() string {
	if version := s.Config.Get("protocol.version"); version == "0" || version == "1" {
		return ""
	}
	return "version=2"
}
