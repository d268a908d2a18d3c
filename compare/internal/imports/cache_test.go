package imports

import (
	"archive/zip"
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/moddiff"
)

// A recorder notes the zips and the Go files that a load opens.
type recorder struct {
	revfs.FS
	zips Zips

	mu     sync.Mutex
	opened []string
}

func (r *recorder) note(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.opened = append(r.opened, name)
}

func (r *recorder) Zip(ctx context.Context, m module.Version, sum string) (*zip.ReadCloser, error) {
	r.note(m.String())
	return r.zips.Zip(ctx, m, sum)
}

func (r *recorder) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, ".go") {
		r.note(name)
	}
	return r.FS.Open(name)
}

type memoryStore struct{ sync.Map }

func (s *memoryStore) Put(key string, value []byte) { s.Store(key, value) }

func (s *memoryStore) Get(key string) ([]byte, bool) {
	value, ok := s.Load(key)
	data, _ := value.([]byte)
	return data, ok
}

// Each run reads only what no earlier one has, and answers as one without a cache does.
func TestCache(t *testing.T) {
	proxy, gosum := proxytest.Code(map[string]proxytest.Files{
		"a.test/lib@v1.0.0":  {"lib.go": "package lib", "extra/extra.go": `package extra; import _ "a.test/deep"`},
		"a.test/lib@v1.1.0":  {"lib.go": `package lib; import _ "a.test/deep"`, "extra/extra.go": "package extra"},
		"a.test/deep@v1.0.0": {"deep.go": "package deep"},
		"a.test/same@v1.0.0": {"same.go": "package same"},
	})
	gomod := func(lib string) string {
		return "module example.com/app\ngo 1.24\nrequire a.test/deep v1.0.0\nrequire a.test/same v1.0.0\nrequire a.test/lib " + lib + "\n"
	}
	git, source, store := gittest.Init(t), newSource(t, proxytest.New(t, proxy).URL), new(memoryStore)
	unlisted := strings.ReplaceAll(gosum, "a.test/same v1.0.0 h1:", "a.test/other v1.0.0 h1:")
	for _, run := range []struct {
		name   string
		change map[string]string
		opts   Options
		opens  []string
	}{
		{"first", map[string]string{
			"go.mod": gomod("v1.0.0"), "go.sum": gosum,
			"a/a.go": `package main; import _ "a.test/lib"`, "b/b.go": `package b; import _ "a.test/same"`,
		}, Options{}, []string{"a.test/lib@v1.0.0", "a.test/same@v1.0.0", "a/a.go", "b/b.go"}},
		{"again", map[string]string{"README": ""}, Options{}, nil},
		{"another platform", map[string]string{"README": "."}, Options{Platforms: []string{"js/wasm"}}, nil},
		{"another package of a zip", map[string]string{"a/a.go": `package main; import _ "a.test/lib/extra"`}, Options{},
			[]string{"a.test/deep@v1.0.0", "a.test/lib@v1.0.0", "a/a.go"}},
		{"a bump", map[string]string{"go.mod": gomod("v1.1.0")}, Options{}, []string{"a.test/lib@v1.1.0"}},
		{"a zip that go.sum lacks", map[string]string{"go.sum": unlisted}, Options{}, []string{"a.test/same@v1.0.0"}},
	} {
		commit := git.Commit(run.name, run.change)
		repo, err := gitsrc.Open(t.Context(), git.Dir, gitsrc.Options{Environ: gittest.Env()})
		if err != nil {
			t.Fatal(err)
		}
		defer repo.Close()
		load := func(store moddiff.Store) (Result, []string) {
			r := &recorder{FS: repo.FS(t.Context(), commit).(revfs.FS), zips: source}
			tree := &moddiff.Tree{FS: r}
			list, err := moddiff.NewResolver(source).Resolve(t.Context(), tree, ".", moddiff.Options{})
			if err != nil {
				t.Fatal(err)
			}
			g, err := NewLoader(r, store).Load(t.Context(), tree, list, run.opts)
			if err != nil {
				t.Fatal(err)
			}
			slices.Sort(r.opened)
			return g.Result, r.opened
		}
		want, _ := load(nil)
		var opensAgain []string
		if run.change["go.sum"] == unlisted { // nothing that rests on an unchecked zip is cached
			opensAgain = run.opens
		}
		for _, opens := range [][]string{run.opens, opensAgain} {
			got, opened := load(store)
			if diff := cmp.Diff(want, got) + cmp.Diff(opens, opened); diff != "" {
				t.Errorf("%s (-want +got):\n%s", run.name, diff)
			}
		}
	}
}
