package moddiff_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

const appGoMod = "module example.com/app\ngo 1.21\n"

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// A paddedFS says that each file below the root has 15 MiB.
type paddedFS struct{ fstest.MapFS }

type paddedInfo struct{ fs.FileInfo }

func (paddedInfo) Size() int64 { return 15 << 20 }

func (p paddedFS) Stat(name string) (fs.FileInfo, error) {
	info, err := p.MapFS.Stat(name)
	if err == nil && strings.Contains(name, "/") {
		info = paddedInfo{info}
	}
	return info, err
}

func TestLargeReplacements(t *testing.T) {
	resolve := func(dirs int) (*moddiff.BuildList, error) {
		files := fstest.MapFS{"go.mod": {Data: []byte(appGoMod + numbered(dirs, "require example.com/m%[1]d v1.0.0\nreplace example.com/m%[1]d => ./d%[1]d\n"))}}
		for i := range dirs {
			files[fmt.Sprintf("d%d/go.mod", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, "go 1.21\nrequire example.com/r%d v1.0.0\n", i)}
		}
		return moddiff.NewResolver(small).Resolve(t.Context(), &moddiff.Tree{FS: paddedFS{files}}, ".", moddiff.Options{})
	}
	if list, err := resolve(68); err != nil || len(list.Modules) != 2*68 {
		t.Errorf("within the limit: %v, %v", list, err)
	}
	_, err := resolve(69)
	wantError(t, err, "d68/go.mod: ", "over the limit of 1 GiB")
}

// A sameGoMod is a Source with one file for every module.
type sameGoMod []byte

func (s sameGoMod) GoMod(context.Context, module.Version, string) ([]byte, error) { return s, nil }

func TestLimitsOfAGraph(t *testing.T) {
	const head = "module example.com/same\ngo 1.21\n"
	files := map[string]string{"go.mod": appGoMod + numbered(70, "require example.com/m%[1]d v1.0.0\nreplace example.com/m%[1]d => example.com/same v1.0.0\n")}
	for want, gomod := range map[string]string{
		"over the limit of 1 GiB of go.mod files":  head + "//" + strings.Repeat("x", 15<<20),
		"over the limit of 2,000,000 requirements": head + strings.Repeat("require example.com/a v1.0.0\n", 30_000),
	} {
		_, err := resolve(t, sameGoMod(gomod), files, moddiff.Options{})
		if wantError(t, err, want); !errors.Is(err, moddiff.ErrBadGraph) {
			t.Errorf("%v is not ErrBadGraph", err)
		}
	}
}

func TestLongChains(t *testing.T) {
	for depth, longest := range map[int]int{700: 701, 710: 100} {
		source := published{}
		for i := range depth {
			source[fmt.Sprintf("example.com/link%d@v1.0.0", i)] = fmt.Sprintf("module example.com/link%[1]d\nrequire example.com/side%[1]d v1.0.0\n"+
				"require example.com/link%[2]d v1.0.0\n", i, min(i+1, depth-1))
		}
		list, err := resolve(t, source, map[string]string{"go.mod": appGoMod + "require example.com/link0 v1.0.0\n"}, moddiff.Options{AllowIncomplete: true})
		if err != nil {
			t.Fatal(err)
		}
		d := moddiff.Compare(nil, list)
		if err := moddiff.Explain(d, nil, list); err != nil || len(d.Causes) != 1 || len(d.Causes[0].Rows) != 2*depth {
			t.Fatalf("got %v, %v", d.Causes, err)
		}
		got := 0
		for _, row := range d.Rows() {
			got = max(got, len(row.Chain))
		}
		if whole := list.Chain(fmt.Sprint("example.com/side", depth-1)); got != longest || len(whole) != depth+1 {
			t.Errorf("depth %d: the rows' longest chain has %d links and the list's %d, want %d and %d", depth, got, len(whole), longest, depth+1)
		}
		last := list.Missing[len(list.Missing)-1]
		if wantError(t, last, fmt.Sprintf("link4 v1.0.0 → (%d more) → example.com/link%d ", depth+1-12, depth-6)); len(last.Chain) != 100 {
			t.Errorf("an error holds %d links", len(last.Chain))
		}
	}
}
