// Package goauth finds the credentials for module proxies as GOAUTH says: see "go help goauth".
package goauth

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moddiff/moddiff/internal/goenv"
	"github.com/moddiff/moddiff/internal/netrc"
	"github.com/moddiff/moddiff/internal/web"
)

// An Auth holds the credentials of one GOAUTH setting. It is safe for concurrent use.
type Auth struct {
	env     []string
	methods []*method // the first wins among equal prefixes

	turn    chan struct{} // held while programs run, so that one answer serves all who wait
	started atomic.Bool
	mu      sync.Mutex // guards the methods' results
}

// A method is one entry of GOAUTH. With neither field set, it is netrc.
type method struct {
	gitDir  string
	command []string

	logins netrc.Logins
	known  map[string]credential // by a URL's prefix, without the scheme
	err    error                 // of the last run
	failed map[string]time.Time  // when it last failed for a host
}

type credential struct {
	header http.Header
	asked  bool // it was given for a URL that was refused
}

// New parses a value of GOAUTH. It runs nothing. An error never quotes the value, which may hold a secret.
func New(setting string, env []string) (*Auth, error) {
	a := &Auth{env: env, turn: make(chan struct{}, 1)}
	if setting == "" {
		setting = "netrc"
	}
	entries := strings.Split(setting, ";")
	for _, entry := range entries {
		m := &method{known: map[string]credential{}, failed: map[string]time.Time{}}
		switch words := strings.Fields(entry); {
		case len(words) == 0:
			return nil, errors.New("it has an empty entry")
		case words[0] == "off" && len(entries) > 1:
			return nil, errors.New("off cannot be combined with other entries")
		case words[0] == "off":
			continue
		case words[0] == "netrc":
			m.logins = netrc.Read(env)
		case words[0] == "git":
			m.gitDir = words[len(words)-1]
			if info, err := os.Stat(m.gitDir); len(words) != 2 || !filepath.IsAbs(m.gitDir) || err != nil || !info.IsDir() {
				return nil, errors.New("git must be followed by the absolute path of a directory")
			}
		default:
			m.command = goenv.SplitQuoted(entry)
		}
		a.methods = append(a.methods, m)
	}
	return a, nil
}

// Do calls send with the headers for an HTTPS URL, which may be none. After a 4xx
// it asks the programs about that URL, and sends once more if that changes the headers.
func (a *Auth) Do(ctx context.Context, u *url.URL, send func(http.Header) (*web.Response, error)) (*web.Response, error) {
	if !a.started.Load() {
		if err := a.ask(ctx, nil, nil, a.started.Load); err != nil {
			return nil, err
		}
	}
	sent := a.lookup(u)
	resp, err := send(sent.header.Clone())
	if err != nil || resp.Status/100 != 4 || resp.Status == http.StatusTooManyRequests {
		return resp, err
	}
	changed := func() bool { return !maps.EqualFunc(a.lookup(u).header, sent.header, slices.Equal) }
	// A proxy that lacks most modules must not cost a run of each program for each of them.
	absent := resp.Status == http.StatusNotFound || resp.Status == http.StatusGone
	if err := a.ask(ctx, u, resp, func() bool { return changed() || absent && a.lookup(u).asked }); err != nil {
		return nil, err
	}
	if !changed() {
		return resp, nil
	}
	return send(a.lookup(u).header.Clone())
}

// Err says why a program gave no credentials when it last ran, if one failed.
func (a *Auth) Err() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, m := range a.methods {
		if m.err != nil {
			return fmt.Errorf("GOAUTH: %w", m.err)
		}
	}
	return nil
}

// ask runs the programs, about u if it is not nil, unless needless says so when their turn has come.
func (a *Auth) ask(ctx context.Context, u *url.URL, refusal *web.Response, needless func() bool) error {
	since := time.Now()
	host := ""
	if u != nil {
		host = u.Host
	}
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if needless() {
		return nil
	}
	for _, m := range a.methods {
		// A failure, too, serves all who waited for it.
		if errors.Is(m.err, errTimeout) || m.failed[host].After(since) {
			continue
		}
		headers, err := m.run(ctx, a.env, u, refusal)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		a.mu.Lock()
		m.err = err
		if err != nil {
			m.failed[host] = time.Now()
		}
		for prefix, header := range headers {
			m.known[trim(prefix)] = credential{header, u != nil}
		}
		a.mu.Unlock()
	}
	a.started.Store(true)
	return nil
}

// lookup returns the credential of the longest prefix of u that ends at a slash.
func (a *Auth) lookup(u *url.URL) credential {
	a.mu.Lock()
	defer a.mu.Unlock()
	for prefix := u.Host + u.EscapedPath(); prefix != ""; prefix = prefix[:max(strings.LastIndexByte(prefix, '/'), 0)] {
		for _, m := range a.methods {
			if c := m.known[prefix]; len(c.header) > 0 {
				return c
			}
			if user := m.logins[strings.ToLower(prefix)]; user != nil {
				return credential{header: Basic(user)}
			}
		}
	}
	for _, m := range a.methods {
		if user := m.logins.For(u); user != nil { // by the host without its port
			return credential{header: Basic(user)}
		}
	}
	return credential{}
}

func trim(prefix string) string {
	prefix, _, _ = strings.Cut(prefix, "?")
	return strings.TrimSuffix(strings.TrimPrefix(prefix, "https://"), "/")
}

// Basic returns the header that logs a user in.
func Basic(user *url.Userinfo) http.Header {
	password, _ := user.Password()
	req := http.Request{Header: http.Header{}}
	req.SetBasicAuth(user.Username(), password)
	return req.Header
}
