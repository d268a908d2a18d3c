package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/credential"
	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/internal/web"
)

// userAgent begins as git's does, since some hosts serve only such clients.
const userAgent = "git/2.0 (moddiff)"

const maxMoves = 10

// An httpTransport speaks git's smart HTTP protocol.
type httpTransport struct {
	settings Settings
	client   *web.Client
	base     *url.URL // without the user
	header   http.Header
	given    []string // the lines of http.extraHeader that a server has had
	logins   *credential.Source
	login    credential.Login
	movedTo  *url.URL // where the last reply says that the repository is, or nil
	moves    int
}

func newHTTPTransport(u *url.URL, s Settings) (*httpTransport, error) {
	t := &httpTransport{settings: s, header: http.Header{}}
	return t, t.configure(u)
}

// configure reads the settings and the logins of the server at u.
func (t *httpTransport) configure(u *url.URL) error {
	s := t.settings
	tlsConfig, err := tlsSettings(u, s)
	if err != nil {
		return err
	}
	proxies := append(s.Config.HTTP("proxy", u), s.Config.All("remote."+s.Name+".proxy")...)
	opts := web.Options{Proxy: config.Last(proxies), TLS: tlsConfig, Stall: s.stall, Log: s.Log}
	if opts.Proxy != "" || len(proxies) == 0 { // an empty one also turns off the environment's
		opts.Environ = s.Env
	}
	t.client = web.New(opts)
	t.client.HTTP().Jar = cookieJar(u, s)
	t.client.HTTP().CheckRedirect = t.checkRedirect(t.client.HTTP().CheckRedirect)
	t.base = &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery}
	t.logins = &credential.Source{URL: u, Config: s.Config, Env: s.Env, Interactive: s.Interactive}
	t.login = credential.Login{}
	lines := config.List(s.Config.HTTP("extraheader", u))
	for _, line := range lines {
		if name, value, ok := strings.Cut(line, ":"); ok && !slices.Contains(t.given, line) {
			t.header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	t.given = append(t.given, lines...)
	return nil
}

type redirectRule = func(req *http.Request, via []*http.Request) error

// checkRedirect also stops at a redirect that moves the repository, and at one that would drop the request's body.
func (t *httpTransport) checkRedirect(allowed redirectRule) redirectRule {
	return func(req *http.Request, via []*http.Request) error {
		if err := allowed(req, via); err != nil {
			return err
		}
		if req.Method != via[0].Method {
			return http.ErrUseLastResponse
		}
		if path, ok := strings.CutSuffix(req.URL.Path, "/info/refs"); ok {
			t.movedTo = &url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host, Path: path}
			return http.ErrUseLastResponse
		}
		return nil
	}
}

// move sends all later requests to t.movedTo. Credentials stay with their host: another gets its own.
func (t *httpTransport) move() error {
	to := t.movedTo
	t.moves++
	if t.moves > maxMoves {
		return fmt.Errorf("redirect loop: stopped after %d redirects", maxMoves)
	}
	switch {
	case to.Host != t.base.Host:
		t.header = http.Header{}
	case to.Scheme == t.base.Scheme:
		t.base.Path, t.base.RawPath = to.Path, ""
		return nil
	default: // from HTTP to HTTPS
		to.User = t.logins.URL.User
	}
	t.client.Close()
	return t.configure(to)
}

func (t *httpTransport) send(ctx context.Context, request string, read func(io.Reader) error) error {
	for {
		req, err := t.newRequest(ctx, request)
		if err != nil {
			return err
		}
		t.movedTo = nil
		resp, err := t.client.Stream(req, func(resp *http.Response) error { return readReply(resp, read) })
		switch {
		case err != nil:
			return err
		case resp.Status/100 == 2:
			return nil
		case t.movedTo != nil:
			if err := t.move(); err != nil {
				return err
			}
		case resp.Status/100 == 3:
			return faultError{errors.New(web.StatusText(resp.Status) + ": a redirect, " +
				"as to a login page or in a loop, in place of an answer")}
		case resp.Status == http.StatusUnauthorized:
			if t.login, err = t.logins.Next(ctx); err != nil {
				return t.unauthorized(err)
			}
		case resp.Status == http.StatusBadRequest && request != "":
			return refusalError(web.StatusText(resp.Status) + " " + string(resp.Body[:min(len(resp.Body), 200)]))
		case resp.Status == http.StatusNotFound:
			return errors.New("404 Not Found: there is no such repository, or these credentials may not see it")
		case resp.Reason != "":
			return errors.New(web.StatusText(resp.Status) + ": " + resp.Reason)
		default:
			return errors.New(web.StatusText(resp.Status))
		}
	}
}

func readReply(resp *http.Response, read func(io.Reader) error) error {
	body := bufio.NewReader(resp.Body)
	start, _ := body.Peek(4)
	startsAsHTML := strings.HasPrefix(strings.TrimSpace(string(start)), "<")
	if startsAsHTML || strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
		return faultError{errors.New("the reply is a web page, such as a login page, and not git's protocol")}
	}
	start, _ = body.Peek(2*int(object.SHA256) + 1)
	if hash, _, ok := strings.Cut(string(start), "\t"); ok {
		if _, ok := object.ParseID(hash); ok {
			return errors.New("the server speaks only git's dumb protocol, which is not supported: " +
				"clone the repository, and run moddiff there")
		}
	}
	if err := read(body); err != nil {
		return err
	}
	_, _ = body.Peek(1) // a connection is used again only if its reply was read to the end
	return nil
}

func (t *httpTransport) unauthorized(why error) error {
	if t.header.Get("Authorization") != "" {
		why = fmt.Errorf("the credentials in http.extraHeader were refused, and %w", why)
	}
	if t.moves > 0 {
		return fmt.Errorf("redirected to %s: 401 Unauthorized: %w", Redact(t.base.String()), why)
	}
	return fmt.Errorf("401 Unauthorized: %w", why)
}

func (t *httpTransport) newRequest(ctx context.Context, request string) (*http.Request, error) {
	method := http.MethodPost
	target := t.base.JoinPath("git-upload-pack")
	if request == "" {
		method = http.MethodGet
		target = t.base.JoinPath("info", "refs")
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&service=git-upload-pack", "&")
	}
	req, err := http.NewRequestWithContext(ctx, method, target.String(), strings.NewReader(request))
	if err != nil {
		return nil, web.Cause(err)
	}
	req.Header = t.header.Clone()
	req.Header.Set("User-Agent", userAgent)
	if protocol := t.settings.protocol(); protocol != "" {
		req.Header.Set("Git-Protocol", protocol)
	}
	if request != "" {
		req.Header.Set("Content-Type", "application/x-git-upload-pack-request")
		req.Header.Set("Accept", "application/x-git-upload-pack-result")
	}
	if t.login != (credential.Login{}) {
		req.SetBasicAuth(t.login.User, t.login.Password)
	}
	return req, nil
}

func (t *httpTransport) close() error {
	t.client.Close()
	return nil
}
