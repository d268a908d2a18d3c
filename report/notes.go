package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Release notes are read again by the program that edits them, also when an earlier
// release of moddiff wrote them. So their wording does not change.

// The names of the parts that may follow a section's lists.
const (
	PartGo              = "Go"
	PartWhatIsBuilt     = "What is built"
	PartCauses          = "Causes"
	PartVulnerabilities = "Vulnerabilities"
	PartIncomplete      = "Incomplete"
)

// Markdown writes the "Dependencies" section of Kubernetes-style release
// notes: one section for each module. Warnings are not part of it.
func Markdown(w io.Writer, r *Report, opts Options) error {
	return doc.Markdown{}.Write(w, r.notes(cmp.Or(opts.HeaderLevel, 2), opts)...)
}

// A Part is what [Markdown] writes under one heading of a module's section.
type Part struct {
	Name  string   // that of a [List], or such as [PartGo]
	Lines []string // of markdown, without the heading
}

// Parts returns the section of d, which is a module of r, for a program that edits release notes.
func Parts(r *Report, d *moddiff.Drift, opts Options) []Part {
	return each(r.notesParts(d, opts), func(p notesPart) Part {
		return Part{Name: p.name, Lines: doc.Markdown{}.Lines(p.body)}
	})
}

// A notesPart is a [Part] before it is written.
type notesPart struct {
	name string
	body doc.Block
}

func (p notesPart) titled(level int) doc.Block {
	return doc.Group{doc.Heading{Level: level, Text: span.Name(p.name)}, p.body}
}

// notes returns the sections of all modules, with headings of the given level.
func (r *Report) notes(level int, opts Options) []doc.Block {
	var blocks []doc.Block
	addSection := func(title span.Text, parts ...notesPart) {
		blocks = append(blocks, doc.Heading{Level: level, Text: title})
		for _, part := range parts {
			blocks = append(blocks, part.titled(level+1))
		}
	}
	title := span.Words("Dependencies")
	if r.Failure != nil {
		addSection(title, incompletePart([]error{r.Failure}))
	}
	for _, d := range r.Modules {
		if len(r.Modules) > 1 {
			title = span.Format("Dependencies of %s", span.Path(d.Path))
		}
		addSection(title, r.notesParts(d, opts)...)
	}
	return blocks
}

func (r *Report) notesParts(d *moddiff.Drift, opts Options) []notesPart {
	var parts []notesPart
	add := func(name string, body doc.Block) { parts = append(parts, notesPart{name: name, body: body}) }
	for _, list := range opts.lists(d.Rows()) {
		add(string(list.name), opts.rowNotes(list.rows))
	}
	if opts.Go {
		add(PartGo, orNothingChanged(itemsOf(goLines(d), goLine.text)))
	}
	switch {
	case r.Inspected:
		add(PartWhatIsBuilt, doc.Group{useNotes(d.Rows()), inspectionNotes(d)})
	case r.Imports:
		add(PartWhatIsBuilt, useNotes(d.Rows()))
	}
	if r.Explained {
		add(PartCauses, orNothingChanged(each(decisionsOf(d.Causes), opts.decisionNotes)))
	}
	if r.VulnsChecked {
		add(PartVulnerabilities, opts.vulnNotes(d, r.Scope))
	}
	if !d.Complete() {
		goMods := each(d.Missing, func(m *moddiff.MissingError) error { return m })
		code := each(d.MissingCode, func(m moddiff.MissingCode) error { return m.Err })
		parts = append(parts, incompletePart(append(goMods, code...)))
	}
	return parts
}

// itemsOf returns a list with one line for each value.
func itemsOf[T any](values []T, line func(T) span.Text) doc.List {
	return each(values, func(value T) doc.Item { return doc.Item{Text: line(value)} })
}

func orNothingChanged(list doc.List) doc.Block {
	if len(list) == 0 {
		return doc.Paragraph{Text: span.Words("Nothing has changed.").Aside()}
	}
	return list
}

func incompletePart(causes []error) notesPart {
	list := itemsOf(causes, func(err error) span.Text { return span.Code(text.Summary(err)) })
	return notesPart{name: PartIncomplete, body: doc.Group{incompleteParagraph(), list}}
}

func (opts Options) rowNotes(rows []*moddiff.Row) doc.Block {
	list := itemsOf(rows, func(row *moddiff.Row) span.Text {
		return span.Format("%s: %s", span.Path(row.Path), moveText(row).Link(rowLink(row, opts)))
	})
	if opts.Fold && len(list) > 0 {
		return doc.Fold{Summary: span.Count(len(list), "module"), Blocks: []doc.Block{list}}
	}
	return orNothingChanged(list)
}

// inspectionNotes lists the facts of each row, without the upstream notes.
func inspectionNotes(d *moddiff.Drift) doc.List {
	rows := itemsOf(rowsWithFacts(d), func(row *moddiff.Row) span.Text {
		return span.Format("%s. %s.", span.Code(row.Path), joinedFacts(row))
	})
	return doc.List{{Text: tallyOf(d).sentence(), Blocks: []doc.Block{rows}}}
}

func (opts Options) decisionNotes(d decision) doc.Item {
	title := d.title
	if d.kind == moddiff.CauseReplace || d.kind == moddiff.CauseDirectory {
		title = span.Code(title.String())
	}
	below := itemsOf(d.commits, func(c moddiff.Commit) span.Text {
		return span.Format("By %s", opts.linkedCommitText(c))
	})
	for _, list := range opts.lists(d.rows) {
		paths := each(list.rows, func(row *moddiff.Row) span.Text { return span.Path(row.Path) })
		if len(paths) > 0 {
			name := span.Format("%s:", span.Name(string(list.name)))
			below = append(below, doc.Item{Text: name, Series: slices.Compact(paths)})
		}
	}
	below = append(below, each(d.forced, opts.decisionNotes)...)
	return doc.Item{Text: withRemarks(title, span.Count(d.size(), "row")), Blocks: []doc.Block{below}}
}
