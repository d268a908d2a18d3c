package gosum

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/mod/module"
)

func TestHash(t *testing.T) {
	// As in any go.sum that has this module.
	const want = "h1:NqM8EUOU14njkJ3fqMW+pc6Ldnwhi/IjpwHt7yyuwOQ="
	if got := Hash([]byte("module golang.org/x/text\n")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParse(t *testing.T) {
	sums := map[module.Version]string{}
	const good = "a.com/a v1.0.0 h1:zip=\n\na.com/a v1.0.0/go.mod h1:mod=\r\na.com/a v1.0.0/go.mod h2:later=\na.com/a\tv1.0.0/go.mod h1:mod=\na.com/a v1.0.0/go.mod " + emptyFile + "\n"
	want := map[module.Version]string{{Path: "a.com/a", Version: "v1.0.0"}: "h1:mod="}
	if bad := Parse([]byte(good), sums); bad != 0 || !maps.Equal(sums, want) {
		t.Errorf("got %v, %v", sums, bad)
	}
	for _, line := range []string{"a.com/a v1.0.0", "a b c d"} {
		if bad := Parse([]byte(good+line), sums); bad != 7 {
			t.Errorf("%q: got %v, want a problem in line 7", line, bad)
		}
	}
}

func TestTwoHashesMatchNothing(t *testing.T) {
	sums := map[module.Version]string{}
	Parse([]byte("a v1/go.mod h1:x\na v1/go.mod h1:y\na v1/go.mod h1:x\n"), sums)
	if got := sums[module.Version{Path: "a", Version: "v1"}]; got != "h1:x and h1:y" {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a.com/a v1.0.0 h1:zip=\na.com/a v1.0.0/go.mod h1:mod= // note\n")
	f.Fuzz(func(t *testing.T, data string) {
		sums := map[module.Version]string{}
		if bad := Parse([]byte(data), sums); bad > strings.Count(data, "\n")+1 {
			t.Errorf("line %d is beyond the end", bad)
		}
		for m, sum := range sums {
			if !strings.Contains(data, m.Version+"/go.mod") || !strings.HasPrefix(sum, "h1:") {
				t.Errorf("%v %s is not a go.mod hash of the file", m, sum)
			}
		}
	})
}
