package modsource

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/moddiff"
)

// goEnviron lets the real go command run with caches of its own.
func goEnviron(t *testing.T) []string {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("no go command")
	}
	return append(gittest.Env(), "PATH="+os.Getenv("PATH"), "GOENV=off", "GOTOOLCHAIN=local", "GOSUMDB=off",
		"GOPATH="+t.TempDir(), "GOCACHE="+t.TempDir(), "SystemRoot="+os.Getenv("SystemRoot"))
}

func TestPrivateModuleThroughGoCommand(t *testing.T) {
	// A path that ends in .git needs no look-up, and git may use only the local repository.
	const path = "corp.invalid/lib.git"
	const first, second = "module " + path + "\n\ngo 1.99\n", "module " + path + "\n\nretract v1.1.0\n"
	repo, hooked := gittest.Init(t), t.TempDir()
	repo.Commit("one", map[string]string{"go.mod": first}, "v1.0.0")
	repo.Commit("two", map[string]string{"go.mod": second}, "v1.1.0")
	server := serveLib(t)
	env := append(goEnviron(t), "GOPROXY="+server.URL, "GOPRIVATE=corp.invalid", "GIT_ALLOW_PROTOCOL=file:https",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+fileURL(repo.Dir)+".insteadOf", "GIT_CONFIG_VALUE_0=https://corp.invalid/lib",
		"GOFLAGS=-mod=vendor -modcacherw", "GOWORK="+filepath.Join(hooked, "go.work"), "GO111MODULE=off", "GIT_DIR="+hooked)
	m := module.Version{Path: path, Version: "v1.0.0"}

	if _, err := open(t, Config{Offline: true}, env...).GoMod(t.Context(), m, ""); err == nil || !strings.Contains(err.Error(), "offline") {
		t.Errorf("offline: %v", err)
	}
	s := open(t, Config{}, env...)
	if data, err := s.GoMod(t.Context(), m, ""); string(data) != first {
		t.Errorf("got %q, %v", data, err)
	}
	if version, data, err := s.Latest(t.Context(), path); version != "v1.1.0" || string(data) != second {
		t.Errorf("Latest = %s, %q, %v", version, data, err)
	}
	m.Version = "v1.1.0"
	release := proxytest.NewRelease(m.String(), proxytest.Files{"go.mod": second})
	if _, err := s.Zip(t.Context(), m, libSum); !moddiff.IsChecksumError(err) {
		t.Errorf("a zip that differs from go.sum: %v", err)
	}
	if z, err := s.Zip(t.Context(), m, release.Sum); err != nil || len(z.File) != 1 || z.Close() != nil {
		t.Errorf("the zip: %v", err)
	}
	m.Version = "v1.9.0"
	if _, err := s.Zip(t.Context(), m, ""); err == nil || !strings.Contains(err.Error(), "unknown revision") {
		t.Errorf("the zip of an unknown version: %v", err)
	}
	if _, err := s.GoMod(t.Context(), m, ""); err == nil || !strings.Contains(err.Error(), "unknown revision") || strings.Contains(err.Error(), "\n") {
		t.Errorf("an unknown version: %v", err)
	}
	if written, _ := os.ReadDir(hooked); len(written) > 0 || server.Count("") > 0 {
		t.Errorf("written to GIT_DIR: %v; asked of the proxy: %q", written, server.Requests())
	}
}

func TestLatestAgreesWithGoCommand(t *testing.T) {
	const pseudo = "v0.0.0-20240101000000-abcdefabcdef"
	gomods := map[string]string{}
	for path, versions := range map[string]string{
		"releases":    "v1.2.0 v1.10.0 v1.11.0-rc.1",
		"prereleases": "v1.0.0-alpha v1.0.0-beta",
		"legacy":      "v1.0.0 v2.0.0+incompatible v3.0.0-rc.1+incompatible",
		"adopted":     "v1.0.0 v2.0.0+incompatible",
		"only":        "v2.0.0+incompatible",
		"major/v2":    "v2.0.0 v2.1.0",
		"retracts":    "v1.0.0",
		"untagged":    pseudo,
	} {
		for v := range strings.FieldsSeq(versions) {
			gomods["example.com/"+path+"@"+v] = ""
		}
	}
	gomods["example.com/adopted@v1.1.0-rc.1"] = "module example.com/adopted\n\ngo 1.21\n"
	gomods["example.com/retracts@v1.0.1"] = "module example.com/retracts\n\nretract v1.0.1\n"
	files := proxytest.Modules(gomods)
	files["example.com/untagged/@latest"] = &fstest.MapFile{Data: []byte(`{"Version":"` + pseudo + `"}`)}
	server := proxytest.New(t, files)
	goproxy := "GOPROXY=" + proxytest.New(t, fstest.MapFS{}).URL + "," + server.URL

	cmd := exec.Command("go", "list", "-m", "-retracted", "-f", "{{.Path}} {{.Version}}")
	cmd.Dir, cmd.Env = t.TempDir(), append(goEnviron(t), goproxy)
	for key := range gomods {
		path, _, _ := strings.Cut(key, "@")
		cmd.Args = append(cmd.Args, path+"@latest")
	}
	out, err := cmd.CombinedOutput()
	if err != nil || len(out) == 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	s := open(t, Config{}, goproxy)
	for line := range strings.Lines(string(out)) {
		path, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		if got, gomod, err := s.Latest(t.Context(), path); got != want || !strings.HasPrefix(string(gomod), "module "+path) {
			t.Errorf("%s: got %s, %q, %v; want %s", path, got, gomod, err, want)
		}
	}

	server.Fail("list", proxytest.Always, proxytest.LoginPage)
	if _, _, err := s.Latest(t.Context(), "example.com/releases"); err == nil || !strings.Contains(err.Error(), "not a list") {
		t.Errorf("behind a login page: %v", err)
	}
	if _, _, err := open(t, Config{Offline: true}, goproxy).Latest(t.Context(), "example.com/releases"); err == nil || !strings.Contains(err.Error(), "offline") {
		t.Errorf("offline: %v", err)
	}
}

func TestComplaintHasOnlyHosts(t *testing.T) {
	got := oneLine("go: m@v1.0.0:\n\tfatal: unable to access 'https://token@host/x@y': \x1b[31m403\n")
	if want := "go: m@v1.0.0: fatal: unable to access 'https://host': \ufffd[31m403"; got != want {
		t.Errorf("got %q", got)
	}
}
