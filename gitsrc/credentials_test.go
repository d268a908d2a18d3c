package gitsrc_test

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/gitsrc/internal/gitserver"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ci" || password != "s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func extraHeader(url, login string) string {
	return "[http \"" + strings.TrimSuffix(url, "repo") + "\"]\n\textraheader = AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte(login)) + "\n"
}

// atHome returns options for a user with some files in the home directory.
func atHome(tb testing.TB, files map[string]string, env ...string) gitsrc.Options {
	home := tb.TempDir()
	gittest.WriteFiles(tb, home, files)
	for name := range files {
		check(tb, os.Chmod(filepath.Join(home, name), 0o700))
	}
	return gitsrc.Options{Environ: append(env, "HOME="+home, "GIT_CONFIG_NOSYSTEM=1")}
}

func TestGitHubCheckout(t *testing.T) {
	t.Parallel()
	origin := project(t)
	url := gitserver.ServeHTTP(t, guarded(gitserver.Backend(t, origin.Dir))).URL
	r := ciCheckout(t, origin, url)
	_, err := open(t, r.Dir, isolated()).Resolve(t.Context(), "v1.0.0")
	wantError(t, err, "401 Unauthorized", "git fetch origin tag v1.0.0")

	temp := t.TempDir()
	gittest.WriteFiles(t, temp, map[string]string{"credentials.config": extraHeader(url, "ci:s3cret")})
	r.Git("config", "includeIf.gitdir:"+r.Git("rev-parse", "--absolute-git-dir")+".path", filepath.Join(temp, "credentials.config"))
	r.Git("sparse-checkout", "disable")
	defer unchanged(t, r.Dir)()
	exercise(t, open(t, r.Dir, isolated()), origin)
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the helpers are shell scripts")
	}
	origin := project(t)
	url := gitserver.ServeHTTP(t, guarded(gitserver.Backend(t, origin.Dir))).URL
	as := func(login string) string { return strings.Replace(url, "://", "://"+login+"@", 1) }
	const helper = "helper = \"!f() { echo username=ci; echo password=s3cret; }; f\"\n"
	scripts := t.TempDir()
	for name, script := range map[string]string{"answers": "case $1 in User*) echo ci;; *) echo s3cret;; esac", "waits": "sleep 600"} {
		check(t, os.WriteFile(filepath.Join(scripts, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	for name, c := range map[string]struct{ url, settings, file, content, failure string }{
		"in the URL":      {url: as("ci:s3cret")},
		"insteadOf":       {url: "work:repo", settings: "[url \"" + strings.TrimSuffix(as("ci:s3cret"), "repo") + "\"]\ninsteadOf = work:\n"},
		"extraHeader":     {settings: extraHeader(url, "ci:s3cret")},
		"a shell helper":  {url: as("ci"), settings: "[credential \"" + url + "\"]\nhelper = !false\n" + helper},
		"git's own store": {settings: "[credential]\nhelper = store\n", file: ".git-credentials", content: as("ci:s3cret") + "\n"},
		"netrc":           {file: ".netrc", content: "machine other login a password b\nmachine 127.0.0.1\n login ci\n password s3cret\n"},
		"askPass":         {settings: "[core]\naskPass = " + scripts + "/answers\n"},

		"none":                {failure: "no credentials were found"},
		"wrong in the URL":    {url: as("ci:s3cret2"), failure: "the credentials were refused"},
		"a wrong header":      {settings: extraHeader(url, "ci:s3cret2"), failure: "http.extraHeader were refused"},
		"for another host":    {settings: extraHeader("http://127.0.0.1:1/", "ci:s3cret") + "[credential \"https://example.com\"]\n" + helper, failure: "no credentials"},
		"a cleared helper":    {settings: "[credential]\n" + helper + "helper =\n", failure: "no credentials"},
		"a prompt that waits": {settings: "[core]\naskPass = " + scripts + "/waits\n", failure: "there is no terminal"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{".gitconfig": c.settings}
			if c.file != "" {
				files[c.file] = c.content
			}
			if c.url == "" {
				c.url = url
			}
			var shown bytes.Buffer
			opts := atHome(t, files, "PATH="+os.Getenv("PATH"))
			opts.Log = slog.New(slog.NewTextHandler(&shown, &slog.HandlerOptions{Level: slog.LevelDebug}))
			if c.failure == "" {
				repo := open(t, c.url, opts)
				agree(t, repo, origin, "v1.0.0", "go.mod")
				shown.WriteString(repo.RemoteURL())
			} else {
				_, err := gitsrc.OpenURL(t.Context(), c.url, opts)
				wantError(t, err, "401 Unauthorized", c.failure)
				shown.WriteString(err.Error())
			}
			if strings.Contains(shown.String(), "s3cret") {
				t.Errorf("the password was shown:\n%s", &shown)
			}
		})
	}
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	t.Parallel()
	origin := project(t)
	backend := gitserver.Backend(t, origin.Dir)
	moved := gitserver.ServeHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("Private-Token") != "" {
			t.Errorf("the other host got %v", r.Header)
		}
		backend.ServeHTTP(w, r)
	}))
	old := gitserver.ServeHTTP(t, guarded(http.RedirectHandler(moved.URL+"/info/refs?service=git-upload-pack", http.StatusFound)))
	opts := atHome(t, map[string]string{".gitconfig": "[http]\nextraHeader = Private-Token: t\n", ".netrc": "machine 127.0.0.1 login ci password s3cret"})
	agree(t, open(t, old.URL, opts), origin, "v1.0.0", "go.mod")
}

