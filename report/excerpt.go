package report

import (
	"slices"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/review"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// excerptLists returns the notes and diffs, which follow the lines of all modules: first
// those of what is built, then those of tests and tools, and last the generated files.
func (r *Report) excerptLists(choice review.Choice) []*review.List {
	if choice.Excerpt == nil {
		return nil
	}
	built := &review.List{Section: span.Words("Notes and diffs"), Kind: review.Row}
	tests := &review.List{Section: span.Words("Only in tests and tools"), Kind: review.Row}
	generated := &review.List{Section: span.Words("Marked as generated"), Kind: review.Row}
	for _, d := range r.Shown() {
		for _, row := range rowsWithExcerpts(d) {
			e := excerptView{Excerpt: choice.Excerpt(row.Inspection), drift: d, row: row}
			e.addTo(built, e.folds(e.Licenses, licenseFiles), e.notes(), e.folds(e.Built, builtFiles), e.wholeModule())
			e.addTo(tests, e.folds(e.Tests, testFiles))
			e.addTo(generated, e.folds(e.Generated, generatedFiles))
		}
	}
	return []*review.List{built, tests, generated}
}

// rowsWithExcerpts returns the built rows, and then those from which only tests or tools are built.
func rowsWithExcerpts(d *moddiff.Drift) []*moddiff.Row {
	built, _ := splitBuilt(d)
	return append(built, keepRows(d.Inspected(), isOnlyTested)...)
}

func isOnlyTested(row *moddiff.Row) bool { return len(row.Inspection.TestFiles) > 0 }

// An excerptView words the excerpt of a row.
type excerptView struct {
	review.Excerpt
	drift *moddiff.Drift
	row   *moddiff.Row
}

// addTo gives the row an item in a list, if there are any blocks.
func (e excerptView) addTo(list *review.List, groups ...[]doc.Block) {
	blocks := slices.Concat(groups...)
	if len(blocks) > 0 {
		title := span.Join(" ", span.Code(e.row.Path), span.Code(comparedText(e.row).String()))
		list.Items = append(list.Items, doc.Item{Text: title, Blocks: blocks})
	}
}

func (e excerptView) notes() []doc.Block {
	if e.Notes == "" && e.NotesLeftOut == 0 {
		return nil
	}
	return []doc.Block{doc.Fold{
		Summary: span.Format("Upstream notes, from %s", span.Code(e.row.Inspection.NotesFile)),
		Blocks:  []doc.Block{cutLines(doc.Lines(e.Notes), e.NotesLeftOut)},
	}}
}

// wholeModule says that there is no diff of a module that only one side builds.
func (e excerptView) wholeModule() []doc.Block {
	in := e.row.Inspection
	isBuiltOnBothSides := in.BuiltBefore && in.Packages > 0
	if isBuiltOnBothSides || len(in.Files) == 0 {
		return nil
	}
	files := span.Count(len(in.Files), "file")
	return []doc.Block{doc.Paragraph{
		Text: span.Format("Left out: %s, as only one side builds the module; %s prints the diff.", files, e.command(false)),
	}}
}

// command returns the one that prints the row's diff.
func (e excerptView) command(withComments bool) span.Text {
	command := "moddiff show " + text.ShellWord(e.row.Path) + " BASE...HEAD"
	if dir := e.moduleDir(); dir != "." && dir != "" {
		command += " -m " + text.ShellWord(dir)
	}
	switch {
	case isOnlyTested(e.row):
		command += " --all"
	case withComments:
		command += " --comments"
	}
	return span.Code(command)
}

// moduleDir returns what names the modules of the project that have the row.
func (e excerptView) moduleDir() string {
	switch len(e.row.In) {
	case 0:
		return e.drift.Dir
	case 1:
		return e.row.In[0]
	}
	return "./..."
}

// A fileKind has the words that count files, and their changed lines less those of comments and layout.
type fileKind struct{ files, lines func(n int) span.Text }

var (
	licenseFiles   = fileKind{func(n int) span.Text { return span.Count(n, "licence file") }, changedLinesText}
	builtFiles     = fileKind{func(n int) span.Text { return span.Count(n, "built file") }, linesToReadText}
	testFiles      = fileKind{func(n int) span.Text { return span.Count(n, "file") }, changedLinesText}
	generatedFiles = fileKind{func(n int) span.Text { return span.Count(n, "generated file") }, changedLinesText}
)

func changedLinesText(n int) span.Text { return span.Count(n, "changed line") }
func linesToReadText(n int) span.Text  { return span.Format("%s to read", span.Count(n, "line")) }

// folds returns a fold of the diff, and one that says what that lacks and which command prints it.
func (e excerptView) folds(files review.Files, kind fileKind) (folds []doc.Block) {
	if len(files.Diff) > 0 {
		folds = append(folds, doc.Fold{
			Summary: span.Format("The diff of %s", kind.files(len(files.Diff))),
			Blocks:  []doc.Block{doc.Code{Lines: slices.Concat(each(files.Diff, patchLines)...), Diff: true}},
		})
	}
	var lacks []span.Text
	if files.FilesLeftOut > 0 {
		lines := kind.lines(files.LinesLeftOut)
		lacks = append(lacks, span.Format("%s in %s, for lack of room", lines, kind.files(files.FilesLeftOut)))
	}
	if files.CommentHunks > 0 {
		lacks = append(lacks, span.Format("%s alone in %s", commentHunksText(files.CommentHunks), kind.files(files.CommentFiles)))
	}
	var command span.Text
	if len(lacks) > 0 {
		command = span.Format("%s prints the diff", e.command(files.CommentHunks > 0))
	}
	var unfit span.Text
	if files.Unfit > 0 {
		unfit = span.Format("%s that cannot be shown", kind.files(files.Unfit))
	}
	summary := span.Join("; ", unfit, span.Join(", and ", lacks...), command)
	if summary.IsZero() {
		return folds
	}
	return append(folds, doc.Fold{
		Summary: span.Format("Left out: %s", summary),
		Blocks:  []doc.Block{cutLines(each(files.Named, kind.omissionText), files.Unnamed)},
	})
}

func commentHunksText(n int) span.Text {
	return span.Format("%s of comments and layout", span.Count(n, "hunk"))
}

// omissionText names a file, and what is left out of it.
func (kind fileKind) omissionText(o review.Omission) span.Text {
	var lacks []span.Text
	if o.Lines > 0 {
		lacks = append(lacks, kind.lines(o.Lines))
	}
	if n := len(o.File.CommentHunks); n > 0 {
		lacks = append(lacks, commentHunksText(n))
	}
	return span.Join(": ", fileText(o.File), span.Join(", and ", lacks...))
}

func cutLines(lines []span.Text, leftOut int) doc.Code {
	if leftOut > 0 {
		lines = append(lines, span.Format("… and %s", span.Count(leftOut, "more line")))
	}
	return doc.Code{Lines: lines}
}
