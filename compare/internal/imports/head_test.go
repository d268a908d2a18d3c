package imports

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// Wherever a read ends, a head that is called complete is that of the whole file.
func FuzzParseHead(f *testing.F) {
	f.Add("// c\n\n//go:build a && !b\n\npackage p // d\nimport \"x\"\n/* e */ import (\n\t_ \"C\"\n\t`y`\n);import . \"z\"\n\nfunc main() {}\n")
	f.Add("// +build a,b c\n// +build d\n\n/* */ package pp\n\nvar important = 1\n")
	f.Add("//go:build a\n//go:build b\npackage p\nimport \"a b\"\nimport x\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.go", "a.s"} {
			want, _ := parseHead(name, []byte(text))
			for end := range min(len(text), 400) {
				got, complete := parseHead(name, []byte(text[:end]))
				if diff := cmp.Diff(want, got); complete && want.Broken == nil && diff != "" {
					t.Fatalf("%s, cut to %q (-whole +cut):\n%s", name, text[:end], diff)
				}
			}
		}
	})
}

// A head is the same whether or not it ends within what a peeker inflates.
func TestZipHead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) string {
		var b strings.Builder
		for range n {
			fmt.Fprintf(&b, "// %x\n", random.Uint64())
		}
		return b.String()
	}
	files := proxytest.Files{}
	for n := range 300 {
		files[fmt.Sprint(n, ".go")] = "package p\nimport \"x\"\n" + noise(n) + "import \"y\"\nfunc main() {}\n" + noise(200)
	}
	data := proxytest.Zip(files)
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range z.File {
		if start := peekers.Get().(*peeker).peek(f); len(start) == 0 || !strings.HasPrefix(files[f.Name], string(start)) {
			t.Fatalf("%s starts with %q", f.Name, start)
		}
		if g, err := zipHead(f); err != nil || g.Broken != nil || !cmp.Equal(g.Imports, []string{"x", "y"}) {
			t.Errorf("%s: got %+v, %v", f.Name, g, err)
		}
	}
}

func TestReadHead(t *testing.T) {
	const body = "\nfunc main() {}\n"
	for _, c := range []struct {
		name, text, broken string
		mostRead           int
	}{
		{"a long body", `package p; import "x"` + strings.Repeat(body, 1e5), "", firstRead},
		{"a long comment", "/*" + strings.Repeat(" ", 1e5) + `*/ package p; import "x"` + strings.Repeat(body, 1e5), "", 4e5},
		{"an endless head", strings.Repeat("\n", 2*maxHead), "within the limit of 8 MiB", maxHead},
		{"empty", "", "expected 'package'", 0},
		{"UTF-16", "\xff\xfep\x00a\x00", "UTF-16", 6},
		{"conflict markers", "package p\nimport (\n<<<<<<< HEAD\n\"x\"\n)\n", "import path", 100},
		{"a bad constraint", "//go:build a &&\npackage p\n", "//go:build line", 100},
	} {
		r := bytes.NewReader([]byte(c.text))
		g, err := readHead("a.go", func() (io.ReadCloser, error) { return io.NopCloser(r), nil })
		switch read := len(c.text) - r.Len(); {
		case err != nil || read > c.mostRead:
			t.Errorf("%s: read %d bytes, error %v", c.name, read, err)
		case c.broken == "" && (g.Broken != nil || !cmp.Equal(g.Imports, []string{"x"})),
			c.broken != "" && (g.Broken == nil || !strings.Contains(g.Broken.Message, c.broken)):
			t.Errorf("%s: got %v, %+v", c.name, g.Imports, g.Broken)
		}
	}
}
