package changelog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Options say how to write a section. HeaderLevel is for a first one, and 0
// puts that a level below the release's heading.
type Options struct {
	report.Options
	KeepLinkStyle bool // of a section that is there, rather than use Links
	KeepFolds     bool // likewise, rather than use Fold

	// UpdateOnly are extras that the report has for the sections that have them. No other section gains them.
	UpdateOnly Extras
}

// Update returns the whole file with the report's sections in the notes. It
// removes only rows of those sections, and leaves one row for each module. Where
// it cannot be sure of both, its error names the line in doubt and the edit that settles it.
func (n *Notes) Update(e Evidence, opts Options) ([]byte, error) {
	modules := e.facts()
	sections, err := n.sections(modules)
	if err != nil {
		return nil, err
	}
	edits, err := n.edits(sections, modules, e.Report, opts)
	if err != nil {
		return nil, err
	}
	data := n.apply(edits)
	if len(edits) == 0 {
		return data, nil
	}
	if err := n.verify(data, sections, modules, e, opts); err != nil {
		return nil, err
	}
	return data, nil
}

// edits returns what has to change, which is nothing if the notes are up to date.
// sections has one for each module, which is nil if it is yet to be written.
func (n *Notes) edits(sections []*section, modules []*facts, r *report.Report, opts Options) ([]edit, error) {
	first := slices.IndexFunc(sections, func(s *section) bool { return s != nil })
	if first < 0 && n.unplaced != nil {
		return nil, text.Errorf("%s: cannot tell where the release's notes are: "+
			"no heading has its version, and %s begins an entry",
			n.place(n.unplaced.start), n.quote(n.unplaced.heading)).
			Advise("Add the version to the heading of its entry, or " + settleWithHeading)
	}
	if err := n.nameOnce(sections, modules); err != nil {
		return nil, err
	}
	var edits []edit
	var fresh []string
	for i, f := range modules {
		s := sections[i]
		if s == nil {
			level, err := n.newLevel(opts.HeaderLevel, sections)
			if err != nil {
				return nil, err
			}
			fresh = append(fresh, n.newSection(level, opts.UpdateOnly.hide(r), f.drift, opts.Options)...)
			continue
		}
		if err := n.refuseStale(s, r); err != nil {
			return nil, err
		}
		// A section among those of other modules has to say whose it is.
		if module, _ := sectionTitle(s.text); module == "" && len(modules) > 1 {
			edits = append(edits, n.retitle(s.heading, n.newTitle(f.drift, r)))
		}
		unwanted := opts.UpdateOnly.Without(n.extrasIn(s.parts))
		edits = append(edits, n.rewrite(s, unwanted.hide(r), f, opts)...)
	}
	if len(fresh) == 0 {
		return edits, nil
	}
	home := n.lineRange
	if first >= 0 {
		home = n.home(sections[first])
	}
	return append(edits, n.insert(n.contentEnd(home), fresh)), nil
}

// newSection returns the lines of a module's first section, after a blank one.
func (n *Notes) newSection(level int, r *report.Report, drift *moddiff.Drift, opts report.Options) []string {
	lines := []string{"", atx(level, n.newTitle(drift, r))}
	parts := render(r, drift, opts)
	for _, name := range parts.names {
		lines = append(lines, parts.titled(name, heading{level: min(level+1, 6)})...)
	}
	return lines
}

func (n *Notes) newLevel(asked int, siblings []*section) (int, error) {
	if asked != 0 && asked < n.level {
		return 0, text.Errorf("%s: a heading of level %d would end the notes, whose own heading has level %d",
			n.place(n.start-1), asked, n.level).
			Advise("Leave --header-level out, or give a higher number.")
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
