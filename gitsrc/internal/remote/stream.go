package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/moddiff/moddiff/internal/web"
)

// A conn is a running git-upload-pack.
type conn struct {
	io.Reader
	io.Writer
	// end stops it, and returns what it said went wrong, if anything. It may be called at any time, repeatedly.
	end func() error
}

// A streamTransport speaks git's protocol over SSH or plain TCP. One connection
// serves any number of requests in version 2, and one in version 0.
type streamTransport struct {
	settings Settings
	dial     func(context.Context) (*conn, error)
	conn     *conn
	replies  *bufio.Reader
	progress func() // of the current request
}

func (t *streamTransport) send(ctx context.Context, request string, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := faultError{fmt.Errorf("stalled: no progress for %v", t.settings.stall)}
	watchdog := time.AfterFunc(t.settings.stall, func() { cancel(stalled) })
	defer watchdog.Stop()
	t.progress = func() { watchdog.Reset(t.settings.stall) }

	fresh := t.conn == nil
	if fresh {
		if t.settings.Interactive {
			watchdog.Stop() // until the first byte, someone may be typing a passphrase
		}
		c, err := t.dial(ctx)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		t.conn = c
		t.replies = bufio.NewReader(t)
	}
	c := t.conn
	stop := context.AfterFunc(ctx, func() { _ = c.end() })
	err := t.exchange(request, fresh, read)
	if stop() && err == nil && (request == "" || strings.Contains(request, "command=")) {
		return nil
	}
	t.conn = nil
	said := c.end()
	_, isFault := errors.AsType[faultError](err)
	switch {
	case !isFault:
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case said != nil && request == "" && !isHangUp(said):
		return said // a host key, a login or a path that is wrong stays so
	case said != nil:
		return faultError{said}
	}
	return err
}

// isHangUp reports whether ssh says that the connection was cut, and not that it was refused.
func isHangUp(said error) bool {
	return strings.Contains(said.Error(), "reset by") || strings.Contains(said.Error(), "closed by")
}

func (t *streamTransport) exchange(request string, fresh bool, read func(io.Reader) error) error {
	if fresh && request != "" {
		advertisement := &packets{r: t.replies, limit: web.MaxBody}
		if err := advertisement.each(func(string) error { return nil }); err != nil {
			return err
		}
	}
	if request != "" {
		_, _ = io.WriteString(t.conn, request) // if the server stopped reading, its reply says why
	}
	return read(t.replies)
}

func (t *streamTransport) close() error {
	if t.conn != nil {
		_, _ = t.conn.Write(pktline.FlushPkt) // says goodbye; no answer depends on it
		_ = t.conn.end()
		t.conn = nil
	}
	return nil
}

// Read reports the progress of the connection, and its breaking as a temporary fault.
func (t *streamTransport) Read(p []byte) (int, error) {
	n, err := t.conn.Read(p)
	t.progress()
	if err != nil && !errors.Is(err, io.EOF) {
		err = faultError{err}
	}
	return n, err
}

func daemonDialer(u *url.URL, s Settings) func(context.Context) (*conn, error) {
	return func(ctx context.Context) (*conn, error) {
		c, err := dialTCP(ctx, u, "9418", s)
		if err != nil {
			return nil, err
		}
		hello := "git-upload-pack " + u.Path + "\x00host=" + u.Host + "\x00"
		if protocol := s.protocol(); protocol != "" {
			hello += "\x00" + protocol + "\x00"
		}
		if err := pktline.NewEncoder(c).EncodeString(hello); err != nil {
			return nil, errors.Join(err, c.Close())
		}
		return &conn{c, c, sync.OnceValue(c.Close)}, nil
	}
}

func dialTCP(ctx context.Context, u *url.URL, defaultPort string, s Settings) (net.Conn, error) {
	return (&net.Dialer{Timeout: s.stall}).DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort)))
}
