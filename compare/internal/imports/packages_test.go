package imports

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/moddiff/moddiff/moddiff"
)

// A program may have been built by a newer Go than its go.mod asks for, and than the tables describe.
func TestPackageOfNewerGo(t *testing.T) {
	tree := &moddiff.Tree{FS: fstest.MapFS{
		"go.mod":  {Data: []byte("module example.com/app\ngo 1.22\n")},
		"main.go": {Data: []byte(`package main; import _ "future/feature"`)},
	}}
	list := &moddiff.BuildList{Path: "example.com/app", Dir: ".", Go: "1.22"}
	for goVersion, want := range map[string]error{"": ErrNotProvided, "go1.22.3": ErrNotProvided, "go1.99.1": nil} {
		if _, err := NewLoader(nil, nil).Load(t.Context(), tree, list, Options{GoVersion: goVersion}); !errors.Is(err, want) {
			t.Errorf("Go %q: got %v, want %v", goVersion, err, want)
		}
	}
}
