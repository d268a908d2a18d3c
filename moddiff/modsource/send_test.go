//go:build unix

package modsource

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/web"
)

const basicLogin = "Basic bWU6czNjcmV0" // me:s3cret

// A guardedProxy serves lib over HTTPS to requests with basicLogin, and has a home directory for its user.
type guardedProxy struct {
	*proxytest.Proxy
	home, sum string
}

func newGuardedProxy(t *testing.T, refusal int) guardedProxy {
	release, files := libRelease(), fstest.MapFS{}
	release.AddTo(files)
	server := proxytest.Unstarted(files)
	server.StartTLS()
	t.Cleanup(server.Close)
	server.Fail("", proxytest.Always, func(w http.ResponseWriter, r *http.Request, body []byte) {
		switch {
		case r.Header.Get("Authorization") != basicLogin:
			w.Header().Set("X-Realm", "corp")
			w.WriteHeader(refusal)
		case body == nil:
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = w.Write(body)
		}
	})
	g := guardedProxy{server, t.TempDir(), release.Sum}
	answer := func(prefix, header string) string {
		return fmt.Sprintf(`printf '%s\n\n%s\n\n'`, server.URL+prefix, "Authorization: "+header)
	}
	for name, content := range map[string]string{
		"ca.pem":     string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		"netrc":      "machine " + server.Listener.Addr().String() + " login me password s3cret\n",
		"gitconfig":  "[credential]\nhelper = \"!f() { echo username=me; echo password=s3cret; }; f\"\n",
		"good":       answer("/", basicLogin),
		"a b/quoted": `[ "$1" = "one word" ] && ` + answer("", basicLogin),
		"wrong":      answer("", "Bearer wrong"),
		"deep":       answer("/example.com", basicLogin),
		"partial":    answer("/example.co", basicLogin),
		"asked":      `echo run >>"$HOME/runs"; case $1 in https://*) grep -q '^X-Realm: corp$' && ` + answer("", basicLogin) + ";; esac",
		"fails":      "echo s3cret >&2; exit 3",
		"garbled":    "echo s3cret",
		"endless":    "yes",
	} {
		if name != "ca.pem" && name != "netrc" && name != "gitconfig" {
			content = "#!/bin/sh\n" + content + "\n"
		}
		gittest.WriteFiles(t, g.home, map[string]string{name: content})
		if err := os.Chmod(filepath.Join(g.home, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

// env sets GOAUTH, in which ~ stands for the home directory.
func (g guardedProxy) env(goauth string) []string {
	return []string{
		"GOAUTH=" + strings.ReplaceAll(goauth, "~", g.home), "GOPROXY=" + g.URL, "GOENV=off", "GOSUMDB=off", "HOME=" + g.home, "PATH=" + os.Getenv("PATH"),
		"NETRC=" + g.home + "/netrc", "GIT_CONFIG_GLOBAL=" + g.home + "/gitconfig", "GIT_CONFIG_NOSYSTEM=1", "SSL_CERT_FILE=" + g.home + "/ca.pem",
	}
}

func (g guardedProxy) open(t *testing.T, goauth string) *Source {
	s := open(t, Config{}, g.env(goauth)...)
	s.client = web.New(web.Options{TLS: g.Client().Transport.(*http.Transport).TLSClientConfig})
	return s
}

func TestGOAUTHWorksAsForTheGoCommand(t *testing.T) {
	g := newGuardedProxy(t, http.StatusUnauthorized)
	for goauth, failure := range map[string]string{
		"": "", "netrc": "", "git ~": "", "~/good": "", "~/asked": "", `'~/a b/quoted' "one word"`: "",
		"~/fails; ~/good": "", "~/good; ~/wrong": "", "netrc; ~/wrong": "", "~/wrong; ~/deep": "",

		"off": "no credentials were sent", "~/partial": "no credentials were sent", "~/wrong; netrc": "401 Unauthorized",
		"~/fails s3cret": "/fails failed: exit status 3", "~/garbled": "go help goauth", "absent": "absent failed: executable file not found",
		"off; netrc": "cannot be combined", "netrc;": "empty entry", "git .": "absolute path", "git ~/netrc": "absolute path",
	} {
		t.Run(goauth, func(t *testing.T) {
			_, modErr := g.open(t, goauth).GoMod(t.Context(), lib, "")
			z, zipErr := g.open(t, goauth).Zip(t.Context(), lib, g.sum)
			if zipErr == nil {
				z.Close()
			}
			for _, err := range []error{modErr, zipErr} {
				if (err == nil) != (failure == "") || err != nil && (!strings.Contains(err.Error(), failure) || strings.Contains(err.Error(), "s3cret")) {
					t.Errorf("got %v, want %q", err, failure)
				}
			}
			if runtime.GOOS != "darwin" { // where SSL_CERT_FILE has no effect
				cmd := exec.Command("go", "mod", "download", "-modcacherw", lib.String())
				cmd.Dir, cmd.Env = t.TempDir(), append(g.env(goauth), "GOMODCACHE="+t.TempDir())
				if out, err := cmd.CombinedOutput(); (err == nil) != (failure == "") {
					t.Errorf("the go command differs: %v\n%s", err, out)
				}
			}
		})
	}
	wantError(t, g.open(t, "~/endless"), "", "the limit is 1 MiB")
}

func TestRefusedRequestsShareOneGOAUTHRun(t *testing.T) {
	for _, refusal := range []int{http.StatusUnauthorized, http.StatusNotFound} {
		g := newGuardedProxy(t, refusal)
		s := g.open(t, "~/asked")
		var wg sync.WaitGroup
		for i := range 20 {
			wg.Go(func() {
				if _, err := s.GoMod(t.Context(), module.Version{Path: fmt.Sprint("example.com/absent", i), Version: "v1.0.0"}, ""); err == nil || !strings.Contains(err.Error(), "404") {
					t.Errorf("got %v, want a 404", err)
				}
			})
		}
		wg.Wait()
		wantZip(t, s, g.sum)
		if runs, _ := os.ReadFile(filepath.Join(g.home, "runs")); string(runs) != "run\nrun\n" {
			t.Errorf("after %d: the runs are %q, want one at the start and one for a URL", refusal, runs)
		}
	}
}

func TestGOAUTHIsForHTTPSOnly(t *testing.T) {
	g := newGuardedProxy(t, http.StatusUnauthorized)
	wantLib(t, open(t, Config{}, append(g.env("~/asked"), "GOPROXY="+serveLib(t).URL)...), libSum)
	if _, err := os.Stat(filepath.Join(g.home, "runs")); err == nil {
		t.Error("the command was run")
	}
}

func TestAProxysReasonIsShown(t *testing.T) {
	for _, tt := range []struct{ kind, body, want string }{
		{"text/plain; charset=utf-8", "quarantined by policy\n", ": quarantined by policy"},
		{"text/plain", "one\r\n::error::two\x1b[2J\n\nthe rest", ": one ::error::two\ufffd[2J"},
		{"text/plain", strings.Repeat("line\n", 9), ": " + strings.Repeat("line ", 8) + "…"},
		{"text/plain", "x" + strings.Repeat("ü", 1<<20), ": x" + strings.Repeat("ü", 323) + "…"},
		{"text/plain", "s3cret, as in " + basicLogin + ", has expired", ": ***, as in ***, has expired"},
		{"text/plain", "Forbidden\n", ""},
		{"text/html", "<h1>No</h1>", ""},
	} {
		g := newGuardedProxy(t, 0)
		g.Reset()
		g.Fail("", proxytest.Always, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
			w.Header().Set("Content-Type", tt.kind)
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, tt.body)
		})
		s := g.open(t, "netrc")
		_, modErr := s.GoMod(t.Context(), lib, "")
		_, zipErr := s.Zip(t.Context(), lib, g.sum)
		for _, err := range []error{modErr, zipErr} {
			if want := g.URL + ": 403 Forbidden" + tt.want; err == nil || err.Error() != want || errors.Is(err, ErrForbidden) != (tt.want != "") {
				t.Errorf("got %q\nwant %q", err, want)
			}
		}
	}
}
