package changelog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// nameOnce returns an error if a module would have a row beside the one that
// is written for it. A section of nil is one that is yet to be written.
func (n *Notes) nameOnce(sections []*section, modules []*facts) error {
	for i, f := range modules {
		s := sections[i]
		if err := n.checkInside(s, f); err != nil {
			return err
		}
		if err := n.checkOutside(s, n.accountedFor(s, sections, f), f); err != nil {
			return err
		}
	}
	return nil
}

// checkInside returns an error if s has rows that a write cannot or must not replace.
func (n *Notes) checkInside(s *section, f *facts) error {
	if s != nil && len(s.loose) > 0 {
		r := s.loose[0]
		return text.Errorf("%s: this row of %s is not in a list that moddiff can rewrite, "+
			"so the notes would name the module twice",
			n.place(r.line), text.Line(r.path)).
			Advise(`Make it an item "- path: versions" right below Added, Changed or Removed, or delete it.`)
	}
	if line := n.foreignGroup(s, f); line >= 0 {
		return text.Errorf("%s: cannot tell whether these rows are the release's: "+
			"they stand apart in the section, and do not start at FROM", n.place(line)).
			Advise("If they are, delete them. If not, put a heading of the section's level above them.")
	}
	return nil
}

// checkOutside returns an error if the notes have a list or a row of this range that is neither in s nor accounted for.
func (n *Notes) checkOutside(s *section, accounted []lineRange, f *facts) error {
	isAccounted := func(line int) bool {
		return slices.ContainsFunc(accounted, func(lines lineRange) bool { return lines.contains(line) })
	}
	for k, m := range n.marks {
		name, _ := partName(m.text)
		isStrayList := s == nil && holdsRows(name) && m.start < n.end && m.doubt <= slight && !isAccounted(m.start)
		if isStrayList && n.hasPlaceholder(n.part(k, n.end, f).body()) {
			return text.Errorf("%s: this list is outside a Dependencies section, so the notes would have two", n.place(m.start)).
				Advise("If it belongs to the section, title that Dependencies. If not, " + settleWithHeading)
		}
	}
	isInside := func(line int) bool { return s != nil && s.extent().contains(line) }
	for _, r := range n.mentions(n.home(s), f, isInside) {
		if f.weigh(r) < 0 || isAccounted(r.line) {
			continue
		}
		advice := "If its list is the section, title it Dependencies. If not, reword the line as a sentence."
		if s != nil {
			advice = fmt.Sprintf("The section is at line %d. Delete this line, or reword it as a sentence.", s.start+1)
		}
		return text.Errorf("%s: this row of %s is outside a Dependencies section, so the notes would name the module twice",
			n.place(r.line), text.Line(r.path)).
			Advise("%s", advice)
	}
	return nil
}

// foreignGroup returns the first line of rows that stand below text of their own in a list, and
// are unlike the section's other rows: they end at FROM, or have a heading and no module that we know. Else it is -1.
func (n *Notes) foreignGroup(s *section, f *facts) int {
	if s == nil || !slices.ContainsFunc(s.rows, func(r row) bool { return f.weigh(r) > 0 }) {
		return -1
	}
	var starts []int // of the groups in s.rows
	var headed []bool
	begun := map[string]bool{} // the lists so far
	for k := 1; k < len(s.rows); k++ {
		between := lineRange{s.rows[k-1].line + 1, s.rows[k].line}
		isText := func(l line) bool {
			return l.kind == title || l.kind == prose && !l.blank() && !l.bulleted() && !l.continuesItem()
		}
		begun[s.rows[k-1].list] = true
		if begun[s.rows[k].list] && slices.ContainsFunc(n.lines(between), isText) {
			starts = append(starts, k)
			headed = append(headed, len(n.headingsIn(between)) > 0)
		}
	}
	for i, k := range starts {
		group := s.rows[k:]
		if i+1 < len(starts) {
			group = s.rows[k:starts[i+1]]
		}
		if end := slices.IndexFunc(group, func(r row) bool { return r.list != group[0].list }); end >= 0 {
			group = group[:end]
		}
		if f.weighAll(group) < 0 || headed[i] && !f.knowsAny(group) {
			return group[0].line
		}
	}
	return -1
}

