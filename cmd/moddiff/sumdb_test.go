package main

import (
	"bytes"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A bumpedApp is a repository whose v1.0.1 bumps example.com/lib and leaves go.sum
// as it was. An honest proxy and a checksum database have lib, and what it imports.
type bumpedApp struct {
	t       *testing.T
	repo    *gittest.Repo
	modules map[string]proxytest.Files
	gosum   string // of all the modules
	proxy   *proxytest.Proxy
	db      *proxytest.SumDB
	env     []string
}

const (
	bumpedLib = "example.com/lib@v1.1.0"
	goListAll = "go list -mod=mod -m all"
)

func newBumpedApp(t *testing.T) *bumpedApp {
	t.Parallel()
	lib := proxytest.Files{
		"go.mod": "module example.com/lib\n\ngo 1.16\n\nrequire example.com/deep v1.0.0\n",
		"lib.go": "package lib\n\nimport _ \"example.com/deep\"\n",
	}
	a := &bumpedApp{t: t, repo: gittest.Init(t), modules: map[string]proxytest.Files{
		"example.com/deep@v1.0.0": {"go.mod": "module example.com/deep\n\ngo 1.16\n", "deep.go": "package deep\n"},
		"example.com/lib@v1.0.0":  lib,
		bumpedLib:                 lib,
	}}
	files, gosum := proxytest.Code(a.modules)
	a.gosum, a.proxy, a.db = gosum, proxytest.New(t, files), proxytest.NewSumDB(t, gosum)
	a.repo.Commit("Start", map[string]string{
		"go.mod":  requiringLib("v1.0.0"),
		"go.sum":  withoutLines(gosum, "example.com/lib v1.1.0"),
		"main.go": "package main\n\nimport _ \"example.com/lib\"\n\nfunc main() {}\n",
	}, "v1.0.0")
	a.repo.Commit("Bump lib", map[string]string{"go.mod": requiringLib("v1.1.0")}, "v1.0.1")
	a.env = append(isolatedEnv(t.TempDir(), a.proxy.URL), a.db.Setting(),
		"PATH="+os.Getenv("PATH"), "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw", "GOWORK=off", "GOCACHE="+buildCache())
	return a
}

func requiringLib(version string) string {
	return "module example.com/app\n\ngo 1.16\n\nrequire example.com/lib " + version + "\n"
}

func withoutLines(text, prefix string) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, prefix) }), "")
}

// forgedProxy returns the setting for a proxy in which one file of lib v1.1.0 has a line more.
func (a *bumpedApp) forgedProxy(file string) string {
	modules := maps.Clone(a.modules)
	modules[bumpedLib] = maps.Clone(modules[bumpedLib])
	modules[bumpedLib][file] += "// forged\n"
	files, _ := proxytest.Code(modules)
	return "GOPROXY=" + proxytest.New(a.t, files).URL
}

// run returns the stdout and stderr of a command line, and its exit code.
func (a *bumpedApp) run(line string, env ...string) (string, int) {
	a.t.Helper()
	var out bytes.Buffer
	args := strings.Fields(line)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = a.repo.Dir, slices.Concat(a.env, env), &out, &out
	if err := cmd.Run(); cmd.ProcessState == nil {
		a.t.Fatal(err)
	}
	if args[0] == "go" {
		a.repo.Git("checkout", "--", ".") // it may have added to go.sum
	}
	return out.String(), cmd.ProcessState.ExitCode()
}

// exits runs a command line that must end with that code, and returns its output.
func (a *bumpedApp) exits(code int, line string, env ...string) string {
	a.t.Helper()
	out, got := a.run(line, env...)
	if got != code {
		a.t.Errorf("%s with %q: exit code %d, want %d\n%s", line, env, got, code, out)
	}
	return out
}

// emptyCaches returns the settings of a machine that has fetched nothing.
func (a *bumpedApp) emptyCaches() []string {
	dir := a.t.TempDir()
	return []string{"GOPATH=" + dir, "GOMODCACHE=" + filepath.Join(dir, "mod"), "MODDIFF_CACHE=" + filepath.Join(dir, "ours")}
}

