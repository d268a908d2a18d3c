package gitsrc_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/gitsrc/internal/gitserver"
)

// lsRemote has git itself list a remote, under the same settings.
func lsRemote(dir, remote string, opts gitsrc.Options) error {
	cmd := exec.Command("git", "ls-remote", remote)
	cmd.Dir, cmd.Env = dir, slices.Concat(opts.Environ, []string{"PATH=" + os.Getenv("PATH"), "GIT_TERMINAL_PROMPT=0"})
	return cmd.Run()
}

func TestAnEmptyProxyTurnsItOff(t *testing.T) {
	t.Parallel()
	origin := project(t)
	plain := gitserver.ServeHTTP(t, gitserver.Backend(t, origin.Dir)).URL
	url := strings.Replace(plain, "127.0.0.1", "LOCALHOST", 1) // Go never takes a proxy to "localhost" or a loopback address
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this is the proxy", http.StatusForbidden)
	}))
	defer proxy.Close()
	clone := ciCheckout(t, origin, url)
	for settings, direct := range map[string]bool{
		"":                  false,
		"[http]\nproxy =\n": true,
		"[http]\nproxy = PROXY\n[http \"" + url + "\"]\nproxy =\n": true,
		"[http]\nproxy = PROXY\n[remote \"origin\"]\nproxy =\n":    true,
		"[http]\nproxy =\n[remote \"origin\"]\nproxy = PROXY\n":    false,
		"[http \"http://other.example\"]\nproxy =\n":               false,
	} {
		opts := atHome(t, map[string]string{".gitconfig": strings.ReplaceAll(settings, "PROXY", proxy.URL)}, "http_proxy="+proxy.URL)
		_, err := open(t, clone.Dir, opts).Resolve(t.Context(), "v1.0.0")
		if gitErr := lsRemote(clone.Dir, "origin", opts); (err == nil) != direct || (gitErr == nil) != direct {
			t.Errorf("under %q: got %v, and git %v", settings, err, gitErr)
		} else if !direct {
			wantError(t, err, "403 Forbidden: this is the proxy")
		}
	}
}

func TestCookiesAreSentAsByGit(t *testing.T) {
	t.Parallel()
	origin := project(t)
	backend := gitserver.Backend(t, origin.Dir)
	var last atomic.Value
	url := gitserver.ServeHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		last.Store(strings.Join(slices.Sorted(strings.SplitSeq(r.Header.Get("Cookie"), "; ")), " "))
		backend.ServeHTTP(w, r)
	})).URL
	netscape := strings.ReplaceAll(`# Netscape HTTP Cookie File

127.0.0.1|FALSE|/|FALSE|2147483647|o|git-me.example.com=1//0a_b-c
#HttpOnly_127.0.0.1|FALSE|/repo|FALSE|0|session|s
127.0.0.1|TRUE|/|FALSE|0|empty|
#127.0.0.1|FALSE|/|FALSE|0|comment|x
127.0.0.1|FALSE|/|FALSE|1|expired|x
127.0.0.1|FALSE|/other|FALSE|0|path|x
.example.com|TRUE|/|FALSE|0|host|x
`, "|", "\t")
	const all = "empty= o=git-me.example.com=1//0a_b-c session=s"
	for _, tt := range []struct{ name, content, want string }{
		{"cookies", netscape, all},
		{"cookies", strings.ReplaceAll(netscape, "\n", "\r\n"), all},
		{"cookies", "Set-Cookie: a=b; Domain=127.0.0.1; Path=/\nSet-Cookie: c=d; Domain=example.com\n", "a=b"},
		{"another name", netscape, ""},
	} {
		opts := atHome(t, map[string]string{".gitconfig": "[http]\ncookieFile = ~/cookies\n", tt.name: tt.content})
		check(t, lsRemote(t.TempDir(), url, opts))
		fromGit := last.Load()
		agree(t, open(t, url, opts), origin, "v1.0.0", "go.mod")
		if got := last.Load(); got != tt.want || fromGit != tt.want {
			t.Errorf("sent %q, and git %q; want %q", got, fromGit, tt.want)
		}
	}
}
