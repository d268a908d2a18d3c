package moddiff_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/moddiff"
)

const cleanGoMod = "module example.com/app\n\ngo 1.21\n\nrequire (\n\texample.com/a v1.0.0\n\texample.com/b v1.0.0 // indirect\n)\n\nreplace example.com/b => example.com/b v1.1.0\n"

const cleanList = "example.com/app\nexample.com/a v1.0.0\nexample.com/b v1.0.0 => example.com/b v1.1.0\nexample.com/c v1.0.0\n"

var small = published{
	"example.com/a@v1.0.0": "module example.com/a\ngo 1.21\n",
	"example.com/a@v1.1.0": "module example.com/a\ngo 1.21\n",
	"example.com/b@v1.1.0": "module example.com/b\ngo 1.21\nrequire example.com/c v1.0.0\n",
}

func sumLine(name string) string {
	return strings.Replace(name, "@", " ", 1) + "/go.mod " + gosum.Hash([]byte(small[name])) + "\n"
}

func resolve(t *testing.T, source moddiff.Source, files map[string]string, opts moddiff.Options) (*moddiff.BuildList, error) {
	return moddiff.NewResolver(source).Resolve(t.Context(), treeOf(files), ".", opts)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"no final newline": strings.TrimSpace,
		"tabs":             func(s string) string { return strings.ReplaceAll(s, " ", "\t") },
		"quoted":           func(s string) string { return strings.ReplaceAll(s, "example.com/a ", `"example.com/a" `) },
		"comments":         func(s string) string { return "// hello\n" + s + "// bye\n" },
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"go.mod": save(cleanGoMod), "go.work": save("go 1.21\nuse .\n"), "go.sum": save(sumLine("example.com/a@v1.0.0"))}
			for _, workspace := range []bool{false, true} {
				list, err := resolve(t, small, files, moddiff.Options{Workspace: workspace})
				if err != nil || list.String() != cleanList || len(list.Warnings) > 0 {
					t.Errorf("workspace %t: got %v, %v", workspace, list, err)
				}
			}
			altered := maps.Clone(small)
			altered["example.com/a@v1.0.0"] += "\n"
			_, err := resolve(t, altered, files, moddiff.Options{})
			wantError(t, err, "checksum mismatch")
		})
	}
}

func TestFilesThatAreNotText(t *testing.T) {
	wide := func(bom, order string) string {
		for _, u := range utf16.Encode([]rune(cleanGoMod)) {
			bom += strings.Replace(order, "x", string(rune(u)), 1)
		}
		return bom
	}
	for _, c := range [][2]string{
		{wide("\xff\xfe", "x\x00"), ": the file is UTF-16"},
		{wide("\xfe\xff", "\x00x"), ": the file is UTF-16"},
		{wide("", "x\x00"), ": the file is UTF-16"},
		{"\n<<<<<<< HEAD\n=======\n>>>>>>> topic\n", ":2: the file has conflict markers"},
		{"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", ": the file is a Git LFS pointer"},
	} {
		for _, name := range []string{"go.mod", "go.sum", "go.work"} {
			files := map[string]string{"go.mod": cleanGoMod, "go.work": "use .\n"}
			files[name] = c[0]
			_, err := resolve(t, small, files, moddiff.Options{Workspace: true})
			wantError(t, err, "rev: "+name+c[1])
		}
	}
}

func TestUnknownDirectives(t *testing.T) {
	future := strings.Replace(cleanGoMod, "go 1.21\n", "go 1.99\nfrob x\nnovel (\n\ty z\n)\n", 1)
	files := map[string]string{"go.mod": future, "go.work": "go 1.99.0\nfrob y\nuse .\n"}
	list, err := resolve(t, small, files, moddiff.Options{Workspace: true})
	if err != nil || list.String() != cleanList {
		t.Fatalf("got %v, %v", list, err)
	}
	var at []string
	for _, w := range list.Warnings {
		at = append(at, w.Pos.String())
	}
	if got, want := strings.Join(at, ", "), "rev: go.work:2, rev: go.mod:4, rev: go.mod:5"; got != want {
		t.Errorf("warnings at %s, want %s", got, want)
	}
	_, err = resolve(t, small, map[string]string{"go.mod": strings.Replace(future, "1.99", "1.26.9", 1)}, moddiff.Options{})
	wantError(t, err, "rev: go.mod:4: unknown directive: frob")
}

