package moddiff_test

import (
	"strings"
	"testing"

	"github.com/moddiff/moddiff/moddiff"
)

func TestLimitsString(t *testing.T) {
	for _, c := range []struct {
		on, except string
		cgo        *bool
		want       string
	}{
		{"", "", nil, ""},
		{"", "", new(false), "only without cgo"},
		{"linux/arm64 windows/386 windows/amd64", "linux/amd64", new(true), "only on linux/arm64, windows, and only with cgo"},
		{"aix/ppc64 darwin/arm64 js/wasm linux/amd64", "windows/386 windows/amd64", nil, "on all but windows"},
	} {
		l := moddiff.Limits{Platforms: strings.Fields(c.on), Except: strings.Fields(c.except), Cgo: c.cgo}
		if got := l.String(); got != c.want {
			t.Errorf("%+v: got %q, want %q", c, got, c.want)
		}
	}
}
