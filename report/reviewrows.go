package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/moddiff"
)

// reviewRows makes the lists of a comment that have the rows of one drift.
type reviewRows struct {
	drift  *moddiff.Drift
	choice review.Choice
	opts   Options

	forcedBy map[string]string // see [forcers]
}

func newReviewRows(d *moddiff.Drift, choice review.Choice, opts Options) reviewRows {
	return reviewRows{drift: d, choice: choice, opts: opts, forcedBy: forcers(d.Causes)}
}

func rowList(title span.Text, rows []doc.Row) *review.List {
	columns := []doc.Column{{Title: span.Words("Module")}, {Title: span.Words("Version")}, {Title: span.Words("Change")}}
	return &review.List{Title: title.Strong(), Kind: review.Row, Table: doc.Table{Columns: columns, Rows: rows}}
}

// fold hides rows behind their number, and what they have in common.
func (v reviewRows) fold(common span.Text, rows []*moddiff.Row) *review.List {
	if v.choice.PlainFolds {
		v.opts.Links = LinkNone
	}
	l := rowList(span.Text{}, v.tableRows(rows, nil))
	l.Summary = span.Join(" ", span.Count(len(rows), "module"), common)
	return l
}

func (v reviewRows) onlyInWorkspace() *review.List {
	return rowList(span.Words("Only in the workspace"), v.tableRows(v.drift.Rows(), nil))
}

func isDirect(row *moddiff.Row) bool { return row.Relation == moddiff.Direct }

// direct is the table of what go.mod itself says.
func (v reviewRows) direct() *review.List {
	rows := each(goLinesOf(v.drift), func(l goLine) doc.Row {
		return doc.NewRow(goLineName(l), span.Code(l.move.String()), span.Join(" · ", span.Words("changed"), l.in))
	})
	rows = append(rows, v.tableRows(keepRows(v.drift.Rows(), isDirect), v.forcedBy)...)
	return rowList(span.Words("Direct changes"), rows)
}

func goLineName(l goLine) span.Text { return span.Format("%s line", span.Code(l.name)) }

// indirect has the rows that are not direct, in a fold for each decision, the largest first.
func (v reviewRows) indirect() []*review.List {
	taken := map[*moddiff.Row]bool{}
	take := func(rows []*moddiff.Row) []*moddiff.Row {
		rows = keepRows(rows, func(row *moddiff.Row) bool { return !isDirect(row) && !taken[row] })
		for _, row := range rows {
			taken[row] = true
		}
		return rows
	}
	var lists []*review.List
	var alone []*moddiff.Row // each is its own cause, which a fold would only repeat
	for _, d := range decisionsOf(v.drift.Causes) {
		rows := take(d.rows)
		for _, forced := range d.forced {
			rows = append(rows, take(forced.rows)...)
		}
		if d.ownLines {
			alone = append(alone, rows...)
		} else {
			lists = append(lists, v.fold(span.Format("because of %s", span.Code(d.title.String())), rows))
		}
	}
	slices.SortStableFunc(lists, func(a, b *review.List) int { return cmp.Compare(b.Len(), a.Len()) })
	lists = append(lists,
		v.fold(span.Format("whose own %s line was edited", span.Code("// indirect")), alone),
		v.fold(span.Words("not required directly"), take(v.drift.Rows())),
	)
	lists = slices.DeleteFunc(lists, func(l *review.List) bool { return l.Len() == 0 })
	if len(lists) > 0 {
		lists[0].Title = span.Words("Indirect changes").Strong()
	}
	return lists
}

// tableRows puts downgrades and major moves first, where a cut does not reach them, and then what is built.
func (v reviewRows) tableRows(rows []*moddiff.Row, forcedBy map[string]string) []doc.Row {
	sorted := slices.SortedStableFunc(slices.Values(rows), func(a, b *moddiff.Row) int {
		return cmp.Or(a.Use().Compare(b.Use()), strings.Compare(a.Path, b.Path))
	})
	var notable, usual []doc.Row
	for _, row := range sorted {
		change := changeOf(row)
		about := change.inProse()
		if row.From.Use != "" || row.To.Use != "" {
			about = span.Join(" · ", about, span.Join(". ", rowUseText(row), joinedFacts(row)))
		}
		about = span.Join(" · ", about, inModules(v.drift, row.In))
		module := span.Join(", forced by ", reviewedModule(row), span.Code(forcedBy[row.Required()]))
		cells := doc.NewRow(module, v.move(row), about)
		if change.notable {
			notable = append(notable, cells)
		} else {
			usual = append(usual, cells)
		}
	}
	return append(notable, usual...)
}

func reviewedModule(row *moddiff.Row) span.Text {
	if asked := row.Required(); asked != row.Path {
		return span.Format("%s in place of %s", span.Code(row.Path), span.Code(asked))
	}
	return span.Code(row.Path)
}

// move returns a row's versions, as a link or else as code.
func (v reviewRows) move(row *moddiff.Row) span.Text {
	if url := rowLink(row, v.opts); url != "" {
		return moveText(row).Link(url)
	}
	return span.Code(moveText(row).String())
}

func (v reviewRows) notBuilt() *review.List {
	_, rest := splitBuilt(v.drift)
	return v.fold(span.Words("not built"), rest)
}

// built has the rows that are built, with what was found in them.
func (v reviewRows) built() *review.List {
	items := itemsOf(goLinesOf(v.drift), func(l goLine) span.Text {
		return span.Join(", ", span.Format("The %s: %s", goLineName(l), span.Code(l.move.String())), l.in)
	})
	built, _ := splitBuilt(v.drift)
	rows, quiet := splitQuiet(built)
	items = append(items, each(rows, v.builtItem)...)
	if len(quiet) > 0 {
		moves := each(quiet, func(row *moddiff.Row) span.Text {
			return span.Join(" ", reviewedModule(row), v.move(row), inModules(v.drift, row.In))
		})
		items = append(items, doc.Item{Text: quietText(moves)})
	}
	return &review.List{Title: span.Words("Built").Strong(), Kind: review.Row, Items: items}
}

func (v reviewRows) builtItem(row *moddiff.Row) doc.Item {
	item := doc.Item{Text: v.builtLine(row)}
	for _, f := range factsOf(row) {
		if f.notable {
			f.text = f.text.Strong()
		}
		item.Details = append(item.Details, f.text)
	}
	return item
}

// builtLine says how a row moved, and why.
func (v reviewRows) builtLine(row *moddiff.Row) span.Text {
	var parts []span.Text
	if row.From.Version == row.To.Version {
		parts = append(parts, span.Format("stays at %s", span.Code(versionText(row.To.Version).String())))
	} else {
		parts = append(parts, v.move(row), changeOf(row).inProse())
	}
	if row.MovedFrom != "" {
		parts = append(parts, span.Format("compared with %s", span.Code(row.MovedFrom)))
	}
	if !isDirect(row) {
		parts = append(parts, span.Words("indirect"))
	}
	for _, c := range v.drift.Causes {
		switch {
		case !slices.Contains(c.Rows, row):
		case !row.Concerns(c.Module):
			parts = append(parts, span.Format("because of %s", span.Code(c.String())))
		case c.ForcedBy != "" && v.forcedBy[c.Module] != "":
			parts = append(parts, span.Format("forced by %s", span.Code(v.forcedBy[c.Module])))
		}
	}
	parts = append(parts, inModules(v.drift, row.In))
	return span.Join(" ", reviewedModule(row), span.Join(", ", parts...))
}
