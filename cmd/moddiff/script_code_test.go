package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// buildCache is the machine's, so that a test which builds a program need not compile the standard library.
var buildCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output()
	return strings.TrimSpace(string(out))
})

func scriptRelease(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: release PATH@VERSION DIR [USER...]")
	}
	work := ts.Getenv("WORK")
	dir, files := os.DirFS(filepath.Join(work, args[1])), proxytest.Files{}
	ts.Check(fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(dir, name)
		files[name] = string(data)
		return err
	}))
	release, layout := proxytest.NewRelease(args[0], files), fstest.MapFS{}
	release.AddTo(layout)
	var versions string
	for name, file := range layout {
		name = filepath.Join(work, "proxy", name)
		versions = filepath.Join(filepath.Dir(name), "list")
		ts.Check(os.MkdirAll(filepath.Dir(name), 0o777))
		ts.Check(os.WriteFile(name, file.Data, 0o666))
	}
	appendTo(ts, versions, release.Module.Version+"\n")
	for _, user := range args[2:] {
		appendTo(ts, filepath.Join(work, user, "go.sum"), release.GoSum())
	}
}

func appendTo(ts *testscript.TestScript, name, text string) {
	old, _ := os.ReadFile(name) // absent at first
	ts.Check(os.WriteFile(name, fmt.Append(old, text), 0o666))
}
