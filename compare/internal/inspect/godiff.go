package inspect

import (
	"bytes"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/inspect/gotokens"
	"github.com/moddiff/moddiff/compare/internal/inspect/linediff"
	"github.com/moddiff/moddiff/moddiff"
)

// A goDiff is the line diff of a Go file, with the code of its sides.
type goDiff struct {
	*linediff.Diff
	old, new *gotokens.File
}

// compareTokens fills in what of a Go file's diff is comments and layout, and gives its hunks the names of
// their functions. It leaves all as code if a side cannot be scanned.
func compareTokens(d *moddiff.FileDiff, lines *linediff.Diff, before, after []byte) {
	old, oldOK := scanSide(before, d.New)
	now, nowOK := scanSide(after, d.Deleted)
	if !oldOK || !nowOK {
		return
	}
	g := goDiff{Diff: lines, old: old, new: now}
	for i, h := range g.Hunks {
		g.Hunks[i].Heading = g.heading(h)
	}
	if d.New || d.Deleted {
		for _, h := range g.Hunks {
			g.addCodeHunk(d, h)
		}
		return
	}
	if d.NewlyMarked { // which decides how the file is shown from now on, and so is no mere comment
		return
	}
	d.CommentsOnly = old.Equal(now)
	if !d.CommentsOnly && !g.unchangedLinesKeepTheirCode() {
		return
	}
	for i, h := range g.Hunks {
		if d.CommentsOnly || g.sameCode(h.Span) {
			d.CommentHunks = append(d.CommentHunks, i)
			d.CommentLines += h.Changed()
		} else {
			g.addCodeHunk(d, h)
		}
	}
}

func scanSide(src []byte, absent bool) (*gotokens.File, bool) {
	if absent {
		return gotokens.Empty(), true
	}
	return gotokens.Scan(src)
}

func (g goDiff) sameCode(s linediff.Span) bool {
	return bytes.Equal(g.old.Code(s.OldStart, s.OldEnd), g.new.Code(s.NewStart, s.NewEnd))
}

// unchangedLinesKeepTheirCode is false if an edit reaches beyond its lines, as a "/*" does
// that turns the next hundred into a comment. No hunk can then be judged by itself.
func (g goDiff) unchangedLinesKeepTheirCode() bool {
	return !slices.ContainsFunc(g.Unchanged(), func(s linediff.Span) bool { return !g.sameCode(s) })
}

// addCodeHunk counts the changed lines of a hunk that have no code, or code that the other side of their edit has too.
func (g goDiff) addCodeHunk(d *moddiff.FileDiff, h linediff.Hunk) {
	n := h.Changed()
	for _, e := range h.Edits {
		if !g.sameCode(e) {
			n -= changedLines(codeLines(g.old, e.OldStart, e.OldEnd), codeLines(g.new, e.NewStart, e.NewEnd))
		}
	}
	d.CommentLines += n
	d.CommentLinesByHunk = append(d.CommentLinesByHunk, n)
}

// codeLines returns a text with the code of each line that has any.
func codeLines(f *gotokens.File, start, end int) (text []byte) {
	for line := start; line < end; line++ {
		if code := f.Code(line, line+1); len(code) > 0 {
			text = append(append(text, code...), '\n')
		}
	}
	return text
}

func changedLines(before, after []byte) int {
	if len(before) == 0 || len(after) == 0 {
		return bytes.Count(before, []byte("\n")) + bytes.Count(after, []byte("\n"))
	}
	d := linediff.Compare(before, after)
	return d.Added + d.Removed
}

// heading returns the first line of the first declaration that a hunk changes. git looks above the hunk instead,
// and often names the function before. One that is added or removed whole does not count: a reader
// takes the heading for that of the lines below it, which are then of another declaration.
func (g goDiff) heading(h linediff.Hunk) []byte {
	edits := slices.DeleteFunc(slices.Clone(h.Edits), g.sameCode)
	if len(edits) == 0 {
		edits = h.Edits
	}
	for _, e := range edits {
		now, changesNew := changedDeclaration(g.new, e.NewStart, e.NewEnd, e.OldStart < e.OldEnd)
		old, changesOld := changedDeclaration(g.old, e.OldStart, e.OldEnd, e.NewStart < e.NewEnd)
		switch {
		case changesNew:
			return g.NewLine(now.First)
		case changesOld:
			return g.OldLine(old.First)
		}
	}
	return nil
}

// changedDeclaration returns the first declaration that an edit of the lines from start up to end changes.
// replaces is whether the edit has lines on its other side too.
func changedDeclaration(f *gotokens.File, start, end int, replaces bool) (d gotokens.Declaration, ok bool) {
	for line := start; line < end; line++ {
		d, ok := f.DeclarationAt(line)
		isWhole := start <= d.First && d.Last < end
		if ok && (!isWhole || replaces && d.IsFunc) {
			return d, true
		}
	}
	return gotokens.Declaration{}, false
}
