package text

import (
	"slices"
	"testing"
)

func TestLine(t *testing.T) {
	if got, want := Line("a\x1b[2J\u009b\u202e\xff\n\tb → é"), "a�[2J���  b → é"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVersion(t *testing.T) {
	for v, want := range map[string]string{
		"v0.0.0-20180830191138-d8f796af33cc":                "d8f796a",
		"v2.0.1-0.20180830191138-d8f796af33cc+incompatible": "d8f796a",
		"v1.36.6-20250425153114-8976f5be98c1.1":             "v1.36.6-20250425153114-8976f5be98c1.1",
		"v2.0.0+incompatible":                               "v2.0.0+incompatible",
	} {
		if got := Version(v); got != want {
			t.Errorf("Version(%s) = %s, want %s", v, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"v1.29.10", "v1.29.1", "v1.30.0", "main", "golang.org/x/net", "golang.org/x/net"}
	for word, want := range map[string][]string{
		"v1.29.11": {"v1.29.1", "v1.29.10"},
		"1.30.0":   {"v1.30.0"},
		"x/NET":    {"golang.org/x/net"},
		"zzzzzz":   nil,
	} {
		if got := Nearest(word, names, 2); !slices.Equal(got, want) {
			t.Errorf("Nearest(%s) = %q, want %q", word, got, want)
		}
	}
}
