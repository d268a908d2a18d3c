package report_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// checklistReport has a rule of every outcome.
func checklistReport() *report.Report {
	at := func(line int) moddiff.Position {
		return moddiff.Position{Revision: "v1.4.1", File: "my app/go.mod", Line: line}
	}
	const hostile = "Ask @all (#1), see [this](https://evil.example) or www.evil.example. <b>\x1b[2J"
	return &report.Report{
		From: report.Revision{Name: "v1.4.0"}, To: report.Revision{Name: "v1.4.1"},
		Modules: []*moddiff.Drift{{Path: "example.com/app"}},
		Checklist: &report.Checklist{
			Preset: "patch",
			Rules: []report.Rule{
				{Name: "major", Summary: "No module moves to another major version", Level: "error"},
				{Name: "retracted", Summary: "None is retracted", Level: "error"},
				{Name: "vulnerability", Summary: "None is introduced", Level: "error"},
				{Name: "local-replace", Summary: "None points outside", Level: "error"},
				{Name: "minor", Summary: "None moves", Level: "warning", Description: "It may bring more.", Help: "Wait."},
				{Name: "added", Summary: "None is new", Level: "off"},
			},
			Findings: []report.Finding{
				{Rule: "retracted", Level: "error", Pos: at(0), What: span.Foreign(hostile)},
				{Rule: "minor", Level: "warning", Pos: at(7), What: span.Words("example.com/lib moves")},
				{Rule: "minor", Level: "allowed", Pos: at(8), What: span.Words("It moves"), AllowedFor: "agreed"},
				{Rule: "local-replace", Level: "allowed", Pos: at(9), What: span.Words("It does"), AllowedFor: "ours"},
			},
			NotChecked: []report.NotChecked{
				{Rule: "retracted", Why: span.Words("no answer")},
				{Rule: "vulnerability", Why: span.Words("needs --vulns")},
			},
		},
	}
}

func TestChecklistTable(t *testing.T) {
	var got strings.Builder
	if err := report.Write(&got, report.FormatTable, checklistReport(), report.Options{Width: 60}); err != nil {
		t.Fatal(err)
	}
	const want = `example.com/app v1.4.0 → v1.4.1, as a patch release

RESULT       RULE           DETAIL
ERROR        retracted      1 finding
  my app/go.mod: Ask @all (#1), see
    [this](https://evil.example) or www.evil.example.
    <b>�[2J.
  Partly not checked: no answer
WARNING      minor          2 findings
  my app/go.mod:7: example.com/lib moves.
  my app/go.mod:8: allowed: It moves. Allowed: agreed
not checked  vulnerability  needs --vulns
allowed      local-replace  1 finding
  my app/go.mod:9: It does. Allowed: ours
ok           major          No module moves to another major
                            version
off          added

1 error, 1 warning, 2 allowed, 2 rules not checked
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestChecklistMarkdown(t *testing.T) {
	var got strings.Builder
	if err := report.Write(&got, report.FormatMarkdown, checklistReport(), report.Options{HeaderLevel: 3}); err != nil {
		t.Fatal(err)
	}
	want := strings.ReplaceAll(`### Dependency checklist

example.com/app v1.4.0 → v1.4.1, as a patch release: 1 error, 1 warning, 2 allowed, 2 rules not checked.

- [ ] 'retracted': 1 finding
  - **error** at 'my app/go.mod': Ask '@all' ('#1'), see '[this](https://evil.example') or 'www.evil.example'. '<b>�[2J'.
  - Partly not checked: no answer
- [ ] 'minor': 2 findings
  - **warning** at 'my app/go.mod:7': example.com/lib moves.
  - **allowed** at 'my app/go.mod:8': It moves. Allowed: agreed
- [ ] 'vulnerability': not checked: needs --vulns
- [x] 'local-replace': 1 allowed finding
  - **allowed** at 'my app/go.mod:9': It does. Allowed: ours
- [x] 'major': No module moves to another major version

Off: 'added'.
`, "'", "`")
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestChecklistOfNothingIsNoPass(t *testing.T) {
	r := checklistReport()
	r.Checklist.Identical, r.Checklist.Findings = true, nil
	var table, markdown, sarif strings.Builder
	for _, err := range []error{
		report.Write(&table, report.FormatTable, r, report.Options{}), report.Write(&markdown, report.FormatMarkdown, r, report.Options{}), report.SARIF(&sarif, r, ""),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, got := range []string{table.String(), markdown.String(), sarif.String()} {
		if !strings.Contains(got, "the same files") || strings.Contains(got, "[x]") || strings.Contains(got, "\nok") || strings.Contains(got, "0 errors") {
			t.Errorf("looks like a pass:\n%s", got)
		}
	}
}

func TestSARIF(t *testing.T) {
	var indented, got bytes.Buffer
	if err := report.SARIF(&indented, checklistReport(), "v1.0.0"); err != nil {
		t.Fatal(err)
	}
	if err := json.Compact(&got, indented.Bytes()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"ruleId":"minor","ruleIndex":4,"level":"warning"`,
		`{"uri":"my%20app/go.mod","uriBaseId":"%SRCROOT%"},"region":{"startLine":7}}}]}]}]}`, // the allowed findings would follow
		`"fullDescription":{"text":"It may bring more."},"help":{"text":"Wait."}`,
		`"fullDescription":{"text":"None is new."},"help":{"text":"None is new."}`,
		`{"startLine":1}`,
		`see \\[this\\](`,
		`{"text":"vulnerability was not checked: needs --vulns"},"associatedRule":{"id":"vulnerability"}`,
		`{"enabled":false,"level":"none"}`,
	} {
		if !strings.Contains(got.String(), want) {
			t.Errorf("no %s in\n%s", want, &indented)
		}
	}
}

func TestSARIFSchema(t *testing.T) {
	file := os.Getenv("MODDIFF_SARIF_SCHEMA")
	if file == "" {
		t.Skip("MODDIFF_SARIF_SCHEMA does not name a copy of sarif-schema-2.1.0.json")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(file)
	if err != nil {
		t.Fatal(err)
	}
	empty := checklistReport()
	empty.Checklist = &report.Checklist{Identical: true}
	for _, r := range []*report.Report{checklistReport(), empty} {
		var b bytes.Buffer
		if err := report.SARIF(&b, r, ""); err != nil {
			t.Fatal(err)
		}
		document, err := jsonschema.UnmarshalJSON(&b)
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(document); err != nil {
			t.Error(err)
		}
	}
}
