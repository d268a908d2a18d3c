package prcomment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/group"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/vulntext"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

const (
	nounGap     = "missing go.mod file"
	nounFinding = "finding"
	nounVuln    = "vulnerability report"
	nounRow     = "row"

	tableHead = "| Module | Version | Change |\n| --- | --- | --- |\n"
)

// gaps lists the files that were unavailable.
func gaps(r *report.Report) *list {
	l := &list{noun: nounGap, open: "**Could not be read**\n\n"}
	for _, d := range r.Drifts() {
		for _, m := range d.Missing {
			if line := "- The `go.mod` of " + code(m.Module.Path+" "+m.Module.Version); !slices.Contains(l.lines, line) {
				l.lines = append(l.lines, line)
			}
		}
		for _, m := range d.MissingCode {
			name := cmp.Or(m.Package, m.Module.Path+" "+m.Module.Version)
			if line := "- The code of " + code(name); !slices.Contains(l.lines, line) {
				l.lines = append(l.lines, line)
			}
		}
	}
	return l
}

// unlisted has what changes with no row, and what qualifies the rows.
func unlisted(r *report.Report) *list {
	l := &list{noun: nounFinding, open: "**Also**\n\n"}
	var warnings []moddiff.Warning
	for _, d := range r.Drifts() {
		warnings = append(warnings, d.Warnings...)
	}
	for _, w := range warnings {
		switch line := "- " + prose(w.Text().String()); w.Code {
		case moddiff.WarnEdited, moddiff.WarnTags, moddiff.WarnWorkspace:
			if !slices.Contains(l.lines, line) {
				l.lines = append(l.lines, line)
			}
		}
	}
	return l
}

func findings(r *report.Report) *list {
	l := &list{noun: nounFinding, open: "**Findings**\n\n"}
	for _, level := range []struct{ name, label string }{{report.LevelError, "**Error**"}, {report.LevelWarning, "**Warning**"}, {report.LevelAllowed, "Allowed"}} {
		for _, f := range report.GroupFindings(checklist(r).Findings) {
			if f.Level != level.name {
				continue
			}
			if n := len(l.lines); n > 0 && f.Module == "" && strings.HasPrefix(f.Message, group.SharedAdvice) { // advice for those above, and no finding to count
				l.lines[n-1] += "\n\n  " + prose(f.Message)
				continue
			}
			about := f.Rule
			if len(r.Modules) > 1 && f.Pos.File != "" {
				about += ", in " + code(f.Pos.File)
			}
			l.lines = append(l.lines, fmt.Sprintf("- %s (%s): %s", level.label, about, prose(f.Message)))
		}
	}
	return l
}

// vulns lists what the drift introduces, unless a finding says so, and then what it fixes.
func vulns(d *moddiff.Drift, found []report.Finding) *list {
	l := &list{noun: nounVuln, open: "**Vulnerabilities** (matched by version, not by reachable code)\n\n"}
	for _, g := range vulntext.Groups(d.Vulns) {
		for _, v := range g.Vulns {
			status := "Fixes"
			if !v.Fixed {
				status = "Introduces"
			}
			says := func(f report.Finding) bool {
				return f.Module == v.Module && strings.Contains(f.Text().String(), v.ID) && v.Via != moddiff.MoveGo
			}
			if v.Fixed || !slices.ContainsFunc(found, says) {
				line := fmt.Sprintf("- %s %s in %s: %s", status, code(v.ID), code(v.Module), prose(v.Summary))
				l.lines = append(l.lines, strings.TrimSuffix(line, ": ")+vulntext.Suffix(v, code))
			}
		}
	}
	for _, w := range d.Warnings {
		if w.Code == moddiff.WarnVulnUnknown {
			l.lines = append(l.lines, "- Unknown: "+prose(w.Text().String()))
		}
	}
	return l
}

