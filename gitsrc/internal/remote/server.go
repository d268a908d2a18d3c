package remote

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/internal/web"
)

// A transport carries requests to git-upload-pack. It may call read more than once, each time
// with a reply from its start.
//
// go-git's transports take their settings from the process, and speak only version 0.
type transport interface {
	// send sends a request. The empty one asks for the advertisement.
	send(ctx context.Context, request string, read func(io.Reader) error) error
	close() error
}

// A server is a Remote across a network.
type server struct {
	settings  Settings
	transport transport

	mu      sync.Mutex
	waiting Need // the Objects that wait for their turn, and will go in one request

	turn           chan struct{} // held for a conversation; guards what follows
	advertised     *advertisement
	listed         []string // the prefixes of the references that are known
	refusedFilters []string
	refusedHashes  bool
	searched       int   // steps of search that were taken
	failed         error // a fault that outlasted its retries is not waited for twice
}

// withRefs calls f in its turn, with the server's branches and tags known.
func (s *server) withRefs(ctx context.Context, f func() error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.advertised == nil {
		err := s.send(ctx, "", func(r io.Reader) (err error) {
			s.advertised, err = readAdvertisement(r)
			return err
		})
		if err != nil {
			s.advertised = nil
			return err
		}
	}
	if err := s.list(ctx, "HEAD", "refs/heads/", "refs/tags/"); err != nil {
		return err
	}
	return f()
}

// list makes sure that the references with some prefixes are known. The first stands for all.
func (s *server) list(ctx context.Context, prefixes ...string) error {
	a := s.advertised
	if !a.version2 || slices.ContainsFunc(s.listed, func(known string) bool { return strings.HasPrefix(prefixes[0], known) }) {
		return nil
	}
	err := s.send(ctx, a.listRequest(prefixes), a.readList)
	if err == nil {
		s.listed = append(s.listed, prefixes...)
	}
	return err
}

// send repeats a request after a fault that the transport could not see.
func (s *server) send(ctx context.Context, request string, read func(io.Reader) error) error {
	if s.failed != nil {
		return s.failed
	}
	err := web.Retry(ctx, web.Sleep, func() error {
		err := s.transport.send(ctx, request, read)
		if err != nil {
			s.settings.Log.Debug("git request failed", "error", err)
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if !refused(err) {
		s.failed = err
	}
	return err
}

func refused(err error) bool {
	_, ok := errors.AsType[refusalError](err)
	return ok
}

func (s *server) Lookup(ctx context.Context, name string) (id object.ID, err error) {
	err = s.withRefs(ctx, func() error {
		err := s.list(ctx, name)
		id = s.advertised.refs[name].peeled
		return err
	})
	return id, err
}

func (s *server) Names(ctx context.Context, prefix string) (names []string, err error) {
	err = s.withRefs(ctx, func() error {
		err := s.list(ctx, prefix)
		for name := range s.advertised.refs {
			if rest, ok := strings.CutPrefix(name, prefix); ok {
				names = append(names, rest)
			}
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

func (s *server) Close() error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.failed = errors.New("the repository is closed")
	return s.transport.close()
}
