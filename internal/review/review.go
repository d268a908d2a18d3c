// Package review has the draft of a comment on a pull request. Package report
// writes the draft, and the command chooses from it what fits the limit of a forge.
package review

import (
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A Choice says how much a draft has of what can be very long.
type Choice struct {
	// Excerpt returns what is shown of the files and notes of a module. Nil shows none.
	Excerpt func(*moddiff.Inspection) Excerpt

	PlainFolds bool // the rows in folds have no links
}

// An Excerpt is a part of an inspection's files and upstream notes.
type Excerpt struct {
	Licenses, Built, Tests, Generated Files

	Notes        string // whole lines
	NotesLeftOut int    // lines
}

// Files are some files that differ.
type Files struct {
	Diff []moddiff.FileDiff // with only the hunks that are shown

	// Named has the first of the files of which something is left out. Unnamed counts the others.
	Named   []Omission
	Unnamed int

	Unfit                      int // the files that are binary, or too large to show
	LinesLeftOut, FilesLeftOut int // for lack of room; lines of comments and layout do not count
	CommentHunks, CommentFiles int // the hunks of comments and layout alone, and the files that have any
}

// An Omission is a file that the diff lacks, or has only a part of.
type Omission struct {
	File      moddiff.FileDiff
	Lines     int  // the changed ones that are left out, less those of comments and layout
	LacksCode bool // more than comments and layout is left out
}

// A Draft is everything that a comment could say.
type Draft struct {
	Opening   []doc.Block
	Lists     []*List
	Closing   doc.Block
	Inspected bool // with more room, it would have excerpts
}

// A List is a run of entries, of which a comment may show only the first.
type List struct {
	Section span.Text // the heading above it, shared with its neighbours
	Title   span.Text
	Summary span.Text // if set, the entries are folded behind it
	Kind    Kind

	// Pointer follows the entries, and tells of those of a later list. It goes if any of these is cut.
	Pointer  span.Text
	PointsTo *List

	// The entries are in one of these.
	Items doc.List
	Table doc.Table
}

// A Kind is what the entries of a list are.
type Kind int

// The kinds, in the order in which they are counted.
const (
	Gap Kind = iota
	Finding
	Vuln
	Row
	kinds
)

// noun names n entries.
func (k Kind) noun(n int) span.Text {
	noun := [kinds]span.Text{
		Gap:     span.Words("unread file"),
		Finding: span.Words("finding"),
		Vuln:    span.Words("vulnerability report"),
		Row:     span.Words("row"),
	}[k]
	if n == 1 {
		return noun
	}
	return span.Format("%ss", noun)
}

// Len returns the number of entries.
func (l *List) Len() int { return len(l.Items) + len(l.Table.Rows) }

// Folded reports whether the reader has to open the list.
func (l *List) Folded() bool { return !l.Summary.IsZero() }

// first returns the list with its first n entries.
func (l *List) first(n int) []doc.Block {
	var entries []doc.Block
	if len(l.Items) > 0 {
		entries = append(entries, l.Items[:n])
	} else {
		entries = append(entries, doc.Table{Columns: l.Table.Columns, Rows: l.Table.Rows[:n]})
	}
	if rest := l.Len() - n; rest > 0 {
		more := span.Format("… and %s more %s.", span.Int(rest), l.Kind.noun(rest))
		entries = append(entries, doc.Paragraph{Text: more.Aside()})
	}
	if l.Folded() {
		entries = []doc.Block{doc.Fold{Summary: l.Summary, Blocks: entries}}
	}
	return slices.Insert(entries, 0, doc.Block(doc.Paragraph{Text: l.Title}))
}

// Whole returns the comment with all of its entries.
func (d *Draft) Whole() []doc.Block { return d.blocks((*List).Len, span.Text{}) }

// Shortened is [Draft.Whole] for a draft whose excerpts were made shorter, and says so.
func (d *Draft) Shortened() []doc.Block {
	notice := span.Words("The upstream notes and diffs are cut to fit the size limit of a comment.")
	return d.blocks((*List).Len, notice.Aside())
}

// WithoutExcerpts is [Draft.Whole] for a draft that had no room for any, and says so.
func (d *Draft) WithoutExcerpts() []doc.Block {
	notice := span.Words("The upstream notes and diffs are left out to fit the size limit of a comment.")
	return d.blocks((*List).Len, span.Format("%s %s prints a module's diff.", notice.Aside(), span.Code("moddiff show")))
}

// Cut returns the comment with the first shown(l) entries of each list, and says what it lacks.
// It is for a draft with no excerpts, and plain folds.
func (d *Draft) Cut(shown func(*List) int) []doc.Block {
	var leftOut [kinds]int
	hasFolds := false
	for _, l := range d.Lists {
		leftOut[l.Kind] += l.Len() - shown(l)
		hasFolds = hasFolds || l.Folded() && shown(l) > 0
	}
	var lacks []span.Text
	for kind, n := range leftOut {
		if n > 0 {
			lacks = append(lacks, span.Join(" ", span.Int(n), Kind(kind).noun(n)))
		}
	}
	if hasFolds {
		lacks = append(lacks, span.Words("the links of the folded rows"))
	}
	command := span.Code("moddiff --explain")
	if d.Inspected {
		lacks = append(lacks, span.Words("the upstream notes and diffs"))
		command = span.Code("moddiff --inspect")
	}
	return d.blocks(shown, span.Format("%s %s. To see everything, run %s and %s on the range %s.",
		span.Words("Left out to fit the size limit of a comment:").Strong(), span.Join(" and ", lacks...),
		command, span.Code("moddiff check"), span.Code("BASE...HEAD")))
}

func (d *Draft) blocks(shown func(*List) int, notice span.Text) []doc.Block {
	blocks := slices.Clone(d.Opening)
	var section span.Text
	for _, l := range d.Lists {
		n := shown(l)
		if n == 0 {
			continue
		}
		if l.Section != section {
			section = l.Section
			blocks = append(blocks, doc.Heading{Level: 4, Text: section})
		}
		blocks = append(blocks, l.first(n)...)
		if l.PointsTo != nil && shown(l.PointsTo) == l.PointsTo.Len() {
			blocks = append(blocks, doc.Paragraph{Text: l.Pointer.Aside()})
		}
	}
	return append(blocks, doc.Paragraph{Text: notice}, d.Closing)
}
