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

func lineCountsOf(in *moddiff.Inspection) lineCounts {
	counts := lineCounts{commentsOnly: in.CommentsOnly}
	counts.add(in)
	return counts
}

func (c *lineCounts) add(in *moddiff.Inspection) {
	added, removed := in.Lines()
	c.added += added
	c.removed += removed
	c.toRead += in.LinesToRead()
	c.generated += in.GeneratedLines()
}

// leastSaving is the fewest lines of comments and layout for which the lines to read are worth a number of their own.
const leastSaving = 10

// text returns "+58 −17 lines", and then how many of them have to be read, if that is notably fewer.
func (c lineCounts) text() span.Text {
	lines := span.Format("%s lines", linesText(c.added, c.removed))
	toRead := span.Format("%s to read", span.Int(c.toRead))
	switch {
	case c.commentsOnly:
		return span.Format("%s, only in comments and layout", lines)
	case c.generated > 0:
		return withRemarks(lines, toRead, span.Format("%s marked as generated", span.Int(c.generated)))
	case c.added+c.removed-c.toRead >= leastSaving:
		return withRemarks(lines, toRead)
	}
	return lines
}
