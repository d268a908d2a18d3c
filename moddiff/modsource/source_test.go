package modsource

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff"
)

var _ interface {
	moddiff.Source
	moddiff.Prefetcher
} = (*Source)(nil)

const (
	libMod   = "module example.com/Lib\n\nrequire example.com/dep v1.0.0\n"
	otherMod = libMod + "// changed\n"
	libFile  = "example.com/!lib/@v/v1.0.0-!r!c.mod"
)

var (
	lib    = module.Version{Path: "example.com/Lib", Version: "v1.0.0-RC"}
	libSum = gosum.Hash([]byte(libMod))
)

func serveLib(t *testing.T) *proxytest.Proxy {
	return proxytest.New(t, proxytest.Modules(map[string]string{lib.String(): libMod}))
}

// open returns a source that does not pause between attempts.
func open(t *testing.T, cfg Config, env ...string) *Source {
	cfg.Environ = env
	s := New(cfg)
	s.client = web.New(web.Options{Backoff: time.Millisecond})
	t.Cleanup(s.Close)
	return s
}

func fileURL(dir string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/")
}

func wantLib(t *testing.T, s *Source, sum string) {
	t.Helper()
	if data, err := s.GoMod(t.Context(), lib, sum); err != nil || string(data) != libMod {
		t.Errorf("got %q, %v", data, err)
	}
}

func wantError(t *testing.T, s *Source, sum string, parts ...string) {
	t.Helper()
	data, err := s.GoMod(t.Context(), lib, sum)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %q, %v; want an error with %q", data, err, part)
		}
	}
}

func wantMismatch(t *testing.T, s *Source, origin string) {
	t.Helper()
	_, err := s.GoMod(t.Context(), lib, libSum)
	if e, ok := errors.AsType[*moddiff.ChecksumError](err); !ok || !strings.Contains(e.Origin, origin) {
		t.Errorf("got %v; want a mismatch from %s", err, origin)
	}
}

func entries(dir string) int {
	n, _, _ := cache.Open(dir).Size()
	return n
}

func TestGoCache(t *testing.T) {
	server, gopath, ours := serveLib(t), t.TempDir(), t.TempDir()
	s := open(t, Config{CacheDir: ours}, "GOPROXY="+server.URL, "GOPATH="+gopath)
	put := func(text string) {
		gittest.WriteFiles(t, gopath, map[string]string{"pkg/mod/cache/download/" + libFile: text})
	}
	put(libMod)
	wantLib(t, s, libSum)
	wantLib(t, s, "")
	put(otherMod)
	wantMismatch(t, s, gopath)
	if server.Count("") != 0 || entries(ours) != 0 {
		t.Errorf("%d requests and %d entries of our own", server.Count(""), entries(ours))
	}
	put("")
	wantLib(t, s, "")
}

func TestOwnCache(t *testing.T) {
	server, dir := serveLib(t), t.TempDir()
	offline := open(t, Config{CacheDir: dir, Offline: true}, "GOPROXY="+server.URL)
	wantError(t, offline, libSum, "not there", server.URL+": not asked while offline")

	cache.Open(dir).Put(cacheKind, lib.String(), []byte(otherMod))
	wantMismatch(t, offline, "moddiff's cache")
	online := open(t, Config{CacheDir: dir}, "GOPROXY="+server.URL)
	wantLib(t, online, libSum)
	wantLib(t, offline, libSum)
	if got := server.Requests(); !slices.Equal(got, []string{libFile}) || online.Downloads() != 1 {
		t.Errorf("requests: %q, downloads: %d", got, online.Downloads())
	}
}

func TestFallback(t *testing.T) {
	for _, tt := range []struct {
		separator string
		status    int
		movesOn   bool
	}{{",", 404, true}, {",", 410, true}, {",", 403, false}, {",", 500, false}, {"|", 403, true}, {"|", 500, true}} {
		first, second := serveLib(t), serveLib(t)
		first.Fail("", proxytest.Always, proxytest.Status(tt.status))
		s := open(t, Config{}, "GOPROXY="+first.URL+tt.separator+second.URL)
		if _, err := s.GoMod(t.Context(), lib, libSum); (err == nil) != tt.movesOn || (second.Count("") == 1) != tt.movesOn {
			t.Errorf("%d before %q: %v", tt.status, tt.separator, err)
		}
	}
}

