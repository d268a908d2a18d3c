package report

import (
	"cmp"
	"fmt"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
)

// view has the totals where a reader looks first: at the top of a page, and at the bottom of a terminal.
func (a *Audit) view(opts Options) []doc.Block {
	heading := doc.Heading{Level: cmp.Or(opts.HeaderLevel, 2), Text: span.Words("Audit of release notes")}
	n := a.totals()
	totals := span.Format("%s right, %s wrong, %s skipped.", span.Int(n.Right), span.Int(n.Wrong), span.Int(n.Skipped))
	return []doc.Block{
		doc.ByFormat{Markdown: []doc.Block{heading, doc.Paragraph{Text: totals}}},
		a.table(),
		doc.ByFormat{Terminal: []doc.Block{doc.Heading{Text: totals}}},
	}
}

func (a *Audit) table() doc.Table {
	return doc.Table{
		Columns: []doc.Column{
			{Title: span.Words("Release")},
			{Title: span.Words("Since")},
			{Title: span.Words("Verdict")},
			{Title: span.Words("Place")},
			{Title: span.Words("Details"), Fit: doc.Below},
		},
		Rows: each(a.Sections, a.row),
	}
}

func (a *Audit) row(s AuditedSection) doc.Row {
	return doc.NewRow(
		span.Name(cmp.Or(s.Release, "-")),
		span.Name(cmp.Or(s.From, "-")),
		s.Verdict.text(),
		span.Code(fmt.Sprintf("%s:%d", text.Name(s.File), s.Line)),
		a.details(s),
	)
}

func (v Verdict) text() span.Text {
	word := span.Name(string(v))
	switch v {
	case VerdictRight:
		return word.Tone(span.Good)
	case VerdictWrong:
		return word.Strong().Tone(span.Alarm)
	}
	return word.Tone(span.Muted)
}

// details says why a section is skipped, or how it is wrong.
func (a *Audit) details(s AuditedSection) span.Text {
	if s.Verdict != VerdictWrong {
		return span.Foreign(s.Reason)
	}
	fault := cmp.Or(countDifferences(s.Differences), span.Foreign(s.Reason))
	switch s.TrueFor.Scope {
	case "":
		return fault
	case a.Scope:
		return span.Format("%s; true for %s", fault, span.Name(text.Range(s.TrueFor.From, s.TrueFor.To)))
	}
	return span.Format("%s; true in scope %s", fault, span.Name(string(s.TrueFor.Scope)))
}

// countDifferences returns "2 missing, 1 wrong".
func countDifferences(differences []Difference) span.Text {
	count := map[string]int{}
	for _, d := range differences {
		count[d.Kind]++
	}
	var counts []span.Text
	for _, kind := range []string{"missing", "extra", "wrong"} {
		if count[kind] > 0 {
			counts = append(counts, span.Format("%s %s", span.Int(count[kind]), span.Name(kind)))
		}
	}
	return span.Join(", ", counts...)
}
