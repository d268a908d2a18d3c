package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"moddiff": main})
}

// TestScripts runs testdata/script, whose README lists the commands added here.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   filepath.Join("..", "..", "testdata", "script"),
		Setup: setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   scriptExits,
			"publish": scriptPublish,
			"commit":  scriptCommit,
			"license": scriptLicense,
			"release": scriptRelease,
		},
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
	})
}

// isolatedEnv keeps a run from the machine's settings and caches, which it finds under dir.
func isolatedEnv(dir, proxy string) []string {
	return append(gittest.Env(),
		"HOME="+filepath.Join(dir, "home"), "GOENV=off", "GOPROXY="+proxy,
		"GOMODCACHE="+filepath.Join(dir, "gomodcache"), "MODDIFF_CACHE="+filepath.Join(dir, "cache"),
		"GOVULNDB="+fileURL(filepath.Join(dir, "vulndb")), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir),
	)
}

func fileURL(dir string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") }

func setUpScript(env *testscript.Env) error {
	env.Vars = append(env.Vars, isolatedEnv(env.WorkDir, fileURL(filepath.Join(env.WorkDir, "proxy")))...)
	env.Setenv("GOCACHE", buildCache())
	env.Setenv("GIT_AUTHOR_DATE", "2024-01-01T00:00:00Z")
	env.Setenv("GIT_COMMITTER_DATE", "2024-01-01T00:00:00Z")
	return errors.Join(os.MkdirAll(filepath.Join(env.WorkDir, "app"), 0o777), os.MkdirAll(filepath.Join(env.WorkDir, "proxy"), 0o777))
}

func scriptExits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if code == 2 && ts.ReadFile("stdout") != "" {
		ts.Fatalf("there is no answer, but stdout is not empty")
	}
}

func scriptPublish(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: publish PATH@VERSION [PATH@VERSION | LINE]...")
	}
	path, version, _ := strings.Cut(args[0], "@")
	gomod := "module " + path + "\n"
	for _, line := range args[1:] {
		if !strings.Contains(line, " ") {
			line = "require " + strings.Replace(line, "@", " ", 1)
		}
		gomod += line + "\n"
	}
	escaped, err := module.EscapePath(path)
	ts.Check(err)
	dir := filepath.Join(ts.Getenv("WORK"), "proxy", escaped, "@v")
	ts.Check(os.MkdirAll(dir, 0o777))
	ts.Check(os.WriteFile(filepath.Join(dir, version+".mod"), []byte(gomod), 0o666))
	list, _ := os.ReadFile(filepath.Join(dir, "list")) // absent for the first version
	ts.Check(os.WriteFile(filepath.Join(dir, "list"), fmt.Appendln(list, version), 0o666))
}

func scriptCommit(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: commit MESSAGE DIR [TAG...]")
	}
	git := func(args ...string) { ts.Check(ts.Exec("git", args...)) }
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		git("init", "-q", "-b", "main")
	}
	git("rm", "-rqf", "--ignore-unmatch", ".")
	files := os.DirFS(filepath.Join(ts.Getenv("WORK"), args[1]))
	ts.Check(os.CopyFS(ts.MkAbs("."), files))
	completeGoSums(ts, files)
	git("add", "-A")
	git("commit", "-q", "--allow-empty", "-m", args[0])
	for _, tag := range args[2:] {
		git("tag", tag)
	}
}
