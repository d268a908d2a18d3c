package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

var inspectBumps = flag.Int("inspect.bumps", 16, "how many generated bumps to compare with git diff and go list")

// A library makes the files of one module, and regenerates some of them for its next version.
type library struct {
	*rand.Rand
	path  string
	files proxytest.Files
}

var (
	libraryDirs  = []string{".", "a", "a/b", "c"}
	libraryNames = []string{
		"x.go", "y.go", "z_linux.go", "z_windows.go", "z_arm64.go", "x_test.go", "_x.go", "cgo.go", "embed.go",
		"x.c", "x_windows.c", "x.h", "x_amd64.s", "x_arm64.s", "x.S", "x.syso", "README.md",
		"data/one.txt", "data/two words.txt", "data/.hidden", "data/_skip/x.txt", "data/deep/x.bin",
	}
)

func (l library) pick(choices ...string) string { return choices[l.IntN(len(choices))] }

func (l library) lines(n int) (s string) {
	for range n {
		s += l.pick("\n", "// a\n", "// b\r\n", fmt.Sprintf("// %d\n", l.IntN(50)))
	}
	return s
}

func (l library) write(dir, name string) {
	head := ""
	if ext := path.Ext(name); name != "doc.go" && (ext == ".go" || ext == ".c" || ext == ".s") {
		head = l.pick("", "", "", "//go:build linux\n\n", "//go:build !cgo\n\n", "//go:build ignore\n\n", "//go:build extra\n\n")
	}
	if path.Ext(name) == ".go" {
		head += "package p\n"
		if later := libraryDirs[slices.Index(libraryDirs, dir)+1:]; len(later) > 0 && l.IntN(2) == 0 {
			head += fmt.Sprintf("import _ %q\n", l.path+"/"+l.pick(later...))
		}
	}
	switch name {
	case "cgo.go":
		head += "import \"C\"\n"
	case "embed.go":
		head += "import \"embed\"\nconst s = `\n//go:embed README.md\n`\n//go:embed " +
			l.pick("data", "all:data", "data/*", "data/*.txt doc.go", "\"data/keep.txt\"") + "\nvar files embed.FS\n"
	case "x.syso", "data/deep/x.bin":
		head = "\x00"
	}
	l.files[path.Join(dir, name)] = head + l.lines(l.IntN(30)) + l.pick("", "", "// no end")
}

// bump returns two versions of a module.
func (l library) bump() (before, after proxytest.Files) {
	for _, dir := range libraryDirs {
		// The go command refuses C without cgo, an empty directory and a pattern that matches nothing.
		l.files[path.Join(dir, "keep_cgo.go")] = "package p\nimport \"C\"\n"
		l.files[path.Join(dir, "data/keep.txt")] = "keep\n"
		l.write(dir, "doc.go")
		for _, name := range libraryNames {
			if l.IntN(2) == 0 && name != "data/_skip/x.txt" || l.IntN(4) == 0 {
				l.write(dir, name)
			}
		}
	}
	l.files["go.mod"] = "module " + l.path + "\ngo 1.22\n"
	before = maps.Clone(l.files)
	for range l.IntN(25) {
		dir, base := l.pick(libraryDirs...), l.pick(libraryNames...)
		switch name := path.Join(dir, base); {
		case l.IntN(4) == 0:
			delete(l.files, name)
		case l.files[name] != "" && l.IntN(2) == 0:
			l.files[name] += "\n" + l.lines(3)
		default:
			l.write(dir, base)
		}
	}
	return before, l.files
}

// copyBuilt copies the files that go list names into dir/MODULE, and returns each package's.
func copyBuilt(t *testing.T, app, dir string, env []string, platforms []string, flags ...string) map[string][]string {
	packages := map[string][]string{}
	for _, platform := range platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		listed := output(t, app, append(env, "GOOS="+goos, "GOARCH="+goarch), "go", slices.Concat([]string{"list", "-deps", "-json"}, flags, []string{"./..."})...)
		for decoder := json.NewDecoder(strings.NewReader(listed)); decoder.More(); {
			var p struct {
				ImportPath, Dir string
				Module          *struct{ Main bool }

				GoFiles, CgoFiles, CFiles, HFiles, SFiles, SysoFiles, EmbedFiles []string
			}
			if err := decoder.Decode(&p); err != nil {
				t.Fatal(err)
			}
			if p.Module == nil || p.Module.Main {
				continue
			}
			for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.HFiles, p.SFiles, p.SysoFiles, p.EmbedFiles) {
				data, err := os.ReadFile(filepath.Join(p.Dir, name))
				if err != nil {
					t.Fatal(err)
				}
				gittest.WriteFiles(t, dir, map[string]string{p.ImportPath + "/" + name: string(data)})
				packages[p.ImportPath] = append(packages[p.ImportPath], name+"\x00"+string(data))
			}
			slices.Sort(packages[p.ImportPath])
			packages[p.ImportPath] = slices.Compact(packages[p.ImportPath])
		}
	}
	return packages
}

