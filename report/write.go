package report

import (
	"fmt"
	"io"

	"github.com/moddiff/moddiff/internal/doc"
)

// A Format is a way to write an [Answer].
type Format string

// The formats.
const (
	FormatTable    Format = "table" // for a person at a terminal
	FormatMarkdown Format = "markdown"
	FormatJSON     Format = "json" // as docs/report.schema.json describes it; later releases only add fields
)

// An Answer is a [*Report], a [History], or a [*Listing], [*Versions], [*Affected] or [*Audit].
// People are shown a report's Checklist or Why if it has one, and else its comparison.
type Answer interface {
	writeDocument(w io.Writer, format Format, opts Options) error
	writeJSON(w io.Writer, opts Options) error
}

// Write writes an answer in a format.
func Write(w io.Writer, format Format, answer Answer, opts Options) error {
	switch format {
	case FormatTable, FormatMarkdown:
		return answer.writeDocument(w, format, opts)
	case FormatJSON:
		return answer.writeJSON(w, opts)
	}
	return fmt.Errorf("report: unknown format %q", format)
}

func (f Format) write(w io.Writer, opts Options, blocks ...doc.Block) error {
	if f == FormatTable {
		return opts.terminal().Write(w, blocks...)
	}
	return doc.Markdown{}.Write(w, blocks...)
}

func (r *Report) writeDocument(w io.Writer, format Format, opts Options) error {
	switch {
	case r.Checklist != nil && format == FormatTable:
		return format.write(w, opts, checklistView(r, format, opts)...)
	case r.Checklist != nil: // it is for pasting into an issue
		return doc.Markdown{Strict: true}.Write(w, checklistView(r, format, opts)...)
	case len(r.Why) > 0:
		return format.write(w, opts, r.whyView(opts)...)
	case format == FormatTable:
		return format.write(w, opts, r.tables(opts)...)
	}
	return Markdown(w, r, opts)
}

func (h History) writeDocument(w io.Writer, format Format, opts Options) error {
	if format == FormatTable {
		return format.write(w, opts, h.table())
	}
	return format.write(w, opts, h.notes(opts)...)
}

func (v *Versions) writeDocument(w io.Writer, format Format, opts Options) error {
	if format == FormatTable {
		return VersionsTable(w, v, opts)
	}
	return format.write(w, opts, v.view(opts)...)
}

func (l *Listing) writeDocument(w io.Writer, format Format, opts Options) error {
	return format.write(w, opts, l.view(opts)...)
}

func (a *Affected) writeDocument(w io.Writer, format Format, opts Options) error {
	return format.write(w, opts, a.view(opts)...)
}

func (a *Audit) writeDocument(w io.Writer, format Format, opts Options) error {
	return format.write(w, opts, a.view(opts)...)
}
