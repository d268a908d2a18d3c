package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/moddiff/moddiff/internal/group"
	"github.com/moddiff/moddiff/internal/inspecttext"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Table writes the report for a person at a terminal. It keeps to opts.Width
// where it can without cutting a path or a version.
func Table(w io.Writer, r *Report, opts Options) error {
	t := table{grid: grid{opts: opts}, imports: r.Imports}
	if r.Explained {
		t.indent = "  "
	}
	var rows []*moddiff.Row
	for _, d := range r.Modules {
		rows = append(rows, d.Rows()...)
	}
	t.measure(rows)
	if r.Failure != "" {
		t.paragraph("", alarm, incompleteNotice)
		t.paragraph("  ", plain, text.Line(firstLine(r.Failure)))
	}
	for i, d := range r.Modules {
		if i > 0 {
			t.line("")
		}
		t.module(r, d)
	}
	return t.writeTo(w)
}

// A table lays out rows. A path or a version that is too wide for its column
// gets a line of its own, so that one long name does not widen every row.
type table struct {
	grid
	indent                  string // of rows under a cause
	pathWidth, versionWidth int
	imports                 bool // there is a column for the use
}

func (t *table) measure(rows []*moddiff.Row) {
	if t.opts.Width <= 0 {
		t.pathWidth, t.versionWidth = math.MaxInt, math.MaxInt
		return
	}
	longest, change, relation := len(t.indent+"MODULE"), len("CHANGE"), len("RELATION")
	for _, row := range rows {
		word, _ := changeOf(row)
		longest, change, relation = max(longest, len(t.indent+row.Path)), max(change, len(word)), max(relation, len(row.Relation))
	}
	room := t.opts.Width - change - relation - 4*gap
	if t.imports {
		use := len("USE")
		for _, row := range rows {
			use = max(use, utf8.RuneCountInString(DescribeUse(row)))
		}
		room -= use + gap
	}
	t.versionWidth = (room - min(longest, room*55/100)) / 2
	from, to := len("FROM"), len("TO")
	for _, row := range rows {
		if f, g := t.version(row.From.Version), t.version(row.To.Version); t.fits(f, g) {
			from, to = max(from, f.width()), max(to, g.width())
		}
	}
	t.pathWidth = room - from - to
}

func (t *table) module(r *Report, d *moddiff.Drift) {
	name := func(rev Revision) string { return text.Line(strings.TrimPrefix(rev.Name, d.Path+"@")) }
	t.paragraph("", bold, fmt.Sprintf("%s %s → %s: %s", d.Path, name(r.From), name(r.To), t.totals(d)))
	if r.Inspected {
		t.paragraph("", bold, inspecttext.Sentence([]*moddiff.Drift{d}, false, text.Name))
	} else if programs := programsOf(d.Rows()...); t.imports && len(programs) > 0 {
		t.paragraph("", plain, "Built into "+namePrograms(programs, text.Name))
	}
	if !d.Complete() {
		t.paragraph("", alarm, incompleteNotice)
	}
	for _, l := range []struct {
		name string
		moddiff.Change
	}{{"go", d.Go}, {"toolchain", d.Toolchain}} {
		if l.Changed() {
			t.line(t.opts.paint(yellow, text.Line(fmt.Sprintf("%s %s → %s", l.name, cmp.Or(l.From, "none"), cmp.Or(l.To, "none")))))
		}
	}
	if rows := d.Rows(); len(rows) > 0 {
		t.line("")
		if t.versionWidth >= len("v0.0.0") {
			titles := t.cells("USE", t.indent+"MODULE", "FROM", "TO", "CHANGE", "RELATION")
			t.row(each(titles, func(s string) string { return t.opts.paint(faint, s) })...)
		}
		if r.Explained {
			t.causes(d.Causes)
		} else {
			t.drift(rows)
		}
	}
	if r.Inspected {
		t.inside(d)
	}
	if r.VulnsChecked {
		t.vulns(d, r.Scope)
	}
}

func (t *table) totals(d *moddiff.Drift) string {
	var counts []string
	for _, list := range t.opts.lists(d.Rows()) {
		counts = append(counts, fmt.Sprintf("%d %s", len(list.rows), strings.ToLower(string(list.name))))
	}
	if t.imports {
		return strings.Join(counts, ", ") + "; " + UseTotals(d)
	}
	return strings.Join(counts, ", ")
}

