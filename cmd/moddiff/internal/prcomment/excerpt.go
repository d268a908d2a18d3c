package prcomment

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/moddiff"
)

// mostNameBytes is the size of a fold that only names files.
const mostNameBytes = 1500

// excerpt returns what is shown of a module: the hunks that got room, and notes and names of about size bytes at most.
func (q *queue) excerpt(size int) review.Excerpt {
	var e review.Excerpt
	if q.inspection.Packages > 0 {
		e.Notes, e.NotesLeftOut = firstLines(q.inspection.Notes, size)
	}
	for _, f := range q.files {
		switch {
		case f.isLicense:
			f.addTo(&e.Licenses)
		case len(q.inspection.TestFiles) > 0:
			f.addTo(&e.Tests)
		case f.Priority == moddiff.PriorityGenerated:
			f.addTo(&e.Generated)
		default:
			f.addTo(&e.Built)
		}
	}
	for _, files := range []*review.Files{&e.Licenses, &e.Built, &e.Tests, &e.Generated} {
		cutNames(files, min(size, mostNameBytes))
	}
	return e
}

// addTo adds the hunks that got room to the diff, and accounts for the rest.
func (f *file) addTo(files *review.Files) {
	var shown strings.Builder
	pieces := 0
	linesLeftOut := f.Added + f.Removed - f.CommentLines
	for _, p := range f.pieces {
		if p.shown {
			shown.WriteString(p.hunk)
			pieces++
			linesLeftOut -= p.lines
		}
	}
	if pieces > 0 {
		part := f.FileDiff
		part.Hunks = shown.String()
		files.Diff = append(files.Diff, part)
	}
	if len(f.CommentHunks) > 0 {
		files.CommentHunks += len(f.CommentHunks)
		files.CommentFiles++
	}
	isWhole := pieces > 0 && pieces == len(f.pieces)
	lacksCode := (!isWhole || f.Omitted != 0) && !f.CommentsOnly
	switch {
	case lacksCode && f.Omitted != 0:
		files.Unfit++
	case lacksCode:
		files.FilesLeftOut++
		files.LinesLeftOut += linesLeftOut
	}
	if lacksCode || len(f.CommentHunks) > 0 {
		files.Named = append(files.Named, review.Omission{File: f.FileDiff, Lines: linesLeftOut, LacksCode: lacksCode})
	}
}

// cutNames keeps the names that fit in size bytes, first those of the files of which code is left out.
func cutNames(files *review.Files, size int) {
	const countBytes = 48 // of a line, about those that are not the name
	lackingCode := slices.DeleteFunc(slices.Clone(files.Named), func(o review.Omission) bool { return !o.LacksCode })
	others := slices.DeleteFunc(files.Named, func(o review.Omission) bool { return o.LacksCode })
	files.Named = slices.Concat(lackingCode, others)
	for i, o := range files.Named {
		size -= countBytes + len(o.File.Name) + omissionBytes(o.File.Omitted)
		if size < 0 {
			files.Unnamed = len(files.Named) - i
			files.Named = files.Named[:i]
			return
		}
	}
}

// firstLines returns the lines of s that fit in size bytes, and how many do not.
func firstLines(s string, size int) (lines string, leftOut int) {
	if len(s) <= size {
		return s, 0
	}
	end := strings.LastIndexByte(s[:size], '\n') + 1
	return s[:end], strings.Count(strings.TrimSuffix(s[end:], "\n"), "\n") + 1
}
