package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// everything returns a report with every field set, and untrusted in each that strangers write.
func everything(untrusted string) *Report {
	side := func(v string) moddiff.Side { return moddiff.Side{Version: v} }
	commits := []moddiff.Commit{{ID: strings.Repeat("a", 40), Subject: untrusted, PullRequest: 7}}
	lib := module.Version{Path: "example.com/lib", Version: "v1.0.0"}
	d := &moddiff.Drift{
		Path: "example.com/app", Dir: ".", Go: moddiff.Change{From: "1.22", To: "1.23"}, Toolchain: moddiff.Change{To: "go1.23.4"},
		Added: []*moddiff.Row{
			{Path: "example.com/a/very/long/path/that/goes/on/and/on/v3", To: side("v3.0.0"), MovedFrom: "example.com/a/v2"},
			{Path: "example.com/gen", To: side("v1.36.6-20250425153114-8976f5be98c1.1")},
		},
		Changed: []*moddiff.Row{
			{Path: "example.com/fork", From: moddiff.Side{Version: "v1.1.0", Replaces: lib}, To: side("v0.0.0-20200101000000-0123456789ab"), Kind: moddiff.KindCommit, Downgrade: true},
			{Path: "example.com/old", From: side("v20.10.7+incompatible"), To: side("v24.0.9+incompatible"), Kind: moddiff.KindMajor},
		},
		Removed:  []*moddiff.Row{{Path: "example.com/a/v2", From: side("v2.0.0"), MovedTo: "example.com/a/v3"}},
		Warnings: []moddiff.Warning{{Code: moddiff.WarnReplace, What: span.Foreign(untrusted)}},
		Missing:  []*moddiff.MissingError{{Revision: untrusted, Module: lib, Err: errors.New(untrusted)}},
		Vulns:    []moddiff.Vuln{{ID: untrusted, Module: "stdlib", Aliases: []string{untrusted}, Summary: untrusted}, {ID: "GO-2024-1", Fixed: true, Module: lib.Path}},
	}
	for _, row := range d.Rows() {
		row.Relation, row.Chain, row.Commits = moddiff.Transitive, []module.Version{lib}, commits
	}
	d.Causes = []*moddiff.Cause{{Kind: moddiff.CauseDirectory, Module: lib.Path, Change: moddiff.Change{To: untrusted}, Rows: d.Rows(), Commits: commits}}
	return &Report{
		Scope: moddiff.ScopeAll, From: Revision{untrusted, commits[0].ID}, To: Revision{Name: "working tree"},
		Modules: []*moddiff.Drift{d}, Explained: true, VulnsChecked: true,
		Checklist: &Checklist{Findings: []Finding{{Rule: "major", Level: "error", What: span.Foreign(untrusted)}}, NotChecked: []NotChecked{{Rule: "retracted", Why: span.Foreign(untrusted)}}},
		Why:       []Why{{Drift: d, Module: lib.Path, From: Selection{Module: moddiff.Module{Path: lib.Path, Version: lib.Version, Replace: module.Version{Path: untrusted}}, Chain: []module.Version{lib}}}},
	}
}

func printed(t *testing.T, format Format, r *Report, opts Options) string {
	t.Helper()
	var b bytes.Buffer
	if err := Write(&b, format, r, opts); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// comparisonOf returns r without the answers that people would be shown in place of its rows.
func comparisonOf(r *Report) *Report {
	c := *r
	c.Checklist, c.Why = nil, nil
	return &c
}

func TestJSONMatchesSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []*Report{
		everything("text"),
		{Scope: moddiff.ScopeDirect, Modules: []*moddiff.Drift{{}}, Explained: true, VulnsChecked: true, Checklist: &Checklist{}},
		{Scope: moddiff.ScopeAll, Failure: errors.New("broken")},
	} {
		out := printed(t, FormatJSON, r, Options{Links: LinkAll})
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(out))
		if err == nil {
			err = schema.Validate(doc)
		}
		if err != nil || strings.Contains(out, "null") {
			t.Fatalf("%v\n%s", err, out)
		}
		checkDescribed(t, schema, doc)
	}
}

// checkDescribed wants every field in the schema, which itself must allow
// fields that it does not know: later releases add some.
func checkDescribed(t *testing.T, s *jsonschema.Schema, value any) {
	for s.Ref != nil {
		s = s.Ref
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			checkDescribed(t, s.Items2020, item)
		}
	case map[string]any:
		for name, field := range value {
			if s.Properties[name] == nil {
				t.Fatalf("%s lacks %s", s.Location, name)
			}
			checkDescribed(t, s.Properties[name], field)
		}
	}
}

var colorCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func TestTableFitsWithoutCutting(t *testing.T) {
	r := comparisonOf(everything("v1.0.0"))
	for width := 54; width <= 160; width++ {
		r.Explained = width%2 == 0
		out := printed(t, FormatTable, r, Options{Width: width})
		for line := range strings.SplitSeq(out, "\n") {
			if utf8.RuneCountInString(line) > width {
				t.Fatalf("a line is wider than %d:\n%s", width, out)
			}
		}
		for _, row := range r.Modules[0].Rows() {
			for _, whole := range []string{row.Path, text.Version(row.From.Version), text.Version(row.To.Version), "2020-01-01", "DOWNGRADE", "MAJOR"} {
				if !strings.Contains(out, whole) {
					t.Fatalf("at width %d, %s is missing:\n%s", width, whole, out)
				}
			}
		}
		colored := printed(t, FormatTable, r, Options{Width: width, Color: true})
		colored = colorCode.ReplaceAllString(colored, "")
		if colored != out {
			t.Fatalf("colour changes the layout:\n%s\n%s", out, colored)
		}
	}
}

func BenchmarkMarkdown(b *testing.B) {
	d := &moddiff.Drift{}
	for i := range 173 {
		from, to := moddiff.Side{Version: "v1.8.0"}, moddiff.Side{Version: "v1.8.1"}
		d.Changed = append(d.Changed, &moddiff.Row{Path: fmt.Sprint("github.com/spf13/cobra", i), From: from, To: to})
	}
	for b.Loop() {
		if err := Markdown(io.Discard, &Report{Modules: []*moddiff.Drift{d}}, Options{Links: LinkAll}); err != nil {
			b.Fatal(err)
		}
	}
}
