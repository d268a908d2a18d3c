package report

import (
	"testing"

	"github.com/moddiff/moddiff/moddiff"
)

func TestSiblingsDoNotForceEachOther(t *testing.T) {
	raised := func(path, to, by string) *moddiff.Cause {
		change := moddiff.Change{From: "v0.1.0", To: to}
		return &moddiff.Cause{Kind: moddiff.CauseDirect, Module: path, Change: change, ForcedBy: by}
	}
	forcedBy := forcers([]*moddiff.Cause{
		raised("github.com/a/operator", "v0.2.0", ""),
		raised("k8s.io/client-go", "v0.2.0", "github.com/a/operator"),
		raised("k8s.io/api", "v0.2.0", "k8s.io/client-go"),
		raised("github.com/b/sdk/config", "v0.3.0", ""),
		raised("github.com/b/sdk/credentials", "v0.4.0", "github.com/b/sdk/config"),
		raised("golang.org/x/net", "v0.5.0", ""),
		raised("golang.org/x/sys", "v0.6.0", "golang.org/x/net"),
		raised("circle.org/a", "v0.2.0", "circle.org/b"),
		raised("circle.org/b", "v0.2.0", "circle.org/a"),
	})
	for path, want := range map[string]string{
		"k8s.io/client-go":             "github.com/a/operator",
		"k8s.io/api":                   "github.com/a/operator",
		"github.com/b/sdk/credentials": "",
		"golang.org/x/sys":             "golang.org/x/net",
		"circle.org/a":                 "",
	} {
		if forcedBy[path] != want {
			t.Errorf("%s is forced by %q, want %q", path, forcedBy[path], want)
		}
	}
}
