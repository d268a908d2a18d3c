package changelog

import (
	"cmp"
	"fmt"
	"maps"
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
	KeepFolds     bool // likewise, rather than use Fold
}

// Update returns the whole file with the report's sections in the notes. It
// removes only rows of those sections, and leaves one row for each module. Where
// it cannot be sure of both, its error names the line in doubt and the edit that settles it.
func (n *Notes) Update(e Evidence, opts Options) ([]byte, error) {
	modules := e.facts()
	sections, edits, err := n.edits(modules, e, opts)
	if err != nil {
		return nil, err
	}
	data := n.apply(edits)
	if len(edits) > 0 {
		err = n.verify(data, sections, modules, e, opts)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// edits returns what has to change, which is nothing if the notes are up to date.
func (n *Notes) edits(modules []*facts, e Evidence, opts Options) (sections []*section, edits []edit, err error) {
	if sections, err = n.sections(modules); err != nil {
		return nil, nil, err
	}
	r, first := e.Report, slices.IndexFunc(sections, func(s *section) bool { return s != nil })
	if first < 0 && n.unplaced != nil {
		return nil, nil, fmt.Errorf("%s: cannot tell where the release's notes are: no heading has its version, and %s begins an entry\n%s",
			n.place(n.unplaced.start), n.quote(n.unplaced.heading), "Add the version to the heading of its entry, or "+settleWithHeading)
	}
	if err := n.nameOnce(sections, modules); err != nil {
		return nil, nil, err
	}
	var fresh []string
	for i, f := range modules {
		s := sections[i]
		if s == nil {
			level, err := n.newLevel(opts.HeaderLevel, sections)
			if err != nil {
				return nil, nil, err
			}
			fresh = append(fresh, "", atx(level, n.newTitle(f.drift, r)))
			parts := render(r, f.drift, opts.Options)
			for _, name := range parts.names {
				fresh = append(fresh, parts.titled(name, heading{level: min(level+1, 6)})...)
			}
			continue
		}
		// A section among those of other modules has to say whose it is.
		if module, _ := sectionTitle(s.text); module == "" && len(modules) > 1 {
			edits = append(edits, n.retitle(s.heading, n.newTitle(f.drift, r)))
		}
		edits = append(edits, n.rewrite(s, r, f, opts)...)
	}
	if home := n.lineRange; len(fresh) > 0 {
		if first >= 0 {
			home = n.home(sections[first])
		}
		edits = append(edits, n.insert(n.contentEnd(home), fresh))
	}
	return sections, edits, nil
}

func (n *Notes) newLevel(asked int, siblings []*section) (int, error) {
	if asked != 0 && asked < n.level {
		return 0, fmt.Errorf("%s: a heading of level %d would end the notes, whose own heading has level %d\n%s",
			n.place(n.start-1), asked, n.level, "Leave --header-level out, or give a higher number.")
	}
	if i := slices.IndexFunc(siblings, func(s *section) bool { return s != nil && !s.isLabel() }); i >= 0 {
		return siblings[i].level, nil
	}
	return cmp.Or(asked, min(max(max(n.level, n.entryLevel)+1, 2), 6)), nil
}

func (n *Notes) newTitle(drift *moddiff.Drift, r *report.Report) string {
	named := len(r.Modules) > 1
	for _, h := range n.headingsIn(n.lineRange) {
		module, _ := sectionTitle(h.text)
		named = named || strings.Contains(module, ".")
	}
	if named {
		return "Dependencies of " + drift.Path
	}
	return "Dependencies"
}

// retitle keeps what stands around the word Dependencies.
func (d *document) retitle(h heading, title string) edit {
	_, isTitle := sectionTitle(h.text)
	if before, after, ok := strings.Cut(d.line(h.start).text, "Dependencies"); ok && isTitle && !h.isLabel() {
		return edit{lineRange{h.start, h.start + 1}, []string{before + title + after}}
	}
	if h.isLabel() {
		return edit{lineRange{h.end, h.end}, []string{"", atx(6, title)}}
	}
	return edit{h.lineRange, []string{atx(h.level, title)}}
}

func atx(level int, title string) string { return strings.Repeat("#", min(level, 6)) + " " + title }

// rendered is a section's parts as moddiff writes them.
type rendered struct {
	names []string
	lines map[string][]string
}

func render(r *report.Report, drift *moddiff.Drift, opts report.Options) rendered {
	parts := rendered{lines: map[string][]string{}}
	for _, p := range report.Parts(r, drift, opts) {
		parts.names = append(parts.names, p.Name)
		parts.lines[p.Name] = p.Lines
	}
	return parts
}

// titled returns a part with a title of the same sort as like.
func (r rendered) titled(name string, like heading) []string {
	lines := r.lines[name]
	switch like.level {
	case foldLevel:
		return slices.Concat([]string{"", "<details>", "<summary>" + name + "</summary>", ""}, lines, []string{"", "</details>"})
	case strongLevel:
		return append([]string{"", "**" + name + "**", ""}, lines...)
	case plainLevel:
		return append([]string{"", name + ":", ""}, lines...)
	}
	return append([]string{"", atx(like.level, name)}, lines...)
}

// rewrite brings an existing section up to date, part by part.
func (n *Notes) rewrite(s *section, r *report.Report, f *facts, opts Options) (edits []edit) {
	if opts.KeepLinkStyle {
		opts.Links = linkStyle(s.rows)
	}
	fold := opts.Fold
	opts.Fold, opts.Go = false, opts.Go || s.has(goLines)
	parts := render(r, f.drift, opts.Options)
	remarks := n.carryRemarks(slices.Concat(s.rows, s.goRows), parts)
	for _, p := range s.parts {
		_, isFolded := n.ownFold(p, n.ours(p, f, remarks, nil))
		fold = fold || isFolded && opts.KeepFolds
	}
	edits = slices.Collect(maps.Values(remarks.stranded))
	unlisted := n.unlisted(s, remarks)
	for _, run := range n.runs(unlisted) {
		edits = append(edits, n.remove(run))
	}

	after, like := n.firstPlace(s, unlisted) // where a part that is not there yet goes, and how it is titled
	for _, name := range partNames() {
		lines, seen := parts.lines[name], false
		for _, p := range s.parts {
			if p.name != name {
				continue
			}
			ours := n.ours(p, f, remarks, lines)
			if withFold, ok := n.ownFold(p, ours); ok {
				ours = withFold
			}
			switch {
			case lines != nil && !seen:
				edits = append(edits, n.recount(p, ours, lines)...)
				if fold && holdsRows(name) && !n.isInFold(lineRange{s.start, slices.Concat(ours, []int{p.heading.end})[0]}) {
					lines = folded(lines)
				}
				edits = append(edits, n.replace(p, ours, lines)...)
			case len(ours) > 0 && (holdsRows(name) || name == incomplete):
				edits = append(edits, n.drop(p, ours)...)
			}
			after, seen, like = n.foldEnd(lineRange{p.heading.start, n.listEnd(p, ours)}, p.end), true, p.heading
		}
		if !seen && lines != nil {
			if fold && holdsRows(name) && like.level != foldLevel && !n.isInFold(lineRange{s.start, after}) {
				parts.lines[name] = folded(lines)
			}
			edits = append(edits, n.insert(after, parts.titled(name, like)))
		}
	}
	return edits
}

// firstPlace returns where a section's first part goes, and a title of the sort that it should have.
func (n *Notes) firstPlace(s *section, unlisted []int) (int, heading) {
	like, intro := heading{level: min(s.level+1, 6)}, lineRange{s.end, s.stop}
	if s.isLabel() {
		like.level = strongLevel
	}
	if len(s.parts) > 0 {
		like, intro.end = s.parts[0].heading, s.parts[0].heading.start
	} else if len(unlisted) > 0 && len(s.rows) > 0 {
		return n.listEnd(part{heading: s.heading, end: s.stop}, unlisted), like
	}
	if next := where(n.headingsIn(intro), func(h heading) bool { return h.level <= like.level }); len(next) > 0 {
		intro.end = next[0].start
	}
	return n.contentEnd(intro), like
}
