package report

import (
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// lineCounts are the changed lines of some inspections.
type lineCounts struct {
	added, removed    int
	toRead, generated int // among those
	commentsOnly      bool
}

// inspectedLines returns the counts of one module, which name the lines to read wherever those are fewer.
func inspectedLines(in *moddiff.Inspection) span.Text {
	counts := lineCounts{commentsOnly: in.CommentsOnly}
	counts.add(in)
	return counts.text(1)
}

func (c *lineCounts) add(in *moddiff.Inspection) {
	added, removed := in.Lines()
	c.added += added
	c.removed += removed
	c.toRead += in.LinesToRead()
	c.generated += in.GeneratedLines()
}

// text returns "+58 −17 lines", and then how many of them have to be read, if that is none or at least leastSaving fewer.
func (c lineCounts) text(leastSaving int) span.Text {
	saving := c.added + c.removed - c.toRead
	lines := span.Format("%s lines", linesText(c.added, c.removed))
	toRead := span.Format("%s to read", span.Int(c.toRead))
	switch {
	case c.commentsOnly:
		return span.Format("%s, only in comments and layout", lines)
	case c.generated > 0:
		return withRemarks(lines, toRead, span.Format("%s marked as generated", span.Int(c.generated)))
	case saving >= leastSaving, saving > 0 && c.toRead == 0:
		return withRemarks(lines, toRead)
	}
	return lines
}
