package prcomment

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// mostNameBytes is the size of a fold that only names files.
const mostNameBytes = 1500

// excerptsOf chooses, of each module that is still built, folds of about size bytes at most.
func excerptsOf(size int) review.Choice {
	if size == 0 {
		return review.Choice{}
	}
	return review.Choice{Excerpt: func(in *moddiff.Inspection) review.Excerpt {
		if in.Packages == 0 {
			return review.Excerpt{}
		}
		e := review.Excerpt{Licenses: chooseFiles(in.LicenseFiles, size)}
		e.Notes, e.NotesLeftOut = firstLines(in.Notes, size)
		if in.BuiltBefore {
			e.Built = chooseFiles(in.Files, size)
		}
		return e
	}}
}

// chooseFiles takes the diff of all files if it is short, and else their names, the largest change first.
func chooseFiles(files []moddiff.FileDiff, size int) review.Files {
	if diffFits(files, size) {
		return review.Files{Diff: files}
	}
	largestFirst := slices.SortedStableFunc(slices.Values(files), func(a, b moddiff.FileDiff) int {
		return cmp.Compare(b.Added+b.Removed, a.Added+a.Removed)
	})
	const countBytes = 16 // of a line, those that are not the name
	room := min(size, mostNameBytes)
	for i, f := range largestFirst {
		room -= countBytes + len(f.Name) + len(f.Omitted)
		if room < 0 {
			return review.Files{Named: largestFirst[:i], LeftOut: len(files) - i}
		}
	}
	return review.Files{Named: largestFirst}
}

// diffFits reports whether the files have hunks, and a patch of at most size bytes.
func diffFits(files []moddiff.FileDiff, size int) bool {
	hunkBytes := 0
	for _, f := range files {
		hunkBytes += len(f.Hunks)
	}
	if hunkBytes == 0 || hunkBytes > size {
		return false
	}
	var patch bytes.Buffer
	err := report.Patch(&patch, files, report.Options{})
	return err == nil && patch.Len() <= size
}

// firstLines returns the lines of s that fit in size bytes, and how many do not.
func firstLines(s string, size int) (lines string, leftOut int) {
	if len(s) <= size {
		return s, 0
	}
	end := strings.LastIndexByte(s[:size], '\n') + 1
	return s[:end], strings.Count(strings.TrimSuffix(s[end:], "\n"), "\n") + 1
}