// direct is the table of what go.mod itself says.
func direct(d *moddiff.Drift, links report.Options) *list {
	l := &list{noun: nounRow, open: "**Direct changes**\n\n" + tableHead}
	for _, line := range []struct {
		name string
		moddiff.Change
	}{{"go", d.Go}, {"toolchain", d.Toolchain}} {
		if line.Changed() {
			l.lines = append(l.lines, cells("`"+line.name+"` line", code(cmp.Or(line.From, "none")+" → "+cmp.Or(line.To, "none")), "changed"))
		}
	}
	rows := slices.DeleteFunc(d.Rows(), func(row *moddiff.Row) bool { return row.Relation != moddiff.Direct })
	forcedBy := map[string]string{}
	for _, c := range d.Causes {
		if c.ForcedBy != "" {
			forcedBy[c.Module] = c.ForcedBy
		}
	}
	l.lines = append(l.lines, tableRows(rows, forcedBy, links)...)
	return l
}

// folds has the rows that are not direct, under their causes.
func folds(d *moddiff.Drift, links report.Options) []*list {
	var lists []*list
	fold := func(title string, rows []*moddiff.Row) {
		if len(rows) == 0 {
			return
		}
		lists = append(lists, &list{
			noun: nounRow, folded: true, lines: tableRows(rows, nil, links),
			open:  fmt.Sprintf("<details><summary>%s %s</summary>\n\n%s", text.Count(len(rows), "module"), title, tableHead),
			close: "\n</details>\n",
		})
	}
	rest := map[*moddiff.Row]bool{}
	for _, row := range d.Rows() {
		rest[row] = row.Relation != moddiff.Direct
	}
	take := func(rows []*moddiff.Row) (taken []*moddiff.Row) {
		for _, row := range rows {
			if rest[row] {
				taken, rest[row] = append(taken, row), false
			}
		}
		return taken
	}
	var alone []*moddiff.Row // each is its own cause, which a fold would only repeat
	for _, c := range group.Causes(d.Causes) {
		rows := take(c.Rows)
		for _, forced := range c.Forced {
			rows = append(rows, take(forced.Rows)...)
		}
		if c.Own {
			alone = append(alone, rows...)
		} else {
			fold("because of "+htmlCode(c.Title), rows)
		}
	}
	slices.SortStableFunc(lists, func(a, b *list) int { return len(b.lines) - len(a.lines) })
	fold("whose own <code>// indirect</code> line was edited", alone)
	fold("not required directly", take(d.Rows()))
	if len(lists) > 0 {
		lists[0].open = "**Indirect changes**\n\n" + lists[0].open
	}
	return lists
}

// tableRows puts downgrades and major moves first, where a cut does not reach them, and then what is built.
func tableRows(rows []*moddiff.Row, forcedBy map[string]string, links report.Options) []string {
	var notable, plain []string
	for _, row := range slices.SortedStableFunc(slices.Values(rows), func(a, b *moddiff.Row) int {
		return cmp.Or(a.Use().Compare(b.Use()), strings.Compare(a.Path, b.Path))
	}) {
		module := code(row.Path)
		if asked := row.Required(); asked != row.Path {
			module += " in place of " + code(asked)
		}
		if by := forcedBy[row.Required()]; by != "" {
			module += ", forced by " + code(by)
		}
		use := ""
		if row.From.Use != "" || row.To.Use != "" {
			use = " · " + report.DescribeUse(row) + restFacts(row)
		}
		if word, ok := report.DescribeChange(row); ok {
			notable = append(notable, cells(module, versions(row, links), "**"+word+"**"+use))
		} else {
			plain = append(plain, cells(module, versions(row, links), word+use))
		}
	}
	return append(notable, plain...)
}

func versions(row *moddiff.Row, links report.Options) string {
	s := text.Versions(row.From.Version, row.To.Version)
	if url := report.Link(row, links); url != "" {
		return link(s, url)
	}
	return code(s)
}

func cells(cells ...string) string {
	for i, cell := range cells {
		if strings.Contains(cell, "|") {
			cells[i] = text.Cell(cell)
		}
	}
	return "| " + strings.Join(cells, " | ") + " |"
}
