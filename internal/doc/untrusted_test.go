package doc_test

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
)

// fragments are what untrusted text is made of.
var fragments = []string{
	"a", "b.io", "1", "1.", "1)", " ", "    ", "\t", "\n", "\n\n", "\r", "\u0085", "\u00a0", "\u2028", "\u202e", "\xff", "é", "日本", "e\u0301",
	"`", "``", "```", "~~~", "~", "*", "**", "_", "\\", "|", "#", "# ", "-", "- ", "---", "+", "=", ":", "--:", ">", "!", ".", "/", "(", ")", `"`,
	"[", "]", "[x] ", "[a](b)", "[a]: b", "<b>", "</details>", "</code>", "<!--", "&amp;", "$", "@all", "#1", "gh", "GH-2", "abc1234",
	"www", "www.", "http", "://", "https://b.io", "a@b.io", "/close", ":smile:", "::error::", "##[", "\x1b[2J", "\x00",
}

type generator struct{ *rand.Rand }

func (g generator) foreign() string {
	var b strings.Builder
	for range g.IntN(5) {
		b.WriteString(fragments[g.IntN(len(fragments))])
	}
	return b.String()
}

// text returns touching spans of any kinds. It is not blank, so that it makes no block vanish.
func (g generator) text() span.Text {
	kinds := []func(string) span.Text{span.Foreign, span.Foreign, span.Name, span.Path, span.Version, span.Code, span.File}
	var t span.Text
	for all := ""; strings.TrimSpace(text.Line(all)) == "" || g.IntN(2) == 0; {
		foreign := g.foreign()
		all += foreign
		t = span.Concat(t, kinds[g.IntN(len(kinds))](foreign))
	}
	return t
}

// everyBlock returns a document with a text in each place that holds one.
func everyBlock(next func() span.Text, foreign string) []doc.Block {
	table := doc.Table{
		Columns: []doc.Column{{Title: next(), Fit: doc.Above}, {Title: next(), Fit: doc.Stack}, {Title: next(), Fit: doc.Wrap}},
		Rows:    []doc.Row{doc.NewRow(next(), next(), next()), {Cells: []doc.Cell{{next()}, {next(), next()}}}},
	}
	fold := doc.Fold{Summary: next(), Blocks: []doc.Block{doc.Quote{Text: "x" + foreign}, doc.Code{Lines: []span.Text{next()}}}}
	return []doc.Block{
		doc.Group{doc.Heading{Level: 2, Text: next()}, paragraph(next()), doc.List{
			{Text: next(), Series: []span.Text{next()}, Details: []span.Text{next(), next()}, Blocks: []doc.Block{fold, fold}},
			{Text: next(), Box: doc.Unticked, Blocks: []doc.Block{doc.List{{Text: next()}}, paragraph(next())}},
		}, table, paragraph(next())},
		doc.Fold{Summary: next(), Blocks: []doc.Block{table}},
		paragraph(span.Format("%s %s %s", next().Strong(), next().Aside(), next().Link("https://b.io/"+foreign))),
		doc.Paragraph{Text: next(), Small: true},
	}
}

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	tagName     = regexp.MustCompile(`<(/?\w+|!)`)
	anyTag      = regexp.MustCompile(`<[^>]*>`)
	link        = regexp.MustCompile(`<a .*?</a>`)
	// What a forge acts on outside of code.
	forgeSyntax = regexp.MustCompile(`(?i)@\w|[#!%~]\d|gh-\d|www\.\w|://|:\w+:|\$|(^|[\s(])abc1234($|\s)`)
	// What a terminal or the runner of a CI job acts on.
	terminalSyntax = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{2028}\x{202e}]|(?m)^[\s\pZ]*::[^:]|##\pL*\[`)
	color          = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

func toHTML(t *testing.T, markdown string) string {
	var page bytes.Buffer
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := converter.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// structure returns the tags of a page, but for those of code.
func structure(page string) []string {
	return tagName.FindAllString(codeElement.ReplaceAllString(page, ""), -1)
}

func withoutSpaces(s string) string { return strings.Join(strings.Fields(s), "") }

func checkMarkdown(t *testing.T, g generator) {
	harmless := everyBlock(func() span.Text { return span.Words("a") }, "")
	markdown := doc.Markdown{Strict: true}.Render(everyBlock(g.text, g.foreign())...)
	page := toHTML(t, markdown)
	if !slices.Equal(structure(page), structure(toHTML(t, doc.Markdown{Strict: true}.Render(harmless...)))) {
		t.Fatalf("text changes the structure of\n%s\nto\n%s", markdown, page)
	}
	prose := anyTag.ReplaceAllString(link.ReplaceAllString(codeElement.ReplaceAllString(page, "\x00"), ""), " ")
	if found := forgeSyntax.FindString(html.UnescapeString(prose)); found != "" {
		t.Fatalf("a forge would act on %q in\n%s", found, markdown)
	}
}

// checkTouchingStyles checks texts whose emphasis may fail, as no space parts them.
func checkTouchingStyles(t *testing.T, g generator) {
	texts := []span.Text{g.text(), g.text().Strong(), g.text().Aside(), g.text()}
	g.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	markdown := doc.Markdown{Strict: true}.Render(paragraph(span.Concat(texts...)))
	for _, tag := range structure(toHTML(t, markdown)) {
		if !slices.Contains([]string{"p", "strong", "em"}, strings.TrimLeft(tag, "</")) {
			t.Fatalf("%q makes %s", markdown, tag)
		}
	}
}

// checkProse checks that foreign text is shown whole, also without Strict.
func checkProse(t *testing.T, foreign string) {
	for _, kind := range []func(string) span.Text{span.Foreign, span.Name, span.Version, span.Code} {
		markdown := doc.Markdown{}.Render(paragraph(kind(foreign)))
		page := toHTML(t, markdown)
		shown := html.UnescapeString(anyTag.ReplaceAllString(page, ""))
		if withoutSpaces(shown) != withoutSpaces(text.Line(foreign)) || len(structure(page)) > len([]string{"<p", "</p"}) {
			t.Fatalf("%q is written as %q, which gives %q", foreign, markdown, page)
		}
	}
}

func checkTerminalText(t *testing.T, g generator) {
	terminal := doc.Terminal{Width: g.IntN(60), Color: g.IntN(2) == 0}
	var out strings.Builder
	if err := terminal.Write(&out, everyBlock(g.text, g.foreign())...); err != nil {
		t.Fatal(err)
	}
	if found := terminalSyntax.FindString(color.ReplaceAllString(out.String(), "")); found != "" {
		t.Fatalf("%+v: %q in %q", terminal, found, &out)
	}

	// Wrapping loses nothing.
	long := span.Join(" ", g.text(), g.text().Strong(), g.text(), g.text())
	out.Reset()
	if err := terminal.Write(&out, paragraph(long)); err != nil {
		t.Fatal(err)
	}
	letters := func(s string) string { return strings.ReplaceAll(withoutSpaces(s), `\`, "") }
	if got := color.ReplaceAllString(out.String(), ""); letters(got) != letters(long.String()) {
		t.Fatalf("%+v: %q is wrapped as %q", terminal, long, got)
	}
}

func FuzzTextStaysText(f *testing.F) {
	for seed := range uint64(150) {
		f.Add(seed, generator{rand.New(rand.NewPCG(seed, 1))}.foreign())
	}
	f.Fuzz(func(t *testing.T, seed uint64, foreign string) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		checkProse(t, foreign)
		checkMarkdown(t, g)
		checkTouchingStyles(t, g)
		checkTerminalText(t, g)
	})
}
