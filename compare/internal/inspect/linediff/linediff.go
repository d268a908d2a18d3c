// Package linediff compares texts line by line, in bounded time, and counts the
// same lines as git diff does.
//
// git's diff is not the shortest one, so no library that looks for the shortest
// gives its numbers. This package takes the same shortcuts.
package linediff

import (
	"bytes"
	"slices"
)

// A Diff is the lines that turn one text into another.
type Diff struct {
	Added, Removed int
	Hunks          []Hunk

	old, new text
}

// A text is one side of a Diff.
type text struct {
	lines   [][]byte // each with its line end, if it has one
	ids     []int32  // equal lines of both sides have equal ids
	changed []bool
}

// Compare returns the diff of two texts, which must not change while it is in use.
func Compare(before, after []byte) *Diff {
	ids := map[string]int32{}
	d := &Diff{old: split(before, ids), new: split(after, ids)}
	markChanges(&d.old, &d.new, len(ids))
	d.Removed, d.Added = d.old.count(), d.new.count()
	d.Hunks = d.group(d.edits())
	return d
}

func split(data []byte, ids map[string]int32) text {
	n := bytes.Count(data, []byte("\n")) + 1
	t := text{lines: slices.AppendSeq(make([][]byte, 0, n), bytes.Lines(data))}
	t.ids = make([]int32, len(t.lines))
	t.changed = make([]bool, len(t.lines))
	for i, line := range t.lines {
		id, ok := ids[string(line)]
		if !ok {
			id = int32(len(ids))
			ids[string(line)] = id
		}
		t.ids[i] = id
	}
	return t
}

func (t *text) count() (n int) {
	for _, changed := range t.changed {
		if changed {
			n++
		}
	}
	return n
}

// An edit replaces the old lines from i0 up to i1 by the new ones from j0 up to j1.
type edit struct{ i0, i1, j0, j1 int }

func (d *Diff) edits() (edits []edit) {
	for i, j := 0, 0; i < len(d.old.lines) || j < len(d.new.lines); i, j = i+1, j+1 {
		e := edit{i0: i, j0: j}
		for i < len(d.old.lines) && d.old.changed[i] {
			i++
		}
		for j < len(d.new.lines) && d.new.changed[j] {
			j++
		}
		e.i1, e.j1 = i, j
		if i > e.i0 || j > e.j0 {
			edits = append(edits, e)
		}
	}
	return d.tidy(edits)
}