func TestAForgedProxyIsCaughtAsByTheGoCommand(t *testing.T) {
	a := newBumpedApp(t)
	for file, commands := range map[string][]string{
		"go.mod": {
			"moddiff v1.0.0 v1.0.1 --allow-incomplete",
			"moddiff example.com/lib@v1.0.0 v1.1.0 --allow-incomplete",
			"moddiff example.com/lib@v1.0.0 latest",
			"moddiff check v1.0.0 v1.0.1 --scope gomod", // for its retractions
		},
		"lib.go": {
			"moddiff v1.0.0 v1.0.1 --inspect --allow-incomplete",
			"moddiff example.com/lib@v1.0.0 v1.1.0 --imports --allow-incomplete",
		},
	} {
		forged := a.forgedProxy(file)
		for _, settings := range [][]string{
			nil,
			{"GOSUMDB=off"},
			{"GONOSUMDB=example.com/lib"},
			{"GONOSUMDB=example.com/li"},
			{"GOPRIVATE=example.com", "GONOPROXY=none"},
			{"GOPRIVATE=example.com", "GONOPROXY=none", "GONOSUMDB=none"},
		} {
			settings = append(settings, forged)
			said, _ := a.run("go list -mod=mod -deps .", slices.Concat(settings, a.emptyCaches())...)
			caught := strings.Contains(said, "SECURITY ERROR")
			if len(settings) == 1 && !caught {
				t.Fatalf("the go command believes the forged %s:\n%s", file, said)
			}
			for _, line := range commands {
				env := slices.Concat(settings, a.emptyCaches())
				if !caught {
					a.exits(0, line, env...)
					continue
				}
				mentions(t, a.exits(2, line, env...), "checksum mismatch: the checksum database "+proxytest.SumDBName+" has h1:")
			}
		}
	}
}

func TestAWholeGoSumNeedsNoDatabase(t *testing.T) {
	a := newBumpedApp(t)
	a.repo.Commit("Tidy", map[string]string{"go.sum": a.gosum}, "v1.0.2")
	a.exits(0, "moddiff v1.0.0 v1.0.2 --inspect")
	a.exits(0, "moddiff v1.0.0 v1.0.2 --inspect", append(a.emptyCaches(), "GOSUMDB=malformed")...)
	if n := a.db.Requests() + a.proxy.Count("sumdb"); n > 0 {
		t.Errorf("%d requests for the database", n)
	}
}

func TestWhatIsVerifiedIsCached(t *testing.T) {
	a := newBumpedApp(t)
	want := a.exits(0, "moddiff v1.0.0 v1.0.1 --inspect")
	requests := a.db.Requests()
	if requests == 0 {
		t.Fatal("the database was not asked")
	}
	a.proxy.Reset()
	same(t, "again", want, a.exits(0, "moddiff v1.0.0 v1.0.1 --inspect"))
	same(t, "offline", want, a.exits(0, "moddiff v1.0.0 v1.0.1 --inspect --offline"))
	a.exits(0, "moddiff v1.0.0 v1.0.1 --explain --offline") // which no cached build list serves
	if a.db.Requests() != requests || a.proxy.Count("") > 0 {
		t.Errorf("%d more requests for the database, and %q", a.db.Requests()-requests, a.proxy.Requests())
	}
}

func TestAnUnverifiedCacheIsVerifiedBeforeUse(t *testing.T) {
	a := newBumpedApp(t)
	const diff = "moddiff v1.0.0 v1.0.1"
	forged := a.forgedProxy("go.mod")
	a.exits(0, diff, forged, "GOSUMDB=off")
	mentions(t, a.exits(2, diff+" --offline"), "cannot verify it", "without --offline")
	mentions(t, a.exits(2, diff, forged), "checksum mismatch")
	mentions(t, a.exits(2, diff+" --offline --allow-incomplete"), "moddiff's cache has h1:")
	a.exits(0, diff) // an honest copy replaces it
	a.exits(0, diff+" --offline --explain")
}

func TestGosCacheIsVerifiedIfTheDatabaseAnswers(t *testing.T) {
	a := newBumpedApp(t)
	const list, diff = goListAll, "moddiff v1.0.0 v1.0.1"
	honest := a.emptyCaches()
	a.exits(0, list, honest...)
	requests := a.db.Requests()
	a.exits(0, diff, honest...)
	if a.db.Requests() != requests {
		t.Error("the database was asked what the go command had asked it")
	}

	a.exits(0, list, a.forgedProxy("go.mod"), "GOSUMDB=off")
	a.exits(0, diff, "GOSUMDB="+a.db.Key+" "+fileURL(t.TempDir()))
	mentions(t, a.exits(1, list), "SECURITY ERROR")
	mentions(t, a.exits(2, diff), "checksum mismatch", "v1.1.0.mod has h1:")
}

