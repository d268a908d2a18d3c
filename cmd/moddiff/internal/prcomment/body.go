// Package prcomment renders a report as the comment on a pull request.
//
// The comment names no commit and no line number, so it stays the same, and
// is not updated, for as long as the drift does.
package prcomment

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Options say how to render a comment.
type Options struct {
	Marker string // the first line
	Key    string // which of several comments this is; "" for the only one
	Limit  int    // in bytes; at least 4096
	Links  report.Options
}

// HasNews reports whether the range is worth a new comment. Most findings alone are
// not, since they may be about something that the base has too.
func HasNews(r *report.Report) bool {
	return !r.Complete() || slices.ContainsFunc(r.Drifts(), (*moddiff.Drift).HasNews) || slices.ContainsFunc(checklist(r).Findings, aboutFiles)
}

// Body returns the comment. If it would be over the limit, upstream notes and diffs get
// shorter, the folded rows lose their links, and then lines are left out, the folded ones first.
func Body(r *report.Report, opts Options) string {
	note := ""
	for _, size := range foldSizes {
		if c := compose(r, opts, opts.Links, size); len(c.render(c.lines, note)) <= opts.Limit {
			return c.render(c.lines, note)
		}
		if note = shortened; !r.Inspected {
			break
		}
	}
	c := compose(r, opts, report.Options{}, 0)
	tooLong := func(n int) bool { return len(c.render(n, c.leftOut(n))) > opts.Limit }
	n := c.lines
	if tooLong(n) {
		n = sort.Search(n, func(n int) bool { return tooLong(n + 1) })
	}
	return c.render(n, c.leftOut(n))
}

// A comment holds all the parts, before they are cut to the size limit.
type comment struct {
	head, foot string
	lists      []*list
	lines      int
	inspected  bool
}

// A list is a run of lines of which a comment may show only the first.
type list struct {
	section     string // the heading above it, shared with its neighbours
	open, close string
	noun        string // what a line is
	folded      bool
	lines       []string
	ranks       []int // for each line, how many of the comment's lines matter more
}

func compose(r *report.Report, opts Options, foldedLinks report.Options, foldSize int) *comment {
	c := &comment{head: opts.Marker + "\n" + opening(r) + totals(r, opts.Key) + "\n", foot: footer(r), inspected: r.Inspected}
	c.lists = append(c.lists, gaps(r), findings(r), unlisted(r))
	for _, d := range r.Modules {
		lists := []*list{vulns(d, checklist(r).Findings)}
		if r.Inspected {
			lists = append(lists, inspectedLists(d, opts.Links, foldedLinks, foldSize)...)
		} else {
			lists = append(append(lists, direct(d, opts.Links)), folds(d, foldedLinks)...)
		}
		if len(r.Modules) > 1 || d.Dir != "." && d.Dir != "" {
			for _, l := range lists {
				l.section = "\n#### " + code(d.Path) + "\n"
			}
		}
		c.lists = append(c.lists, lists...)
	}
	for _, d := range r.Workspaces {
		rows := &list{noun: nounRow, open: "**Only in the workspace**\n\n" + tableHead, lines: tableRows(d.Rows(), nil, opts.Links)}
		for _, l := range []*list{vulns(d, checklist(r).Findings), rows} {
			l.section = "\n#### " + code(path.Join(d.Dir, "go.work")) + "\n"
			c.lists = append(c.lists, l)
		}
	}
	// The lists take turns, so that a long one does not crowd out the others.
	for _, folded := range []bool{false, true} {
		waiting := slices.DeleteFunc(slices.Clone(c.lists), func(l *list) bool { return l.folded != folded })
		for len(waiting) > 0 {
			waiting = slices.DeleteFunc(waiting, func(l *list) bool { return len(l.ranks) == len(l.lines) })
			for _, l := range waiting {
				l.ranks = append(l.ranks, c.lines)
				c.lines++
			}
		}
	}
	return c
}

// shown returns how many of the list's lines are among a comment's first n.
func (l *list) shown(n int) int { return sort.SearchInts(l.ranks, n) }

