package revision

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Revision{
		"deps/lib@v2":   {Name: "deps/lib@v2"},
		"@~":            {"HEAD", []Step{{Op: Ancestor, N: 1}}},
		"v1^0~12^":      {"v1", []Step{{Op: Parent}, {Op: Ancestor, N: 12}, {Op: Parent, N: 1}}},
		"v1^{tag}^{}^2": {"v1", []Step{{Op: Peel, Type: "tag"}, {Op: Peel}, {Op: Parent, N: 2}}},
	} {
		got, err := Parse(text)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("Parse(%q): %v\n%s", text, err, diff)
		}
	}
	for text, want := range map[string]error{
		"": ErrSyntax, "^main": ErrSyntax, "a^{": ErrSyntax, "a^{x}": ErrSyntax, "a~1x": ErrSyntax, "a^!": ErrSyntax,
		"a~99999999999": ErrSyntax, "HEAD:go.mod": ErrPath, "@{u}": ErrNeedsGit, ":/fix": ErrNeedsGit, "a^{/x: y}": ErrNeedsGit,
	} {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("Parse(%q) = %v, want %v", text, err, want)
		}
	}
}

// FuzzParse checks that no part of a revision is dropped: written out again, it means the same.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"v1.2.0~1^2", "@", "a^{commit}^{}", "HEAD@{1}", "a:b", "v1.0.0-3-gABCDEF0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse(text)
		if err != nil {
			return
		}
		if marks := strings.Count(text, "^") + strings.Count(text, "~"); marks != len(r.Steps) {
			t.Fatalf("%q has %d steps, want %d", text, len(r.Steps), marks)
		}
		written := r.Name
		for _, s := range r.Steps {
			written += [...]string{Parent: fmt.Sprint("^", s.N), Ancestor: fmt.Sprint("~", s.N), Peel: "^{" + s.Type + "}"}[s.Op]
		}
		if again, err := Parse(written); err != nil || !cmp.Equal(r, again) {
			t.Fatalf("%q is %v, but %q is %v, %v", text, r, written, again, err)
		}
		if digits, ok := Abbreviation(r.Name); ok && !strings.HasSuffix(strings.ToLower(r.Name), digits) {
			t.Fatalf("%q does not end in %q", r.Name, digits)
		}
	})
}
