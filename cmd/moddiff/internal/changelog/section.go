package changelog

import (
	"fmt"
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
	whatIsBuilt     = "What is built"
	causes          = "Causes"
	vulnerabilities = "Vulnerabilities"
	incomplete      = "Incomplete"
)

// partNames returns the parts in the order in which they are written.
func partNames() []string {
	return []string{added, changed, removed, whatIsBuilt, causes, vulnerabilities, incomplete}
}

func holdsRows(part string) bool { return part == added || part == changed || part == removed }

// A section is a Dependencies heading and what stands below it.
type section struct {
	heading heading
	parts   []part
}

// A part is one of the headings that moddiff writes in a section, with its text.
type part struct {
	name    string
	heading heading
	end     int
}

func (p part) body() span { return span{p.heading.end, p.end} }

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

// sectionHeadings returns the headings of the notes' sections, by the module
// that they name, which is "" for most.
func (n *Notes) sectionHeadings() map[string][]heading {
	byModule := map[string][]heading{}
	for _, h := range n.headingsIn(n.span) {
		if module, ok := sectionTitle(h.text); ok {
			byModule[module] = append(byModule[module], h)
		}
	}
	return byModule
}

// sections returns each module's section, or nil where it has none. A section
// that names no module is that of the first module without one of its own.
func (n *Notes) sections(modules []*moddiff.Drift) ([]*section, error) {
	byModule := n.sectionHeadings()
	all := make([]*section, len(modules))
	for i, d := range modules {
		key := undecorated(d.Path)
		if len(byModule[key]) == 0 {
			key = ""
		}
		candidates := byModule[key]
		if len(candidates) > 1 {
			candidates = n.likeliest(candidates)
		}
		switch len(candidates) {
		case 0:
			continue
		case 1:
			all[i] = n.section(candidates[0])
			byModule[key] = slices.DeleteFunc(byModule[key], func(h heading) bool { return key == "" || h == candidates[0] })
		default:
			return nil, fmt.Errorf("%s: the notes have %d Dependencies sections:\n%s%s", n.name, len(candidates),
				n.list(candidates), "Remove or rename all but one. If they stand under \"since\" headings, FROM chooses among them.")
		}
	}
	return all, nil
}

// likeliest tells our section from a group of pull requests of the same name,
// and from the section that a pre-release's notes have for another range.
func (n *Notes) likeliest(candidates []heading) []heading {
	const most = 100 // each is held against all other headings
	if len(candidates) > most {
		return candidates
	}
	previous, _ := parseTag(n.Previous)
	candidates = prefer(candidates, func(h heading) bool { return len(n.section(h).parts) > 0 })
	candidates = prefer(candidates, func(h heading) bool {
		for _, above := range slices.Backward(n.headingsIn(span{n.start, h.start})) {
			if since := tags(above.text[len(own(above.text)):]); len(since) > 0 {
				return since[0].version == previous.version
			}
		}
		return false
	})
	return outermost(prefer(candidates, func(h heading) bool { return !strings.Contains(h.text, "(") }))
}

func (n *Notes) section(top heading) *section {
	s := &section{heading: top}
	childLevel, open := 6, false // of the latest heading right below top; whether that began a part
	for _, h := range n.headingsIn(span{top.end, n.end}) {
		if h.level > childLevel {
			continue
		}
		if open {
			s.parts[len(s.parts)-1].end = h.start
		}
		i := slices.IndexFunc(partNames(), func(name string) bool { return strings.EqualFold(name, undecorated(h.text)) })
		childLevel, open = h.level, i >= 0
		// Markdown has no level 7, so the parts of a section at level 6 stand beside it.
		if h.level <= top.level && (h.level < 6 || !open) {
			break
		}
		if open {
			s.parts = append(s.parts, part{partNames()[i], h, n.end})
		}
	}
	return s
}

func (d *document) headingsIn(s span) []heading {
	first, _ := slices.BinarySearchFunc(d.headings, s.start, startsAt)
	end, _ := slices.BinarySearchFunc(d.headings, s.end, startsAt)
	return d.headings[first:end]
}

func startsAt(h heading, line int) int { return h.start - line }

func (d *document) sectionRows(s *section, drift *moddiff.Drift) (rows []row) {
	for _, p := range s.parts {
		rows = append(rows, d.rows(p, drift)...)
	}
	return rows
}

// rows returns the rows of a part.
func (d *document) rows(p part, drift *moddiff.Drift) (rows []row) {
	for i := p.heading.end; i < p.end && holdsRows(p.name); i++ {
		r, ok := parseRow(d.line(i).text)
		if !ok || d.line(i).kind != prose {
			continue
		}
		// "- Kubernetes: v1.30.0" is somebody's remark, unless there is such a module.
		if host, _, _ := strings.Cut(r.path, "/"); !strings.Contains(host, ".") &&
			!slices.ContainsFunc(drift.Rows(), func(row *moddiff.Row) bool { return row.Path == r.path }) {
			continue
		}
		r.list, r.line = p.name, i
		rows = append(rows, r)
	}
	return rows
}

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
