package prcomment

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func options(limit int) Options {
	return Options{Marker: "<!-- moddiff -->", Limit: limit, Links: report.Options{
		Links: report.LinkAll, Private: func(path string) bool { return strings.HasPrefix(path, "corp.example/") },
	}}
}

func row(path, from, to string, kind moddiff.Kind, relation moddiff.Relation) *moddiff.Row {
	return &moddiff.Row{Path: path, From: moddiff.Side{Version: from}, To: moddiff.Side{Version: to}, Kind: kind, Relation: relation}
}

func example() *report.Report {
	client := row("github.com/acme/client", "v1.2.0", "v1.3.0", moddiff.KindMinor, moddiff.Direct)
	codec := row("github.com/acme/codec", "", "v0.0.0-20240102030405-abcdef123456", "", moddiff.Transitive)
	old := row("corp.example/old", "v1.0.0", "", "", moddiff.Indirect)
	net := row("golang.org/x/net", "v0.20.0", "v0.21.0", moddiff.KindMinor, moddiff.Indirect)
	fork := row("github.com/fork/log", "v1.5.0", "v1.4.0", moddiff.KindMinor, moddiff.Direct)
	fork.Downgrade, fork.To.Replaces = true, module.Version{Path: "github.com/orig/log", Version: "v1.6.0"}
	return &report.Report{
		Scope: moddiff.ScopeAll,
		Modules: []*moddiff.Drift{{
			Path: "example.com/app", Go: moddiff.Change{From: "1.22", To: "1.23.0"},
			Added: []*moddiff.Row{codec}, Changed: []*moddiff.Row{client, fork, net}, Removed: []*moddiff.Row{old},
			Causes: []*moddiff.Cause{
				{Kind: moddiff.CauseDirect, Module: client.Path, Change: moddiff.Change{From: "v1.2.0", To: "v1.3.0"}, Rows: []*moddiff.Row{codec, client, old}},
				{Kind: moddiff.CauseIndirect, Module: net.Path, Change: moddiff.Change{From: "v0.20.0", To: "v0.21.0"}, Rows: []*moddiff.Row{net}},
			},
			Vulns: []moddiff.Vuln{
				{ID: "GO-2024-0001", Fixed: true, Module: net.Path, Summary: "Panic in net/http2"},
				{ID: "GO-2024-0002", Module: client.Path},
				{ID: "GO-2024-0003", Module: codec.Path, Summary: "Out-of-bounds read"},
			},
		}},
		Checklist: &report.Checklist{
			Preset: "minor",
			Findings: []report.Finding{
				{
					Rule: "downgrade", Level: "warning", Module: fork.Path,
					What:   span.Words("github.com/fork/log goes down from v1.5.0 to v1.4.0"),
					Advice: []span.Text{span.Words("Remove the replace.")},
				},
				{
					Rule: "vulnerability", Level: "allowed", Module: client.Path, ID: "GO-2024-0002",
					What: span.Words("It brings in GO-2024-0002"), AllowedFor: "not reached",
				},
				{Rule: "retracted", Level: "error", Module: net.Path, What: span.Foreign(`It is retracted ("ask @someone, see #12")`)},
			},
			NotChecked: []report.NotChecked{{Rule: "deprecated", Why: span.Words("offline")}},
		},
	}
}

func TestBody(t *testing.T) {
	want, err := os.ReadFile("testdata/example.md")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), Body(example(), options(65535))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestHasNews(t *testing.T) {
	for name, tt := range map[string]struct {
		drift moddiff.Drift
		want  bool
	}{
		"nothing":       {moddiff.Drift{Go: moddiff.Change{From: "1.22", To: "1.22"}}, false},
		"an old fault":  {moddiff.Drift{Warnings: []moddiff.Warning{{Code: moddiff.WarnUntidy}}}, false},
		"a masked bump": {moddiff.Drift{Warnings: []moddiff.Warning{{Code: moddiff.WarnMasked}}}, true},
		"the go line":   {moddiff.Drift{Go: moddiff.Change{From: "1.22", To: "1.23"}}, true},
		"no answer":     {moddiff.Drift{Missing: []*moddiff.MissingError{{}}}, true},
	} {
		r := &report.Report{Modules: []*moddiff.Drift{&tt.drift}}
		if body := Body(r, options(4096)); r.HasNews() != tt.want || strings.Contains(body, "no change") == tt.want {
			t.Errorf("%s: HasNews is %t, and the body is\n%s", name, r.HasNews(), body)
		}
	}
}

// large returns a report of many rows, spread evenly over modules and causes.
func large(modules, direct, indirect, causes, findings int) *report.Report {
	r := &report.Report{Checklist: &report.Checklist{Preset: "minor"}}
	for m := range modules {
		d := &moddiff.Drift{Path: fmt.Sprint("example.com/app", m)}
		for i := range causes {
			d.Causes = append(d.Causes, &moddiff.Cause{Kind: moddiff.CauseDirect, Module: fmt.Sprint("example.com/cause", i)})
		}
		for i := range direct + indirect {
			changed := row(fmt.Sprint("github.com/acme/row", i), "v1.0.0", "v1.1.0", moddiff.KindMinor, moddiff.Direct)
			if i >= direct {
				changed.Relation = moddiff.Transitive
			}
			d.Changed = append(d.Changed, changed)
			if causes > 0 {
				d.Causes[i%causes].Rows = append(d.Causes[i%causes].Rows, changed)
			}
		}
		r.Modules = append(r.Modules, d)
	}
	for i := range findings {
		finding := report.Finding{Rule: "unreleased", Level: "warning", Module: fmt.Sprintf("host%d.example", i), What: span.Repeat("é", 900)}
		r.Checklist.Findings = append(r.Checklist.Findings, finding)
	}
	return r
}