func TestBadGoMod(t *testing.T) {
	const head = "module example.com/app\ngo 1.21\n"
	for gomod, want := range map[string]string{
		"":                                       "go.mod: no module line",
		head + "require example.com/a master":    "go.mod:3: example.com/a master is a query",
		head + "exclude example.com/a v1":        "go.mod:3: example.com/a v1 is a query",
		head + "replace x.com/a => x.com/b abcd": "go.mod:3: x.com/b abcd is a query",
		head + "require example.com/a v2.0.0":    "should be v0 or v1, not v2",
		head + "require (\n":                     "go.mod:4: syntax error",
		head + `require "a.com/<b>" v1.0.0`:      "go.mod:3: malformed import path",
		head + strings.Repeat("\n", 16<<20):      "over the limit of 16 MiB",
	} {
		_, err := resolve(t, nil, map[string]string{"go.mod": gomod}, moddiff.Options{Scope: moddiff.ScopeGoMod})
		wantError(t, err, want)
		if _, ok := errors.AsType[*moddiff.FileError](err); !ok {
			t.Errorf("%q is not a FileError", err)
		}
	}
}

func TestBadWorkspace(t *testing.T) {
	_, err := resolve(t, small, map[string]string{"go.work": "use ./absent\n"}, moddiff.Options{Workspace: true})
	wantError(t, err, "go.work:1: cannot use ./absent")
	if errors.Is(err, moddiff.ErrNoModule) || errors.Is(err, fs.ErrNotExist) || !errors.Is(err, moddiff.ErrBadWorkspace) {
		t.Error("a broken workspace is taken for an absent one")
	}
	_, err = resolve(t, small, map[string]string{"go.work": "go 1.21\n"}, moddiff.Options{Workspace: true})
	wantError(t, err, "go.work: no use line")
}

func TestDirectoryMattersOnlyIfLoaded(t *testing.T) {
	files := map[string]string{"go.mod": cleanGoMod + "replace example.com/c => ./absent\n"}
	if _, err := resolve(t, small, files, moddiff.Options{}); err != nil {
		t.Error(err)
	}
	files["go.mod"] += "require example.com/c v1.0.0\n"
	_, err := resolve(t, small, files, moddiff.Options{})
	wantError(t, err, "cannot get the go.mod of example.com/c v1.0.0 => ./absent", "absent/go.mod")
	files["absent/go.mod"] = "<<<<<<< HEAD\n"
	_, err = resolve(t, small, files, moddiff.Options{AllowIncomplete: true})
	wantError(t, err, "absent/go.mod:1: the file has conflict markers")
}

// endless is a graph without end, in which each version requires a thousand new ones.
type endless struct{}

func (endless) GoMod(ctx context.Context, m module.Version, _ string) ([]byte, error) {
	gomod := []byte("module " + m.Path + "\n")
	for i := range 1000 {
		gomod = fmt.Appendf(gomod, "require %s/%d v1.0.0\n", m.Path, i)
	}
	return gomod, ctx.Err()
}

func TestGraphLimit(t *testing.T) {
	_, err := resolve(t, endless{}, map[string]string{"go.mod": "module a.com/app\nrequire a.com/x v1.0.0\n"}, moddiff.Options{})
	wantError(t, err, "over the limit of 100,000 module versions")
}

// counting is a Source, a file system and a Store that counts its uses.
type counting struct {
	published
	fstest.MapFS
	mu     sync.Mutex
	counts map[string]int
	stored map[string][]byte
}

func newCounting(source published, files map[string]string) *counting {
	return &counting{published: source, MapFS: treeOf(files).FS.(fstest.MapFS), counts: map[string]int{}, stored: map[string][]byte{}}
}

func (c *counting) count(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[name]++
}

func (c *counting) GoMod(ctx context.Context, m module.Version, sum string) ([]byte, error) {
	c.count(m.String())
	return c.published.GoMod(ctx, m, sum)
}

func (c *counting) ReadFile(name string) ([]byte, error) {
	c.count(name)
	return fs.ReadFile(c.MapFS, name)
}

func (c *counting) Get(key string) ([]byte, bool) { value, ok := c.stored[key]; return value, ok }
func (c *counting) Put(key string, value []byte)  { c.stored[key] = value }

