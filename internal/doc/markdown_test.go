package doc_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
)

func paragraph(t span.Text) doc.Paragraph { return doc.Paragraph{Text: t} }

func TestMarkdownSpans(t *testing.T) {
	move := span.Join(" → ", span.Version("v1.0.0+incompatible"), span.Version("d8f796a"))
	for _, tt := range []struct {
		text         span.Text
		want, strict string // strict is "" if it is the same
	}{
		{text: span.Foreign("a.io/lib v1.0.0 → v1.1.0 (see go.mod), isn't it?"), want: "a.io/lib v1.0.0 → v1.1.0 (see go.mod), isn't it?"},
		{text: span.Foreign("ask @all, (#1) GH-2 !3 abc1234."), want: "ask `@all`, (`#1`) `GH-2` `!3` `abc1234`."},
		{text: span.Foreign(" *a*  <b> :e: WWW.a.io\nhttp://g "), want: "`*a*` `<b>` `:e`: `WWW.a.io` `http://g`"},
		{text: span.Words("Run with @latest or <none>."), want: "Run with `@latest` or `<none>`."},
		{text: span.Format("%s.%s", span.Name("www"), span.Path("a.io")), want: "`www.a.io`"},
		{text: span.Concat(span.Code("a"), span.Code("`b")), want: "`` a`b ``"},
		{text: span.Concat(span.Foreign("b.io"), span.Code("a@b.io")), want: "`b.ioa@b.io`"},
		{text: span.Concat(span.Foreign("b.io"), span.Code("a@b.io").Strong()), want: "b.io **`a@b.io`**"},
		{text: span.Format("(%s, %s)", span.Code("a"), span.Code("b")), want: "(`a`, `b`)"},
		{text: span.Format("%s: x", span.Path("a.io/gh-b_c")), want: "a.io/gh-b_c: x", strict: "`a.io/gh-b_c`: x"},
		{text: span.Path("a.io/<b>"), want: "`a.io/<b>`"},
		{text: span.Name("my dir_1"), want: "`my dir_1`"},
		{text: span.Format("(%s)", span.Reference(3)), want: "(#3)", strict: "(`#3`)"},
		{text: move, want: "v1.0.0+incompatible → d8f796a", strict: "v1.0.0+incompatible → `d8f796a`"},
		{text: move.Link("https://a.io/x)y z"), want: "[v1.0.0+incompatible → d8f796a](https://a.io/x%29y%20z)"},
		{text: span.Words("x").Link("javascript:x"), want: "x"},
		{text: span.Format("New!%s", span.Words("x").Link("https://a.io")), want: "New! [x](https://a.io)"},
		{text: span.Format("%sb", span.Format("%s a ", span.File("f")).Strong()), want: "**`f` a** b"},
		{text: span.Format("a %s", span.Words("b").Tone(span.Alarm)).Aside(), want: "_a b_"},
		{text: span.Foreign("/close"), want: `\/close`},
		{text: span.Foreign("1. a"), want: `1\. a`},
		{text: span.Foreign("---"), want: `\---`},
		{text: span.Foreign("+120 lines"), want: "+120 lines"},
		{
			text:   span.Foreign("x" + strings.Repeat("é", 600)),
			want:   "x" + strings.Repeat("é", 600),
			strict: "x" + strings.Repeat("é", 499) + "…",
		},
	} {
		if tt.strict == "" {
			tt.strict = tt.want
		}
		for m, want := range map[doc.Markdown]string{{}: tt.want, {Strict: true}: tt.strict} {
			if got := m.Render(paragraph(tt.text)); got != want+"\n" {
				t.Errorf("%+v: got %q, want %q", m, got, want)
			}
		}
	}
}

