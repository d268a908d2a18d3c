package moddiff_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/moddiff"
)

// An eagerSource has a bare go.mod for every module, and records what it is told to start on.
type eagerSource struct{ started []module.Version }

func (*eagerSource) GoMod(_ context.Context, m module.Version, _ string) ([]byte, error) {
	return []byte("module " + m.Path + "\n"), nil
}

func (s *eagerSource) Prefetch(_ context.Context, sums map[module.Version]string) {
	s.started = slices.AppendSeq(s.started, maps.Keys(sums))
}

func TestAllVersionsOfAReachedPathStartEarly(t *testing.T) {
	var sums strings.Builder
	for _, path := range []string{"a.example/used", "a.example/stale", "a.example/replaced", "a.example/fork"} {
		for _, version := range []string{"v1.0.0", "v1.1.0"} {
			fmt.Fprintf(&sums, "%s %s/go.mod %s\n", path, version, gosum.Hash([]byte("module "+path+"\n")))
		}
	}
	tree := &moddiff.Tree{FS: fstest.MapFS{
		"go.sum": {Data: []byte(sums.String())},
		"go.mod": {Data: []byte("module a.example/app\nrequire a.example/used v1.1.0\n" +
			"require a.example/replaced v1.1.0\nreplace a.example/replaced => a.example/fork v1.1.0\n")},
	}}
	source := new(eagerSource)
	if _, err := moddiff.NewResolver(source).Resolve(t.Context(), tree, ".", moddiff.Options{}); err != nil {
		t.Fatal(err)
	}
	module.Sort(source.started)
	const want = "[a.example/fork@v1.0.0 a.example/fork@v1.1.0 a.example/used@v1.0.0 a.example/used@v1.1.0]"
	if got := fmt.Sprint(source.started); got != want {
		t.Errorf("started on %s, want %s", got, want)
	}
}
