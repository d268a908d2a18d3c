package compare_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/modfile"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/moddiff"
)

var bumpedGraphs = flag.Uint64("with-graphs", 40, "how many generated graphs the test of RangeSpec.With takes")

// The build list is that after go mod edit -require and go list -mod=mod -m all, and the go line that after go get.
func TestWithAgreesWithGo(t *testing.T) {
	// In these, only a version that go get passes on its way raises the go line.
	seeds := []uint64{187, 530}
	for seed := range *bumpedGraphs {
		seeds = append(seeds, seed)
	}
	seeds = sets.Sorted(seeds)

	var ran, listed, refused, raised, gotten atomic.Uint64
	t.Cleanup(func() {
		t.Logf("of %d graphs, %d gave a list and %d a refusal; %d raised the go line, and go get confirmed %d go lines",
			ran.Load(), listed.Load(), refused.Load(), raised.Load(), gotten.Load())
		isEnough := listed.Load() >= ran.Load()/3 && min(refused.Load(), raised.Load(), gotten.Load()) > 0
		if ran.Load() == uint64(len(seeds)) && !isEnough {
			t.Error("too few graphs are of each kind for the test to mean much")
		}
	})
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			ran.Add(1)
			w := newBumpWorld(t, seed)
			t.Logf("with %q in\n%s", w.queries, w.files["go.mod"])
			got, err := w.predict()
			want, exact, goErr := w.editAndList()
			if err != nil && goErr != nil {
				refused.Add(1)
				return
			}
			if err != nil || goErr != nil {
				t.Fatalf("go: %v\nmoddiff: %v", goErr, err)
			}
			listed.Add(1)
			if diff := cmp.Diff(want, got.String()); diff != "" {
				t.Fatalf("-go +moddiff:\n%s", diff)
			}
			for _, warning := range got.Warnings {
				if warning.Code == moddiff.WarnUntidy {
					t.Errorf("a warning that the go command would have mended: %s", warning)
				}
			}
			if got.Go != w.goLine {
				raised.Add(1)
			}
			// go get also keeps the requirements of the versions that it leaves, and may so select more.
			if after, list, err := w.get(exact); err == nil && list == want {
				gotten.Add(1)
				wantLines, gotLines := goLines(after), [2]string{got.Go, got.Toolchain}
				if gotLines != wantLines {
					t.Errorf("the go and toolchain lines are %q, want %q", gotLines, wantLines)
				}
			}
		})
	}
}

func goLines(f *modfile.File) (lines [2]string) {
	lines[0] = f.Go.Version
	if f.Toolchain != nil {
		lines[1] = f.Toolchain.Name
	}
	return lines
}

// A bumpWorld is a few modules that require each other at random, a main module, and bumps of it.
type bumpWorld struct {
	*rand.Rand
	t       *testing.T
	paths   []string
	files   map[string]string
	goLine  string
	queries []string
	env     []string
}

var bumpVersions = []string{"v1.0.0", "v1.0.1", "v1.0.2", "v1.2.0", "v1.2.1-rc.1", "v1.10.0", "v1.11.0-rc.1"}

func (w *bumpWorld) pick(from ...string) string { return from[w.IntN(len(from))] }

// requirements prefers the lower versions, so that most bumps are selected.
func (w *bumpWorld) requirements(n int) string {
	var b strings.Builder
	for _, i := range w.Perm(len(w.paths))[:n] {
		version := w.pick(bumpVersions[:1+w.IntN(len(bumpVersions))]...)
		fmt.Fprintf(&b, "require %s %s%s\n", w.paths[i], version, w.pick("", " // indirect"))
	}
	return b.String()
}