func TestDeadProxyIsRetriedOnce(t *testing.T) {
	dead, live := serveLib(t), serveLib(t)
	dead.Fail("", proxytest.Always, proxytest.Status(502))
	s := open(t, Config{}, "GOPROXY="+dead.URL+"|"+live.URL)
	wantLib(t, s, libSum)
	wantLib(t, s, libSum)
	if n := dead.Count(""); n != 4+1 {
		t.Errorf("%d requests", n)
	}
}

func TestEachPlaceAnswers(t *testing.T) {
	server, dir := proxytest.New(t, proxytest.Modules(nil)), fileURL(t.TempDir())
	_, err := open(t, Config{}, "GOPROXY="+server.URL+","+dir+",direct").GoMod(t.Context(), lib, "")
	lines := strings.Split(err.Error(), "\n")
	if len(lines) != 3 || lines[0] != server.URL+": 404 Not Found" || !strings.HasPrefix(lines[1], "file:// proxy: read "+libFile) ||
		lines[2] != "direct: this needs the go command, which is not on PATH" {
		t.Error(err)
	}
	wantError(t, open(t, Config{}, "GOPROXY=off"), "", "GOPROXY=off")
	wantError(t, open(t, Config{}, "GOPROXY=ftp://x"), "", "invalid GOPROXY")
	wantError(t, open(t, Config{}), "", "set GOPROXY")
	wantLib(t, open(t, Config{DefaultProxy: serveLib(t).URL}), "")
}

func TestFileProxyWorksOffline(t *testing.T) {
	server, dir := serveLib(t), t.TempDir()
	gittest.WriteFiles(t, dir, map[string]string{libFile: libMod})
	s := open(t, Config{Offline: true}, "GOPROXY="+server.URL+","+fileURL(dir))
	wantLib(t, s, libSum)
	if err := os.Truncate(filepath.Join(dir, libFile), modzip.MaxGoMod+1); err != nil {
		t.Fatal(err)
	}
	wantError(t, s, libSum, "16 MiB")
	if server.Count("") != 0 {
		t.Error("asked a server while offline")
	}
}

func TestBadReplies(t *testing.T) {
	for name, tt := range map[string]struct {
		fault proxytest.Fault
		cause string
	}{
		"login page": {proxytest.LoginPage, "HTML page"},
		"empty":      {proxytest.Reply(""), "empty"},
		"text":       {proxytest.Reply("Please sign in\n"), "no module line"},
		"JSON":       {proxytest.Reply(`{"error": "denied"}`), "no module line"},
		"open block": {proxytest.Reply("module example.com/Lib\nrequire (\n"), "cut short"},
		"cut short":  {proxytest.CutShort, "cut short"},
		"cut in a version, with no length": {func(w http.ResponseWriter, r *http.Request, body []byte) {
			proxytest.Unframed(w, r, body[:len(body)-len(".0\n")])
		}, "cut short"},
	} {
		for _, sum := range []string{"", libSum} {
			t.Run(name, func(t *testing.T) {
				server, dir := serveLib(t), t.TempDir()
				server.Fail("", 4+3, tt.fault)
				s := open(t, Config{CacheDir: dir}, "GOPROXY="+server.URL)
				wantError(t, s, sum, server.URL, tt.cause)
				if entries(dir) != 0 {
					t.Error("the reply was cached")
				}
				wantLib(t, s, sum)
			})
		}
	}
}

func TestReplyWithoutLength(t *testing.T) {
	for _, sum := range []string{"", libSum} {
		server, dir := serveLib(t), t.TempDir()
		server.Fail("", 1, proxytest.CutAtLine)
		server.Fail("", proxytest.Always, proxytest.Unframed)
		wantLib(t, open(t, Config{CacheDir: dir}, "GOPROXY="+server.URL), sum)
		if cached := entries(dir) == 1; cached != (sum != "") {
			t.Errorf("hash %q: cached is %v", sum, cached)
		}
	}
}

func TestMismatch(t *testing.T) {
	server, dir := serveLib(t), t.TempDir()
	server.Fail("", 2+1, proxytest.Reply(otherMod))
	s := open(t, Config{CacheDir: dir}, "GOPROXY="+server.URL)
	wantMismatch(t, s, server.URL)
	if entries(dir) != 0 {
		t.Error("the reply was cached")
	}
	wantLib(t, s, libSum)
}

