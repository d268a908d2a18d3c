package moddiff

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// checkPlainSummary reports whether the short cut took the file.
func checkPlainSummary(t *testing.T, data string) bool {
	got, ok := scanPlainSummary(data)
	if !ok {
		return false
	}
	want, err := parseAnySummary([]byte(data))
	if err != nil {
		t.Fatalf("the short cut takes %q, which modfile refuses: %v", data, err)
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(summary{})); diff != "" {
		t.Fatalf("%q (-modfile +short cut):\n%s", data, diff)
	}
	return true
}

func FuzzPlainSummary(f *testing.F) {
	for _, seed := range []string{
		"module a.com/a // x\r\n\ngo 1.21.0\ntoolchain go1.22\nrequire (\n\tb.com/b/v2 v2.0.0 // indirect\n\t// y\n)\nrequire c.com/c v2.0.0+incompatible\n",
		"module a\nreplace (\n\ta v1.0.0 => ../a\n)\nexclude a v1.0.0\nretract [v1.0.0, v1.1.0]\n",
		"module \"a\"\nrequire a v1.1\n", "module a\nmodule b\n", "go 1.17beta\n", "go (\n1.17\n)\n", "require (\n", ")\n", "replace a ( b\n", "/* x */\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) { checkPlainSummary(t, data) })
}

func TestPlainSummaryOnCorpus(t *testing.T) {
	plain, all := 0, 0
	err := filepath.WalkDir(filepath.Join(gittest.Corpus(t), "modproxy"), func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".mod" {
			return err
		}
		data, err := os.ReadFile(name)
		if all++; checkPlainSummary(t, string(data)) {
			plain++
		}
		return err
	})
	if err != nil || plain < all*9/10 {
		t.Errorf("the short cut takes %d of %d files; error %v", plain, all, err)
	}
}
