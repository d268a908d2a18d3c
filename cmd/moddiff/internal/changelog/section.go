package changelog

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// The parts of a section, by their headings.
const (
	added           = string(report.Added)
	changed         = string(report.Changed)
	removed         = string(report.Removed)
	goLines         = report.PartGo
	whatIsBuilt     = report.PartWhatIsBuilt
	causes          = report.PartCauses
	vulnerabilities = report.PartVulnerabilities
	incomplete      = report.PartIncomplete
)

func listNames() []string { return []string{added, changed, removed} }

// partNames returns the parts in the order in which they are written.
func partNames() []string {
	return append(listNames(), goLines, whatIsBuilt, causes, vulnerabilities, incomplete)
}

func holdsRows(part string) bool { return part == added || part == changed || part == removed }

// partName returns the part that a title names, or "". It is exact if moddiff would write it so.
func partName(title string) (name string, exact bool) {
	bare := undecorated(title)
	for _, name := range partNames() {
		if strings.EqualFold(name, bare) {
			return name, true
		}
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(bare), func(c rune) bool { return !isWordRune(c) }) {
		switch {
		case hasDigit(word) || among(" dependencies dependency deps modules module go ", word):
		case name == "" && among(" added new additions ", word):
			name = added
		case name == "" && among(" changed changes updated updates upgraded upgrades bumped bumps modified ", word):
			name = changed
		case name == "" && among(" removed removals dropped deleted ", word):
			name = removed
		default:
			return "", false
		}
	}
	return name, false
}

// sectionTitle reports whether a heading is that of a Dependencies section, and
// returns the module that it names, if any.
func sectionTitle(heading string) (module string, ok bool) {
	title, _, _ := strings.Cut(own(heading), " (") // "Dependencies (main module)", "Dependencies since v1.2.2"
	switch words := strings.Fields(undecorated(title)); {
	case len(words) == 0 || !strings.EqualFold(words[0], "Dependencies"):
		return "", false
	case len(words) == 3 && strings.EqualFold(words[1], "of"):
		return words[2], true
	default:
		return "", len(words) == 1
	}
}

// mayTitleSection reports whether a title such as "Dependency Changes" is that of a section, given rows below it.
func mayTitleSection(title string) bool {
	r := read(title)
	return r.topical() && r.has(" dependencies dependency deps module modules ")
}

// A section is a Dependencies title and what stands below it.
type section struct {
	mark
	stop   int    // the line after it
	parts  []part // those that moddiff writes
	rows   []row  // of the lists, and of the text above them: all that a write replaces
	goRows []row  // of the part Go
	loose  []row  // about this range, but where a write cannot reach: in a table, or under another title
}

func (s *section) extent() lineRange { return lineRange{s.start, s.stop} }

func (s *section) has(name string) bool {
	return slices.ContainsFunc(s.parts, func(p part) bool { return p.name == name })
}

// A part is a title in a section, with its text. Its name is "" unless moddiff writes it.
type part struct {
	name    string
	heading heading
	end     int
}

func (p part) body() lineRange { return lineRange{p.heading.end, p.end} }

// section reads the section whose title is the mark at index i.
func (n *Notes) section(i int, f *facts) *section {
	s := &section{mark: n.marks[i], stop: n.reach}
	if s.level == foldLevel {
		if end := n.foldEnd(s.lineRange, n.reach); end > s.end {
			s.stop = end - 1
		}
	}
	var all []part
	for k := i + 1; k < len(n.marks) && n.marks[k].start < s.stop; k++ {
		m := n.marks[k]
		if len(all) > 0 && m.start < all[len(all)-1].end && m.onlyFolds() {
			continue
		}
		p := n.part(k, s.stop, f)
		if n.ends(s, all, m, p, f) {
			s.stop = m.start
			break
		}
		if len(all) > 0 && m.start < all[len(all)-1].end {
			// A title within a part belongs to it, unless it names another list at no greater depth than a label's.
			last := &all[len(all)-1]
			if m.level > last.heading.level && (last.name == "" || p.name == "" || p.name == last.name || !m.isLabel()) {
				continue
			}
			last.end = m.start
		}
		// "Go modules" or the summary of a fold only groups the lists.
		if p.name != "" || !mayTitleSection(m.text) && (m.level != foldLevel || !n.groups(k)) {
			all = append(all, p)
		}
	}
	for i := range all {
		all[i].end = min(all[i].end, s.stop)
	}
	n.nameByRows(all, f)
	n.readRows(s, all, f)
	return s
}

// onlyFolds reports whether m is the summary of a fold that names no list, section or release.
func (m mark) onlyFolds() bool {
	name, _ := partName(m.text)
	_, isSection := sectionTitle(m.text)
	return m.level == foldLevel && name == "" && !isSection && !m.divides
}

// groups reports whether the mark at index k has lists below it, or is too plain to name one.
func (n *Notes) groups(k int) bool {
	if k+1 < len(n.marks) && n.allBlank(lineRange{n.marks[k].end, n.marks[k+1].start}) {
		return true
	}
	return hasDigit(n.marks[k].text) || read(n.marks[k].text).has(" show click expand details list all ")
}

