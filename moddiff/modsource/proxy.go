package modsource

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/internal/goauth"
)

// deadline is for one small file with its retries, however steadily it comes. A zip has none.
const deadline = 5 * time.Minute

var (
	errDeadline = errors.New("timed out: the reply was not complete after 5 minutes")
	errOffline  = errors.New("not asked while offline")
	errUnframed = errors.New("the reply has no length, and may be cut short")
)

// A proxy is one URL of GOPROXY.
type proxy struct {
	name       string        // for messages: the host alone, since the path may hold a token
	dir        string        // of a file:// proxy
	url        *url.URL      // of any other, without its user
	secretPath string        // the path of the URL as it was set
	user       *url.Userinfo // from the URL
	auth       *goauth.Auth  // nil unless url is HTTPS
	anyFailure bool          // it is followed by "|"
	down       atomic.Bool   // it has failed through all retries, and not answered since
}

// below returns the proxy whose files are those in a directory of p.
func (p *proxy) below(dir string) *proxy {
	sub := &proxy{name: p.name, user: p.user, auth: p.auth, secretPath: p.secretPath}
	if p.dir != "" {
		sub.dir = filepath.Join(p.dir, filepath.FromSlash(dir))
	} else {
		sub.url = p.url.JoinPath(dir)
	}
	return sub
}

// A request is for one file of a proxy.
type request struct {
	file  string
	limit int64
	check func([]byte) (proven bool, err error) // proven: certainly whole

	endsLine bool // a whole file is expected to end with a newline
}

type reply struct {
	data     []byte // never nil
	origin   string // who sent it
	doubtful bool   // nothing shows that it is whole, so it must not be cached
}

// get asks a proxy for a file that is needed. If a prefetch has failed there,
// earlier is its error, and it counts as the first attempt.
func (s *Source) get(ctx context.Context, p *proxy, req request, earlier error) (reply, error) {
	if p.dir != "" {
		return p.read(ctx, req)
	}
	if s.cfg.Offline {
		return reply{}, errOffline
	}
	// While a proxy before "|" is down, each file would pay for all the retries.
	policy := web.Policy{Limit: req.limit, Once: p.anyFailure && p.down.Load()}
	if _, large := errors.AsType[*web.TooLargeError](earlier); earlier != nil && !large {
		if final(earlier) {
			return reply{}, earlier
		}
		policy.Spent = 1
	}
	if refusal, ok := errors.AsType[*statusError](earlier); ok {
		select {
		case <-time.After(time.Until(refusal.notBefore)):
		case <-ctx.Done():
		}
	}

	if err := s.slots.Acquire(ctx, 1); err != nil {
		return reply{}, err
	}
	s.startPrefetches(true)
	got, err := s.exchange(ctx, p, req, policy)
	s.slots.Release(1)
	s.startPrefetches(false)
	if ctx.Err() == nil {
		p.down.Store(err != nil && !final(err))
	}
	return got, err
}

// final reports whether err is a proxy's last word on a file.
func final(err error) bool {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return !web.Retryable(refusal.status)
	}
	return web.Permanent(err) || errors.Is(err, errDeadline)
}

// exchange makes one HTTP request, with its retries. The caller holds a slot.
//
// Two kinds of reply are accepted only when they come twice: one that differs
// from go.sum, and one that has neither a hash nor a length to show it whole.
func (s *Source) exchange(ctx context.Context, p *proxy, req request, policy web.Policy) (reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.deadline, errDeadline)
	defer cancel()
	var got reply
	var verdict error
	policy.Check = func(resp *web.Response) error {
		repeated := got.data != nil && bytes.Equal(got.data, resp.Body)
		proven, err := req.check(resp.Body)
		got = reply{data: resp.Body, doubtful: resp.Unframed && !proven}
		_, mismatch := errors.AsType[*moddiff.ChecksumError](err)
		midLine := got.doubtful && req.endsLine && !bytes.HasSuffix(got.data, []byte("\n"))
		switch {
		case mismatch && repeated && !resp.Unframed:
			verdict, err = err, nil
		case midLine && (err == nil || mismatch), err == nil && got.doubtful && !repeated:
			err = errUnframed
		}
		return err
	}
	_, err := p.send(ctx, req.file, func(r *http.Request) (*web.Response, error) { return s.client.DoWith(r, policy) })
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errDeadline):
		return reply{}, errDeadline
	case err != nil:
		return reply{}, err
	case verdict != nil:
		return reply{}, verdict
	}
	return got, nil
}

func (p *proxy) read(ctx context.Context, req request) (reply, error) {
	data, err := web.ReadFileContext(ctx, filepath.Join(p.dir, filepath.FromSlash(req.file)), req.limit)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = &fs.PathError{Op: "read", Path: req.file, Err: e.Err}
	}
	if err != nil {
		return reply{}, err
	}
	_, err = req.check(data)
	return reply{data: data}, err
}
