package modfind_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestTouched(t *testing.T) {
	t.Parallel()
	base := map[string]string{
		"go.mod": "module example.com/app/v2\nrequire (\n\ta.example/staged v0.0.0\n\ta.example/copy v1.0.0\n)\n" +
			"replace (\n\ta.example/staged => ./staged\n\ta.example/copy => ./copy\n\texample.com/app/api => ./api\n)\n",
		"api/go.mod":            "module example.com/app/api\n",
		"api/deep/a.go":         "package deep\n",
		"api/vendor/x/y/y.go":   "package y\n",
		"staged/go.mod":         "module a.example/staged\n",
		"copy/go.mod":           "module a.example/copy\n",
		"alone/go.mod":          "module alone\n",
		"work/go.work":          "\ufeffuse (\r\n\t./a\r\n\t\"./b/\"\n\t./gone\n\t../../outside\n)\nreplace a.example/fork => ../fork\n",
		"work/a/go.mod":         "module a\nrequire b v1.0.0\nreplace b => ../b\n",
		"work/b/go.mod":         "module b\n",
		"fork/go.mod":           "module a.example/fork\n",
		"siblings/one/go.mod":   "module b.example/r/siblings/one\nreplace b.example/r/siblings/two => ../two\n",
		"siblings/two/go.mod":   "module b.example/r/siblings/two\n",
		"fence/go.mod":          "// not a module\n",
		"api/testdata/x/go.mod": "module x\n",
	}
	const files = modfind.GoMod | modfind.GoSum | modfind.Vendor | modfind.GoWork
	const code = files | modfind.GoFile | modfind.OtherFile
	r := gittest.Init(t)
	start := r.Commit("start", base)
	for _, c := range []struct {
		edited string
		edits  modfind.Edits
		want   string
	}{
		{"go.mod", files, "."},
		{"api/go.mod", files, "api"},
		{"api/go.sum", files, "api"},
		{"api/go.sum", modfind.GoMod | modfind.Vendor, ""},
		{"api/vendor/x/y/y.go", files, "api"},
		{"api/vendor/x/go.mod", files, "api"},
		{"api/deep/go.sum", files, ""},
		{"api/deep/a.go", files, ""},
		{"api/deep/a.go", code, "api"},
		{"api/README", code, ""},
		{"api/testdata/x/go.mod", files, ""},
		{"staged/go.mod", files, "staged"},
		{"alone/go.mod", files, "alone"},
		{"copy/go.mod", files, "."},
		{"copy/src/f.c", files, ""},
		{"copy/src/f.c", code, "."},
		{"work/b/go.mod", files, "work/b"},
		{"work/go.work", files, "work/a work/b"},
		{"work/go.work.sum", files, "work/a work/b"},
		{"work/vendor/modules.txt", files, "work/a work/b"},
		{"fork/go.mod", files, "work/a work/b"},
		{"siblings/two/go.mod", files, "siblings/two"},
		{"fence/go.mod", files, ""},
	} {
		r.Git("reset", "-q", "--hard", start)
		head := r.Commit("edit", map[string]string{c.edited: base[c.edited] + "// edited\n"})
		repo, err := gitsrc.Open(t.Context(), r.Dir, gitsrc.Options{Environ: gittest.Env()})
		if err != nil {
			t.Fatal(err)
		}
		workTree, err := repo.WorkTreeFS(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		from := modfind.End{FS: repo.FS(t.Context(), start)}
		for name, to := range map[string]fs.FS{"commit": repo.FS(t.Context(), head), "working tree": workTree} {
			dirs, err := modfind.Touched(from, modfind.End{FS: to}, modfind.Query{Edits: c.edits})
			if got := strings.Join(dirs, " "); got != c.want || err != nil {
				t.Errorf("%s in the %s, edits %b: got %q, %v; want %q", c.edited, name, c.edits, got, err, c.want)
			}
		}
		if err := repo.Close(); err != nil {
			t.Error(err)
		}
	}
}
