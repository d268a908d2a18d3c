package imports

import (
	"flag"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/sets"
)

var update = flag.Bool("update", false, "write ports.txt or std.txt anew, from the installed Go")

// goCommand runs the go command and returns its output.
func goCommand(t testing.TB, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "GOFLAGS=", "GOEXPERIMENT=", "GOTOOLCHAIN=local"), env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s go %s: %v\n%s", env, strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func platformEnv(platform string) []string {
	goos, goarch, _ := strings.Cut(platform, "/")
	return []string{"GOOS=" + goos, "GOARCH=" + goarch}
}

// installedGo skips the test unless the installed Go is the one that the tables describe.
func installedGo(t *testing.T) string {
	installed := version.Lang(strings.Fields(goCommand(t, "", nil, "env", "GOVERSION"))[0])
	if !*update && installed != ports().goVersion {
		t.Skipf("the tables describe %s, and %s is installed", ports().goVersion, installed)
	}
	return installed
}

func write(t *testing.T, name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestPorts(t *testing.T) {
	table := installedGo(t) + "\n"
	names := strings.Fields(goCommand(t, "", nil, "tool", "dist", "list"))
	if len(names) > 64 {
		t.Fatalf("%d ports do not fit into a mask", len(names))
	}
	if !*update {
		if diff := cmp.Diff(names, Platforms()); diff != "" {
			t.Errorf("ports.txt is stale (-go +ours):\n%s", diff)
		}
		return
	}
	for _, name := range names {
		table += name + " " + goCommand(t, "", platformEnv(name), "list", "-f", `{{join context.ToolTags " "}}`, "unsafe")
	}
	write(t, "ports.txt", table)
}

func TestStandardLibrary(t *testing.T) {
	installedGo(t)
	if *update {
		write(t, "std.txt", stdTable(t))
		return
	}
	for _, platform := range []string{"linux/amd64", "windows/arm64", "darwin/arm64", "js/wasm"} {
		for _, cgo := range []bool{false, true} {
			on, _ := Options{Platforms: []string{platform}, Cgo: &cgo}.configurations()
			roots := []string{"net/http", "os/user", "archive/tar", "plugin"}
			want := strings.Fields(goCommand(t, "", append(platformEnv(platform), cgoEnv(cgo)), append([]string{"list", "-deps"}, roots...)...))
			direct := map[string]mask{}
			for _, root := range roots {
				direct[root] = on
			}
			if diff := cmp.Diff(sets.Sorted(want), slices.Sorted(maps.Keys(stdClosure(direct)))); diff != "" {
				t.Errorf("%s, cgo %t (-go +ours):\n%s", platform, cgo, diff)
			}
		}
	}
}

func cgoEnv(on bool) string {
	if on {
		return "CGO_ENABLED=1"
	}
	return "CGO_ENABLED=0"
}

// stdTable indexes GOROOT in the format of std.txt.
func stdTable(t *testing.T) string {
	src := os.DirFS(filepath.Join(strings.TrimSpace(goCommand(t, "", nil, "env", "GOROOT")), "src"))
	index := &treeIndex{loader: NewLoader(nil, nil), fsys: src}
	everywhere, _ := Options{}.configurations()
	target := target{chosen: everywhere, goVersion: ports().goVersion}.with()
	var table strings.Builder
	err := fs.WalkDir(src, ".", func(dir string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() || dir == "." {
			return err
		}
		if dir == "cmd" || e.Name() == "testdata" || IsHidden(e.Name()) {
			return fs.SkipDir
		}
		d, err := index.directory(dir, false)
		if !d.HasGo {
			return err
		}
		imports := map[string]mask{}
		for _, g := range d.Groups {
			for _, imported := range append(g.Imports, implicitImports(&g)...) {
				if !looksStandard(imported) {
					imported = path.Join("vendor", imported)
				}
				imports[imported] = imports[imported].or(target.builds(&g))
			}
		}
		table.WriteString(dir)
		for _, imported := range slices.Sorted(maps.Keys(imports)) {
			switch on := imports[imported]; {
			case on.empty() || imported == dir:
			case on == everywhere:
				table.WriteString(" " + imported)
			default:
				fmt.Fprintf(&table, " %s@"+maskFormat, imported, on[0], on[1])
			}
		}
		table.WriteString("\n")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return table.String()
}
