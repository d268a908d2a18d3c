package changelog

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// ours returns the numbers of the lines of a part that a rewrite replaces, in order.
func (d *document) ours(p part, drift *moddiff.Drift, remarks remarks) (lines []int) {
	isRow := map[int]bool{}
	for _, r := range d.rows(p, drift) {
		isRow[r.line] = remarks.stranded[r.line] == ""
	}
	listOver := holdsRows(p.name) // the other parts have one list, whose items can be anything
	for i := p.heading.end; i < p.end; i++ {
		l := d.line(i)
		_, bulleted := cutBullet(l.text)
		outer := l.kind == prose || l.kind == nested && strings.HasPrefix(l.text, "_")
		switch {
		case l.blank():
		case isRow[i] || remarks.moved[i] || outer && (isPlaceholder(l.text) || !holdsRows(p.name) && isNotice(l.text)):
			lines = append(lines, i)
		case !listOver && bulleted && (l.kind == prose || l.kind == nested) && (p.name != incomplete || len(lines) > 0):
			lines = append(lines, i)
		case len(lines) > 0:
			listOver = true
		}
	}
	return lines
}

// isNotice reports whether a line is one of the sentences that [report.Markdown] writes in italics.
func isNotice(s string) bool {
	return slices.ContainsFunc([]string{"None is fixed or introduced", "A match is by version", "This report is incomplete"}, func(start string) bool {
		return strings.HasPrefix(undecorated(s), start)
	})
}

// runs joins lines into ranges, across blank lines.
func (d *document) runs(lines []int) (runs []span) {
	for _, i := range lines {
		if last := len(runs) - 1; last >= 0 && d.allBlank(span{runs[last].end, i}) {
			runs[last].end = i + 1
		} else {
			runs = append(runs, span{i, i + 1})
		}
	}
	return runs
}

func (d *document) allBlank(s span) bool {
	return strings.TrimSpace(d.raw(s)) == ""
}

// replace puts lines where the first of ours stood, and removes the rest.
func (d *document) replace(p part, ours []int, lines []string) []edit {
	runs := d.runs(ours)
	if len(runs) == 0 {
		runs = []span{{p.heading.end, p.heading.end}}
	}
	first := runs[0]
	var edits []edit
	if !slices.EqualFunc(d.lines(first), lines, func(l line, text string) bool { return l.text == text }) {
		if above := d.line(first.start - 1); !above.blank() && above.kind != title && !strings.HasPrefix(lines[0], "- ") {
			lines = append([]string{""}, lines...) // only a bullet starts a block of its own
		}
		edits = append(edits, edit{first, d.setOff(lines, first.end)})
	}
	for _, run := range runs[1:] {
		edits = append(edits, d.remove(run))
	}
	return edits
}

// drop removes our lines from a part, and its heading if no more than a footer is below it.
func (d *document) drop(p part, ours []int) (edits []edit) {
	var lines []int
	for i := p.heading.start; i < p.heading.end; i++ {
		lines = append(lines, i)
	}
	runs := d.runs(append(lines, ours...))
	if len(runs) > 1 || d.listEnd(p, ours) > runs[0].end {
		runs = d.runs(ours)
	}
	for _, run := range runs {
		edits = append(edits, d.remove(run))
	}
	return edits
}

// remove deletes lines with the blank one above them, if another is below. It
// leaves a blank line where the lines around them would otherwise join.
func (d *document) remove(s span) edit {
	if !d.line(s.start - 1).blank() {
		return edit{s, d.setOff(nil, s.end)}
	}
	if s.end == d.length() || d.line(s.end).blank() {
		s.start--
	}
	return edit{span: s}
}

// insert adds lines that begin with a blank one.
func (d *document) insert(at int, lines []string) edit {
	if at == 0 {
		lines = lines[1:]
	}
	if at < d.length() && !d.line(at).blank() {
		lines = append(lines, "")
	}
	return edit{span{at, at}, lines}
}

// setOff adds a blank line if the line that follows would run on from lines.
func (d *document) setOff(lines []string, next int) []string {
	if next == d.length() {
		return lines
	}
	l := d.line(next)
	if _, bulleted := cutBullet(l.text); l.blank() || bulleted && l.kind == prose || l.kind == title && strings.HasPrefix(l.text, "#") {
		return lines
	}
	return append(slices.Clip(lines), "")
}

// listEnd returns the line after a part's list, where a footer may follow.
func (d *document) listEnd(p part, ours []int) int {
	if len(ours) == 0 || len(d.headingsIn(p.body())) > 0 {
		return d.contentEnd(p.body())
	}
	end := ours[len(ours)-1] + 1
	for i := end; i < p.end; i++ {
		l := d.line(i)
		_, bulleted := cutBullet(l.text)
		switch {
		case l.blank():
		case l.kind == nested || l.kind == prose && (bulleted || i == end || l.text[0] == ' '):
			end = i + 1
		default:
			return end
		}
	}
	return end
}

// contentEnd returns the end of s without what closes a file or leads to the
// next heading: blank lines, link definitions, a rule, an anchor.
func (d *document) contentEnd(s span) int {
	for ; s.end > s.start; s.end-- {
		l := d.line(s.end - 1)
		isAnchor := strings.HasPrefix(l.text, "<a ") && visible(l.text) == "" && s.end < d.length() && (l.kind == prose || d.line(max(s.end-2, 0)).blank())
		if !l.blank() && l.kind != separator && !isAnchor {
			break
		}
	}
	return s.end
}
