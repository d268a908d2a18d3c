package doc_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
)

func checkTerminal(t *testing.T, terminal doc.Terminal, want string, blocks ...doc.Block) {
	t.Helper()
	var got strings.Builder
	if err := terminal.Write(&got, blocks...); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got.String()); diff != "" {
		t.Errorf("%+v: %s", terminal, diff)
	}
}

func TestTerminalBlocks(t *testing.T) {
	checkTerminal(t, doc.Terminal{Width: 26}, `
Title
Upgrade
  github.com/go-git/go-git/v5
  to v1.0.0-rc.1 日本語
  now.

a
flush

[x] b:
  series
  detail
  Notes
    > one two three four
    > five
    > xxxxxxxxxxxxxxxxxxxx
    … and 1 more line
`,
		doc.Group{
			doc.Heading{Text: span.Words("Title")},
			paragraph(span.Foreign("Upgrade github.com/go-git/go-git/v5 to v1.0.0-rc.1 日本語 now.")),
		},
		nil, doc.Paragraph{}, doc.ByFormat{Markdown: []doc.Block{paragraph(span.Words("unseen"))}},
		doc.List{
			{Text: span.Words("a"), Details: []span.Text{span.Words("flush")}, Apart: true, Flush: true},
			{
				Box:     doc.Ticked,
				Text:    span.Words("b:"),
				Series:  []span.Text{span.Words("series")},
				Details: []span.Text{span.Words("detail")},
				Blocks: []doc.Block{doc.Fold{Summary: span.Words("Notes"), Blocks: []doc.Block{
					doc.Quote{Text: "one two three four five\n\n" + strings.Repeat("x", 25), MaxLines: 3},
				}}},
				Apart: true,
			},
		},
	)
}

func TestColorEndsWithEachLine(t *testing.T) {
	text := span.Format("see %s now", span.Foreign("one two three").Strong().Tone(span.Bad))
	checkTerminal(t, doc.Terminal{Width: 14, Color: true}, "see \x1b[31mone two\x1b[0m\n  \x1b[31mthree\x1b[0m now\n", paragraph(text))
}

func TestPatchKeepsItsBytes(t *testing.T) {
	patch := doc.Code{Lines: doc.Lines(" \n+\ta\rb\x1b \r\n ::x\n"), Diff: true}
	checkTerminal(t, doc.Terminal{Width: 4}, " \n+\ta␍b� \r\n ::x\n", patch)
	checkTerminal(t, doc.Terminal{Color: true}, " \n+\ta␍b� ␍\n ::x\n", patch)
}

func names(names ...string) doc.Cell {
	var texts []span.Text
	for _, name := range names {
		texts = append(texts, span.Name(name))
	}
	return texts
}

func TestWideNamesWidenNoOtherRow(t *testing.T) {
	columns := []doc.Column{
		{Title: span.Words("Module"), Fit: doc.Above},
		{Title: span.Words("From"), Fit: doc.Stack},
		{Title: span.Words("To"), Fit: doc.Stack},
		{Title: span.Words("Change")},
	}
	rows := func(rows ...doc.Row) doc.Table {
		return doc.Table{Columns: columns, Rows: rows, NoHeader: true, Aligned: true}
	}
	row := func(path string, from, to doc.Cell) doc.Row {
		return doc.Row{Cells: []doc.Cell{names(path), from, to, names("patch")}}
	}
	long := row("c.io", names("v1.0.0"), names("v1.0.1-beta.12345"))
	long.Compact = span.Words("v1.0.0 → v1.0.1-beta.12345  patch")
	blocks := []doc.Block{
		doc.Indented{doc.Table{Columns: columns, Aligned: true}},
		doc.List{
			{Text: span.Words("One cause"), Blocks: []doc.Block{rows(row("a.io", names("v1.0.0"), names("d8f796a", "2018-08-30")))}},
			{Text: span.Words("Another"), Apart: true, Blocks: []doc.Block{rows(
				row("b.io/with/a/very/long/path", names("v1.0.0"), names("v1.0.1")), long,
			)}},
		},
	}
	checkTerminal(t, doc.Terminal{}, `
  MODULE                      FROM    TO                  CHANGE

One cause
  a.io                        v1.0.0  d8f796a 2018-08-30  patch

Another
  b.io/with/a/very/long/path  v1.0.0  v1.0.1              patch
  c.io                        v1.0.0  v1.0.1-beta.12345   patch
`, blocks...)
	checkTerminal(t, doc.Terminal{Width: 55}, `
  MODULE  FROM    TO          CHANGE

One cause
  a.io    v1.0.0  d8f796a     patch
                  2018-08-30

Another
  b.io/with/a/very/long/path
          v1.0.0  v1.0.1      patch
  c.io
    v1.0.0 → v1.0.1-beta.12345  patch
`, blocks...)
	checkTerminal(t, doc.Terminal{Width: 26}, `
One cause
  a.io
    v1.0.0 d8f796a
      2018-08-30 patch

Another
  b.io/with/a/very/long/path
    v1.0.0 v1.0.1 patch
  c.io
    v1.0.0 →
      v1.0.1-beta.12345
      patch
`, blocks...)
}

func TestColumnsGiveWay(t *testing.T) {
	table := func(fit doc.Fit) doc.Table {
		row := doc.NewRow(span.Name("v1"), span.Words("one two three four five six"))
		row.Blocks = []doc.Block{paragraph(span.Words("note"))}
		return doc.Table{
			Columns: []doc.Column{{Title: span.Format("At %s", span.Name("a"))}, {Title: span.Words("Detail"), Fit: fit}},
			Rows:    []doc.Row{row},
		}
	}
	const whole = "AT a  DETAIL\nv1    one two three four five six\n  note\n"
	exact, narrow := doc.Terminal{Width: 33}, doc.Terminal{Width: 32}
	for _, fit := range []doc.Fit{doc.Fixed, doc.Optional, doc.Wrap} {
		checkTerminal(t, exact, whole, table(fit))
	}
	checkTerminal(t, narrow, whole, table(doc.Fixed))
	checkTerminal(t, narrow, "AT a\nv1\n  note\n", table(doc.Optional))
	checkTerminal(t, narrow, "AT a  DETAIL\nv1    one two three four five\n      six\n  note\n", table(doc.Wrap))
	checkTerminal(t, exact, "AT a\nv1\n  one two three four five six\n  note\n", table(doc.Below))
	checkTerminal(t, doc.Terminal{Width: 120}, "AT a\nv1    one two three four five six\n  note\n", table(doc.Below))

	replaced := table(doc.Fixed)
	replaced.Narrow = []doc.Block{paragraph(span.Words("instead"))}
	checkTerminal(t, exact, whole, replaced)
	checkTerminal(t, narrow, "instead\n", replaced)
}

func TestLongCellPadsNoOtherRow(t *testing.T) {
	long := strings.Repeat("x", 300)
	checkTerminal(t, doc.Terminal{}, "a    1\n"+long+"  2\nbbb  3\n", doc.Table{
		Columns:  make([]doc.Column, 2),
		NoHeader: true,
		Rows: []doc.Row{
			doc.NewRow(span.Name("a"), span.Int(1)),
			doc.NewRow(span.Name(long), span.Int(2)),
			doc.NewRow(span.Name("bbb"), span.Int(3)),
		},
	})
}
