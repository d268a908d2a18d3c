package proxytest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"
)

// Files maps the names in a module, such as "sub/a.go", to their text.
type Files = map[string]string

// A Release is a module version with its code. Nothing in it is checked, so
// that a test can serve what no proxy should.
type Release struct {
	Module module.Version
	GoMod  []byte
	Zip    []byte
	Sum    string // the hash of the zip, as go.sum has it
}

// NewRelease packs the module "path@version". Without a go.mod among the files,
// the proxy makes one up, as for a module that has none.
func NewRelease(key string, files Files) Release {
	path, version, _ := strings.Cut(key, "@")
	gomod, ok := files["go.mod"]
	if !ok {
		gomod = "module " + path + "\n"
	}
	prefixed := Files{}
	for name, text := range files {
		prefixed[key+"/"+name] = text
	}
	return Release{module.Version{Path: path, Version: version}, []byte(gomod), Zip(prefixed), Hash(prefixed)}
}

// GoSum returns the release's two lines of go.sum.
func (r Release) GoSum() string {
	return fmt.Sprintf("%[1]s %[2]s %[3]s\n%[1]s %[2]s/go.mod %[4]s\n",
		r.Module.Path, r.Module.Version, r.Sum, Hash(Files{"go.mod": string(r.GoMod)}))
}

// AddTo puts the release's .mod, .zip and .info files into the layout of a proxy.
// With [os.CopyFS], that layout becomes a file:// proxy.
func (r Release) AddTo(proxy fstest.MapFS) {
	stem := escape(r.Module.Path) + "/@v/" + escape(r.Module.Version)
	proxy[stem+".mod"] = &fstest.MapFile{Data: r.GoMod}
	proxy[stem+".zip"] = &fstest.MapFile{Data: r.Zip}
	proxy[stem+".info"] = &fstest.MapFile{Data: info(r.Module.Version)}
}

// Code lays out modules, keyed "path@version", as a proxy has them, and returns
// a go.sum that has all their lines.
func Code(modules map[string]Files) (proxy fstest.MapFS, gosum string) {
	proxy = fstest.MapFS{}
	var sums strings.Builder
	for _, key := range slices.Sorted(maps.Keys(modules)) {
		release := NewRelease(key, modules[key])
		release.AddTo(proxy)
		sums.WriteString(release.GoSum())
	}
	return proxy, sums.String()
}

// GoModSums returns a go.sum with a line for each go.mod in the layout of a proxy.
// No path or version may have an upper-case letter.
func GoModSums(tb testing.TB, proxy fs.FS) string {
	var sums strings.Builder
	err := fs.WalkDir(proxy, ".", func(name string, _ fs.DirEntry, err error) error {
		stem, isGoMod := strings.CutSuffix(name, ".mod")
		if err != nil || !isGoMod {
			return err
		}
		data, err := fs.ReadFile(proxy, name)
		fmt.Fprintf(&sums, "%s/go.mod %s\n", strings.Replace(stem, "/@v/", " ", 1), Hash(Files{"go.mod": string(data)}))
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return sums.String()
}

// Zip packs files under exactly their names.
func Zip(files Files) []byte {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := z.Create(name)
		if err != nil {
			panic(err) // the name is over 64 KiB
		}
		_, _ = io.WriteString(w, files[name])
	}
	_ = z.Close() // a buffer does not fail
	return b.Bytes()
}

// Hash returns the hash that go.sum has for files, or "" if they have none, as when a name has a line break.
func Hash(files Files) string {
	sum, _ := dirhash.Hash1(slices.Collect(maps.Keys(files)), func(name string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(files[name])), nil
	})
	return sum
}

func info(version string) []byte {
	return fmt.Appendf(nil, `{"Version":%q,"Time":"2024-01-01T00:00:00Z"}`, version)
}
