package report

import (
	"io"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// Patch writes files as git diff does. Control characters other than tabs and line
// ends are replaced, so the patch is for reading: it applies only if there were none.
func Patch(w io.Writer, files []moddiff.FileDiff, opts Options) error {
	for _, f := range files { // one at a time, as a document is held in memory
		if err := opts.terminal().Write(w, doc.Code{Lines: patchLines(f), Diff: true}); err != nil {
			return err
		}
	}
	return nil
}

func patchLines(f moddiff.FileDiff) []span.Text {
	before, after := span.File("a/"+f.Name), span.File("b/"+f.Name)
	header := []span.Text{span.Format("diff --git %s %s", before, after)}
	switch {
	case f.New:
		before = span.Words("/dev/null")
		header = append(header, span.Words("new file mode 100644"))
	case f.Deleted:
		after = span.Words("/dev/null")
		header = append(header, span.Words("deleted file mode 100644"))
	}
	if f.Hunks != "" || len(header) == 1 { // git apply misreads a header of one line
		header = append(header, span.Format("--- %s", before), span.Format("+++ %s", after))
	}
	lines := each(header, func(line span.Text) span.Text { return line.Tone(span.Title) })

	switch {
	case isBinary(f):
		lines = append(lines, span.Format("Binary files %s and %s differ", before, after).Tone(span.Caution))
	case f.Omitted != 0:
		notice := span.Format("Not shown, %s lines: %s", linesText(f.Added, f.Removed), notShownText(f.Omitted))
		lines = append(lines, notice.Tone(span.Caution))
	}
	for line := range strings.Lines(f.Hunks) {
		lines = append(lines, span.Foreign(strings.TrimSuffix(line, "\n")).Tone(hunkTone(line[0])))
	}
	return lines
}

func isBinary(f moddiff.FileDiff) bool { return f.Omitted == moddiff.OmittedBinary }

func notShownText(o moddiff.Omission) span.Text {
	switch o {
	case moddiff.OmittedBinary:
		return span.Words("binary")
	case moddiff.OmittedHugeFile:
		return span.Words("the file is too large, and lines that only moved are not counted")
	case moddiff.OmittedLongLine:
		return span.Words("a line is over 4 KiB")
	case moddiff.OmittedLongDiff:
		return span.Words("the diff is over 512 KiB")
	case moddiff.OmittedNoRoom:
		return span.Words("the diff as a whole is too long")
	}
	return span.Text{}
}

func hunkTone(mark byte) span.Tone {
	switch mark {
	case '+':
		return span.Good
	case '-':
		return span.Bad
	case '@':
		return span.Info
	}
	return span.NoTone
}

// PatchStat writes each file's counts of lines, and their totals.
func PatchStat(w io.Writer, files []moddiff.FileDiff, opts Options) error {
	table := doc.Table{Columns: make([]doc.Column, 3), NoHeader: true}
	for _, f := range files {
		added, removed := addedText(f.Added).Tone(span.Good), removedText(f.Removed).Tone(span.Bad)
		if isBinary(f) {
			added, removed = span.Words("-"), span.Words("-")
		}
		table.Rows = append(table.Rows, doc.NewRow(added, removed, fileText(f)))
	}
	all := moddiff.Inspection{Files: files}
	totals := span.Format("%s changed, %s lines", span.Count(len(files), "file"), linesText(all.Lines()))
	return opts.terminal().Write(w, doc.Group{table, doc.Heading{Text: totals}})
}

// linesText returns "+120 −40".
func linesText(added, removed int) span.Text {
	return span.Join(" ", addedText(added), removedText(removed))
}

func addedText(lines int) span.Text   { return span.Format("+%s", span.Int(lines)) }
func removedText(lines int) span.Text { return span.Format("−%s", span.Int(lines)) }

// fileText returns a file's name with what is special about it: "logo.png (new, binary)".
func fileText(f moddiff.FileDiff) span.Text {
	var remarks []span.Text
	switch {
	case f.New:
		remarks = append(remarks, span.Words("new"))
	case f.Deleted:
		remarks = append(remarks, span.Words("deleted"))
	}
	switch {
	case f.NewlyMarked:
		remarks = append(remarks, span.Words("newly marked as generated"))
	case f.Generated:
		remarks = append(remarks, span.Words("generated"))
	}
	if f.CommentsOnly {
		remarks = append(remarks, span.Words("comments and layout only"))
	}
	if f.MayBeBuilt {
		remarks = append(remarks, span.Words("may be built"))
	}
	return withRemarks(span.File(f.Name), append(remarks, notShownText(f.Omitted))...)
}
