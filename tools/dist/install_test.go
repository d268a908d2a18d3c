package main

import (
	"bytes"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

const (
	modulePath  = "github.com/moddiff/moddiff"
	commandPath = modulePath + "/cmd/moddiff"
	checkout    = "../.."
)

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copySource copies the checkout's files as they are now, committed or not.
func copySource(t *testing.T, dir string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(checkout), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && (name == ".git" || name == "bin" || name == "dist"):
			return fs.SkipDir
		case !d.Type().IsRegular() || name == ".git":
			return nil
		}
		data, err := os.ReadFile(filepath.Join(checkout, name))
		gittest.WriteFiles(t, dir, map[string]string{name: string(data)})
		return err
	}))
}

func fileURL(dir string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}).String()
}

// runMainJob compares two tags of a new repository with the given moddiff.
func runMainJob(t *testing.T, program string) {
	t.Helper()
	proxy := t.TempDir()
	gittest.WriteFiles(t, proxy, map[string]string{
		"example.com/lib/@v/v1.0.0.mod":  "module example.com/lib\n",
		"example.com/lib/@v/v1.1.0.mod":  "module example.com/lib\nrequire example.com/deep v0.3.0\n",
		"example.com/deep/@v/v0.3.0.mod": "module example.com/deep\n",
	})
	app := gittest.Init(t)
	app.Commit("Start", map[string]string{"go.mod": "module example.com/app\ngo 1.22\nrequire example.com/lib v1.0.0\n"}, "v1.0.0")
	app.Commit("Bump", map[string]string{"go.mod": "module example.com/app\ngo 1.22\nrequire example.com/lib v1.1.0\n"}, "v1.0.1")
	got := run(t, app.Dir, []string{"PATH=", "GOPROXY=" + fileURL(proxy), "GOSUMDB=off", "MODDIFF_CACHE=" + t.TempDir()}, program, "v1.0.0", "v1.0.1")
	const want = "## Dependencies\n\n### Added\n- example.com/deep: v0.3.0\n\n### Changed\n- example.com/lib: v1.0.0 → v1.1.0\n\n### Removed\n_Nothing has changed._"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func wantVersion(t *testing.T, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, "moddiff ") || !strings.Contains(got, want) {
		t.Errorf("--version prints %q, want %q in it", got, want)
	}
}

// emptyModuleCache has the same path in each run, unless another run holds it.
// "go tool" ignores -trimpath, so under a new path it compiles every dependency again.
func emptyModuleCache(t *testing.T) string {
	dir := filepath.Join(os.TempDir(), "moddiff-install-test")
	if os.Mkdir(dir, 0o700) != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// TestInstall follows docs/install.md in an empty module cache. The user's
// own cache serves as the proxy for the dependencies.
func TestInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("it links moddiff four times")
	}
	probe := exec.Command("go", "mod", "download")
	probe.Dir, probe.Env = checkout, append(os.Environ(), "GOPROXY=off")
	if out, err := probe.CombinedOutput(); err != nil {
		t.Skipf("the module cache lacks dependencies; run go mod download\n%s", out)
	}
	dependencies := fileURL(filepath.Join(run(t, ".", nil, "go", "env", "GOMODCACHE"), "cache", "download"))
	source := gittest.Init(t)
	copySource(t, source.Dir)

	version := module.Version{Path: modulePath, Version: "v0.9.1"}
	var zip bytes.Buffer
	must(t, modzip.CreateFromDir(&zip, version, source.Dir))
	goMod, err := os.ReadFile(filepath.Join(source.Dir, "go.mod"))
	must(t, err)
	proxy := t.TempDir()
	gittest.WriteFiles(t, filepath.Join(proxy, modulePath, "@v"), map[string]string{
		"list": "v0.9.1\n", "v0.9.1.info": `{"Version":"v0.9.1"}`, "v0.9.1.mod": string(goMod), "v0.9.1.zip": zip.String(),
	})
	commit := source.Commit("The source", nil)

	bin := t.TempDir()
	// With -trimpath and no cgo, the installs share what they compile.
	env := append(gittest.Env(), "GOBIN="+bin, "GOMODCACHE="+emptyModuleCache(t), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
		"GOPROXY="+fileURL(proxy)+","+dependencies, "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "GOTOOLCHAIN=local", "GOWORK=off", "GIT_ALLOW_PROTOCOL=file")
	env = append(env, "GODEBUG=goindex=0") // the index takes one version at one path for the same files, run after run
	installed := filepath.Join(bin, "moddiff")

	t.Run("from a module zip", func(t *testing.T) {
		run(t, t.TempDir(), env, "go", "install", commandPath+"@v0.9.1")
		wantVersion(t, run(t, bin, nil, installed, "--version"), "v0.9.1")
		runMainJob(t, installed)
	})
	t.Run("from a git URL", func(t *testing.T) {
		env := append(env[:len(env):len(env)], "GONOPROXY="+modulePath,
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+fileURL(source.Dir)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+modulePath)
		run(t, t.TempDir(), env, "go", "install", commandPath+"@main")
		wantVersion(t, run(t, bin, nil, installed, "--version"), commit[:12])
		runMainJob(t, installed)
	})
	t.Run("from a clone", func(t *testing.T) {
		run(t, source.Dir, env, "go", "install", "./cmd/moddiff")
		wantVersion(t, run(t, bin, nil, installed, "--version"), commit[:12])
	})
	t.Run("as a tool", func(t *testing.T) {
		// With the default for cgo, it shares the standard library with this test's own build.
		env := append(env[:len(env):len(env)], "CGO_ENABLED="+os.Getenv("CGO_ENABLED"))
		app := gittest.Init(t)
		app.Commit("Start", map[string]string{"go.mod": "module example.com/app\n\ngo 1.26.0\n"}, "v3.0.0")
		run(t, app.Dir, env, "go", "get", "-tool", commandPath+"@v0.9.1")
		wantVersion(t, run(t, app.Dir, env, "go", "tool", "moddiff", "--version"), "v0.9.1")
		got := run(t, app.Dir, append(env, "MODDIFF_CACHE="+t.TempDir()), "go", "tool", "moddiff", "--scope", "gomod", "HEAD")
		if !strings.Contains(got, "\n- "+modulePath+": v0.9.1\n") {
			t.Errorf("the tool does not report its own arrival:\n%s", got)
		}
	})
}
