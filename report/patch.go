package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/moddiff/moddiff/internal/inspecttext"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Patch writes files as git diff does. Control characters other than tabs and line
// ends are replaced, so the patch is for reading: it applies only if there were none.
func Patch(w io.Writer, files []moddiff.FileDiff, opts Options) error {
	b := bufio.NewWriter(w)
	line := func(st style, s string) { fmt.Fprintln(b, opts.paint(st, s)) }
	for _, f := range files {
		before, after := text.Name("a/"+f.Name), text.Name("b/"+f.Name)
		line(bold, "diff --git "+before+" "+after)
		if f.New {
			before = "/dev/null"
			line(bold, "new file mode 100644")
		} else if f.Deleted {
			after = "/dev/null"
			line(bold, "deleted file mode 100644")
		}
		if f.Hunks != "" || !f.New && !f.Deleted { // git apply misreads a header of one line
			line(bold, "--- "+before)
			line(bold, "+++ "+after)
		}
		switch {
		case f.Omitted == "binary":
			line(yellow, "Binary files "+before+" and "+after+" differ")
		case f.Omitted != "":
			line(yellow, fmt.Sprintf("Not shown, %s lines: %s", inspecttext.Lines(f.Added, f.Removed), f.Omitted))
		}
		for hunkLine := range strings.Lines(f.Hunks) {
			s, end := strings.TrimSuffix(hunkLine, "\n"), ""
			if !opts.Color && strings.HasSuffix(s, "\r") { // on a terminal, it is made visible
				s, end = s[:len(s)-1], "\r"
			}
			line(hunkStyle(hunkLine[0]), text.Verbatim(s)+end)
		}
	}
	return b.Flush()
}

func hunkStyle(mark byte) style {
	switch mark {
	case '+':
		return green
	case '-':
		return red
	case '@':
		return cyan
	}
	return plain
}

// PatchStat writes each file's counts of lines, and their totals.
func PatchStat(w io.Writer, files []moddiff.FileDiff, opts Options) error {
	g := grid{opts: opts}
	for _, f := range files {
		cells := []string{opts.paint(green, fmt.Sprintf("+%d", f.Added)), opts.paint(red, fmt.Sprintf("−%d", f.Removed))}
		if f.Omitted == "binary" {
			cells = []string{"-", "-"}
		}
		g.row(append(cells, text.Name(f.Name)+inspecttext.FileRemark(f))...)
	}
	added, removed := (&moddiff.Inspection{Files: files}).Lines()
	g.line(opts.paint(bold, fmt.Sprintf("%s changed, %s lines", text.Count(len(files), "file"), inspecttext.Lines(added, removed))))
	return g.writeTo(w)
}