func newBumpWorld(t *testing.T, seed uint64) *bumpWorld {
	w := &bumpWorld{Rand: rand.New(rand.NewPCG(seed, 21)), t: t, files: map[string]string{}}
	for i := range 4 + w.IntN(5) {
		w.paths = append(w.paths, fmt.Sprintf("example.com/m%d", i))
	}
	modules := map[string]proxytest.Files{}
	for _, path := range w.paths {
		for _, version := range bumpVersions {
			goLine := w.pick("1.16", "1.17", "1.17", "1.18", "1.20", "1.20", "1.21.0", "1.22", "1.23.1")
			gomod := fmt.Sprintf("module %s\ngo %s\n%s", path, goLine, w.requirements(w.IntN(3)))
			if w.IntN(3) == 0 {
				gomod += "retract " + w.pick(bumpVersions...) + "\n"
			}
			modules[path+"@"+version] = proxytest.Files{"go.mod": gomod}
		}
	}
	w.goLine = w.pick("1.16", "1.17", "1.20", "1.21.0", "1.22.0", "1.24.0")
	gomod := fmt.Sprintf("module example.com/main\ngo %s\n", w.goLine)
	if w.goLine == "1.21.0" || w.goLine == "1.22.0" {
		gomod += w.pick("", "toolchain go1.22.5\n", "toolchain go1.24.1\n")
	}
	gomod += w.requirements(1 + w.IntN(4))
	switch replaced := w.pick(w.paths...); w.IntN(8) {
	case 0:
		gomod += fmt.Sprintf("replace %s => %[1]s %s\n", replaced, w.pick(bumpVersions...))
	case 1:
		gomod += fmt.Sprintf("replace %s %s => %[1]s v1.0.0\n", replaced, w.pick(bumpVersions...))
	case 2:
		gomod += fmt.Sprintf("replace %s => ./copy\n", replaced)
		w.files["copy/go.mod"] = fmt.Sprintf("module %s\ngo 1.20\n%s", replaced, w.requirements(2))
	}
	if w.IntN(4) == 0 {
		gomod += fmt.Sprintf("exclude %s %s\n", w.pick(w.paths...), w.pick(bumpVersions...))
	}
	w.files["go.mod"] = gomod
	for _, i := range w.Perm(len(w.paths))[:1+w.IntN(2)] {
		w.queries = append(w.queries, w.paths[i]+"@"+w.pick("latest", "patch", w.pick(bumpVersions...), w.pick(bumpVersions[3:]...)))
	}

	proxy, _ := proxytest.Code(modules)
	w.env = append(os.Environ(), "GOPROXY="+proxytest.New(t, proxy).URL, "GOMODCACHE="+t.TempDir(),
		"GOFLAGS=-mod=mod -modcacherw", "GOSUMDB=off", "GOTOOLCHAIN=local", "GOWORK=off", "GOPRIVATE=")
	if seed%2 == 0 {
		w.makeConsistent()
		return w
	}
	// Until go.mod is consistent, go list and go get disagree on which version is to be patched.
	for i, query := range w.queries {
		w.queries[i] = strings.Replace(query, "@patch", "@latest", 1)
	}
	return w
}

// makeConsistent has the go command update go.mod, as it must have before anything builds.
func (w *bumpWorld) makeConsistent() {
	dir := w.checkOut()
	if _, err := w.runGo(dir, "list", "-m", "all"); err != nil {
		w.t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		w.t.Fatal(err)
	}
	f, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	w.files["go.mod"], w.goLine = string(data), f.Go.Version
}

func (w *bumpWorld) checkOut() string {
	dir := w.t.TempDir()
	gittest.WriteFiles(w.t, dir, w.files)
	return dir
}

func (w *bumpWorld) predict() (*moddiff.BuildList, error) {
	engine := compare.New(compare.Config{Environ: w.env})
	defer engine.Close()
	spec := compare.RangeSpec{From: w.checkOut(), With: w.queries}
	rng, err := engine.Repository("").Range(w.t.Context(), spec, compare.Options{})
	if err != nil {
		return nil, err
	}
	lists, err := engine.Lists(w.t.Context(), rng.To, compare.Options{})
	if err != nil {
		return nil, err
	}
	return lists[0], nil
}

func (w *bumpWorld) runGo(dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, w.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(out), nil
}

// editAndList returns the go command's list, and the versions that it takes the queries for. Each must be selected.
func (w *bumpWorld) editAndList() (list string, exact []string, _ error) {
	resolved, err := w.runGo(w.checkOut(), append([]string{"list", "-m", "-f", "{{.Path}}@{{.Version}}"}, w.queries...)...)
	if err != nil {
		return "", nil, err
	}
	exact = strings.Fields(resolved)
	dir := w.checkOut()
	edit := []string{"mod", "edit"}
	for _, m := range exact {
		edit = append(edit, "-require="+m)
	}
	if _, err := w.runGo(dir, edit...); err != nil {
		return "", nil, err
	}
	list, err = w.runGo(dir, "list", "-m", "all")
	if err != nil {
		return "", nil, err
	}
	for _, m := range exact {
		line := "\n" + strings.Replace(m, "@", " ", 1)
		isSelected := strings.Contains(list, line+"\n") || strings.Contains(list, line+" =>")
		if !isSelected || strings.Contains(w.files["go.mod"], "\nexclude "+line[1:]+"\n") {
			return "", nil, fmt.Errorf("%s is not selected", m)
		}
	}
	return list, exact, nil
}

// get returns go.mod and the build list after go get.
func (w *bumpWorld) get(exact []string) (*modfile.File, string, error) {
	dir := w.checkOut()
	if _, err := w.runGo(dir, append([]string{"get"}, exact...)...); err != nil {
		return nil, "", err
	}
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return nil, "", err
	}
	f, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, "", err
	}
	list, err := w.runGo(dir, "list", "-m", "all")
	return f, list, err
}
