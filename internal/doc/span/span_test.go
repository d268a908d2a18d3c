package span_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/doc/span"
)

func TestString(t *testing.T) {
	a, b, c := span.Name("a"), span.Name("b"), span.Name("c")
	for want, text := range map[string]span.Text{
		"":                     {},
		"a v1 is gone: x �[2J": span.Format("%s %s is gone: %s", a, span.Version("v1"), span.Foreign("x\n\x1b[2J")),
		`in "a\nb"`:            span.Format("in %s", span.File("a\nb")),
		"%s b":                 span.Format("%s %s", span.Foreign("%s"), b),
		"a and %s":             span.Format("%s and %s", a),
		"only ab":              span.Format("only %s", a, b),
		"a, c":                 span.Join(", ", span.Text{}, a, span.Code(""), c),
		"a, b, c":              span.Some(3, a, b, c),
		"a and 2 more":         span.Some(1, a, b, c),
		"1 row; 0 rows; #7":    span.Join("; ", span.Count(1, "row"), span.Count(0, "row"), span.Reference(7)),
		"SINCE a":              span.Format("Since %s", a).UpperWords(),
		"+++":                  span.Repeat("+", 3).Strong().Link("https://example.com"),
	} {
		if got := text.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestInnerStyleStays(t *testing.T) {
	inner := span.Path("a.io").Strong().Tone(span.Bad).Link("https://a.io")
	text := span.Format("see %s", inner).Aside().Tone(span.Muted)
	want := []span.Span{
		{Kind: span.KindWords, Emphasis: span.Aside, Tone: span.Muted, Value: "see "},
		{Kind: span.KindPath, Emphasis: span.Strong, Tone: span.Bad, URL: "https://a.io", Value: "a.io"},
	}
	if diff := cmp.Diff(want, slices.Collect(text.Spans())); diff != "" {
		t.Error(diff)
	}
}

func TestTextIsAKey(t *testing.T) {
	advice := func(path string) span.Text { return span.Format("Upgrade %s.", span.Path(path)) }
	seen := map[span.Text]bool{advice("a.io"): true}
	if !seen[advice("a.io")] || seen[advice("b.io")] || seen[span.Foreign("Upgrade a.io.")] {
		t.Error("texts must be equal exactly if their spans are")
	}
}

func TestVariableIsNotOurWords(t *testing.T) {
	out, err := exec.Command("go", "build", "-gcflags=-e", "./testdata/variable").CombinedOutput()
	if got := strings.Count(string(out), "cannot use foreign"); err == nil || got != 5 {
		t.Errorf("the compiler refused %d of 5 calls:\n%s", got, out)
	}
}

// TestFormatsFitTheirArguments does for every call of Format in the module what go vet does for Printf.
func TestFormatsFitTheirArguments(t *testing.T) {
	fset := token.NewFileSet()
	calls := 0
	err := filepath.WalkDir("../../..", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(fset, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			format, args, ok := formatCall(node)
			if !ok {
				continue
			}
			calls++
			if strings.Count(format, "%s") != args || strings.Contains(format, "%d") || strings.Contains(format, "%v") {
				t.Errorf("%s: %s needs a %%s for each of its %d arguments", fset.Position(node.Pos()), format, args)
			}
		}
		return nil
	})
	if err != nil || calls == 0 {
		t.Fatalf("found %d calls: %v", calls, err)
	}
}

// formatCall returns the format of a call of span.Format, if that is a literal, and how many arguments follow it.
func formatCall(node ast.Node) (format string, args int, ok bool) {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 || call.Ellipsis.IsValid() {
		return "", 0, false
	}
	function, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || function.Sel.Name != "Format" {
		return "", 0, false
	}
	pkg, ok := function.X.(*ast.Ident)
	if !ok || pkg.Name != "span" {
		return "", 0, false
	}
	literal, ok := call.Args[0].(*ast.BasicLit)
	if !ok {
		return "", 0, false
	}
	return literal.Value, len(call.Args) - 1, true
}
