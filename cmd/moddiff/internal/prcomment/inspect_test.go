package prcomment

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func builtBump(path string, in *moddiff.Inspection) *moddiff.Row {
	row := &moddiff.Row{
		Path: path, Kind: moddiff.KindPatch, Relation: moddiff.Direct, Inspection: in,
		From: moddiff.Side{Version: "v1.0.0", Use: moddiff.UseBuilt}, To: moddiff.Side{Version: "v1.0.1", Use: moddiff.UseBuilt},
	}
	row.Programs.To = []string{"cmd/app"}
	return row
}

func inspectedReport(rows ...*moddiff.Row) *report.Report {
	return &report.Report{Imports: true, Inspected: true, Modules: []*moddiff.Drift{{Path: "example.com/app", Changed: rows}}}
}

// saying returns an inspection that has s wherever a zip's text can be.
func saying(s string) *moddiff.Inspection {
	files := []moddiff.FileDiff{{Name: s, Added: 1, Hunks: "@@ -0,0 +1 @@\n+" + s + "\n"}, {Name: s, Omitted: moddiff.OmittedBinary}}
	return &moddiff.Inspection{
		BuiltBefore: true, Packages: 1, Changed: []string{s}, Files: files, LicenseChanged: true, LicenseFiles: files[1:],
		Gains: []moddiff.Gain{{Capability: "exec", Package: s, File: s, Import: "os/exec"}}, Notes: s, NotesFile: "CHANGES",
	}
}

func TestOpeningSentence(t *testing.T) {
	same := builtBump("example.com/a", &moddiff.Inspection{BuiltBefore: true, Packages: 2})
	relicensed := builtBump("example.com/b", &moddiff.Inspection{BuiltBefore: true, Packages: 1, LicenseChanged: true})
	unavailable := builtBump("example.com/c", &moddiff.Inspection{Unavailable: "the zip of v1.0.1 is unavailable"})
	left := builtBump("example.com/d", &moddiff.Inspection{BuiltBefore: true, Changed: []string{"example.com/d"}, Files: []moddiff.FileDiff{{Removed: 9}}})
	left.To.Use = moddiff.UseTest
	patched, unread := inspectedReport(), inspectedReport(same, unavailable)
	patched.Checklist = &report.Checklist{Findings: []report.Finding{{Rule: "vendor", Level: report.LevelError}}}
	unread.Modules[0].Gaps = []moddiff.Gap{{Module: unavailable.Path}}
	for want, r := range map[string]*report.Report{
		"No code that is built changes":                      inspectedReport(same),
		"No code that is built changes; one licence changes": inspectedReport(same, relicensed),

		"2 of 2 modules are built into `app`; one module is not inspected":                   unread,
		"No code that is built changes; go.sum or vendor/ does not match the published code": patched,

		"1 of 2 modules is built into `app`, and one no longer is: 1 package, +0 −9 lines; one built module keeps its code": inspectedReport(same, left),
	} {
		if got := strings.Split(Body(r, Options{Marker: "m", Limit: 65535}), "\n")[1]; got != "**"+want+".**" {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestUpstreamTextStaysInCode(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	inCode := regexp.MustCompile(`(?s)<code[^>]*>[^<]*</code>`)
	for _, before := range []string{"", "```\n", "````````\n", "~~~\n", "\r```\r", "\n\n</details>\n\n", "`", "**", "\t```\n", "\u2028", "|"} {
		body := Body(inspectedReport(builtBump("example.com/a", saying(before+"@evil <img src=evil> [evil](https://evil.example) \x1b[2J"))), Options{Limit: 65535})
		var page bytes.Buffer
		if err := markdown.Convert([]byte(body), &page); err != nil {
			t.Fatal(err)
		}
		outside := inCode.ReplaceAllString(page.String(), "")
		if strings.Contains(outside, "evil") || strings.ContainsAny(body, "\x1b\r") || strings.Count(outside, "</details>") != 5 {
			t.Errorf("%q gets out:\n%s", before, &page)
		}
	}
}

func TestFoldsAreCutBeforeRows(t *testing.T) {
	var rows []*moddiff.Row
	for i := range 40 {
		in := saying("example.com/p")
		in.Notes = strings.Repeat("- A line of the notes.\n", 250)
		rows = append(rows, builtBump(fmt.Sprintf("example.com/m%d", i), in))
	}
	for limit, says := range map[int]string{1_000_000: "", 65535: "are cut to fit", 16_000: "are left out to fit", 4096: "rows and the upstream notes and diffs"} {
		body := Body(inspectedReport(rows...), Options{Limit: limit})
		all := strings.Count(body, "v1.0.1`, patch") == len(rows)
		if len(body) > limit || all != (limit > 4096) || !strings.Contains(body, says) || says == "" && strings.Contains(body, "size limit") {
			t.Errorf("within %d bytes, got %d:\n%s", limit, len(body), body[max(0, len(body)-600):])
		}
	}
}

func TestNothingPointsToAFoldThatIsCut(t *testing.T) {
	r := inspectedReport(bumpOf("example.com/a"))
	r.Checklist = &report.Checklist{}
	for i := range 100 {
		what := span.Format("finding %s is %s", span.Int(i), span.Repeat("long ", 20))
		r.Checklist.Findings = append(r.Checklist.Findings, report.Finding{Rule: "untidy", Level: report.LevelWarning, What: what})
	}
	for limit, isWhole := range map[int]bool{65535: true, 4096: false} {
		body := Body(r, Options{Limit: limit})
		if strings.Contains(body, "see the end") != isWhole || strings.Contains(body, "finding 99 ") != isWhole {
			t.Errorf("within %d bytes:\n%s", limit, body)
		}
	}
}
