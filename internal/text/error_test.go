package text

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestExplain(t *testing.T) {
	answers := Join(errors.New("proxy: 404"), nil, fs.ErrNotExist)
	inner := Errorf("cannot get %s", "a\nb").Because(answers).Advise("Check %s.", "the\npath")
	outer := Errorf("release %s: %w", "v1", errors.Join(inner, nil)).Advise("Try again.")

	want := Explanation{
		Summary: "release v1: cannot get a b",
		Details: []string{"proxy: 404", "file does not exist"},
		Advice:  []string{"Check the path.", "Try again."},
	}
	if diff := cmp.Diff(want, Explain(outer)); diff != "" {
		t.Errorf("Explain (-want +got):\n%s", diff)
	}
	const whole = "release v1: cannot get a b\n  proxy: 404\n  file does not exist\nCheck the path.\nTry again."
	if outer.Error() != whole || want.String() != whole {
		t.Errorf("Error gives %q and String %q, want %q", outer.Error(), want.String(), whole)
	}
	if !errors.Is(outer, fs.ErrNotExist) {
		t.Error("the cause is not wrapped")
	}
}

// A line break in a path must not end the summary.
func TestSummaryOfPath(t *testing.T) {
	err := Errorf("v1: %w", &fs.PathError{Op: "open", Path: "a\nb", Err: fs.ErrPermission}).Advise("Mend it.")
	if got, want := Summary(err), `v1: open "a\nb": permission denied`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A line break in the format would put the details or the advice into the summary.
func TestLibrariesKeepTheirSummariesApart(t *testing.T) {
	breaksLine := regexp.MustCompile(`(errors\.New|[eE]rrorf)\([^"\n]*"([^"\\]|\\[^n])*\\n.*`)
	root := os.DirFS("../..")
	for _, dir := range []string{"compare", "gitsrc", "moddiff"} {
		err := fs.WalkDir(root, dir, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(root, name)
			if found := breaksLine.Find(source); found != nil {
				t.Errorf("%s: use text.Errorf with Detail or Advise in place of %s", name, found)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
