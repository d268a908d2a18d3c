package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// This file words how a row moved, for every view. What was found inside it is in facts.go.

// A change is how a row's version moved.
type change struct {
	kind    span.Text // such as "minor" or "added"
	notable bool      // it is a downgrade, or to another major version
	half    List      // Added or Removed, if the row is one of the two of a move to another major version
	tone    span.Tone
}

func changeOf(row *moddiff.Row) change {
	notable := func(kind span.Text, half List) change {
		return change{kind: kind, notable: true, half: half, tone: span.Alarm}
	}
	switch {
	case row.Downgrade:
		return notable(span.Words("downgrade"), "")
	case row.MovedFrom != "":
		return notable(span.Words("major"), Added)
	case row.MovedTo != "":
		return notable(span.Words("major"), Removed)
	case row.From.Version == "":
		return change{kind: span.Words("added"), tone: span.Good}
	case row.To.Version == "":
		return change{kind: span.Words("removed"), tone: span.Bad}
	case row.Kind == moddiff.KindMajor:
		return notable(span.Words("major"), "")
	}
	return change{kind: span.Name(string(row.Kind))}
}

// inProse returns "minor" or, in bold, "major, added".
func (c change) inProse() span.Text {
	if !c.notable {
		return c.kind
	}
	return span.Join(", ", c.kind, span.Name(strings.ToLower(string(c.half)))).Strong()
}

// inColumn returns "minor" or "MAJOR new". Capitals stand out without colour.
func (c change) inColumn() span.Text {
	switch {
	case !c.notable:
		return c.kind
	case c.half == Added:
		return span.Format("%s new", c.kind.UpperWords())
	case c.half == Removed:
		return span.Format("%s old", c.kind.UpperWords())
	}
	return c.kind.UpperWords()
}

// rowTotals returns "1 added, 2 changed, 0 removed", and with imports how many of these are built.
func (r *Report) rowTotals(rows []*moddiff.Row, opts Options) span.Text {
	counts := each(opts.lists(rows), func(list namedRows) span.Text {
		return span.Join(" ", span.Int(len(list.rows)), span.Name(strings.ToLower(string(list.name))))
	})
	totals := span.Join(", ", counts...)
	if r.Imports {
		return span.Join("; ", totals, useTotals(rows, r.Inspected))
	}
	return totals
}

// A goLine is the go or the toolchain line of a go.mod. It is shown as a row is: a name, and two versions.
type goLine struct {
	name string
	move span.Text
	in   span.Text // the modules that have it, in a merged drift
}

func newGoLine(name string, c moddiff.Change) goLine {
	version := func(v string) span.Text { return cmp.Or(span.Name(v), span.Words("none")) }
	return goLine{name: name, move: span.Join(" → ", version(c.From), version(c.To))}
}

// goLines returns those of the two lines that changed.
func goLines(d *moddiff.Drift) []goLine {
	var lines []goLine
	if d.Go.Changed() {
		lines = append(lines, newGoLine("go", d.Go))
	}
	if d.Toolchain.Changed() {
		lines = append(lines, newGoLine("toolchain", d.Toolchain))
	}
	return lines
}

// text returns "go: 1.22 → 1.23".
func (l goLine) text() span.Text { return span.Format("%s: %s", span.Name(l.name), l.move) }

// keepRows returns the rows for which keep is true.
func keepRows(rows []*moddiff.Row, keep func(*moddiff.Row) bool) []*moddiff.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row *moddiff.Row) bool { return !keep(row) })
}
