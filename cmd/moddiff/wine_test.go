package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A windows runs the Windows build under Wine, with no git and no Go.
type windows struct {
	wine, exe, dir string
	env            []string
}

func startWindows(t *testing.T, proxy string) *windows {
	wine, dir := os.Getenv("MODDIFF_WINE"), t.TempDir()
	if wine == "" {
		t.Skip("MODDIFF_WINE does not name wine64")
	}
	w := &windows{wine: wine, exe: filepath.Join(dir, "moddiff.exe"), dir: dir, env: []string{
		"WINEPREFIX=" + filepath.Join(dir, "prefix"), "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=", "LANG=C.UTF-8", "HOME=" + dir,
		"GOPROXY=" + proxy, "GOSUMDB=off",
	}}
	output(t, ".", append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0"), "go", "build", "-o", w.exe, ".")

	// Wine's services would hold the first command's pipes, so they start here, without any.
	server := func(arg string) *exec.Cmd { return w.command(filepath.Join(filepath.Dir(wine), "wineserver"), arg) }
	t.Cleanup(func() { _, _ = server("-k").Run(), server("-w").Run() }) // of this prefix alone; it may have ended
	gittest.WriteFiles(t, dir, map[string]string{"prefix/empty": ""})
	for _, cmd := range []*exec.Cmd{server("-p600"), w.command(wine, "wineboot", "--init")} {
		if err := cmd.Run(); err != nil {
			t.Fatalf("%s: %v", cmd, err)
		}
	}
	dll := filepath.Join(dir, "prefix/drive_c/windows/system32/bcryptprimitives.dll")
	if _, err := os.Stat(dll); err != nil {
		output(t, ".", nil, "x86_64-w64-mingw32-gcc", "-shared", "-o", dll, "testdata/bcryptprimitives.c", "-ladvapi32")
	}
	return w
}

func (w *windows) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = slices.Clone(w.env)
	return cmd
}

func (w *windows) moddiff(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return output(t, dir, w.env, w.wine, append([]string{w.exe}, args...)...)
}

func TestWindowsBuild(t *testing.T) {
	t.Parallel()
	code := func(name string) proxytest.Files {
		return proxytest.Files{"go.mod": "module example.com/" + name + "\n\ngo 1.22\n", "code.go": "package " + strings.ToLower(name) + "\n"}
	}
	files, sums := proxytest.Code(map[string]proxytest.Files{
		"example.com/Lib@v1.0.0": code("Lib"), "example.com/Lib@v1.1.0": code("Lib"), "example.com/assert@v1.0.0": code("assert"),
	})
	proxy := proxytest.New(t, files)
	w := startWindows(t, proxy.URL)

	const goMod = "module example.com/app/sub\n\ngo 1.22\n\nrequire example.com/Lib "
	const notes = "# Changelog\r\n\r\n## v1.1.0\r\n\r\nFaster.\r\n\r\n## v1.0.0\r\n\r\nThe first.\r\n"
	repo := gittest.Init(t)
	repo.Commit("Start", map[string]string{
		"sub/go.mod": goMod + "v1.0.0\n", "sub/go.sum": sums, "sub/cmd/app/main.go": "package main\n\nimport _ \"example.com/Lib\"\n",
	}, "sub/v1.0.0")
	repo.Git("gc", "-q") // so that both packs and loose objects are read
	repo.Commit("Update", map[string]string{
		"sub/go.mod":               goMod + "v1.1.0\nrequire example.com/assert v1.0.0\n",
		"sub/cmd/app/main_test.go": "package main\n\nimport _ \"example.com/assert\"\n",
	}, "sub/v1.1.0")
	sub, native := filepath.Join(repo.Dir, "sub"), isolatedEnv(t.TempDir(), proxy.URL)

	// Each runs twice, to fill the cache and to read it.
	agree := func(t *testing.T, args string, parts ...string) {
		want := output(t, sub, native, "moddiff", strings.Fields(args)...)
		mentions(t, want, parts...)
		for range 2 {
			same(t, args, want, w.moddiff(t, sub, strings.Fields(args)...))
		}
	}
	t.Run("the main job", func(t *testing.T) {
		agree(t, "sub/v1.0.0 sub/v1.1.0", "example.com/Lib: v1.0.0 → v1.1.0", "example.com/assert")
		agree(t, "sub/v1.0.0 --explain", "example.com/assert") // to the working tree
	})
	t.Run("imports", func(t *testing.T) {
		agree(t, "sub/v1.0.0 sub/v1.1.0 --imports -o json", `"use": "built"`, `"use": "test"`, `"cmd/app"`)
		agree(t, "sub/v1.0.0 --imports -o json", `"use": "built"`, `"use": "test"`, `"cmd/app"`)
	})
	t.Run("a changelog write", func(t *testing.T) {
		written := func(run func(args ...string)) string {
			repo.Write(map[string]string{"sub/CHANGELOG.md": notes})
			run("changelog", "CHANGELOG.md", "--release", "v1.1.0")
			data, _ := os.ReadFile(filepath.Join(sub, "CHANGELOG.md")) // the checks below fail without it
			return string(data)
		}
		got := written(func(args ...string) { w.moddiff(t, sub, args...) })
		mentions(t, got, "Faster.\r\n", "example.com/Lib: v1.0.0 → v1.1.0\r\n")
		same(t, "the changelog", written(func(args ...string) { output(t, sub, native, "moddiff", args...) }), got)
		same(t, "files left", "?? sub/CHANGELOG.md", repo.Git("status", "--porcelain"))
	})
	t.Run("git's settings", func(t *testing.T) { testGitForWindows(t, w, repo) })
}

// testGitForWindows clones over HTTPS under the system settings of a Git for Windows, from the PATH of Git Bash and of cmd.
func testGitForWindows(t *testing.T, w *windows, repo *gittest.Repo) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(&cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: "/app", Stderr: io.Discard,
		Env: append(gittest.Env(), "GIT_PROJECT_ROOT="+repo.Dir, "GIT_HTTP_EXPORT_ALL=1"),
	})
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for _, tt := range []struct{ path, settings, want string }{
		{`mingw64\bin`, "sslBackend = openssl", "example.com/assert"},
		{`cmd`, "sslBackend = schannel\nschannelUseSSLCAInfo = true", "example.com/assert"},
		{`mingw64\bin`, "sslBackend = schannel", "failed to verify certificate"}, // Windows' store does not have it
	} {
		gittest.WriteFiles(t, filepath.Join(w.dir, "prefix/drive_c/Git"), map[string]string{
			"mingw64/bin/git.exe": "", "cmd/git.exe": "",
			"ca.pem":        string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
			"etc/gitconfig": "[http]\nsslCAInfo = C:/Git/ca.pem\n" + tt.settings + "\n",
		})
		cmd := w.command(w.wine, w.exe, "-r", server.URL+"/app", "-m", "sub", "sub/v1.0.0", "sub/v1.1.0")
		cmd.Env = append(cmd.Env, `WINEPATH=C:\Git\`+tt.path)
		out, _ := cmd.CombinedOutput() // the text tells
		mentions(t, string(out), tt.want)
	}
}