// home returns the lines that are surely about the same release as s.
func (n *Notes) home(s *section) lineRange {
	if s == nil || n.start <= s.start && s.start < n.end {
		return n.lineRange
	}
	home := lineRange{s.cause.start, n.reach}
	if i := slices.IndexFunc(n.marks, func(m mark) bool { return m.divides && m.start > s.start }); i >= 0 {
		home.end = n.marks[i].start
	}
	return home
}

// accountedFor returns the parts of the notes that may have rows: the sections that are
// written, and what says that it is about another module, another range or another release.
func (n *Notes) accountedFor(own *section, written []*section, f *facts) (spans []lineRange) {
	for _, s := range written {
		if s != nil {
			spans = append(spans, s.extent())
		}
	}
	for _, c := range n.candidates(f) {
		otherRange := own != nil && own.since != "" && c.since != "" && c.since != own.since
		if c.standing < presumed || c.module != "" || c.titled && strings.Contains(c.text, "(") || otherRange {
			spans = append(spans, c.extent())
		}
	}
	for i, m := range n.marks {
		if m.doubt != settled {
			continue
		}
		end := n.reach
		if i+1 < len(n.marks) {
			end = n.marks[i+1].start
		}
		spans = append(spans, lineRange{m.cause.start, end})
	}
	return spans
}

// verify holds the new text against the promises, without trusting the edits that made it.
func (n *Notes) verify(data []byte, sections []*section, modules []*facts, e Evidence, opts Options) error {
	written, err := Find(n.name, data, n.Range)
	if err != nil {
		return n.unreadableError()
	}
	if line := n.lost(written.document, sections, modules); line >= 0 {
		return text.Errorf("%s: a write would change this line, which is no row of the release's section", n.place(line)).
			Advise("Set it apart from the lists with a blank line, or move it out of the section.")
	}
	// Markdown that is left open swallows what follows it, so the next run has to find what this one wrote.
	if !written.isUpToDate(modules, e, opts) {
		return n.unreadableError()
	}
	return nil
}

func (n *Notes) isUpToDate(modules []*facts, e Evidence, opts Options) bool {
	verdicts, err := n.Check(e, nil, opts.Go)
	if err != nil || !TrueRows(verdicts) {
		return false
	}
	sections, err := n.sections(modules)
	if err != nil {
		return false
	}
	edits, err := n.edits(sections, modules, e.Report, opts)
	return err == nil && len(edits) == 0
}

func (n *Notes) unreadableError() error {
	last := max(n.contentEnd(n.lineRange)-1, 0)
	return text.Errorf("%s: a section written here would not read as one", n.place(last)).
		Advise("Look above this line for a code block or an HTML comment that is never closed.")
}

// lost returns the first line that after lacks although it is not moddiff's to remove, or -1.
func (n *Notes) lost(after *document, sections []*section, modules []*facts) int {
	same := 0
	endBefore, endAfter := n.length(), after.length()
	for same < min(endBefore, endAfter) && n.line(same).text == after.line(same).text {
		same++
	}
	for same < min(endBefore, endAfter) && n.line(endBefore-1).text == after.line(endAfter-1).text {
		endBefore, endAfter = endBefore-1, endAfter-1
	}
	kept := map[string]int{}
	for i := same; i < endAfter; i++ {
		kept[after.line(i).text]++
	}
	removable := func(line int) bool {
		for i, s := range sections {
			if s != nil && s.extent().contains(line) {
				return n.isOurs(line, s, modules[i])
			}
		}
		return false
	}
	for i := same; i < endBefore; i++ {
		l := n.line(i)
		if l.blank() || removable(i) {
			continue
		}
		if kept[l.text] == 0 {
			return i
		}
		kept[l.text]--
	}
	return -1
}

// isOurs reports whether a line of a section is of a kind that moddiff writes.
func (n *Notes) isOurs(line int, s *section, f *facts) bool {
	l := n.line(line)
	if _, isRow := f.row(l.text); isRow || s.isRow(line) || isPlaceholder(l.text) || line < s.end || n.folds(line) != 0 {
		return true
	}
	return slices.ContainsFunc(s.parts, func(p part) bool {
		if p.heading.contains(line) {
			return true
		}
		return p.body().contains(line) && (!holdsRows(p.name) || strings.Contains(l.text, "<summary"))
	})
}