func TestARedirectedServerGetsItsOwnSettings(t *testing.T) {
	t.Parallel()
	origin := project(t)
	moved := httptest.NewTLSServer(guarded(gitserver.Backend(t, origin.Dir)))
	t.Cleanup(moved.Close)
	old := gitserver.ServeHTTP(t, http.RedirectHandler(moved.URL+"/repo/info/refs?service=git-upload-pack", http.StatusMovedPermanently)).URL
	trust := "[http \"" + moved.URL + "\"]\nsslVerify = false\n"
	for _, files := range []map[string]string{
		{".gitconfig": trust + extraHeader(moved.URL, "ci:s3cret")},
		{".gitconfig": trust, ".netrc": "machine " + moved.Listener.Addr().String() + " login ci password s3cret"},
	} {
		agree(t, open(t, old, atHome(t, files)), origin, "v1.0.0", "go.mod")
	}
	opts := atHome(t, map[string]string{".gitconfig": trust + extraHeader(old, "ci:s3cret")})
	_, err := gitsrc.OpenURL(t.Context(), strings.Replace(old, "://", "://ci:s3cret@", 1), opts)
	wantError(t, err, "redirected to "+moved.URL, "no credentials were found")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	origin := project(t)
	server := httptest.NewUnstartedServer(gitserver.Backend(t, origin.Dir))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	url := server.URL + "/repo"
	_, err := gitsrc.OpenURL(t.Context(), url, isolated())
	wantError(t, err, "certificate")
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	for _, settings := range []string{"[http]\nsslCAInfo = ~/ca.pem\n", "[http \"" + server.URL + "\"]\nsslVerify = false\n"} {
		agree(t, open(t, url, atHome(t, map[string]string{".gitconfig": settings, "ca.pem": authority})), origin, "v1.0.0", "go.mod")
	}
}

func TestAnotherUsersRepositoryRunsNothing(t *testing.T) {
	t.Parallel()
	origin := project(t)
	r := ciCheckout(t, origin, gitserver.ServeHTTP(t, guarded(gitserver.Backend(t, origin.Dir))).URL)
	r.Git("config", "credential.helper", "!f() { echo username=ci; echo password=s3cret; }; f")
	root := r.Git("rev-parse", "--show-toplevel")
	if err := os.Chown(filepath.Join(r.Dir, ".git"), os.Geteuid()+1, -1); err != nil {
		t.Skip("only root can give a directory away")
	}
	_, err := open(t, r.Dir, isolated()).Resolve(t.Context(), "v1.0.0")
	wantError(t, err, "no credentials")
	agree(t, open(t, r.Dir, atHome(t, map[string]string{".gitconfig": "[safe]\ndirectory = " + root})), origin, "v1.0.0")
}
