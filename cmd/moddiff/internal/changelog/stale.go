package changelog

import (
	"slices"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A Statement is one thing that a part says beyond the rows, such as "Fixed: GO-2024-0001 in example.com/lib".
type Statement struct {
	Part   string
	Text   string
	Module string // that it is about, or ""
	Line   int    // counted from 1; that of the part's title, if the part lacks the statement
}

// checkParts holds the parts that moddiff wrote in s against those of r. It skips one that r lacks.
// If filtered is set, the notes have rows that r was not to cover, so their counts prove nothing.
func (n *Notes) checkParts(v *Verdict, s *section, r *report.Report, f *facts, asked filter, filtered bool) {
	written := n.extrasIn(s.parts)
	due := sync.OnceValue(func() map[string][]string { // most sections have only rows, and need none
		return render(ExtrasOf(r).Without(written).hide(r), f.drift, report.Options{}).lines
	})
	for _, p := range s.parts {
		if holdsRows(p.name) || p.name == goLines {
			continue
		}
		ours := n.generated(p, nil)
		switch {
		case len(ours) == 0:
		case p.name == incomplete:
			first := n.line(ours[0]).text
			if f.drift.Complete() && isNotice(first) {
				notice := Statement{Part: p.name, Text: visibleItem(first), Line: ours[0] + 1}
				v.ExtraStatements = append(v.ExtraStatements, notice)
			}
		case due()[p.name] == nil:
		case p.name == whatIsBuilt && written.Inspect && !r.Inspected:
		case p.name == vulnerabilities || !filtered:
			n.checkPart(v, p, ours, due()[p.name], f.drift, asked)
		}
	}
}

func (n *Notes) checkPart(v *Verdict, p part, ours []int, dueLines []string, drift *moddiff.Drift, asked filter) {
	var due []Statement
	reader := statementReader{part: p.name}
	for _, text := range dueLines {
		due = append(due, reader.read(text, p.heading.start)...)
	}
	isDue := map[string]bool{}
	for _, s := range due {
		isDue[s.Text] = true
	}

	isWritten := map[string]bool{}
	reader = statementReader{part: p.name}
	for _, i := range ours {
		text := n.line(i).text
		if p.name == causes && namesFalseCause(text, drift) {
			v.ExtraStatements = append(v.ExtraStatements, Statement{Part: p.name, Text: visibleItem(text), Line: i + 1})
		}
		for _, s := range reader.read(text, i) {
			if p.name == whatIsBuilt && !isDue[s.Text] {
				s.Text = inTodaysWords(s.Text, due)
			}
			isWritten[s.Text] = true
			if !isDue[s.Text] && asked.covers(s.Module) {
				v.ExtraStatements = append(v.ExtraStatements, s)
			}
		}
	}
	for _, s := range due {
		if !isWritten[s.Text] {
			v.MissingStatements = append(v.MissingStatements, s)
		}
	}
}

// A statementReader reads the lines of one part, in order. It leaves out what changes while the
// range stays the same: links, an advisory's summary, and commits with the grouping that follows them.
type statementReader struct {
	part  string
	group string // the title of the latest item that is not nested, such as "Only in tests"
}

func (r *statementReader) read(text string, line int) []Statement {
	if _, bulleted := cutBullet(text); !bulleted {
		return nil
	}
	statement := func(text, module string) Statement {
		return Statement{Part: r.part, Text: text, Module: module, Line: line + 1}
	}
	item := visibleItem(text)
	title, rest, _ := strings.Cut(item, ": ")
	switch {
	case r.part == vulnerabilities:
		v, ok := parseVulnItem(itemText(text))
		if !ok {
			return nil
		}
		return []Statement{statement(strings.TrimSuffix(v.status+": "+v.id+" in "+v.module, " in "), v.module)}
	case r.part == causes && holdsRows(title):
		var all []Statement
		for path := range strings.SplitSeq(rest, ", ") {
			all = append(all, statement(title+": "+path, path))
		}
		return all
	case r.part == causes:
		return nil
	case isGeneratedItem(r.part, itemText(text)):
		r.group = title
		return []Statement{statement(item, "")}
	}
	return []Statement{statement(r.group+": "+item, "")}
}

func visibleItem(line string) string { return strings.Trim(visible(itemText(line)), "_") }

// namesFalseCause reports whether an item of the part Causes names a move of a requirement that the drift lacks.
func namesFalseCause(text string, drift *moddiff.Drift) bool {
	r, ok := parseRow(text)
	if !ok || len(r.versions) != 2 || !strings.Contains(r.path, ".") {
		return false
	}
	return !slices.ContainsFunc(drift.Causes, func(c *moddiff.Cause) bool {
		return c.Module == r.path && spells(r.versions[0], c.From) && spells(r.versions[1], c.To)
	})
}
