package changelog

import (
	"slices"
	"strings"
)

// readRows sorts the rows of a section, whose titles begin these parts.
func (n *Notes) readRows(s *section, parts []part, f *facts) {
	var above []row
	next := s.end
	for _, p := range append(parts, untitled(s.stop, s.stop)) {
		above = append(above, n.rowsIn(untitled(next, p.heading.start), f)...)
		next = p.end
		if p.name != "" {
			s.parts = append(s.parts, p)
		}
		switch {
		case holdsRows(p.name):
			s.rows = append(s.rows, n.rowsIn(p, f)...)
		case p.name == goLines:
			s.goRows = append(s.goRows, n.goRows(p.body())...)
		case read(p.heading.text).has(" downgraded downgrades "):
			// Its rows have no other list to go to: below "Upgraded" they would be false.
			s.loose = append(s.loose, where(n.rowsIn(p, f), func(r row) bool { return !f.tells(r) && !r.comments() })...)
		}
	}
	above = slices.DeleteFunc(above, func(r row) bool { return r.lacksVersions() || r.informal })
	// Rows under no title are a section's one list, or else remarks that may tell a move.
	if len(s.parts) > 0 || !f.knowsAny(above) {
		above = slices.DeleteFunc(above, func(r row) bool { return !f.tells(r) || r.comments() })
	}
	s.rows = append(s.rows, above...)
	slices.SortFunc(s.rows, func(a, b row) int { return a.line - b.line })
	n.readLooseRows(s, f)
}

// untitled returns the lines from start to end as a part without a heading.
func untitled(start, end int) part {
	return part{heading: heading{lineRange: lineRange{start, start}}, end: end}
}

// readLooseRows finds the rows of a section that a write cannot reach.
func (n *Notes) readLooseRows(s *section, f *facts) {
	next := s.end
	for _, p := range append(slices.Clip(s.parts), untitled(s.stop, s.stop)) {
		if holdsRows(p.name) || p.name == goLines {
			continue
		}
		s.loose = append(s.loose, n.mentions(lineRange{next, p.heading.start}, f, s.isRow)...)
		next = p.end
	}
	isKnown := func(line int) bool {
		return s.isRow(line) || slices.ContainsFunc(s.loose, func(r row) bool { return r.line == line })
	}
	for _, p := range s.parts {
		if holdsRows(p.name) {
			s.loose = append(s.loose, n.oddRows(p, f, isKnown)...)
		}
	}
}

// isRow reports whether a line belongs to one of the section's rows.
func (s *section) isRow(line int) bool {
	i, found := slices.BinarySearchFunc(s.rows, line, func(r row, line int) int { return r.line - line })
	return found || i > 0 && line <= s.rows[i-1].line+s.rows[i-1].wraps
}

// rowsIn returns the rows of a part that a write can replace.
func (d *document) rowsIn(p part, f *facts) (rows []row) {
	for i := p.heading.end; i < p.end; i++ {
		if r, ok := d.rowAt(i, f); ok {
			r.list = p.name
			rows = append(rows, r)
			i += r.wraps
		}
	}
	return rows
}

// rowAt reads the row that begins on a line. A formatter may have wrapped it before or between its versions.
func (d *document) rowAt(i int, f *facts) (best row, found bool) {
	const mostWraps = 3
	text, spelt := "", -1
	for k := 0; k <= mostWraps && i+k < d.length(); k++ {
		l := d.line(i + k)
		if !l.outer() || l.blank() || k > 0 && !l.continuesItem() {
			break
		}
		if found && !slices.Contains(best.versions, "") && !(&scanner{rest: l.text}).arrow() {
			break // the row is whole, and this is a remark on it
		}
		text += " " + l.text
		if r, ok := f.row(text); ok && len(where(r.versions, hasDigit)) > spelt {
			r.line, r.wraps = i, k
			best, found = r, true
			spelt = len(where(r.versions, hasDigit))
		}
	}
	return best, found
}

// oddRows returns the lines of a list that tell a move of this range, and that a write cannot replace.
func (d *document) oddRows(p part, f *facts, skip func(line int) bool) (rows []row) {
	for i := p.heading.end; i < p.end; i++ {
		if l := d.line(i); l.outer() && (l.kind == markup || !strings.HasPrefix(l.text, "  ")) && !skip(i) {
			if r, ok := parseOddRow(l.text); ok && f.due[r.path] != nil {
				r.list, r.line = p.name, i
				rows = append(rows, r)
			}
		}
	}
	return rows
}

// mentions returns the lines of s, at any depth, that tell a move of this range and little else.
func (d *document) mentions(s lineRange, f *facts, skip func(line int) bool) (rows []row) {
	for i := s.start; i < s.end; i++ {
		l := d.line(i)
		if !l.outer() && l.kind != nested || skip(i) {
			continue
		}
		r, ok := parseRow(l.text)
		if !ok {
			r, ok = parseTableRow(l.text)
		}
		if ok && !r.informal && f.tells(r) && !r.comments() {
			r.line = i
			rows = append(rows, r)
		}
	}
	return rows
}
