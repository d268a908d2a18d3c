package vendorlist

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/module"
)

const sample = `## workspace
example.com/of-no-module
# example.com/lib v1.0.0 => example.com/fork v1.1.0
## explicit; go 1.21; reserved
example.com/lib
example.com/lib/sub
# example.com/local v0.0.0 => ../local
## go 1.22.1
# short
example.com/local
# example.com/odd latest
## explicit
example.com/odd
# example.com/spaced v1.0.0 => ./a directory
not a package
# example.com/lib v1.0.0 => example.com/fork v1.1.0
# example.com/local => ../local
`

func TestParse(t *testing.T) {
	want := &List{Workspace: true, Modules: []*Module{
		{
			Path:        "example.com/lib",
			Version:     "v1.0.0",
			Replacement: module.Version{Path: "example.com/fork", Version: "v1.1.0"},
			Explicit:    true,
			Go:          "1.21",
			Packages:    []string{"example.com/lib", "example.com/lib/sub"},
			Line:        3,
		},
		{
			Path:        "example.com/local",
			Version:     "v0.0.0",
			Replacement: module.Version{Path: "../local"},
			Go:          "1.22.1",
			Packages:    []string{"example.com/local"},
			Line:        7,
		},
		{Path: "example.com/spaced", Version: "v1.0.0", Line: 14},
		{Path: "example.com/local", Replacement: module.Version{Path: "../local"}, Line: 17},
	}}
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n"), strings.TrimSpace(sample)} {
		if diff := cmp.Diff(want, Parse(text)); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestOnlyTheFirstLineMarksAWorkspace(t *testing.T) {
	for text, want := range map[string]bool{
		"":                               false,
		"## reserved; workspace":         true,
		"## workspaces\n":                false,
		"\n## workspace\n":               false,
		"# a.b/c v1.0.0\n## workspace\n": false,
	} {
		if got := Parse(text).Workspace; got != want {
			t.Errorf("%q: Workspace is %v", text, got)
		}
	}
}
