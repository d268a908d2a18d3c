package cli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/compare"
)

func exists(path string) bool { return path == "./odd..name" || path == "./dir/.." }

func TestParseRange(t *testing.T) {
	for typed, want := range map[string]compare.RangeSpec{
		"":                     {},
		"a":                    {From: "a"},
		"a b":                  {From: "a", To: "b"},
		"v1.0..v1.1":           {From: "v1.0", To: "v1.1"},
		"a...b":                {From: "a", To: "b", MergeBase: true},
		"a...":                 {From: "a", To: "HEAD", MergeBase: true},
		"..b":                  {From: "HEAD", To: "b"},
		"a^{/wait...}..b@{1}":  {From: "a^{/wait...}", To: "b@{1}"},
		":/wait...":            {From: ":/wait..."},
		"odd{name..b":          {From: "odd{name", To: "b"},
		"../old/go.mod":        {From: "../old/go.mod"},
		"../../a ./b/../c":     {From: "../../a", To: "./b/../c"},
		"./odd..name ./dir/..": {From: "./odd..name", To: "./dir/.."},
		"./a..b":               {From: "./a", To: "b"},
		"./a/..b":              {From: "./a/", To: "b"},
		"v1.0.../dist/app":     {From: "v1.0", To: "./dist/app"},
		"../a..../b":           {From: "../a", To: "../b"},
		"/a../b":               {From: "/a", To: "/b"},
	} {
		if got, err := parseRange(strings.Fields(typed), "", "", exists); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: got %+v, %v; want %+v", typed, got, err, want)
		}
	}
}

func FuzzParseRange(f *testing.F) {
	f.Add("a^{/x..y}...b@{1}", "", "")
	f.Add("a", "", "b")
	f.Fuzz(func(t *testing.T, arg, fromFlag, toFlag string) {
		if from, to, dots := cutRange(arg); from+dots+to != arg {
			t.Errorf("%q is cut into %q, %q and %q", arg, from, dots, to)
		}
		spec, err := parseRange([]string{arg}, fromFlag, toFlag, exists)
		if err == nil && (spec.From == "" || fromFlag != "" || toFlag != "" && spec.To != toFlag) {
			t.Errorf("%q with flags %q and %q loses a revision: %+v", arg, fromFlag, toFlag, spec)
		}
	})
}
