package changelog

import (
	"maps"
	"slices"

	"github.com/moddiff/moddiff/report"
)

// rewrite brings an existing section up to date, part by part.
func (n *Notes) rewrite(s *section, r *report.Report, f *facts, opts Options) []edit {
	style := opts.Options
	style.Fold = false // a rewriter folds each list itself, unless it is in a fold already
	style.Go = opts.Go || s.has(goLines)
	if opts.KeepLinkStyle {
		style.Links = linkStyle(s.rows)
	}
	w := rewriter{Notes: n, section: s, facts: f, fresh: render(r, f.drift, style)}
	w.remarks = n.carryRemarks(slices.Concat(s.rows, s.goRows), w.fresh)
	w.fold = opts.Fold || opts.KeepFolds && w.hasOwnFold()

	w.changes = slices.Collect(maps.Values(w.remarks.stranded))
	unlisted := n.unlisted(s, w.remarks)
	for _, run := range n.runs(unlisted) {
		w.changes = append(w.changes, n.remove(run))
	}
	w.after, w.like = n.firstPlace(s, unlisted)
	for _, name := range partNames() {
		w.writePart(name)
	}
	return w.changes
}

// A rewriter collects the edits of one section.
type rewriter struct {
	*Notes
	section *section
	facts   *facts
	fresh   rendered
	remarks remarks
	fold    bool // put the lists in folds

	after   int     // where a part that is not there yet goes
	like    heading // and how it is titled
	changes []edit
}

func (w *rewriter) hasOwnFold() bool {
	return slices.ContainsFunc(w.section.parts, func(p part) bool {
		_, isFolded := w.ownFold(p, w.ours(p, w.facts, w.remarks, nil))
		return isFolded
	})
}

// writePart puts the fresh lines into the first part of that name, or into a new one. It takes our lines out of any other.
func (w *rewriter) writePart(name string) {
	lines := w.fresh.lines[name]
	existing := where(w.section.parts, func(p part) bool { return p.name == name })
	if len(existing) == 0 && lines != nil {
		w.addPart(name)
	}
	for i, p := range existing {
		ours := w.ours(p, w.facts, w.remarks, lines)
		if withFold, ok := w.ownFold(p, ours); ok {
			ours = withFold
		}
		switch {
		case i == 0 && lines != nil:
			w.replacePart(p, ours, lines)
		case len(ours) > 0 && (lines != nil || holdsRows(name) || name == incomplete):
			w.changes = append(w.changes, w.drop(p, ours)...)
		}
		w.after = w.foldEnd(lineRange{p.heading.start, w.listEnd(p, ours)}, p.end)
		w.like = p.heading
	}
}

func (w *rewriter) addPart(name string) {
	if w.like.level != foldLevel && w.needsFold(name, w.after) {
		w.fresh.lines[name] = folded(w.fresh.lines[name])
	}
	w.changes = append(w.changes, w.insert(w.after, w.fresh.titled(name, w.like)))
}

func (w *rewriter) replacePart(p part, ours []int, lines []string) {
	w.changes = append(w.changes, w.recount(p, ours, lines)...)
	start := p.heading.end
	if len(ours) > 0 {
		start = ours[0]
	}
	if w.needsFold(p.name, start) {
		lines = folded(lines)
	}
	w.changes = append(w.changes, w.replace(p, ours, lines)...)
}

// needsFold reports whether the part of that name is to get a fold of its own, if its lines begin at start.
func (w *rewriter) needsFold(name string, start int) bool {
	return w.fold && holdsRows(name) && !w.isInFold(lineRange{w.section.start, start})
}

// firstPlace returns where a section's first part goes, and a title of the sort that it should have.
func (n *Notes) firstPlace(s *section, unlisted []int) (int, heading) {
	like := heading{level: min(s.level+1, 6)}
	intro := lineRange{s.end, s.stop}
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
