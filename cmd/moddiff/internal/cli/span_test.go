package cli

import (
	"strings"
	"testing"
)

func TestParseRange(t *testing.T) {
	for typed, want := range map[string]rangeSpec{
		"":                    {},
		"a":                   {from: "a"},
		"a b":                 {from: "a", to: "b"},
		"v1.0..v1.1":          {from: "v1.0", to: "v1.1"},
		"a...b":               {"a", "b", true},
		"a...":                {"a", "HEAD", true},
		"..b":                 {from: "HEAD", to: "b"},
		"a^{/wait...}..b@{1}": {from: "a^{/wait...}", to: "b@{1}"},
		":/wait...":           {from: ":/wait..."},
		"odd{name..b":         {from: "odd{name", to: "b"},
	} {
		if got, err := parseRange(strings.Fields(typed), "", ""); err != nil || got != want {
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
		spec, err := parseRange([]string{arg}, fromFlag, toFlag)
		if err == nil && (spec.from == "" || fromFlag != "" || toFlag != "" && spec.to != toFlag) {
			t.Errorf("%q with flags %q and %q loses a revision: %+v", arg, fromFlag, toFlag, spec)
		}
	})
}

func TestPathForMajor(t *testing.T) {
	for _, c := range [][3]string{
		{"a.com/x", "v2.0.0", "a.com/x/v2"},
		{"a.com/x", "v2.0.0+incompatible", "a.com/x"},
		{"a.com/x/v2", "v1.0.0", "a.com/x"},
		{"a.com/x/v2", "latest", "a.com/x/v2"},
		{"gopkg.in/x.v2", "v3.0.0", "gopkg.in/x.v3"},
	} {
		if got := pathForMajor(c[0], c[1]); got != c[2] {
			t.Errorf("%s at %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