type inspectedCode struct {
	Packages int
	Changed  []string
	Added    int `json:"lines_added"`
	Removed  int `json:"lines_removed"`
}

// TestInspectAgreesWithGitAndGo compares code and show with git diff --no-index on the files that go list names.
func TestInspectAgreesWithGitAndGo(t *testing.T) {
	t.Parallel()
	work, repo, r := t.TempDir(), gittest.Init(t), rand.New(rand.NewPCG(13, 1))
	modules, main := map[string]proxytest.Files{}, "package main\n"
	var paths []string
	for i := range *inspectBumps {
		l := library{r, fmt.Sprintf("example.com/m%04d", i), proxytest.Files{}}
		modules[l.path+"@v1.0.0"], modules[l.path+"@v1.1.0"] = l.bump()
		paths, main = append(paths, l.path), main+fmt.Sprintf("import _ %q\n", l.path)
	}
	proxy, gosum := proxytest.Code(modules)
	if err := os.CopyFS(filepath.Join(work, "proxy"), proxy); err != nil {
		t.Fatal(err)
	}
	env := slices.Clip(append(isolatedEnv(work, fileURL(filepath.Join(work, "proxy"))), "PATH="+os.Getenv("PATH"),
		"GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw", "GOWORK=off", "GOCACHE="+output(t, work, nil, "go", "env", "GOCACHE")))
	versions := []string{"v1.0.0", "v1.1.0"}
	for _, v := range versions {
		files := map[string]string{"go.sum": gosum, "main.go": main, "go.mod": "module example.com/app\ngo 1.22\nrequire (\n" + strings.Join(paths, " "+v+"\n") + " " + v + "\n)\n"}
		repo.Commit(v, files, v)
		gittest.WriteFiles(t, filepath.Join(work, v), files)
	}

	for n, c := range []struct {
		platforms []string
		cgo, tags string
	}{{[]string{"linux/amd64"}, "1", ""}, {[]string{"windows/amd64", "linux/arm64"}, "0", "extra"}} {
		dir := t.TempDir()
		var built [2]map[string][]string
		for i, side := range []string{"a", "b"} {
			built[i] = copyBuilt(t, filepath.Join(work, versions[i]), filepath.Join(dir, side), append(env, "CGO_ENABLED="+c.cgo), c.platforms, "-tags="+c.tags)
		}
		flags := append([]string{"-q", "--platform", strings.Join(c.platforms, ","), "--cgo=" + fmt.Sprint(c.cgo == "1"), "--tags=" + c.tags}, versions...)
		var doc struct {
			Modules []struct {
				Changed []struct{ Code inspectedCode }
			}
		}
		if err := json.Unmarshal([]byte(output(t, repo.Dir, env, "moddiff", append(flags, "--inspect", "-o", "json")...)), &doc); err != nil {
			t.Fatal(err)
		}
		for i, module := range paths {
			want := inspectedCode{Changed: []string{}}
			for _, sub := range libraryDirs {
				p := path.Join(module, sub)
				if built[1][p] != nil {
					want.Packages++
				}
				if !slices.Equal(built[0][p], built[1][p]) {
					want.Changed = append(want.Changed, p)
				}
			}
			numstat, _ := transcript(t, dir, env, "git", "diff", "--no-index", "--no-renames", "--numstat", "a/"+module, "b/"+module)
			for line := range strings.Lines(numstat) {
				var added, removed int
				_, _ = fmt.Sscan(line, &added, &removed) // a binary file has "-"
				want.Added, want.Removed = want.Added+added, want.Removed+removed
			}
			if diff := cmp.Diff(want, doc.Modules[0].Changed[i].Code); diff != "" {
				t.Errorf("%s on %v: %s", module, c, diff)
			}
			if i%2 == n {
				patch, _ := transcript(t, repo.Dir, env, "moddiff", append([]string{"show", module, "--comments"}, flags...)...)
				checkPatch(t, filepath.Join(dir, "a", module), filepath.Join(dir, "b", module), env, patch, numstat)
			}
		}
	}
}

// checkPatch checks that a patch names as many files as git, and turns the text files of one directory into the other's.
func checkPatch(t *testing.T, before, after string, env []string, patch, numstat string) {
	t.Helper()
	if got, want := strings.Count("\n"+patch, "\ndiff --git "), strings.Count(numstat, "\n"); got != want {
		t.Errorf("%s: %d files, and git has\n%s", after, got, numstat)
	}
	gittest.WriteFiles(t, filepath.Dir(before), map[string]string{"patch": patch})
	output(t, before, env, "git", "apply", "--allow-empty", "--whitespace=nowarn", "--exclude=*.syso", "--exclude=*.bin", "../patch")
	left, _ := transcript(t, before, env, "git", "diff", "--no-index", "--no-renames", "--numstat", ".", after)
	for line := range strings.Lines(left) {
		if !strings.HasPrefix(line, "-\t-") {
			t.Errorf("%s: the patch leaves %s", after, line)
		}
	}
}