func TestCredentials(t *testing.T) {
	secure := proxytest.Unstarted(proxytest.Modules(map[string]string{lib.String(): libMod}))
	secure.StartTLS()
	defer secure.Close()
	plain := serveLib(t)
	for _, server := range []*proxytest.Proxy{secure, plain} {
		server.Fail("", proxytest.Always, func(w http.ResponseWriter, r *http.Request, body []byte) {
			if user, password, _ := r.BasicAuth(); user != "me" || password != "s3cret" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = w.Write(body)
		})
	}
	home := t.TempDir()
	gittest.WriteFiles(t, home, map[string]string{".netrc": "machine 127.0.0.1 login me password s3cret\n"})
	netrc := "NETRC=" + filepath.Join(home, ".netrc")
	with := func(url, user string, env ...string) *Source {
		s := open(t, Config{}, append(env, "GOPROXY="+strings.Replace(url, "://", "://"+user, 1))...)
		s.client = web.New(web.Options{TLS: secure.Client().Transport.(*http.Transport).TLSClientConfig})
		return s
	}
	wantLib(t, with(secure.URL, "me:s3cret@"), libSum)
	wantLib(t, with(secure.URL, "", "HOME="+home, "USERPROFILE="+home), libSum)
	wantError(t, with(secure.URL, "me:wrong@", netrc), libSum, secure.URL+": 401 Unauthorized")
	wantError(t, with(secure.URL, "", netrc, "GOAUTH=off"), libSum, "401", "no credentials were sent")
	wantError(t, with(plain.URL, "", netrc), libSum, "401", "HTTPS only")
	wantError(t, with(plain.URL, "me:s3cret@"), libSum, plain.URL+": refusing to send credentials")
}

func TestPrivate(t *testing.T) {
	server := serveLib(t)
	for _, setting := range []string{"GOPRIVATE=example.com", "GONOPROXY=other.example,*.com/Lib"} {
		s := open(t, Config{}, "GOPROXY="+server.URL, setting)
		wantError(t, s, libSum, "private", "go command")
		if _, _, err := s.Latest(t.Context(), lib.Path); err == nil || !s.Private(lib.Path) || s.Private("example.org/x") {
			t.Errorf("%s: Latest gave %v, Private %v", setting, err, s.Private(lib.Path))
		}
	}
	if got := server.Requests(); len(got) > 0 {
		t.Errorf("the proxy saw %q", got)
	}
	wantLib(t, open(t, Config{}, "GOPROXY="+server.URL, "GOPRIVATE=example.com", "GONOPROXY=none"), libSum)
}

func TestSibling(t *testing.T) {
	for name, tt := range map[string]struct {
		local, remote, sum string
		offline, found     bool
		order              string
	}{
		"local tag":        {local: libMod, sum: libSum, found: true, order: "local"},
		"remote tag":       {remote: libMod, sum: libSum, found: true, order: "local proxy remote"},
		"tag was moved":    {local: otherMod, remote: otherMod, sum: libSum, order: "local proxy remote"},
		"not in go.sum":    {local: libMod, order: "proxy"},
		"offline, no tags": {remote: libMod, sum: libSum, offline: true, order: "local"},
	} {
		t.Run(name, func(t *testing.T) {
			asked := make(chan string, 10)
			server := serveLib(t)
			server.Fail("", proxytest.Always, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
				asked <- "proxy"
				w.WriteHeader(http.StatusNotFound)
			})
			s := open(t, Config{Offline: tt.offline, Sibling: func(_ context.Context, _ module.Version, remote bool) ([]byte, error) {
				place, text := "local", tt.local
				if remote {
					place, text = "remote", tt.remote
				}
				if asked <- place; text == "" {
					return nil, fs.ErrNotExist
				}
				return []byte(text), nil
			}}, "GOPROXY="+server.URL)
			data, err := s.GoMod(t.Context(), lib, tt.sum)
			var order []string
			for len(asked) > 0 {
				order = append(order, <-asked)
			}
			if (string(data) == libMod) != tt.found || (err == nil) != tt.found || strings.Join(order, " ") != tt.order {
				t.Errorf("got %q, %v, after asking %v", data, err, order)
			}
		})
	}
}

func TestMalformedNamesGoNowhere(t *testing.T) {
	server := serveLib(t)
	s := open(t, Config{}, "GOPROXY="+server.URL)
	for _, m := range []module.Version{
		{Path: "example.com/../x", Version: "v1.0.0"}, {Path: "-flag.example", Version: "v1.0.0"}, {Path: "", Version: "v1.0.0"},
		{Path: "example.com/x", Version: "../../y"}, {Path: "example.com/x", Version: "latest"}, {Path: "example.com/x"},
	} {
		if _, err := s.GoMod(t.Context(), m, ""); err == nil || server.Count("") > 0 {
			t.Errorf("%v: %v after %q", m, err, server.Requests())
		}
	}
}
