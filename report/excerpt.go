package report

import (
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/moddiff"
)

func excerptFolds(e review.Excerpt, notesFile string) []doc.Block {
	var notes doc.Block
	if e.Notes != "" || e.NotesLeftOut > 0 {
		notes = doc.Fold{
			Summary: span.Format("Upstream notes, from %s", span.Code(notesFile)),
			Blocks:  []doc.Block{cutLines(doc.Lines(e.Notes), e.NotesLeftOut)},
		}
	}
	licenseFiles := func(n int) span.Text { return span.Count(n, "licence file") }
	builtFiles := func(n int) span.Text { return span.Count(n, "built file") }
	return []doc.Block{fileFolds(e.Licenses, licenseFiles), notes, fileFolds(e.Built, builtFiles)}
}

// fileFolds returns a fold of the diff, and one of the names of the other files.
func fileFolds(files review.Files, count func(int) span.Text) doc.Group {
	var folds doc.Group
	if len(files.Diff) > 0 {
		folds = append(folds, doc.Fold{
			Summary: span.Format("The diff of %s", count(len(files.Diff))),
			Blocks:  []doc.Block{doc.Code{Lines: slices.Concat(each(files.Diff, patchLines)...), Diff: true}},
		})
	}
	if others := len(files.Named) + files.LeftOut; others > 0 {
		lines := each(files.Named, func(f moddiff.FileDiff) span.Text {
			return span.Concat(span.Code(fmt.Sprintf("%-12s ", linesText(f.Added, f.Removed))), fileText(f))
		})
		folds = append(folds, doc.Fold{
			Summary: span.Format("%s; %s prints the diff", count(others), span.Code("moddiff show")),
			Blocks:  []doc.Block{cutLines(lines, files.LeftOut)},
		})
	}
	return folds
}

func cutLines(lines []span.Text, leftOut int) doc.Code {
	if leftOut > 0 {
		lines = append(lines, span.Format("… and %s", span.Count(leftOut, "more line")))
	}
	return doc.Code{Lines: lines}
}
