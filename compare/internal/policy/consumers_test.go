package policy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func TestOnlyEveryPlaceMakesAVersionUnpublished(t *testing.T) {
	absent := fmt.Errorf("proxy: %w", fs.ErrNotExist)
	noTag := fmt.Errorf("direct: %w", errors.New("go: x.io/a@v1.9.0: invalid version: unknown revision v1.9.0"))
	noAccess := errors.New("direct: go: x.io/a@v1.9.0: invalid version: git ls-remote -q origin: exit status 128")
	for err, want := range map[error]bool{
		errors.Join(absent, absent):                          true,
		errors.Join(absent, noTag):                           true,
		errors.Join(absent, noAccess):                        false,
		errors.Join(absent, errors.New("second proxy: 503")): false,
	} {
		if isUnpublished(err) != want {
			t.Errorf("%v: want %v", err, want)
		}
	}
}

// checkHiddenVersion checks a range that brings in a requirement, of the given version, behind a replace.
func checkHiddenVersion(t *testing.T, version string, opts Options) (*Result, error) {
	lines := "require x.io/a " + version + "\nreplace x.io/a => x.io/fork v1.0.0\n"
	list := &moddiff.BuildList{Path: "x.io/app", Dir: ".", Scope: moddiff.ScopeAll}
	m := Module{
		Drift:  &moddiff.Drift{},
		From:   list,
		To:     list,
		FromFS: fstest.MapFS{"go.mod": {Data: []byte("module x.io/app\n")}},
		ToFS:   fstest.MapFS{"go.mod": {Data: []byte("module x.io/app\n" + lines)}},
	}
	opts.HasTag = func(context.Context, string) bool { return false }
	return Check(t.Context(), []Module{m}, opts)
}

func TestAMismatchIsAnErrorOfConsumers(t *testing.T) {
	mismatch := &moddiff.ChecksumError{Want: "h1:a", Got: "h1:b"}
	goMod := func(context.Context, module.Version, string) ([]byte, error) { return nil, mismatch }
	for _, version := range []string{"v1.0.0", "v0.0.0"} {
		if _, err := checkHiddenVersion(t, version, Options{GoMod: goMod}); !errors.Is(err, mismatch) {
			t.Errorf("%s: got %v, want the mismatch", version, err)
		}
	}
}

func TestConsumersExposesNoPrivatePath(t *testing.T) {
	result, err := checkHiddenVersion(t, "v1.0.0", Options{
		Exposes: func(path string) bool { return path == "x.io/a" },
		GoMod: func(_ context.Context, m module.Version, _ string) ([]byte, error) {
			t.Errorf("%s was looked up", m)
			return nil, fs.ErrNotExist
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	listed := slices.ContainsFunc(result.NotChecked, func(n report.NotChecked) bool { return n.Rule == "consumers" })
	if !listed || result.LookupFailed {
		t.Errorf("not checked: %v; a lookup failed: %t", result.NotChecked, result.LookupFailed)
	}
}
