package report

import (
	"testing"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

func TestProgramNames(t *testing.T) {
	alone := &moddiff.Drift{Path: "example.com/app/v3", Dir: "sub"}
	merged := &moddiff.Drift{Path: "example.com/...", Dir: ".", Merged: []moddiff.MergedModule{
		{Path: "example.com/app/v3", Dir: "."},
		{Path: "example.com/app/daemon/v3", Dir: "server"},
	}}
	for _, test := range []struct {
		drift *moddiff.Drift
		dirs  []string
		want  string
	}{
		{alone, []string{"bench/load", "cmd/ctl/v2", "."}, "app, ctl, load"},
		{alone, []string{"a/client", "b/client"}, "a/client, b/client"},
		{merged, []string{"bench/load", "server/cmd/dump", "server", "cmd/ctl", "."}, "app, ctl, daemon, dump, load"},
		{&moddiff.Drift{Path: "go.work", Dir: "."}, []string{".", "svc"}, "the program at the root, svc"},
	} {
		if got := span.Join(", ", programNames(test.drift, test.dirs)...).String(); got != test.want {
			t.Errorf("%q are named %q, want %q", test.dirs, got, test.want)
		}
	}
}