// render returns the comment with the n lines that matter most.
func (c *comment) render(n int, note string) string {
	var b strings.Builder
	b.WriteString(c.head)
	section := ""
	for _, l := range c.lists {
		shown := l.shown(n)
		if shown == 0 {
			continue
		}
		if l.section != section {
			section = l.section
			b.WriteString(section)
		}
		b.WriteString("\n" + l.open)
		for _, line := range l.lines[:shown] {
			b.WriteString(line + "\n")
		}
		if rest := len(l.lines) - shown; rest > 0 {
			fmt.Fprintf(&b, "\n_… and %s._\n", text.Count(rest, "more "+l.noun))
		}
		b.WriteString(l.close)
	}
	return b.String() + note + c.foot
}

// leftOut says what a comment of n lines lacks.
func (c *comment) leftOut(n int) string {
	counts := map[string]int{}
	var parts []string
	for _, l := range c.lists {
		counts[l.noun] += len(l.lines) - l.shown(n)
	}
	for _, noun := range []string{nounGap, nounFinding, nounVuln, nounRow} {
		if counts[noun] > 0 {
			parts = append(parts, text.Count(counts[noun], noun))
		}
	}
	if slices.ContainsFunc(c.lists, func(l *list) bool { return l.folded && l.shown(n) > 0 }) {
		parts = append(parts, "the links of the folded rows")
	}
	command := "`moddiff --explain`"
	if c.inspected {
		parts, command = append(parts, "the upstream notes and diffs"), "`moddiff --inspect`"
	}
	return "\n**Left out to fit the size limit of a comment:** " + strings.Join(parts, " and ") +
		". To see everything, run " + command + " and `moddiff check` on the range `BASE...HEAD`.\n"
}

// totals returns the comment's first visible line.
func totals(r *report.Report, key string) string {
	title := "**Dependencies:** "
	if key != "" {
		title = "**Dependencies** (" + code(key) + "): "
	}
	var added, changed, removed int
	for _, d := range r.Drifts() {
		added, changed, removed = added+len(d.Added), changed+len(d.Changed), removed+len(d.Removed)
	}
	line := fmt.Sprintf("%s%d added, %d changed, %d removed", title, added, changed, removed)
	if r.Imports {
		line += "; " + report.UseTotals(r.Drifts()...)
	}
	if !HasNews(r) && !slices.ContainsFunc(r.Modules, func(d *moddiff.Drift) bool { return d.BuiltLeftOut > 0 }) {
		line = title + "no change. This pull request leaves them as they are."
	}
	levels := map[string]int{}
	for _, f := range checklist(r).Findings {
		levels[f.Level]++
	}
	for _, level := range []string{report.LevelError, report.LevelWarning} {
		if levels[level] > 0 {
			line += " · " + text.Count(levels[level], level)
		}
	}
	if !r.Complete() {
		line += " · **incomplete: rows may be missing or wrong**"
	}
	return line
}

func checklist(r *report.Report) *report.Checklist { return cmp.Or(r.Checklist, &report.Checklist{}) }

// footer says what was compared, and what was not checked.
func footer(r *report.Report) string {
	if !HasNews(r) {
		return ""
	}
	line := "moddiff compared " + map[moddiff.Scope]string{
		moddiff.ScopeAll: "the whole build list", moddiff.ScopeGoMod: "what `go.mod` requires", moddiff.ScopeDirect: "the direct requirements",
		moddiff.ScopeBuilt: "the modules that are built",
	}[cmp.Or(r.Scope, moddiff.ScopeAll)]
	if list := r.Checklist; list != nil {
		line += ", and ran its checks with the preset " + code(list.Preset)
	}
	line += "."
	if r.Inspected {
		line += " A capability is read from imports: it is a reason to look, and its absence is no proof of safety."
	}
	var rules []string
	for _, n := range checklist(r).NotChecked {
		if rule := code(n.Rule); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	if len(rules) > 0 {
		line += " Not checked, or only in part: " + strings.Join(rules, ", ") + "; the job's log says why."
	}
	return "\n<sub>" + line + "</sub>\n"
}