// part returns what stands below the mark at index k, up to the next one that is no deeper.
func (n *Notes) part(k, limit int, f *facts) part {
	h := n.marks[k].heading
	p := part{heading: h, end: limit}
	nextTitle := limit
	for _, next := range n.marks[k+1:] {
		if next.start >= limit {
			break
		}
		if h.level > foldLevel && next.onlyFolds() {
			continue
		}
		nextTitle = min(nextTitle, next.start)
		isInSameFold := h.level == foldLevel && next.level == foldLevel && n.folds(next.start) <= 0
		if next.level <= h.level && !isInSameFold {
			p.end = next.start
			break
		}
	}
	if h.level == foldLevel {
		if end := n.foldEnd(h.lineRange, p.end); end > h.end {
			p.end = end
		}
	}
	p.name = n.nameOf(p, nextTitle < p.end, f)
	return p
}

// nameOf returns which of moddiff's parts p is, or "". The less exact its title, the more its body has to show.
func (n *Notes) nameOf(p part, hasSubtitle bool, f *facts) string {
	name, exact := partName(p.heading.text)
	if name == goLines {
		if !n.isGoPart(p, hasSubtitle, f) {
			return ""
		}
		return name
	}
	switch {
	case name == "":
		return ""
	case exact && (p.heading.level != plainLevel || !holdsRows(name)):
		return name
	case n.holdsList(p.body(), f):
		return name
	case !hasSubtitle && visible(n.raw(lineRange{p.heading.end, max(p.heading.end, p.end)})) == "":
		return name
	}
	return ""
}

// isGoPart tells the part Go from a section's modules, which people also put under that title.
func (n *Notes) isGoPart(p part, hasSubtitle bool, f *facts) bool {
	if len(n.goRows(p.body())) > 0 {
		return true
	}
	if hasSubtitle || len(n.rowsIn(p, f)) > 0 {
		return false
	}
	return n.hasPlaceholder(p.body()) || n.allBlank(p.body())
}

// holdsList reports whether there is a row in s, or a line that says that there is none.
func (d *document) holdsList(s lineRange, f *facts) bool {
	for i := s.start; i < s.end; i++ {
		if l := d.line(i); l.outer() {
			if _, isRow := d.rowAt(i, f); isRow || isPlaceholder(l.text) {
				return true
			}
		}
	}
	return false
}

// ends reports whether the title m, which begins p, is the first after a section that has these parts so far.
func (n *Notes) ends(s *section, parts []part, m mark, p part, f *facts) bool {
	_, isSection := sectionTitle(m.text)
	if m.divides || isSection && (!m.isLabel() || len(parts) > 0) {
		return true
	}
	repeatsList := holdsRows(p.name) && slices.ContainsFunc(parts, func(q part) bool {
		return q.name == p.name && q.heading.level == m.level
	})
	if repeatsList && m.doubt > none && f.weighAll(n.rowsIn(p, f)) < 0 {
		return true // the lists of another release, whose title we could not tell
	}
	isInOwnFold := s.level == foldLevel && s.stop < n.reach
	if m.level > s.level || isInOwnFold {
		return false
	}

	// Lists may stand beside their section's title. At level 6, and below a label, they have to.
	beside := p.name != "" && (m.level == s.level || s.isLabel())
	if !beside {
		return true
	}
	holdsOtherText := !n.holdsList(p.body(), f) && !n.allBlank(p.body())
	if len(parts) > 0 {
		isLikeFirst := parts[0].heading.level == m.level && parts[0].name != ""
		return !isLikeFirst || s.level < 6 && holdsRows(p.name) && holdsOtherText
	}
	if s.level == 6 {
		return false
	}
	followsText := !n.allBlank(lineRange{s.end, m.start})
	return holdsOtherText || followsText && !f.knowsAny(n.rowsIn(p, f)) && !n.hasPlaceholder(p.body())
}

func (d *document) hasPlaceholder(s lineRange) bool {
	for i := s.start; i < s.end; i++ {
		if l := d.line(i); l.outer() && isPlaceholder(l.text) {
			return true
		}
	}
	return false
}

// nameByRows names a list whose title says nothing to us, if it alone has the modules of a true list.
func (n *Notes) nameByRows(parts []part, f *facts) {
	for i, list := range [][]*moddiff.Row{f.drift.Added, f.drift.Changed, f.drift.Removed} {
		name := listNames()[i]
		if len(list) == 0 || slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			continue
		}
		var (
			holders int  // how many parts without a name have rows of this list
			holder  int  // the last of them
			held    int  // how many such rows it has
			mixed   bool // it also has rows of other lists
		)
		for k, p := range parts {
			if p.name != "" {
				continue
			}
			fit, other := 0, 0
			for _, r := range n.rowsIn(p, f) {
				if slices.ContainsFunc(f.due[r.path], func(due row) bool { return due.list == name }) {
					fit++
				} else if f.due[r.path] != nil {
					other++
				}
			}
			if fit > 0 {
				holders++
				holder = k
				held = fit
				mixed = other > 0
			}
		}
		if holders == 1 && !mixed && 2*held >= len(list) && !read(parts[holder].heading.text).topical() {
			parts[holder].name = name
		}
	}
}

func (d *document) headingsIn(s lineRange) []heading {
	first, _ := slices.BinarySearchFunc(d.headings, s.start, startsAt)
	end, _ := slices.BinarySearchFunc(d.headings, s.end, startsAt)
	return d.headings[first:end]
}

func startsAt(h heading, line int) int { return h.start - line }

// linkStyle returns the style in which rows are written.
func linkStyle(rows []row) report.LinkStyle {
	style := report.LinkNone
	for _, r := range rows {
		if r.linked && !strings.HasPrefix(r.path, "github.com/") {
			return report.LinkAll
		} else if r.linked {
			style = report.LinkGitHub
		}
	}
	return style
}