func TestMarkdownAsReleaseNotes(t *testing.T) {
	part := func(title span.Text, blocks ...doc.Block) doc.Group {
		return append(doc.Group{doc.Heading{Level: 3, Text: title}}, blocks...)
	}
	row := doc.Item{Text: span.Format("%s: %s", span.Path("a.io/b"), span.Version("v1.0.0").Link("https://a.io/b"))}
	got := doc.Markdown{}.Render(
		doc.Heading{Level: 2, Text: span.Words("Dependencies")},
		part(span.Words("Added"), paragraph(span.Words("Nothing has changed.").Aside())),
		nil, doc.List{}, doc.Paragraph{}, doc.ByFormat{Terminal: []doc.Block{paragraph(span.Words("unseen"))}},
		part(span.Words("Changed"), doc.Fold{Summary: span.Count(1, "module"), Blocks: []doc.Block{doc.List{row}}}),
		part(span.Words("Causes"),
			doc.List{{Text: span.Words("a"), Blocks: []doc.Block{doc.List{row}}}},
			doc.List{{Text: span.Words("b:"), Series: []span.Text{span.Code("c"), span.Code("d")}}},
			paragraph(span.Words("A caveat.").Aside()),
		),
		part(span.Words("Incomplete"), paragraph(span.Words("It is.").Aside()), doc.List{row}),
	)
	want := `## Dependencies

### Added
_Nothing has changed._

### Changed
<details>
<summary>1 module</summary>

- a.io/b: [v1.0.0](https://a.io/b)

</details>

### Causes
- a
  - a.io/b: [v1.0.0](https://a.io/b)
- b: 'c', 'd'

_A caveat._

### Incomplete
_It is._
- a.io/b: [v1.0.0](https://a.io/b)
`
	if diff := cmp.Diff(strings.ReplaceAll(want, "'", "`"), got); diff != "" {
		t.Error(diff)
	}
}

func TestMarkdownAsComment(t *testing.T) {
	got := doc.Markdown{Strict: true}.Render(
		doc.List{
			{Text: span.Code("a.io"), Details: []span.Text{span.Words("Gains exec").Strong()}, Blocks: []doc.Block{
				doc.Fold{Summary: span.Format("From %s", span.File("<b>.md")), Blocks: []doc.Block{doc.Quote{Text: "```\r\n\n@all"}}},
				doc.Fold{Summary: span.Words("The diff"), Blocks: []doc.Block{doc.Code{Lines: doc.Lines("+\ta\rb\n"), Diff: true}}},
			}},
			{Box: doc.Ticked, Text: span.Words("done"), Blocks: []doc.Block{paragraph(span.Words("Advice."))}},
			{Box: doc.Unticked, Text: span.Words("open")},
		},
		doc.Table{
			Columns: []doc.Column{{Title: span.Words("Module")}, {Title: span.Words("In")}},
			Rows:    []doc.Row{doc.NewRow(span.Code(`a|b\|`)), {Cells: []doc.Cell{nil, {span.Int(1), span.Int(2)}}}},
		},
		doc.Paragraph{Text: span.Words("Small."), Small: true},
	)
	want := strings.Join([]string{
		"- `a.io`  ",
		"  **Gains exec**",
		"  <details><summary>From <code>&#60;b&#62;.md</code></summary>",
		"", "  ``````text", "  ```", "  ", "  @all", "  ``````", "",
		"  </details>",
		"  <details><summary>The diff</summary>",
		"", "  ```diff", "  +\ta␍b", "  ```", "",
		"  </details>",
		"- [x] done",
		"",
		"  Advice.",
		"- [ ] open",
		"",
		"| Module | In |",
		"| --- | --- |",
		"| `a\\|b\\ \\|` |  |",
		"|  | 1, 2 |",
		"",
		"<sub>Small.</sub>\n",
	}, "\n")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkMarkdownRows(b *testing.B) {
	for b.Loop() {
		list := make(doc.List, 173)
		for i := range list {
			move := span.Join(" → ", span.Version("v1.8.0"), span.Version("v1.8.1"))
			link := move.Link("https://github.com/spf13/cobra/compare/v1.8.0...v1.8.1")
			list[i].Text = span.Format("%s: %s", span.Path("github.com/spf13/cobra"), link)
		}
		doc.Markdown{}.Render(list)
	}
}
