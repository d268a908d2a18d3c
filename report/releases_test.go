package report

import (
	"io"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// acrossReleases returns the writers of each format, with foreign in every string that no check has validated.
func acrossReleases(foreign string) (table, markdown, json []func(io.Writer) error) {
	vuln := moddiff.Vuln{ID: "GO-1", Aliases: []string{foreign}, Summary: foreign, URL: "https://example.com"}
	warnings := []moddiff.Warning{{Code: moddiff.WarnAbsent, What: span.Foreign(foreign)}}
	affected := &Affected{Query: foreign, Scope: moddiff.ScopeAll, Advisories: []moddiff.Vuln{vuln}, Warnings: warnings, Lines: []ReleaseLine{{
		Name: "v1.0", Status: StatusFixed, FirstFixed: foreign, Releases: []Exposure{
			{Release: foreign, Commit: "abc", Status: StatusAffected, Dir: foreign, Module: "a.io", Version: "v1.0.0"},
			{Release: foreign, Status: StatusUnknown, Reason: foreign},
		},
	}}}
	versions := &Versions{
		Scope: moddiff.ScopeAll, Warnings: warnings,
		Modules: []ModuleVersions{{"a.io", []string{"", "v1.0.0 => " + foreign}, map[int]string{1: foreign}}},
		Columns: []Column{{Revision: Revision{Name: "v1"}}, {Revision{Name: foreign}, foreign, "b.io", foreign, "1.22", foreign}},
	}
	vuln.Module, vuln.FixedIn = "a.io", "v1.1.0"
	listed := []ListedModule{{Vulns: []moddiff.Vuln{vuln}, List: &moddiff.BuildList{Path: "b.io", Dir: foreign, Go: "1.22", Toolchain: "go1.22.1", Modules: []moddiff.Module{
		{Path: "a.io", Version: "v1.0.0", Replace: module.Version{Path: foreign}, Relation: moddiff.Direct},
	}}}}
	audit := &Audit{Scope: moddiff.ScopeAll, Sections: []AuditedSection{
		{Release: foreign, File: foreign, Line: 1, Verdict: VerdictSkipped, Reason: foreign},
		{foreign, foreign, 2, VerdictWrong, "", nil, foreign, []Difference{{"wrong", 3, "a.io", foreign, foreign}}, TrueFor{foreign, foreign, moddiff.ScopeAll}},
	}}
	for _, width := range []int{0, 20} {
		opts := Options{Width: width}
		table, markdown, json = append(table, bind(FormatTable, audit, opts)), append(markdown, bind(FormatMarkdown, audit, opts)), append(json, bind(FormatJSON, audit, opts))
		table = append(table, bind(FormatTable, affected, opts), bind(FormatTable, versions, opts))
		markdown = append(markdown, bind(FormatMarkdown, affected, opts), bind(FormatMarkdown, versions, opts))
		json = append(json, bind(FormatJSON, affected, opts), bind(FormatJSON, versions, opts))
		l := &Listing{Revision: Revision{Name: foreign}, Scope: moddiff.ScopeAll, Modules: listed, VulnsChecked: width > 0}
		table, markdown, json = append(table, bind(FormatTable, l, opts)), append(markdown, bind(FormatMarkdown, l, opts)), append(json, bind(FormatJSON, l, opts))
	}
	return table, markdown, json
}

func bind(format Format, answer Answer, opts Options) func(io.Writer) error {
	return func(w io.Writer) error { return Write(w, format, answer, opts) }
}

func written(t *testing.T, write func(io.Writer) error) string {
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestDocumentsAcrossReleasesFitTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	_, _, writers := acrossReleases("text")
	for _, write := range writers {
		out := written(t, write)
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

func TestTextStaysTextAcrossReleases(t *testing.T) {
	table, markdown, _ := acrossReleases("\x1b[2J\u202e|\n# heading")
	for _, write := range append(table, markdown...) {
		if out := written(t, write); strings.ContainsAny(out, "\x1b\u202e") || strings.Contains(out, "\n# heading") {
			t.Errorf("%q", out)
		}
	}
}

func TestWideVersionsCountWhereAModuleIsAbsent(t *testing.T) {
	v := &Versions{Modules: []ModuleVersions{{Path: "a.io", Versions: []string{"", "", "v1.0.0", "", ""}}}}
	for dir := range strings.FieldsSeq("one two three four five") {
		v.Columns = append(v.Columns, Column{Path: "b.io/" + dir, Dir: dir})
	}
	const want = "a.io\n  v1.0.0  three\n  -       the other 4\n"
	if got := written(t, bind(FormatTable, v, Options{Width: 30})); !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want it to start with %q", got, want)
	}
}