func TestEachFileIsReadOnce(t *testing.T) {
	gomod := cleanGoMod + "require example.com/shared v0.0.0\nreplace example.com/shared => ../shared\n"
	c := newCounting(small, map[string]string{"x/go.mod": gomod, "y/go.mod": gomod, "y/go.sum": sumLine("example.com/a@v1.0.0"), "shared/go.mod": "module example.com/shared\n"})
	resolver, tree := moddiff.NewResolver(c), &moddiff.Tree{FS: c}
	var wg sync.WaitGroup
	for _, dir := range []string{"x", "y", "shared"} {
		wg.Go(func() {
			if _, err := resolver.Resolve(t.Context(), tree, dir, moddiff.Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for _, name := range []string{"shared/go.mod", "example.com/a@v1.0.0", "example.com/b@v1.1.0"} {
		if c.counts[name] != 1 {
			t.Errorf("%s was read %d times", name, c.counts[name])
		}
	}
}

func TestStoreHashesGoSumOnce(t *testing.T) {
	c := newCounting(small, map[string]string{"go.mod": cleanGoMod + "replace example.com/c => ./c\n", "go.sum": sumLine("example.com/a@v1.0.0")})
	_, err := moddiff.NewResolver(c).Resolve(t.Context(), &moddiff.Tree{FS: c}, ".", moddiff.Options{Store: c})
	if err != nil || c.counts["go.sum"] != 2 {
		t.Errorf("go.sum was read %d times, want once to hash and once to parse; error %v", c.counts["go.sum"], err)
	}
}

func TestEachRevisionsGoSumCounts(t *testing.T) {
	good := map[string]string{"go.mod": cleanGoMod}
	bad := map[string]string{"go.mod": cleanGoMod, "go.sum": "example.com/a v1.0.0/go.mod h1:other=\n"}
	resolver := moddiff.NewResolver(small)
	for _, files := range []map[string]string{bad, good, bad, good} {
		_, err := resolver.Resolve(t.Context(), treeOf(files), ".", moddiff.Options{AllowIncomplete: true})
		if _, mismatch := errors.AsType[*moddiff.ChecksumError](err); mismatch != (len(files) == 2) {
			t.Errorf("with %d files, got %v", len(files), err)
		}
	}
}

func TestCancelledRunLeavesNoFailureBehind(t *testing.T) {
	resolver, tree := moddiff.NewResolver(small), treeOf(map[string]string{"go.mod": cleanGoMod})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := resolver.Resolve(ctx, tree, ".", moddiff.Options{AllowIncomplete: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	if _, err := resolver.Resolve(t.Context(), tree, ".", moddiff.Options{}); err != nil {
		t.Error(err)
	}
}

func TestStoredListIsNeverStale(t *testing.T) {
	base := map[string]string{
		"go.mod":     cleanGoMod + "require example.com/dir v0.0.0\nreplace example.com/dir => ./dir\n",
		"go.work":    "go 1.21\nuse .\n",
		"dir/go.mod": "module example.com/dir\ngo 1.21\n",
	}
	store := newCounting(small, nil)
	outcome := func(source moddiff.Source, files map[string]string, opts moddiff.Options) string {
		list, err := resolve(t, source, files, opts)
		if err != nil {
			return err.Error()
		}
		exported, err := json.Marshal(list) // so that a field which is not stored shows
		if err != nil {
			t.Fatal(err)
		}
		return string(exported)
	}
	for _, opts := range []moddiff.Options{{}, {Workspace: true}, {Scope: moddiff.ScopeGoMod}, {Scope: moddiff.ScopeDirect}, {AllowIncomplete: true}} {
		stored := opts
		stored.Store = store
		for _, change := range [][2]string{
			{"unrelated", "x"},
			{"go.mod", "exclude example.com/c v1.0.0\n"},
			{"go.mod", "require example.com/lost v1.0.0\n"},
			{"go.sum", "example.com/a v1.0.0/go.mod h1:other=\n"},
			{"go.work", "replace example.com/a => ./dir\n"},
			{"go.work.sum", "example.com/a v1.0.0/go.mod h1:other=\n"},
			{"dir/go.mod", "require example.com/d v1.0.0\n"},
			{"dir/go.mod", "require example.com/a v1.1.0\n"},
			{"go.mod", "toolchain go1.22.1\nreplace example.com/c => ../far\n"},
			{"go.mod", "replace example.com/c => \"./nul\\x00\"\n"},
		} {
			files := maps.Clone(base)
			files[change[0]] += change[1]
			want := outcome(small, files, opts)
			for range 2 {
				if got := outcome(small, files, stored); got != want {
					t.Errorf("%+v, %s changed:\ngot  %s\nwant %s", opts, change[0], got, want)
				}
			}
		}
		if want, got := outcome(small, base, stored), outcome(published{}, base, stored); got != want {
			t.Errorf("%+v: the stored list is not used:\n%s", opts, got)
		}
	}
}
