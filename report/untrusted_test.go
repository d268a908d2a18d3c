package report

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/moddiff"
)

const hostile = "\x1b]0;x\a\u009b2J\u202e @all <img src=x> [a](http://evil.example) `` www.evil.example\n# heading"

// inspectedEverything is [everything] with what an inspection adds, in rows that take each branch of the facts.
func inspectedEverything() *Report {
	r := everything("text")
	r.Imports, r.Inspected, r.Checklist = true, true, nil
	files := []moddiff.FileDiff{
		{Name: "a.go", Added: 1, Hunks: "@@ -0,0 +1 @@\n+a\n", MayBeBuilt: true},
		{Name: "b.go", Omitted: moddiff.OmittedLongDiff},
	}
	inspection := func(from, to moddiff.Origin) *moddiff.Inspection {
		return &moddiff.Inspection{
			From: from, To: to, BuiltBefore: true, Packages: 1, Changed: []string{"p"},
			Files: files, LicenseFiles: files, Unfollowed: "a.c", OtherTags: []string{"tag"},
			LicenseChanged: true, FromLicenses: []string{"MIT"}, ToLicenses: []string{"ISC"},
			Language: moddiff.Change{From: "1.21", To: "1.22"},
			Gains:    []moddiff.Gain{{Capability: "exec", Package: "p", File: "a.go", Import: "os/exec"}},
			Notes:    "notes", NotesFile: "NEWS",
		}
	}
	fork, dir := moddiff.Origin{Path: "example.com/f", Version: "v1.0.0"}, moddiff.Origin{Path: "example.com/d", Dir: "d"}
	kept := func(in *moddiff.Inspection) []*moddiff.Row {
		side := moddiff.Side{Version: "v1.0.0", Use: moddiff.UseBuilt}
		return []*moddiff.Row{{Path: "example.com/kept", From: side, To: side, Inspection: in}}
	}
	d := r.Modules[0]
	d.Changed[0].Inspection = inspection(fork, dir)
	d.Changed[0].To.Use, d.Changed[0].Programs.To = moddiff.UseBuilt, []string{"cmd/app"}
	d.Changed[1].Inspection = &moddiff.Inspection{Unavailable: "no zip"}
	d.BuildDiff = moddiff.BuildDiff{
		NewlyBuilt: kept(inspection(moddiff.Origin{}, fork)),
		Rebuilt:    kept(inspection(dir, dir)),
		Gaps:       []moddiff.Gap{{Module: "example.com/gap", Reason: "no zip"}},
		Tags:       []string{"assumed"},
		OtherTags:  []string{"other"},
	}
	d.MissingCode = []moddiff.MissingCode{{Package: "p", Err: errors.New("no zip")}}
	imported := true
	d.Vulns = append(d.Vulns, moddiff.Vuln{
		ID: "GO-2", Module: "example.com/m", Imported: &imported, Tags: []string{"tag"}, FixedIn: "v1.0.1",
		Packages: []moddiff.VulnPackage{{GOOS: []string{"linux"}, GOARCH: []string{"arm"}}},
	}, moddiff.Vuln{ID: "GO-3", Fixed: true, StillIn: []string{"example.com/m"}})
	d.BuiltWith.To = moddiff.GoRelease{Version: "1.24.9", Source: moddiff.GoFromVersionFile}
	r.Workspaces = []*moddiff.Drift{{Dir: "work", Changed: d.Changed, Vulns: d.Vulns}}
	r.Modules = append(r.Modules, &moddiff.Drift{Path: "example.com/second"})
	return r
}

// poison appends hostile text to every string that is set below v, so a field that is added later has it too.
func poison(v reflect.Value, done map[*string]bool) {
	switch v.Kind() {
	case reflect.Pointer:
		poison(v.Elem(), done)
	case reflect.Slice:
		for i := range v.Len() {
			poison(v.Index(i), done)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			poison(v.Field(i), done)
		}
	case reflect.String:
		if !v.CanSet() {
			return
		}
		s, isPlain := v.Addr().Interface().(*string) // and not one of our enumerations
		if isPlain && *s != "" && !done[s] {
			done[s] = true
			*s += hostile
		}
	}
}

func hostileReport() *Report {
	r := inspectedEverything()
	poison(reflect.ValueOf(r), map[*string]bool{})
	return r
}

// hostileMarkdown returns a hostile report in each kind of markdown.
func hostileMarkdown(t *testing.T) map[string]string {
	r := hostileReport()
	excerpt := func(in *moddiff.Inspection) review.Excerpt {
		var named []review.Omission
		for _, f := range in.LicenseFiles {
			named = append(named, review.Omission{File: f, LacksCode: true})
		}
		return review.Excerpt{Licenses: review.Files{Named: named}, Built: review.Files{Diff: in.Files}, Notes: in.Notes}
	}
	comment := func() string {
		draft := Review(r, hostile, review.Choice{Excerpt: excerpt}, Options{})
		return doc.Markdown{Strict: true}.Render(draft.Whole()...)
	}
	pages := map[string]string{
		"notes":             printed(t, FormatMarkdown, comparisonOf(r), Options{Go: true}),
		"why":               printed(t, FormatMarkdown, r, Options{}),
		"inspected comment": comment(),
	}
	r.Inspected = false
	pages["comment"] = comment()
	return pages
}

func TestNoControlReachesTheTerminal(t *testing.T) {
	outputs := hostileMarkdown(t)
	r, opts := hostileReport(), Options{Width: 80}
	outputs["table"] = printed(t, FormatTable, comparisonOf(r), opts)
	outputs["why's text"] = printed(t, FormatTable, r, opts)
	outputs["JSON"] = printed(t, FormatJSON, r, opts)
	for name, out := range outputs {
		if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' }) {
			t.Errorf("%s: %q", name, out)
		}
	}
}

func TestStrangersWriteNoMarkdown(t *testing.T) {
	for name, page := range hostileMarkdown(t) {
		if !strings.Contains(page, "@all") {
			t.Errorf("%s does not show the text", name)
		}
		if strings.Contains(page, "\n# heading") {
			t.Errorf("the text starts a line of %s:\n%s", name, page)
		}
		source := []byte(page)
		root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
		_ = ast.Walk(root, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			var active string
			switch n := n.(type) {
			case *ast.CodeSpan:
				return ast.WalkSkipChildren, nil
			case *ast.Link, *ast.AutoLink, *ast.Image:
				t.Fatalf("%s has a %s:\n%s", name, n.Kind(), page)
			case *ast.RawHTML:
				active = string(n.Segments.Value(source))
			case *ast.HTMLBlock:
				active = string(n.Lines().Value(source))
			case *ast.Text:
				active = string(n.Value(source))
			}
			if strings.Contains(active, "@all") || strings.Contains(active, "<img") || strings.Contains(active, "# heading") {
				t.Fatalf("%s has %q outside a code span:\n%s", name, active, page)
			}
			return ast.WalkContinue, nil
		})
	}
}
