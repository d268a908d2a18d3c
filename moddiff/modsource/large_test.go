package modsource

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/internal/largefile"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/moddiff"
)

// A resolver reads large files one at a time, by cancelling and repeating the other reads. None may get lost.
func TestLargeFilesFromEveryPlace(t *testing.T) {
	const n = 12
	texts, gomod, sums := map[string]string{}, "module example.com/app\ngo 1.21\n", ""
	for i := range n {
		text := fmt.Sprintf("module example.com/m%[1]d\ngo 1.21\nrequire example.com/r%[1]d v1.0.0\n", i) + strings.Repeat("// comment\n", largefile.Size/10)
		texts[fmt.Sprintf("example.com/m%d@v1.0.0", i)] = text
		gomod += fmt.Sprintf("require example.com/m%d v1.0.0\n", i)
		if i%2 == 0 {
			sums += fmt.Sprintf("example.com/m%d v1.0.0/go.mod %s\n", i, gosum.Hash([]byte(text)))
		}
	}
	goCache, ourCache := t.TempDir(), t.TempDir()
	download := filepath.Join(goCache, "cache", "download")
	if err := os.CopyFS(download, proxytest.Modules(texts)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ place, proxy, goCache, ourCache string }{
		{"a server", proxytest.New(t, proxytest.Modules(texts)).URL, t.TempDir(), ourCache},
		{"our cache", "off", t.TempDir(), ourCache},
		{"Go's cache", "off", goCache, ""},
		{"a directory", "file:///" + strings.TrimPrefix(filepath.ToSlash(download), "/"), t.TempDir(), ""},
	} {
		s := New(Config{Environ: []string{"GOENV=off", "GOPROXY=" + c.proxy, "GOMODCACHE=" + c.goCache}, CacheDir: c.ourCache})
		tree := &moddiff.Tree{FS: fstest.MapFS{"go.mod": {Data: []byte(gomod)}, "go.sum": {Data: []byte(sums)}}}
		list, err := moddiff.NewResolver(s).Resolve(t.Context(), tree, ".", moddiff.Options{})
		if s.Close(); err != nil || len(list.Modules) != 2*n {
			t.Errorf("from %s: got %v, %v", c.place, list, err)
		}
	}
}
