package main

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// TestVulnsOfTheGoThatBuiltAProgram rewrites the version in a real program, as no older Go is installed.
func TestVulnsOfTheGoThatBuiltAProgram(t *testing.T) {
	dir := t.TempDir()
	gittest.WriteFiles(t, dir, map[string]string{
		"app/go.mod": "module example.com/app\ngo 1.18\n", "app/main.go": "package main\nfunc main() {}\n",
		"vulndb/index/modules.json": `[{"path":"stdlib","vulns":[{"id":"GO-1"}]}]`,
		"vulndb/ID/GO-1.json":       `{"id":"GO-1","affected":[{"package":{"name":"stdlib"},"ranges":[{"type":"SEMVER","events":[{"introduced":"0"},{"fixed":"1.21.0"}]}]}]}`,
	})
	env := append(isolatedEnv(dir, "off"), "PATH="+os.Getenv("PATH"), "GOCACHE="+buildCache(), "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false")
	output(t, filepath.Join(dir, "app"), env, "go", "build", "-o", "../new")
	program, err := os.ReadFile(filepath.Join(dir, "new"))
	if err != nil {
		t.Fatal(err)
	}
	older := ("go1.20" + strings.Repeat(" ", len(runtime.Version())))[:len(runtime.Version())]
	gittest.WriteFiles(t, dir, map[string]string{"old": string(bytes.ReplaceAll(program, []byte(runtime.Version()), []byte(older)))})

	for rng, want := range map[string]string{
		"./old ./new": "- Fixed: GO-1 in stdlib (by the Go that built the program)",
		"./new ./old": "- Introduced: GO-1 in stdlib (by the Go that built the program; the fix is in v1.21.0)",
		"list ./old":  "Go 1.20.0: 1 open (GO-1); build with Go 1.21.0",
		"./app ./new": "None is fixed or introduced.", // its go line is no statement of what builds it
		"./new ./app": "None is fixed or introduced.",
	} {
		out, code := transcript(t, dir, env, "moddiff", append(strings.Fields(rng), "--vulns")...)
		if code != 0 || !strings.Contains(out, want) || strings.Contains(out, "minimum") || strings.Contains(out, " line ") {
			t.Errorf("%s: want %q, got exit code %d:\n%s", rng, want, code, out)
		}
	}
}
