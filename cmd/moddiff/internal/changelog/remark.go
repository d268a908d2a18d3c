package changelog

import "strings"

// remarks are what people wrote beside and below the rows of a section.
type remarks struct {
	moved    map[int]bool // the lines below a row that go with it to its new place
	stranded map[int]edit // by the line of a row that is no more, what is left of it
}

// carryRemarks adds each remark to the new row of its module in parts. Where
// there is none, the old item stays, without its versions, so that the remark is not lost.
func (d *document) carryRemarks(old []row, parts rendered) remarks {
	remarked := map[string][]row{}
	for _, r := range old {
		if r.remark != "" || len(d.below(r.line+r.wraps)) > 0 {
			remarked[r.path] = append(remarked[r.path], r)
		}
	}
	all := remarks{map[int]bool{}, map[int]edit{}}
	for _, name := range append(listNames(), goLines) {
		var lines []string
		for _, text := range parts.lines[name] {
			r, _, _ := scanRow(text)
			var below []string
			for _, was := range remarked[r.path] {
				text += was.remark
				for i, l := range d.below(was.line + was.wraps) {
					below = append(below, l.text)
					all.moved[was.line+was.wraps+1+i] = true
				}
			}
			delete(remarked, r.path)
			lines = append(append(lines, text), below...)
		}
		parts.lines[name] = lines
	}
	for _, r := range old {
		if remarked[r.path] != nil && (strings.Trim(r.remark, ".,; ") != "" || len(d.below(r.line+r.wraps)) > 0) {
			text := d.line(r.line).text
			rest, _ := cutBullet(text)
			left := strings.TrimSuffix(text, strings.TrimLeft(rest, " \t")) + r.path + r.remark
			all.stranded[r.line] = edit{lineRange{r.line, r.line + r.wraps + 1}, []string{left}}
			continue
		}
		for k := range r.wraps {
			all.moved[r.line+1+k] = true
		}
	}
	return all
}

// below returns the indented lines that go on from a list item and are no rows themselves.
func (d *document) below(item int) []line {
	end := item + 1
	for i := end; i < d.length(); i++ {
		l := d.line(i)
		if l.blank() {
			continue
		}
		indented := strings.HasPrefix(l.text, "  ") || l.text[0] == '\t' || l.text[0] == ' ' && i == end
		_, isRow := parseRow(l.text)
		isTag := l.kind == markup && strings.Contains(l.text, "<")
		isRemark := l.inList() || l.outer() && !isRow && !isTag
		if !indented || !isRemark {
			break
		}
		end = i + 1
	}
	return d.lines(lineRange{item + 1, end})
}
