package changelog

import (
	"cmp"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// parseGoRow reads an item of the part Go, such as "- go: 1.21 → 1.22".
func parseGoRow(s string) (row, bool) {
	r, _, ok := scanRow(s)
	return r, ok && (r.path == "go" || r.path == "toolchain") && len(r.versions) == 2 && hasDigit(strings.Join(r.versions, ""))
}

func (d *document) goRows(s lineRange) (rows []row) {
	for i := s.start; i < s.end; i++ {
		if r, ok := parseGoRow(d.line(i).text); ok && d.line(i).outer() {
			r.list, r.line = goLines, i
			rows = append(rows, r)
		}
	}
	return rows
}

// dueGoRows returns the moves of the go and toolchain lines.
func dueGoRows(drift *moddiff.Drift) []row {
	var rows []row
	add := func(name string, c moddiff.Change) {
		if c.From != c.To {
			versions := []string{cmp.Or(c.From, "none"), cmp.Or(c.To, "none")}
			rows = append(rows, row{list: goLines, path: name, versions: versions})
		}
	}
	add("go", drift.Go)
	add("toolchain", drift.Toolchain)
	return rows
}
