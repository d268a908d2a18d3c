package linediff

import "bytes"

// maxSlide is how many places are tried for one edit.
const maxSlide = 100

// tidy moves each edit that only adds, or only removes, to where it reads best.
// One that ends as the lines above it do can stand in several places, and the
// search may have left it starting in the middle of a function.
func (d *Diff) tidy(edits []edit) []edit {
	var tidied []edit
	for n, e := range edits {
		top := 0
		bottom := len(d.old.lines) // the old lines that no other edit has
		if len(tidied) > 0 {
			top = tidied[len(tidied)-1].i1
		}
		if n+1 < len(edits) {
			bottom = edits[n+1].i0
		}
		by := 0
		switch {
		case e.i0 == e.i1:
			by = d.new.bestShift(e.j0, e.j1, e.i0-top, bottom-e.i1)
		case e.j0 == e.j1:
			by = d.old.bestShift(e.i0, e.i1, e.i0-top, bottom-e.i1)
		}
		e = edit{e.i0 + by, e.i1 + by, e.j0 + by, e.j1 + by}
		if len(tidied) > 0 && e.i0 == top {
			last := &tidied[len(tidied)-1]
			last.i1, last.j1 = e.i1, e.j1
		} else {
			tidied = append(tidied, e)
		}
	}
	return tidied
}

// bestShift returns by how many lines to move a run of changed lines, given the room around it.
func (t *text) bestShift(start, end, above, below int) int {
	up, down := 0, 0
	for up < min(above, maxSlide) && t.ids[start-up-1] == t.ids[end-up-1] {
		up++
	}
	for down < min(below, maxSlide) && t.ids[start+down] == t.ids[end+down] {
		down++
	}
	best := down
	for by := down - 1; by >= -up; by-- {
		if t.cutCost(start+by)+t.cutCost(end+by) < t.cutCost(start+best)+t.cutCost(end+best) {
			best = by
		}
	}
	return best
}

// cutCost says how bad it is for an edit to start or end just above a line:
// least so at a blank line, and where the code is not indented.
func (t *text) cutCost(line int) int {
	if line == 0 || line == len(t.lines) {
		return 0
	}
	blank := func(i int) bool { return len(t.lines[i]) <= len("\r\n") && len(bytes.TrimSpace(t.lines[i])) == 0 }
	cost := 3
	switch {
	case blank(line - 1):
		cost = 0
	case blank(line) && line+1 < len(t.lines):
		cost = 1
		line++
	}
	head := t.lines[line][:min(len(t.lines[line]), 80)]
	return cost + 2*(len(head)-len(bytes.TrimLeft(head, " \t")))
}