func TestAnotherRevisionsGoSumDoesNotVouch(t *testing.T) {
	a := newBumpedApp(t)
	forgedMod := a.modules[bumpedLib]["go.mod"] + "// forged\n"
	line := "example.com/lib v1.1.0/go.mod " + proxytest.Hash(proxytest.Files{"go.mod": forgedMod}) + "\n"
	a.repo.Commit("Bless it", map[string]string{"go.sum": withoutLines(a.gosum, "example.com/lib v1.1.0") + line}, "v1.0.2")
	mentions(t, a.exits(2, "moddiff v1.0.2 v1.0.1", a.forgedProxy("go.mod")), "v1.0.1: cannot use", "checksum mismatch")
}

func TestTheDatabaseIsReachedThroughTheFirstProxyThatHasIt(t *testing.T) {
	a := newBumpedApp(t)
	mirror, last := proxytest.New(t, proxytest.Modules(nil)), proxytest.New(t, proxytest.Modules(nil))
	mirror.ServeSumDB(a.db)
	env := []string{"GOSUMDB=" + a.db.Key, "GOPROXY=" + a.proxy.URL + "," + mirror.URL + "," + last.URL}
	for _, line := range []string{goListAll, "moddiff v1.0.0 v1.0.1"} {
		a.proxy.Reset()
		lookups := mirror.Count("/lookup/")
		a.exits(0, line, slices.Concat(env, a.emptyCaches())...)
		if a.proxy.Count("sumdb/") != 1 || mirror.Count("/lookup/") != lookups+1 || last.Count("sumdb/") > 0 {
			t.Errorf("%s asked for %q, %q and %q", line, a.proxy.Requests(), mirror.Requests(), last.Requests())
		}
	}

	a.proxy.Fail("supported", proxytest.Always, proxytest.Status(http.StatusForbidden))
	mentions(t, a.exits(1, goListAll, env...), "403 Forbidden")
	mentions(t, a.exits(2, "moddiff v1.0.0 v1.0.1", env...), "cannot verify it", "403 Forbidden")
}

func TestADatabaseWithoutAnAnswerNamesTheWaysOn(t *testing.T) {
	a := newBumpedApp(t)
	login := proxytest.New(t, proxytest.Modules(nil))
	login.Fail("", proxytest.Always, proxytest.LoginPage)
	for setting, cause := range map[string]string{
		proxytest.NewSumDB(t, "").Setting():     "404 Not Found",
		"GOSUMDB=" + a.db.Key + " " + login.URL: "want a login",
		"GOSUMDB=" + proxytest.SumDBName:        "invalid GOSUMDB",
	} {
		mentions(t, a.exits(2, "moddiff v1.0.0 v1.0.1", setting), cause, "GONOSUMDB", "GOSUMDB=off", "--allow-incomplete")
	}
	unaware := proxytest.NewSumDB(t, "").Setting()
	mentions(t, a.exits(2, "moddiff example.com/lib@v1.0.0 v1.1.0", unaware), "cannot verify it", "GONOSUMDB")
	mentions(t, a.exits(0, "moddiff v1.0.0 v1.0.1 --allow-incomplete", unaware), "incomplete", "cannot verify it")
}

func TestAMisbehavingDatabaseIsNeverSkipped(t *testing.T) {
	a := newBumpedApp(t)
	const diff = "moddiff v1.0.0 v1.0.1 --allow-incomplete"
	impostor := "GOSUMDB=" + a.db.Key + " " + proxytest.NewSumDB(t, a.gosum).URL
	mentions(t, a.exits(2, diff, impostor), "security error", "Check the key in GOSUMDB")

	a.exits(0, "moddiff list example.com/deep@v1.0.0")
	mentions(t, a.exits(2, diff, a.db.Fork(t, a.gosum).Setting()), "security error", "contradicts")
}

func TestTheDefaultDatabaseIsThatOfTheGoInstallation(t *testing.T) {
	a := newBumpedApp(t)
	goroot, forged := t.TempDir(), a.forgedProxy("go.mod")
	gittest.WriteFiles(t, goroot, map[string]string{"go.env": a.db.Setting() + "\n"})
	mentions(t, a.exits(2, "moddiff v1.0.0 v1.0.1", forged, "GOSUMDB=", "GOROOT="+goroot), "checksum mismatch")
	mentions(t, a.exits(0, "moddiff v1.0.0 v1.0.1", forged, "GOSUMDB=", "PATH="), "were not verified")
}