// cells returns the cells of a line, which end with use if that has a column.
func (t *table) cells(use string, cells ...string) []string {
	if t.imports {
		return append(cells, use)
	}
	return cells
}

func (t *table) causes(causes []*moddiff.Cause) {
	decision := func(indent string, c group.Cause) {
		t.paragraph(indent, bold, fmt.Sprintf("%s: %s", text.Line(c.Title), text.Count(c.Size(), "row")))
		for _, commit := range c.Commits {
			t.paragraph("  ", faint, "by "+commitLine(commit))
		}
		t.drift(c.Rows)
	}
	for _, c := range group.Causes(causes) {
		t.line("")
		decision("", c)
		for _, forced := range c.Forced {
			decision("  ", forced)
		}
	}
}

func commitLine(c moddiff.Commit) string {
	s := text.Hash(c.ID) + " " + text.Line(c.Subject)
	if number := fmt.Sprintf("#%d", c.PullRequest); c.PullRequest > 0 && !strings.Contains(c.Subject, number) {
		s += " (" + number + ")"
	}
	return s
}

// drift adds rows: those that are built first, and then the nearest relation.
func (t *table) drift(rows []*moddiff.Row) {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b *moddiff.Row) int {
		// The relations' names happen to sort from direct to transitive.
		return cmp.Or(a.Use().Compare(b.Use()), cmp.Compare(a.Relation, b.Relation), strings.Compare(a.Path, b.Path))
	})
	for _, row := range rows {
		t.oneRow(row)
	}
}

func (t *table) oneRow(row *moddiff.Row) {
	word, st := changeOf(row)
	change, relation := t.opts.paint(st, word), string(row.Relation)
	from, to := t.version(row.From.Version), t.version(row.To.Version)
	if !t.fits(from, to) {
		t.line(t.indent + row.Path)
		t.paragraph(t.indent+"  ", st, strings.Join(t.cells(DescribeUse(row), fmt.Sprintf("%s → %s", from, to), word, relation), "  "))
		return
	}
	path := t.indent + row.Path
	if len(path) > t.pathWidth {
		t.line(path)
		path = ""
	}
	use := DescribeUse(row)
	if row.Use() == moddiff.UseBuilt {
		use = t.opts.paint(bold, use)
	}
	t.row(t.cells(use, path, from.top, to.top, change, relation)...)
	if from.below != "" || to.below != "" {
		t.row(t.cells("", "", t.opts.paint(faint, from.below), t.opts.paint(faint, to.below), "", "")...)
	}
}

// A versionCell is a version on one line, or a hash with its date below it.
type versionCell struct{ top, below string }

func (c versionCell) width() int     { return max(len(c.top), len(c.below)) }
func (c versionCell) String() string { return strings.TrimSpace(c.top + " " + c.below) }

func (t *table) version(v string) versionCell {
	c := versionCell{top: cmp.Or(text.Version(v), "-")}
	if when, ok := commitTime(v); ok {
		c.below = when.Format(time.DateOnly)
	}
	if len(c.String()) <= t.versionWidth {
		return versionCell{top: c.String()}
	}
	return c
}

func (t *table) fits(from, to versionCell) bool {
	return max(from.width(), to.width(), len("v0.0.0")) <= t.versionWidth
}

// DescribeChange names a row's kind of change, such as "minor" or "major, added".
// Downgrades and major versions are notable.
func DescribeChange(row *moddiff.Row) (words string, notable bool) {
	switch {
	case row.Downgrade:
		return "downgrade", true
	case row.MovedFrom != "":
		return "major, added", true
	case row.MovedTo != "":
		return "major, removed", true
	case row.From.Version == "":
		return "added", false
	case row.To.Version == "":
		return "removed", false
	}
	return string(row.Kind), row.Kind == moddiff.KindMajor
}

// changeOf is [DescribeChange] for a narrow column. Capitals stand out without colour.
func changeOf(row *moddiff.Row) (string, style) {
	words, notable := DescribeChange(row)
	if kind, side, _ := strings.Cut(words, ", "); notable {
		return strings.ToUpper(kind) + map[string]string{"added": " new", "removed": " old"}[side], alarm
	}
	return words, map[string]style{"added": green, "removed": red}[words]
}