func TestLimit(t *testing.T) {
	for _, tt := range []struct{ modules, direct, indirect, causes, findings, wantDirect int }{
		{1, 20, 4980, 20, 3, 20},
		{1, 20, 4980, 4980, 0, 20},
		{1, 5000, 0, 0, 5000, 50},
		{500, 5, 5, 1, 0, 200},
		{1, 10, 800, 10, 0, 10}, // all of it fits without the links
	} {
		const limit = 65535
		body := Body(large(tt.modules, tt.direct, tt.indirect, tt.causes, tt.findings), options(limit))
		_, note, ok := strings.Cut(body, "**Left out")
		leftOut := func(noun string) (n int) {
			if m := regexp.MustCompile(`(\d+) ` + noun).FindStringSubmatch(note); m != nil {
				n, _ = strconv.Atoi(m[1])
			}
			return n
		}
		if !ok || len(body) > limit || leftOut("row") > 0 && len(body) < limit-1500 {
			t.Errorf("%+v: %d bytes, with the note %q", tt, len(body), note)
		}
		if shown, all := strings.Count(body, "| `github.com/acme/row"), tt.modules*(tt.direct+tt.indirect); shown+leftOut("row") != all {
			t.Errorf("%+v: %d rows of %d, with the note %q", tt, shown, all, note)
		}
		if shown := strings.Count(body, "** (unreleased)"); shown+leftOut("finding") != tt.findings || tt.findings > 0 && shown == 0 {
			t.Errorf("%+v: %d findings, with the note %q", tt, shown, note)
		}
		if linked := strings.Count(body, "/compare/"); linked < tt.wantDirect {
			t.Errorf("%+v: only %d direct rows", tt, linked)
		}
		if strings.Count(body, "<details>") != strings.Count(body, "</details>") {
			t.Errorf("%+v: a fold is left open", tt)
		}
	}
}

// TestTextStaysText renders comments as a forge does, with random markup in
// every field that a stranger can fill.
func TestTextStaysText(t *testing.T) {
	pieces := []string{
		"@evil", "#1", "www.evil.example/x", "https://evil.example", "<evil>", "</summary>", "</code>", "[evil](//x)", "![", "](", ")", "(",
		"`", "``", "\\", "|", "\n", "\n\n", "\r", " ", " ", "*", "_", "&lt;", "<!--", "\"", ":smile:", "\n/close", "$", "\x1b[31m", "\xff", "word", ".",
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	inert := regexp.MustCompile(`<code>[^<]*</code>|<a href="https://(github\.com|pkg\.go\.dev)/[^"]*">`)
	tag := regexp.MustCompile(`<[^>]*>?`)
	render := func(evil string) (outside string) {
		r := example()
		d := r.Modules[0]
		r.Modules = append(r.Modules, &moddiff.Drift{Path: "m" + evil, Go: moddiff.Change{To: "1" + evil}})
		d.Changed[0].Path += evil
		d.Changed[0].To.Version += evil
		d.Changed[1].To.Replaces.Path += evil
		d.Causes[0].Kind, d.Causes[0].To = moddiff.CauseDirectory, evil
		d.Vulns[0].ID, d.Vulns[0].Summary = "GO"+evil, "a "+evil
		d.Missing = []*moddiff.MissingError{{Module: module.Version{Path: "p" + evil}}}
		r.Checklist.Findings[0].What, r.Checklist.Findings[0].Pos.File = span.Foreign("a "+evil), "f"+evil
		opts := options(65535)
		opts.Key = "k" + evil
		body := Body(r, opts)
		if strings.Contains(body, "\n/") {
			t.Fatalf("%q gives GitLab a quick action:\n%s", evil, body)
		}
		var page strings.Builder
		if err := markdown.Convert([]byte(body), &page); err != nil {
			t.Fatal(err)
		}
		return inert.ReplaceAllString(page.String(), "")
	}
	want := tag.FindAllString(render(""), -1)
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var evil string
		for range 1 + random.IntN(6) {
			evil += pieces[random.IntN(len(pieces))]
		}
		outside := render(evil)
		if diff := cmp.Diff(want, tag.FindAllString(outside, -1)); diff != "" {
			t.Fatalf("%q changes the page's structure:\n%s", evil, diff)
		}
		if strings.Contains(outside, "evil") || strings.Contains(outside, ":smile:") || strings.ContainsAny(outside, "#$\x1b") {
			t.Fatalf("%q is outside a code span:\n%s", evil, outside)
		}
	}
}

func BenchmarkBody(b *testing.B) {
	r := large(1, 100, 4900, 100, 10)
	for b.Loop() {
		Body(r, options(65535))
	}
}
