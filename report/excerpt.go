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
	return []doc.Block{
		fileFolds(e.Licenses, licenseFiles, "moddiff show"),
		notes,
		fileFolds(e.Built, builtFiles, "moddiff show"),
		fileFolds(e.Generated, generatedFiles, "moddiff show"),
	}
}

func licenseFiles(n int) span.Text   { return span.Count(n, "licence file") }
func builtFiles(n int) span.Text     { return span.Count(n, "built file") }
func generatedFiles(n int) span.Text { return span.Count(n, "generated file") }
func plainFiles(n int) span.Text     { return span.Count(n, "file") }

// ReviewOfTests returns the last list of a comment, which has the excerpts of
// the modules from which only tests or tools are built. Each bump is there once.
func ReviewOfTests(r *Report, choice review.Choice) *review.List {
	list := &review.List{Section: span.Words("Only in tests and tools"), Kind: review.Row}
	if choice.Excerpt == nil {
		return list
	}
	listed := map[[2]moddiff.Origin]bool{}
	for _, d := range r.Shown() {
		for _, row := range d.Inspected() {
			in := row.Inspection
			bump := [2]moddiff.Origin{in.From, in.To}
			if len(in.TestFiles) == 0 || listed[bump] {
				continue
			}
			listed[bump] = true
			list.Items = append(list.Items, doc.Item{
				Text:   span.Join(" ", span.Code(row.Path), span.Code(moveText(row).String())),
				Blocks: []doc.Block{fileFolds(choice.Excerpt(in).Tests, plainFiles, showAll)},
			})
		}
	}
	return list
}

// showAll is the command that prints every hunk, also of a module that is not built.
const showAll = "moddiff show --all"

// fileFolds returns a fold of the diff, and one that says what that lacks and which command prints it.
func fileFolds(files review.Files, count func(int) span.Text, command string) doc.Group {
	var folds doc.Group
	if len(files.Diff) > 0 {
		folds = append(folds, doc.Fold{
			Summary: span.Format("The diff of %s", count(len(files.Diff))),
			Blocks:  []doc.Block{doc.Code{Lines: slices.Concat(each(files.Diff, patchLines)...), Diff: true}},
		})
	}
	var lacks []span.Text
	if files.FilesLeftOut > 0 {
		lines := span.Count(files.LinesLeftOut, "changed line")
		lacks = append(lacks, span.Format("%s of %s, for lack of room", lines, count(files.FilesLeftOut)))
	}
	if files.CommentHunks > 0 {
		hunks := span.Count(files.CommentHunks, "hunk")
		lacks = append(lacks, span.Format("%s of comments and layout alone in %s", hunks, count(files.CommentFiles)))
		if command != showAll {
			command += " --comments"
		}
	}
	if len(lacks) == 0 {
		return folds
	}
	return append(folds, doc.Fold{
		Summary: span.Format("Left out: %s; %s prints the diff", span.Join(", and ", lacks...), span.Code(command)),
		Blocks:  []doc.Block{cutLines(each(files.Named, omissionText), files.Unnamed)},
	})
}

func omissionText(o review.Omission) span.Text {
	counts := span.Code(fmt.Sprintf("%-12s ", linesText(o.File.Added, o.File.Removed)))
	name := fileText(o.File)
	switch {
	case o.Partly && o.LacksCode:
		name = span.Format("%s, in part", name)
	case o.Partly:
		name = span.Format("%s, only its hunks of comments", name)
	}
	return span.Concat(counts, name)
}

func cutLines(lines []span.Text, leftOut int) doc.Code {
	if leftOut > 0 {
		lines = append(lines, span.Format("… and %s", span.Count(leftOut, "more line")))
	}
	return doc.Code{Lines: lines}
}
