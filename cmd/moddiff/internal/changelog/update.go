package changelog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Options say how to write a section. HeaderLevel is for a first one, and 0
// puts that a level below the release's heading.
type Options struct {
	report.Options
	KeepLinkStyle bool // of a section that is there, rather than use Links
}

// Update returns the whole file with the report's sections in the notes.
func (n *Notes) Update(e Evidence, opts Options) ([]byte, error) {
	r := e.Report
	edits, err := n.edits(r, opts)
	if err != nil {
		return nil, err
	}
	data := n.apply(edits)
	// Markdown that is left open swallows what follows it. Make sure that the next run finds what this one wrote.
	if written, err := Find(n.name, data, n.Range); err == nil {
		verdicts, err := written.Check(e, nil)
		if again, _ := written.edits(r, opts); err == nil && True(verdicts) && len(again) == 0 {
			return data, nil
		}
	}
	return nil, fmt.Errorf("%s: a section written here would not read as one\n%s", n.place(max(n.contentEnd(n.span)-1, 0)),
		"Look above this line for a code block or an HTML comment that is never closed.")
}

// edits returns what has to change, which is nothing if the notes are up to date.
func (n *Notes) edits(r *report.Report, opts Options) ([]edit, error) {
	sections, err := n.sections(r.Modules)
	if err != nil {
		return nil, err
	}
	var edits []edit
	var fresh []string
	for i, drift := range r.Modules {
		s := sections[i]
		if s == nil {
			level, err := n.newLevel(opts.HeaderLevel, sections)
			if err != nil {
				return nil, err
			}
			fresh = append(fresh, "", atx(level, n.newTitle(drift, r)))
			parts := render(r, drift, opts.Options)
			for _, name := range partNames() {
				fresh = append(fresh, parts.withHeading(name, level+1)...)
			}
			continue
		}
		// A section among those of other modules has to say whose it is.
		if module, _ := sectionTitle(s.heading.text); module == "" && len(r.Modules) > 1 {
			edits = append(edits, n.retitle(s.heading, n.newTitle(drift, r)))
		}
		edits = append(edits, n.rewrite(s, r, drift, opts)...)
	}
	if len(fresh) > 0 {
		edits = append(edits, n.insert(n.contentEnd(n.span), fresh))
	}
	return edits, nil
}

func (n *Notes) newLevel(asked int, siblings []*section) (int, error) {
	if asked != 0 && asked < n.level {
		return 0, fmt.Errorf("%s: a heading of level %d would end the notes, whose own heading has level %d\n%s",
			n.place(n.start-1), asked, n.level, "Leave --header-level out, or give a higher number.")
	}
	if i := slices.IndexFunc(siblings, func(s *section) bool { return s != nil }); i >= 0 {
		return siblings[i].heading.level, nil
	}
	return cmp.Or(asked, min(max(n.level+1, 2), 6)), nil
}

func (n *Notes) newTitle(drift *moddiff.Drift, r *report.Report) string {
	named := len(r.Modules) > 1
	for module := range n.sectionHeadings() {
		named = named || strings.Contains(module, ".")
	}
	if named {
		return "Dependencies of " + drift.Path
	}
	return "Dependencies"
}

// retitle keeps what stands around the word Dependencies.
func (d *document) retitle(h heading, title string) edit {
	if before, after, ok := strings.Cut(d.line(h.start).text, "Dependencies"); ok {
		return edit{span{h.start, h.start + 1}, []string{before + title + after}}
	}
	return edit{h.span, []string{atx(h.level, title)}}
}

func atx(level int, title string) string { return strings.Repeat("#", min(level, 6)) + " " + title }

// rendered holds the lines of a section's parts, by name.
type rendered map[string][]string

func render(r *report.Report, drift *moddiff.Drift, opts report.Options) rendered {
	one := *r
	one.Modules, opts.HeaderLevel = []*moddiff.Drift{drift}, 1
	var b strings.Builder
	_ = report.Markdown(&b, &one, opts) // a Builder does not fail
	parts := rendered{}
	for _, part := range strings.Split(b.String(), "\n## ")[1:] {
		lines := strings.Split(strings.TrimSuffix(part, "\n"), "\n")
		parts[lines[0]] = lines[1:]
	}
	return parts
}

func (r rendered) withHeading(name string, level int) []string {
	if r[name] == nil {
		return nil
	}
	return append([]string{"", atx(level, name)}, r[name]...)
}

// rewrite brings an existing section up to date, part by part.
func (n *Notes) rewrite(s *section, r *report.Report, drift *moddiff.Drift, opts Options) (edits []edit) {
	rows := n.sectionRows(s, drift)
	if opts.KeepLinkStyle {
		opts.Links = linkStyle(rows)
	}
	parts := render(r, drift, opts.Options)
	remarks := n.carryRemarks(rows, parts)
	for i, text := range remarks.stranded {
		edits = append(edits, edit{span{i, i + 1}, []string{text}})
	}

	level, intro := s.heading.level+1, span{s.heading.end, n.end}
	if len(s.parts) > 0 {
		level = s.parts[0].heading.level
	}
	if next := where(n.headingsIn(intro), func(h heading) bool { return h.level <= level }); len(next) > 0 {
		intro.end = next[0].start
	}
	after := n.contentEnd(intro) // where a part that is not there yet goes
	for _, name := range partNames() {
		lines, seen := parts[name], false
		for _, p := range s.parts {
			if p.name != name {
				continue
			}
			ours := n.ours(p, drift, remarks)
			switch {
			case lines != nil && !seen:
				edits = append(edits, n.replace(p, ours, lines)...)
			case len(ours) > 0 && (holdsRows(name) || name == incomplete):
				edits = append(edits, n.drop(p, ours)...)
			}
			after, seen, level = n.listEnd(p, ours), true, p.heading.level
		}
		if !seen && lines != nil {
			edits = append(edits, n.insert(after, parts.withHeading(name, level)))
		}
	}
	return edits
}
