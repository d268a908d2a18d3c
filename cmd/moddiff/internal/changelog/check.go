package changelog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A Verdict is how one module's section compares with its drift. Its lines are counted from 1.
type Verdict struct {
	Module  string
	Line    int // of the section's title; 0 if there is no section
	Rows    int // that the drift has
	Written int // the rows that the section has

	// Whether the rows of a section that is not true have the versions of each build list.
	FitsFrom, FitsTo bool

	Missing, Extra, Wrong []Difference

	// Where the other parts that moddiff wrote are stale.
	MissingStatements, ExtraStatements []Statement
}

// A Difference is one row on which the notes and the drift disagree.
type Difference struct {
	Path         string
	Line         int   // of the row, or of the section if it is missing
	Written, Due Entry // the first is zero for a missing row, the second for an extra one
}

// An Entry is what is said of a module.
type Entry struct {
	List     string // Added, Changed, Removed or Go; "" for a row under none of them
	Versions string // "v1.0.0" or "v1.0.0 → v1.1.0"
}

// True reports whether the section is there, has exactly the drift's rows, and no stale part.
func (v Verdict) True() bool {
	return v.hasTrueRows() && len(v.MissingStatements)+len(v.ExtraStatements) == 0
}

func (v Verdict) hasTrueRows() bool {
	return v.Line > 0 && len(v.Missing)+len(v.Extra)+len(v.Wrong) == 0
}

// TrueRows reports whether every section is there and has exactly its drift's rows.
func TrueRows(verdicts []Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v Verdict) bool { return !v.hasTrueRows() })
}

// True reports whether every verdict is.
func True(verdicts []Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v Verdict) bool { return !v.True() })
}

// Present reports whether every module has its section.
func Present(verdicts []Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Line == 0 })
}

// Check compares the notes with each module of the report. If asked is not nil, it says which of the
// notes' rows the report was to cover. The move of Go is checked where a section has it, or if withGo is set.
// Another part is checked where both a section and the report have it: see [Notes.Extras].
func (n *Notes) Check(e Evidence, asked func(list report.List, path string) bool, withGo bool) ([]Verdict, error) {
	modules, sections, err := n.readSections(e)
	if err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(modules))
	for i, f := range modules {
		v := &verdicts[i]
		v.Module = f.drift.Path
		v.Rows = len(f.drift.Rows())
		s := sections[i]
		if s == nil {
			continue
		}
		v.Line = s.start + 1
		v.checkRows(s, f, asked, withGo)
		filtered := v.Written < len(s.rows)+len(s.loose)
		n.checkParts(v, s, e.Report, f, asked, filtered)
	}
	return verdicts, nil
}

// sectionsRead are the sections of a report's modules.
type sectionsRead struct {
	report   *report.Report
	modules  []*facts
	sections []*section
}

// readSections returns the facts and the section of each module, which the caller must not change.
// It keeps them, since an audit asks twice for those of each release.
func (n *Notes) readSections(e Evidence) ([]*facts, []*section, error) {
	if n.lastRead == nil || n.lastRead.report != e.Report {
		modules := e.facts()
		sections, err := n.sections(modules)
		if err != nil {
			return nil, nil, err
		}
		n.lastRead = &sectionsRead{e.Report, modules, sections}
	}
	return n.lastRead.modules, n.lastRead.sections, nil
}

func (v *Verdict) checkRows(s *section, f *facts, asked filter, withGo bool) {
	rows := where(slices.Concat(s.rows, s.loose), asked.keeps)
	v.Written = len(rows)
	written := rows
	due := dueRows(f.drift)
	if withGo || s.has(goLines) {
		written = slices.Concat(rows, s.goRows)
		due = append(due, dueGoRows(f.drift)...)
	}
	v.compare(written, due)
	if !v.hasTrueRows() {
		v.FitsFrom, v.FitsTo = f.fit(rows)
	}
}

// A filter says which rows a report was to cover. A nil one covers all.
type filter func(list report.List, path string) bool

// keeps takes a row that stands under no list for one of any list that has its shape.
func (asked filter) keeps(r row) bool {
	switch {
	case asked == nil:
		return true
	case r.list != "":
		return asked(report.List(r.list), r.path)
	case len(r.versions) == 2:
		return asked(report.Changed, r.path)
	}
	return asked(report.Added, r.path) && asked(report.Removed, r.path)
}

// covers reports whether the module may have a row in any list. It is true of "".
func (asked filter) covers(module string) bool {
	if asked == nil || module == "" {
		return true
	}
	return asked(report.Added, module) || asked(report.Changed, module) || asked(report.Removed, module)
}

// dueRows returns the drift's rows, with whole versions.
func dueRows(drift *moddiff.Drift) []row {
	var rows []row
	add := func(list string, moves []*moddiff.Row) {
		for _, r := range moves {
			versions := strings.Fields(r.From.Version + " " + r.To.Version)
			rows = append(rows, row{list: list, path: r.Path, versions: versions})
		}
	}
	add(added, drift.Added)
	add(changed, drift.Changed)
	add(removed, drift.Removed)
	return rows
}

// compare pairs rows by path. A path has several where two modules are replaced
// by it, so the true rows pair off first.
func (v *Verdict) compare(written, due []row) {
	unpaired := map[string][]row{}
	for _, r := range written {
		unpaired[r.path] = append(unpaired[r.path], r)
	}
	take := func(path string, fits func(row) bool) (row, bool) {
		i := slices.IndexFunc(unpaired[path], fits)
		if i < 0 {
			return row{}, false
		}
		r := unpaired[path][i]
		unpaired[path] = slices.Delete(unpaired[path], i, i+1)
		return r, true
	}
	due = slices.DeleteFunc(due, func(want row) bool {
		_, ok := take(want.path, func(r row) bool { return r.says(want) })
		return ok
	})
	for _, want := range due {
		got, ok := take(want.path, func(row) bool { return true })
		if !ok {
			v.Missing = append(v.Missing, Difference{Path: want.path, Line: v.Line, Due: want.entry(text.Version)})
			continue
		}
		spell := text.Version
		if slices.ContainsFunc(got.versions, func(v string) bool { return text.Revision(v) != "" }) {
			spell = whole // or a wrong date would not show
		}
		v.Wrong = append(v.Wrong, Difference{want.path, got.line + 1, got.entry(whole), want.entry(spell)})
	}
	for _, r := range written {
		if _, ok := take(r.path, func(left row) bool { return left.line == r.line }); ok {
			v.Extra = append(v.Extra, Difference{Path: r.path, Line: r.line + 1, Written: r.entry(whole)})
		}
	}
}

func whole(version string) string { return version }

func (r row) entry(spell func(string) string) Entry {
	versions := make([]string, len(r.versions))
	for i, v := range r.versions {
		versions[i] = spell(v)
	}
	return Entry{r.list, cmp.Or(strings.Join(versions, " → "), "no version")}
}
