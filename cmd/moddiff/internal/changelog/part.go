package changelog

import (
	"slices"
	"strings"
)

// ours returns the numbers of the lines of a part that a rewrite replaces with fresh, in order.
func (d *document) ours(p part, f *facts, remarks remarks, fresh []string) (lines []int) {
	if !holdsRows(p.name) && p.name != goLines {
		return d.generated(p, fresh)
	}
	for i := p.heading.end; i < p.end; i++ {
		l := d.line(i)
		_, isRow := d.rowAt(i, f)
		if p.name == goLines {
			_, isRow = parseGoRow(l.text)
		}
		isReplacedRow := l.outer() && isRow && remarks.stranded[i].lines == nil
		isMovedRemark := remarks.moved[i] && !l.blank()
		saysEmpty := l.isOuterSentence() && isPlaceholder(l.text)
		if isReplacedRow || isMovedRemark || saysEmpty {
			lines = append(lines, i)
		}
	}
	return lines
}

// isOuterSentence also holds for a sentence in italics that runs on from a nested list.
func (l line) isOuterSentence() bool {
	return l.outer() || l.inList() && strings.HasPrefix(l.text, "_")
}

// unlisted returns the lines of the rows that stand under no list, which a rewrite moves into one.
func (d *document) unlisted(s *section, remarks remarks) (lines []int) {
	for _, r := range s.rows {
		if r.list == "" && remarks.stranded[r.line].lines == nil {
			lines = append(lines, r.line)
			for i := r.line + 1; remarks.moved[i]; i++ {
				lines = append(lines, i)
			}
		}
	}
	if len(s.parts) == 0 && len(s.rows) == 0 {
		for i := s.end; i < s.stop && d.kinds[i] != title; i++ {
			if l := d.line(i); l.outer() && isPlaceholder(l.text) {
				lines = append(lines, i)
			}
		}
	}
	return lines
}

// runs joins lines into ranges, across blank lines.
func (d *document) runs(lines []int) (runs []lineRange) {
	for _, i := range lines {
		if last := len(runs) - 1; last >= 0 && d.allBlank(lineRange{runs[last].end, i}) {
			runs[last].end = i + 1
		} else {
			runs = append(runs, lineRange{i, i + 1})
		}
	}
	return runs
}

func (d *document) allBlank(s lineRange) bool {
	return strings.TrimSpace(d.raw(s)) == ""
}

// replace puts lines where the first of ours stood, and removes the rest.
func (d *document) replace(p part, ours []int, lines []string) []edit {
	runs := d.runs(ours)
	if len(runs) == 0 {
		runs = []lineRange{{p.heading.end, p.heading.end}}
	}
	first := runs[0]
	var edits []edit
	if !slices.EqualFunc(d.lines(first), lines, func(l line, text string) bool { return l.text == text }) {
		if runsOn(d.line(first.start-1), lines[0]) {
			lines = append([]string{""}, lines...)
		}
		edits = append(edits, edit{first, d.setOff(lines, first.end)})
	}
	for _, run := range runs[1:] {
		edits = append(edits, d.remove(run))
	}
	return edits
}

// runsOn reports whether text would join the block of the line above it. Only a bullet starts its own, and not below a tag.
func runsOn(above line, text string) bool {
	if above.blank() || above.kind == title {
		return false
	}
	isBelowTag := above.kind == markup && strings.HasSuffix(above.text, ">")
	return isBelowTag || !strings.HasPrefix(text, "- ")
}

// drop removes our lines from a part, and its heading if no more than a footer is below it.
func (d *document) drop(p part, ours []int) (edits []edit) {
	var lines []int
	for i := p.heading.start; i < p.heading.end; i++ {
		lines = append(lines, i)
	}
	lines = append(lines, ours...)
	closed := p.heading.level == foldLevel && strings.TrimSpace(d.line(p.end-1).text) == "</details>" &&
		d.folds(p.heading.start) > 0
	if closed {
		lines = append(lines, p.end-1)
	}
	runs := d.runs(lines)
	if len(runs) > 1 || d.listEnd(p, ours) > runs[0].end || p.heading.level == foldLevel && !closed {
		runs = d.runs(ours)
	}
	for _, run := range runs {
		edits = append(edits, d.remove(run))
	}
	return edits
}

// remove deletes lines with the blank one above them, if another is below. It
// leaves a blank line where the lines around them would otherwise join.
func (d *document) remove(s lineRange) edit {
	if !d.line(s.start - 1).blank() {
		return edit{s, d.setOff(nil, s.end)}
	}
	if s.end == d.length() || d.line(s.end).blank() {
		s.start--
	}
	return edit{lineRange: s}
}

// insert adds lines that begin with a blank one.
func (d *document) insert(at int, lines []string) edit {
	if at == 0 {
		lines = lines[1:]
	}
	if at < d.length() && !d.line(at).blank() {
		lines = append(lines, "")
	}
	return edit{lineRange{at, at}, lines}
}

// setOff adds a blank line if the line that follows would run on from lines.
func (d *document) setOff(lines []string, next int) []string {
	if next == d.length() {
		return lines
	}
	l := d.line(next)
	_, bulleted := cutBullet(l.text)
	endsInTag := len(lines) > 0 && lines[len(lines)-1] == "</details>"
	if l.blank() || !endsInTag && (bulleted && l.outer() || l.kind == title && strings.HasPrefix(l.text, "#")) {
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
		case l.inList() || l.outer() && d.folds(i) == 0 && (bulleted || i == end && l.kind == prose || l.text[0] == ' '):
			end = i + 1
		default:
			return end
		}
	}
	return end
}

// contentEnd returns the end of s without what closes a file or leads to the
// next heading: blank lines, link definitions, a rule, an anchor.
func (d *document) contentEnd(s lineRange) int {
	for ; s.end > s.start; s.end-- {
		l := d.line(s.end - 1)
		isEmptyLink := strings.HasPrefix(l.text, "<a ") && visible(l.text) == ""
		standsAlone := l.kind == prose || d.line(max(s.end-2, 0)).blank()
		isAnchor := isEmptyLink && standsAlone && s.end < d.length()
		if !l.blank() && l.kind != separator && !isAnchor {
			break
		}
	}
	return s.end
}
