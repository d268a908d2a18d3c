package report

import (
	"errors"
	"io"
	"maps"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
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

// laterAnswers returns a plan, notices and an inspected listing, with entries that take each branch of their views.
func laterAnswers() (*Plans, *Notices, *Listing) {
	lib := module.Version{Path: "example.com/lib", Version: "v1.0.0"}
	vuln := moddiff.Vuln{ID: "GO-1", Aliases: []string{"CVE-1"}, Summary: "text", Module: lib.Path, FixedIn: "v1.0.1"}
	builtWith := moddiff.GoRelease{Version: "1.24.9", Source: moddiff.GoFromVersionFile}
	step := Step{
		Go:         "1.25",
		NeedsGo:    "1.25",
		Followed:   []module.Version{lib},
		Siblings:   []SiblingEffect{{Module: "example.com/other", Go: "1.25", Introduces: []moddiff.Vuln{vuln}}},
		BuildWith:  "1.25.1",
		Bumps:      []module.Version{lib},
		Unused:     []module.Version{lib},
		Commands:   []string{"go get"},
		Fixes:      []moddiff.Vuln{vuln},
		Introduces: []moddiff.Vuln{vuln},
		Findings:   everything("text").Checklist.Findings,
	}
	plan := Plan{
		Revision:  Revision{Name: "main"},
		Module:    "example.com/app",
		Dir:       "app",
		Go:        "1.24",
		Steps:     []Step{step},
		Toolchain: Toolchain{BuiltWith: builtWith, BuildWith: "1.24.10", Fixes: []string{"GO-2"}},
	}
	for _, reason := range []OpenReason{OpenNoFix, OpenReplaced, OpenUnavailable, OpenAllowed, OpenNotImported} {
		plan.Open = append(plan.Open,
			OpenVuln{Vuln: vuln, Version: lib.Version, Reason: reason, Replacement: lib, Cause: "text"},
			OpenVuln{Vuln: vuln, Reason: reason, FixElsewhere: lib})
	}
	plans := &Plans{Plans: []Plan{plan, {Module: "example.com/other"}}, Only: []string{"GO-1"}}

	dependency := moddiff.Module{Path: lib.Path, Version: lib.Version, Replace: lib}
	notices := &Notices{
		Projects: []string{"example.com/app"},
		Modules:  []Notice{{Module: dependency, Files: []NoticeFile{{Name: "LICENSE", Text: "text"}}}},
		Include:  []string{"example.com"},
		Exclude:  []string{"example.org"},
	}

	usage := &moddiff.Usage{Modules: map[string]moddiff.ModuleUse{lib.Path: {Use: moddiff.UseBuilt, Programs: []string{"cmd/app"}}}}
	listed := ListedModule{
		List:      &moddiff.BuildList{Path: "example.com/app", Modules: []moddiff.Module{dependency}, Usage: usage},
		Vulns:     []moddiff.Vuln{vuln},
		MoveTo:    map[string]string{lib.Path: "v1.0.1"},
		Licenses:  map[string][]string{lib.Path: {"MIT"}},
		Unjudged:  []string{"example.com/fork"},
		BuiltWith: builtWith,
		Platforms: []string{"linux/amd64"},
	}
	listing := &Listing{Modules: []ListedModule{listed}, Imports: true, Inspected: true, VulnsChecked: true}
	return plans, notices, listing
}

// A poisoner appends hostile text to every string, text and error below a value, so a field that is added later has it too.
type poisoner struct {
	unsetToo bool // also to the strings that a fixture leaves empty, which hides the branches for those
	done     map[*string]bool
}

func (p poisoner) poison(v reflect.Value) {
	if v.CanSet() && p.poisonText(v.Addr().Interface()) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		p.poison(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			p.poison(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			p.poison(v.Field(i))
		}
	case reflect.Map:
		if v.CanSet() && !v.IsNil() {
			v.Set(p.poisonedMap(v))
		}
	}
}

// poisonText reports whether it knows the type. It leaves out our enumerations, which are no plain strings.
func (p poisoner) poisonText(pointer any) bool {
	switch s := pointer.(type) {
	case *string:
		if (*s != "" || p.unsetToo) && !p.done[s] {
			p.done[s] = true
			*s += hostile
		}
	case *span.Text:
		*s = span.Concat(*s, span.Foreign(hostile))
	case *error:
		if *s != nil {
			*s = errors.New(hostile)
		}
	default:
		return false
	}
	return true
}

// poisonedMap poisons the keys too, so that they still equal the paths that are looked up.
func (p poisoner) poisonedMap(m reflect.Value) reflect.Value {
	poisoned := func(v reflect.Value) reflect.Value {
		settable := reflect.New(v.Type()).Elem()
		settable.Set(v)
		p.poison(settable)
		return settable
	}
	result := reflect.MakeMap(m.Type())
	for key, value := range m.Seq2() {
		result.SetMapIndex(poisoned(key), poisoned(value))
	}
	return result
}

// hostilePages are hostile answers as they are printed, by name.
type hostilePages struct{ markdown, plain map[string]string }

func allHostilePages(t *testing.T) hostilePages {
	pages := hostilePages{markdown: map[string]string{}, plain: map[string]string{}}
	pages.add(t, "", poisoner{done: map[*string]bool{}})
	pages.add(t, ", with every string set", poisoner{unsetToo: true, done: map[*string]bool{}})
	return pages
}

func (pages hostilePages) add(t *testing.T, suffix string, p poisoner) {
	r, checked := inspectedEverything(), everything("text")
	failed := &Report{Failure: errors.New("text")}
	plans, notices, listing := laterAnswers()
	for _, answer := range []any{r, checked, failed, plans, notices, listing} {
		p.poison(reflect.ValueOf(answer))
	}
	answers := map[string]Answer{
		"comparison": comparisonOf(r),
		"why":        r,
		"checklist":  checked,
		"history":    History{{Tag: hostile, Report: failed}, {Tag: hostile, Note: hostile}},
		"plan":       plans,
		"listing":    listing,
	}
	opts := Options{Go: true, Width: 80}
	for name, answer := range answers {
		pages.markdown[name+suffix] = written(t, bind(FormatMarkdown, answer, opts))
		pages.plain[name+" as a table"+suffix] = written(t, bind(FormatTable, answer, opts))
		pages.plain[name+" as JSON"+suffix] = written(t, bind(FormatJSON, answer, opts))
	}
	files := r.Modules[0].Changed[0].Inspection.Files
	for name, write := range map[string]func(io.Writer) error{
		"notices":         func(w io.Writer) error { return NoticesText(w, notices) },
		"listing as text": func(w io.Writer) error { return ListingText(w, listing, opts) },
		"patch":           func(w io.Writer) error { return Patch(w, files, opts) },
		"patch's counts":  func(w io.Writer) error { return PatchStat(w, files, opts) },
	} {
		pages.plain[name+suffix] = written(t, write)
	}
	pages.markdown["inspected comment"+suffix] = wholeComment(r)
	r.Inspected = false
	pages.markdown["comment"+suffix] = wholeComment(r)
}

// wholeComment returns the comment on a pull request, with all of its hunks.
func wholeComment(r *Report) string {
	excerpt := func(in *moddiff.Inspection) review.Excerpt {
		files := review.Files{Diff: in.Files}
		for _, f := range in.LicenseFiles {
			files.Named = append(files.Named, review.Omission{File: f, LacksCode: true})
		}
		return review.Excerpt{Licenses: files, Built: files, Tests: files, Generated: files, Notes: in.Notes}
	}
	draft := Review(r, hostile, review.Choice{Excerpt: excerpt}, Options{})
	return doc.Markdown{Strict: true}.Render(draft.Whole()...)
}

func TestNoControlReachesTheTerminal(t *testing.T) {
	pages := allHostilePages(t)
	outputs := pages.plain
	maps.Copy(outputs, pages.markdown)
	for name, out := range outputs {
		if !strings.Contains(out, "@all") {
			t.Errorf("%s does not show the text", name)
		}
		if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' }) {
			t.Errorf("%s: %q", name, out)
		}
	}
}

func TestStrangersWriteNoMarkdown(t *testing.T) {
	for name, page := range allHostilePages(t).markdown {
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
