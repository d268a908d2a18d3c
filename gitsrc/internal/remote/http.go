package remote

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/credential"
	"github.com/moddiff/moddiff/internal/web"
)

// userAgent begins as git's does, since some hosts serve only such clients.
const userAgent = "git/2.0 (moddiff)"

// An httpTransport speaks git's smart HTTP protocol.
type httpTransport struct {
	settings Settings
	client   *web.Client
	base     *url.URL // without the user
	header   http.Header
	logins   *credential.Source // nil after a redirect to another host
	login    credential.Login
}

func newHTTPTransport(u *url.URL, s Settings) (*httpTransport, error) {
	tlsConfig, err := tlsSettings(u, s)
	if err != nil {
		return nil, err
	}
	proxy := cmp.Or(s.Config.Get("remote."+s.Name+".proxy"), config.Last(s.Config.HTTP("proxy", u)))
	t := &httpTransport{
		settings: s,
		client:   web.New(web.Options{Environ: s.Env, Proxy: proxy, TLS: tlsConfig, Stall: s.stall, Log: s.Log}),
		base:     &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery},
		header:   http.Header{},
		logins:   &credential.Source{URL: u, Config: s.Config, Env: s.Env, Interactive: s.Interactive},
	}
	for _, line := range config.List(s.Config.HTTP("extraheader", u)) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			t.header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	return t, nil
}

func tlsSettings(u *url.URL, s Settings) (*tls.Config, error) {
	if u.Scheme != "https" {
		return nil, nil
	}
	file := func(variable, name string) string {
		return s.Env.ExpandHome(cmp.Or(s.Env.Get(variable), config.Last(s.Config.HTTP(name, u))))
	}
	verify := s.Config.HTTP("sslverify", u)
	_, noVerify := s.Env.Lookup("GIT_SSL_NO_VERIFY")
	c := &tls.Config{InsecureSkipVerify: noVerify || verify != nil && !config.IsTrue(config.Last(verify))}

	var authorities []string
	if dir := file("GIT_SSL_CAPATH", "sslcapath"); dir != "" {
		authorities, _ = filepath.Glob(filepath.Join(dir, "*"))
	}
	if name := file("GIT_SSL_CAINFO", "sslcainfo"); name != "" {
		if _, err := os.Stat(name); err != nil {
			return nil, fmt.Errorf("http.sslCAInfo: %w", err)
		}
		authorities = append(authorities, name)
	}
	for _, name := range authorities {
		c.RootCAs = cmp.Or(c.RootCAs, x509.NewCertPool())
		pem, _ := os.ReadFile(name) // what cannot be read vouches for nobody
		c.RootCAs.AppendCertsFromPEM(pem)
	}
	if name := file("GIT_SSL_CERT", "sslcert"); name != "" {
		pair, err := tls.LoadX509KeyPair(name, cmp.Or(file("GIT_SSL_KEY", "sslkey"), name))
		if err != nil {
			return nil, fmt.Errorf("http.sslCert: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}

func (t *httpTransport) send(ctx context.Context, request string, read func(io.Reader) error) error {
	for {
		req, err := t.newRequest(ctx, request)
		if err != nil {
			return err
		}
		resp, err := t.client.Stream(req, func(resp *http.Response) error {
			body := bufio.NewReader(resp.Body)
			if start, _ := body.Peek(4); strings.HasPrefix(strings.TrimSpace(string(start)), "<") ||
				strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
				return faultError{errors.New("the reply is a web page, such as a login page, and not git's protocol")}
			}
			if err := read(body); err != nil {
				return err
			}
			if request == "" {
				t.follow(resp.Request.URL)
			}
			_, _ = body.Peek(1) // a connection is used again only if its reply was read to the end
			return nil
		})
		switch {
		case err != nil:
			return err
		case resp.Status/100 == 2:
			return nil
		case resp.Status == http.StatusUnauthorized && t.logins != nil:
			if t.login, err = t.logins.Next(ctx); err != nil {
				return t.unauthorized(err)
			}
		case resp.Status == http.StatusBadRequest && request != "":
			return refusalError(web.StatusText(resp.Status) + " " + string(resp.Body[:min(len(resp.Body), 200)]))
		case resp.Status == http.StatusNotFound:
			return errors.New("404 Not Found: there is no such repository, or these credentials may not see it")
		default:
			return errors.New(web.StatusText(resp.Status))
		}
	}
}

func (t *httpTransport) unauthorized(why error) error {
	if t.header.Get("Authorization") != "" {
		why = fmt.Errorf("the credentials in http.extraHeader were refused, and %w", why)
	}
	return fmt.Errorf("401 Unauthorized: %w", why)
}

func (t *httpTransport) newRequest(ctx context.Context, request string) (*http.Request, error) {
	method, target := http.MethodPost, t.base.JoinPath("git-upload-pack")
	if request == "" {
		method, target = http.MethodGet, t.base.JoinPath("info", "refs")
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

// follow sends later requests to where the first was redirected. Credentials stay with their host.
func (t *httpTransport) follow(to *url.URL) {
	path, ok := strings.CutSuffix(to.Path, "/info/refs")
	if !ok || to.Scheme == t.base.Scheme && to.Host == t.base.Host && path == strings.TrimSuffix(t.base.Path, "/") {
		return
	}
	if to.Host != t.base.Host {
		t.header, t.logins, t.login = http.Header{}, nil, credential.Login{}
	}
	t.base = &url.URL{Scheme: to.Scheme, Host: to.Host, Path: path}
}

func (t *httpTransport) close() error {
	t.client.Close()
	return nil
}
