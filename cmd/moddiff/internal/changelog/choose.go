package changelog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// A standing says whose a section is.
type standing uint8

const (
	theirs standing = iota
	doubtful
	presumed // ours, for all that the titles and the rows tell
	shown    // ours
)

// standing weighs the doubt that the titles above a section leave against its rows.
func (n *Notes) standing(s *section, f *facts) standing {
	switch s.doubt {
	case none:
		return shown
	case settled:
		return theirs
	}
	rows := slices.Concat(s.rows, s.loose)
	weight := f.weighAll(rows)
	saysNothing := len(rows) == 0 && !n.hasPlaceholder(s.extent())
	if len(rows) == 0 && !saysNothing && len(f.due) == 0 {
		saysNothing = s.doubt != entry // it is true, but so it may be of any release
	}
	switch {
	case weight > 0:
		return shown
	case s.doubt == outside:
		return theirs
	case s.doubt == entry && len(rows) == 0 && len(f.due) == 0 && len(s.parts) > 0:
		return presumed
	case saysNothing && (s.doubt <= grave || n.isEmpty(s)):
		return shown
	case s.doubt == entry, s.doubt == likely && (weight < 0 || saysNothing):
		return theirs
	case s.doubt == slight && weight == 0:
		return presumed
	}
	return doubtful
}

// isEmpty reports whether a section is a title alone, as somebody puts it to say where the lists belong.
func (n *Notes) isEmpty(s *section) bool { return n.contentEnd(lineRange{s.end, s.stop}) == s.end }

// A candidate is a section that a module's rows might be written to.
type candidate struct {
	*section
	standing standing
	module   string // that its title names
	titled   bool   // it has a heading Dependencies, and not just something of the kind
}

// awaitsLists reports whether a heading such as "Dependency Changes" has
// only sentences below it, and so is no group of pull requests.
func (n *Notes) awaitsLists(s *section) bool {
	for i := s.end; i < s.stop; i++ {
		if _, bulleted := cutBullet(n.line(i).text); bulleted || n.kinds[i] == title {
			return false
		}
	}
	return !s.isLabel() && read(s.text).has(" dependencies dependency ")
}

func (n *Notes) candidates(f *facts) (all []candidate) {
	const mostSections = 100 // for which all the lines above are read
	inside := 0              // the end of the latest section
	for i, m := range n.marks {
		module, titled := sectionTitle(m.text)
		titled = titled && !m.isLabel()
		if !titled && (m.start < inside || !mayTitleSection(m.text)) {
			continue
		}
		s := n.section(i, f)
		if s.doubt < grave && len(s.parts)+len(s.rows) > 0 && len(all) < mostSections {
			if d, cause := n.faintDoubt(s); d > s.doubt {
				s.doubt, s.cause = d, cause
			}
		}
		if titled || n.awaitsLists(s) || n.hasRowsOrLists(s, f) {
			all = append(all, candidate{section: s, standing: n.standing(s, f), module: module, titled: titled})
			inside = s.stop
		}
	}
	return all
}

func (n *Notes) hasRowsOrLists(s *section, f *facts) bool {
	if f.knowsAny(s.rows) || len(s.loose) > 0 {
		return true
	}
	return len(s.parts) > 0 && n.holdsList(s.extent(), f)
}

// sections returns each module's section, or nil where it has none. A section
// that names no module is that of the first module without one of its own.
func (n *Notes) sections(modules []*facts) ([]*section, error) {
	all := make([]*section, len(modules))
	plainIsTaken := false
	for i, f := range modules {
		found := slices.DeleteFunc(n.candidates(f), func(c candidate) bool { return c.standing == theirs })
		for _, c := range found {
			if slices.Contains(f.merged, c.module) && !strings.Contains(c.text, f.drift.Path) {
				return nil, text.Errorf("%s: this section is of one module, and the rows are those of several together",
					n.place(c.start)).
					Advise("Keep one section, titled Dependencies, and delete the others; or do not merge the modules.")
			}
		}
		module := undecorated(f.drift.Path)
		if !slices.ContainsFunc(found, func(c candidate) bool { return c.module == module }) {
			if plainIsTaken {
				continue
			}
			module = ""
		}
		found = n.likeliest(slices.DeleteFunc(found, func(c candidate) bool { return c.module != module }))
		switch {
		case len(found) == 0:
		case found[0].standing == doubtful:
			return nil, n.whoseError(found[0].section)
		case len(found) == 1:
			all[i] = found[0].section
			plainIsTaken = plainIsTaken || module == ""
		default:
			titles := make([]heading, len(found))
			for i, c := range found {
				titles[i] = c.heading
			}
			return nil, text.Errorf("%s: the notes have %d Dependencies sections:", n.name, len(found)).
				Detail(n.list(titles)...).
				Advise("Remove or rename all but one. If they stand under \"since\" headings, FROM chooses among them.")
		}
	}
	return all, nil
}

// likeliest tells our section from a group of pull requests of the same name,
// from one that may be another release's, and from one for another range.
func (n *Notes) likeliest(all []candidate) []candidate {
	hasLists := func(c candidate) bool { return len(c.parts)+len(c.rows)+len(c.loose) > 0 }
	all = prefer(all, func(c candidate) bool { return hasLists(c) || n.isEmpty(c.section) })
	all = prefer(all, func(c candidate) bool { return c.standing >= presumed })
	all = prefer(all, func(c candidate) bool { return c.standing == shown })
	all = prefer(all, hasLists)
	all = prefer(all, func(c candidate) bool { return c.doubt < grave })
	all = prefer(all, func(c candidate) bool { return c.since != "" && c.since == versionOf(n.Previous) })
	all = prefer(all, func(c candidate) bool { return c.titled })
	all = prefer(all, func(c candidate) bool { return !strings.Contains(c.text, "(") })
	level := plainLevel
	for _, c := range all {
		level = min(level, c.level)
	}
	return prefer(all, func(c candidate) bool { return c.level == level })
}

const settleWithHeading = "put an empty Dependencies heading where this release's section belongs."

func (n *Notes) whoseError(s *section) error {
	if since := read(s.cause.text).since; since != "" {
		return text.Errorf("%s: this section stands below %s, and its rows do not start at FROM",
			n.place(s.start), n.quote(s.cause)).
			Advise("To keep to that range, give --from %s. "+
				"To write this one there, delete the lists and keep their Dependencies heading.", since)
	}
	return text.Errorf("%s: cannot tell whether this section is the release's: "+
		"%s may begin another's notes, and the rows do not settle it", n.place(s.start), n.quote(s.cause)).
		Advise("If it is, delete its lists and keep its heading. If not, " + settleWithHeading)
}

// quote names a title and its line.
func (d *document) quote(h heading) string {
	return fmt.Sprintf("\"%.100s\" (line %d)", text.Line(h.text), h.start+1)
}
