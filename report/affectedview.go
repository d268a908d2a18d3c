package report

import (
	"cmp"
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

func (a *Affected) view(opts Options) []doc.Block {
	caveats := doc.Paragraph{Text: a.caveats().Aside()}
	return []doc.Block{
		a.question(opts),
		a.table(),
		doc.Group{a.reasons(), caveats},
	}
}

// question says what was asked about.
func (a *Affected) question(opts Options) doc.Block {
	var titles doc.Group
	var advisories doc.List
	for _, v := range a.Advisories {
		title := span.Join(": ", span.Name(v.ID), span.Foreign(v.Summary))
		titles = append(titles, doc.Heading{Text: withRemarks(title, vulnRemarks(v))})
		advisories = append(advisories, doc.Item{Text: opts.vulnLine(v)})
	}
	if len(titles) == 0 {
		titles = doc.Group{doc.Heading{Text: span.Code(a.Query)}}
	}
	heading := doc.Heading{
		Level: cmp.Or(opts.HeaderLevel, 2),
		Text:  span.Format("Releases affected by %s", span.Code(a.Query)),
	}
	return doc.ByFormat{Terminal: []doc.Block{titles}, Markdown: []doc.Block{heading, advisories}}
}

// table has a row for each release line. If it is too wide for a terminal, a module that all
// rows share is named once below it. If it is still too wide, it becomes a list.
func (a *Affected) table() doc.Table {
	table := doc.Table{
		Columns: []doc.Column{
			{Title: span.Words("Line")},
			{Title: span.Words("Affected")},
			{Title: span.Words("First fixed")},
			{Title: span.Words("Through")},
		},
		Narrow: []doc.Block{doc.List(each(a.Lines, ReleaseLine.item))},
	}
	var runs []releaseRun
	for _, l := range a.Lines {
		table.Rows = append(table.Rows, l.row())
		runs = append(runs, l.runs(StatusAffected)...)
	}
	if through := throughCell(runs); len(through) == 1 {
		withoutThrough := table
		withoutThrough.Columns = table.Columns[:len(table.Columns)-1]
		withoutThrough.Narrow = []doc.Block{doc.List(each(a.Lines, ReleaseLine.briefItem))}
		table.Narrow = []doc.Block{withoutThrough, doc.Paragraph{Text: span.Format("Through %s", through[0])}}
	}
	return table
}

func (l ReleaseLine) row() doc.Row {
	through := throughCell(l.runs(StatusAffected))
	if len(through) == 0 {
		through = doc.Cell{span.Words("-")}
	}
	return doc.Row{Cells: []doc.Cell{{span.Name(l.Name)}, l.affectedCell(), {l.fix()}, through}}
}

// item is the [ReleaseLine.row] of a narrow terminal.
func (l ReleaseLine) item() doc.Item {
	affected := l.affectedCell()
	for i, run := range l.runs(StatusAffected) {
		affected[i] = span.Format("%s through %s", affected[i], run.through())
	}
	return l.itemWith(affected)
}

// briefItem is [ReleaseLine.item] without the modules.
func (l ReleaseLine) briefItem() doc.Item { return l.itemWith(l.affectedCell()) }

func (l ReleaseLine) itemWith(affected doc.Cell) doc.Item {
	item := doc.Item{Text: span.Name(l.Name).Tone(span.Title)}
	for _, releases := range affected {
		item.Details = append(item.Details, span.Format("affected: %s", releases))
	}
	item.Details = append(item.Details, span.Format("first fixed: %s", l.fix()))
	return item
}

// affectedCell has a part for each run of affected releases, or one that says why there is none.
func (l ReleaseLine) affectedCell() doc.Cell {
	affected := l.runs(StatusAffected)
	switch {
	case len(affected) > 0:
		return each(affected, func(r releaseRun) span.Text { return withRemarks(r.releases(), span.Name(string(r.use))) })
	case len(l.runs(StatusUnknown)) > 0:
		return doc.Cell{span.Words("none known")}
	case len(l.runs(StatusFixed)) > 0:
		return doc.Cell{span.Words("none")}
	}
	return doc.Cell{span.Words("none: absent")}
}

// throughCell names the module of each run, or just once if they all have the same.
func throughCell(runs []releaseRun) doc.Cell {
	through := each(runs, releaseRun.through)
	if distinct := slices.Compact(slices.Clone(through)); len(distinct) == 1 {
		return distinct
	}
	return through
}

// fix names the first fixed release, as far as that is known.
func (l ReleaseLine) fix() span.Text {
	anyFixed := cmp.Or(l.FirstFixed, l.FixedBy)
	switch {
	case l.Status == StatusAffected && anyFixed != "":
		return span.Format("not fixed, except in %s", span.Name(anyFixed)).Tone(span.Alarm)
	case l.Status == StatusAffected:
		return span.Words("not fixed").Tone(span.Alarm)
	case l.Status == StatusUnknown:
		return span.Words("unknown").Tone(span.Caution)
	case l.FirstFixed != "":
		return span.Name(l.FirstFixed).Tone(span.Good)
	case l.FixedBy != "":
		return span.Format("unknown: %s or earlier", span.Name(l.FixedBy)).Tone(span.Caution)
	}
	return span.Words("-")
}

// reasons lists the runs of all lines that have a reason, the unknown ones first.
func (a *Affected) reasons() doc.List {
	var list doc.List
	for _, status := range []Status{StatusUnknown, StatusAffected, StatusFixed, StatusAbsent} {
		for _, l := range a.Lines {
			for _, run := range l.runs(status) {
				if run.reason == "" {
					continue
				}
				line := span.Format("%s: %s: %s", status.label(), run.releases(), span.Foreign(run.reason))
				list = append(list, doc.Item{Text: line.Tone(span.Caution)})
			}
		}
	}
	return list
}

// label starts a line about releases of the status.
func (s Status) label() span.Text {
	switch s {
	case StatusAffected:
		return span.Words("Affected")
	case StatusFixed:
		return span.Words("Fixed")
	case StatusAbsent:
		return span.Words("Absent")
	}
	return span.Words("Unknown")
}

// caveats says what the answer does not prove.
func (a *Affected) caveats() span.Text {
	var builtWith []moddiff.GoRelease
	for _, l := range a.Lines {
		for _, e := range l.Releases {
			builtWith = append(builtWith, e.BuiltWith)
		}
	}
	return span.Join(" ", span.Words(byVersionCaveat), goCaveat(builtWith...), scopeCaveat(a.Scope))
}

func scopeCaveat(scope moddiff.Scope) span.Text {
	switch scope {
	case moddiff.ScopeGoMod, moddiff.ScopeDirect:
		return span.Words("Only go.mod was read: a module that it does not list may still be built.")
	case moddiff.ScopeBuilt:
		return span.Words("Only the modules that are built count, under any build tag but tools.")
	}
	return span.Text{}
}

// A releaseRun is neighbouring releases that have one status, on the same grounds.
type releaseRun struct {
	first, last string
	statusGrounds
}

// statusGrounds is what the releases of a run have in common.
type statusGrounds struct {
	dir, module, reason string
	use                 moddiff.Use
}

// runs returns the line's releases of one status, oldest first.
func (l ReleaseLine) runs(status Status) []releaseRun {
	var runs []releaseRun
	inRun := false
	for _, e := range slices.Backward(l.Releases) {
		if e.Status != status {
			inRun = false
			continue
		}
		grounds := statusGrounds{dir: e.Dir, module: e.Module, reason: e.Reason, use: e.Use}
		if !inRun || runs[len(runs)-1].statusGrounds != grounds {
			runs = append(runs, releaseRun{first: e.Release, statusGrounds: grounds})
		}
		runs[len(runs)-1].last = e.Release
		inRun = true
	}
	return runs
}

// releases returns "FIRST..LAST", or the name of the only one.
func (r releaseRun) releases() span.Text {
	if r.first == r.last {
		return span.Name(r.first)
	}
	return span.Name(r.first + ".." + r.last)
}

// through names the dependency that decides the status, and the directory that has it, unless that is the root.
func (r releaseRun) through() span.Text {
	if r.dir == "." {
		return span.Path(r.module)
	}
	return span.Join(" in ", span.Path(r.module), span.Name(r.dir))
}
