package report

import (
	"fmt"
	"io"
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Why is how one dependency comes to be in a module's build list, on each side.
type Why struct {
	Drift    *moddiff.Drift // of the module that has the dependency; explained
	Module   string         // the dependency, by the path that go.mod files ask for
	From, To Selection
}

// A Selection is a dependency in one build list. It is zero if the list lacks it.
type Selection struct {
	moddiff.Module
	Chain []module.Version  // as [moddiff.BuildList.Chain] returns it
	Usage moddiff.ModuleUse // if the report has Imports
}

// WhyText writes r.Why for a person at a terminal.
func WhyText(w io.Writer, r *Report, opts Options) error {
	g := grid{opts: opts}
	for i, why := range r.Why {
		if i > 0 {
			g.line("")
		}
		for _, line := range why.headline(r) {
			g.paragraph("", bold, line)
		}
		for _, c := range why.causes() {
			g.paragraph("", plain, "Cause: "+text.Line(c.String()))
		}
		for _, side := range why.sides(r) {
			g.line("")
			g.line(text.Line("At " + side.revision + ":"))
			for _, link := range side.links {
				g.paragraph("  ", plain, text.Line(link))
			}
			if side.usage != nil {
				title, links := importLines(*side.usage, text.Name)
				g.paragraph("  ", plain, title)
				for _, link := range links {
					g.line("    " + text.Line(link))
				}
			}
		}
		if commits := why.commits(); len(commits) > 0 {
			g.line("")
			g.line("Moved by:")
			for _, c := range commits {
				g.paragraph("  ", plain, commitLine(c))
				if c.PullRequest > 0 && opts.PullRequestURL != nil {
					g.line("    " + opts.paint(faint, opts.PullRequestURL(c.PullRequest)))
				}
			}
		}
	}
	if !r.Complete() {
		g.line("")
		g.paragraph("", alarm, incompleteNotice)
	}
	return g.writeTo(w)
}

// WhyMarkdown writes r.Why as a nested list.
func WhyMarkdown(w io.Writer, r *Report, opts Options) error {
	m := markdown{opts: opts}
	for _, why := range r.Why {
		for _, line := range why.headline(r) {
			m.line("- ", line)
		}
		for _, c := range why.causes() {
			m.line("  - Cause: ", text.Code(c.String()))
		}
		for _, side := range why.sides(r) {
			m.line("  - At ", text.Code(side.revision), ":")
			for _, link := range side.links {
				m.line("    - ", text.Code(link))
			}
			if side.usage != nil {
				title, links := importLines(*side.usage, text.Code)
				m.line("    - ", title)
				for _, link := range links {
					m.line("      - ", text.Code(link))
				}
			}
		}
		for _, c := range why.commits() {
			m.line("  - Moved by ", m.commit(c))
		}
	}
	if !r.Complete() {
		m.line("\n_", incompleteNotice, "_")
	}
	_, err := m.WriteTo(w)
	return err
}

func (why Why) rows() []*moddiff.Row {
	return slices.DeleteFunc(why.Drift.Rows(), func(row *moddiff.Row) bool { return !row.Concerns(why.Module) })
}

func (why Why) headline(r *Report) []string {
	in := ""
	if len(r.Modules) > 1 {
		in = " in " + why.Drift.Path
	}
	var lines []string
	for _, row := range why.rows() {
		word, _ := changeOf(row)
		lines = append(lines, fmt.Sprintf("%s: %s (%s, %s)%s", row.Path, versions(row), word, row.Relation, in))
	}
	switch {
	case len(lines) > 0:
		return lines
	case why.From.Replace.Path != "" && why.From.Replace.Version == "", why.To.Replace.Path != "" && why.To.Replace.Version == "":
		return []string{why.Module + " has no row: it is replaced by a directory" + in}
	case why.From.Version == "" || why.To.Version == "":
		return []string{why.Module + " has no row: the same code is built under another requirement" + in}
	case why.To.Replace.Path != "":
		return []string{fmt.Sprintf("%s did not change: %s %s is built%s", why.Module, why.To.Replace.Path, text.Version(why.To.Replace.Version), in)}
	}
	return []string{fmt.Sprintf("%s did not change: %s%s", why.Module, text.Version(why.To.Version), in)}
}

func (why Why) causes() []*moddiff.Cause {
	return slices.DeleteFunc(slices.Clone(why.Drift.Causes), func(c *moddiff.Cause) bool {
		return !slices.ContainsFunc(c.Rows, func(row *moddiff.Row) bool { return row.Concerns(why.Module) })
	})
}

func (why Why) commits() []moddiff.Commit {
	var commits []moddiff.Commit
	for _, row := range why.rows() {
		for _, c := range row.Commits {
			if !slices.Contains(commits, c) {
				commits = append(commits, c)
			}
		}
	}
	return commits
}

type whySide struct {
	revision string
	links    []string
	usage    *moddiff.ModuleUse // nil without imports, or where the list lacks the dependency
}

func (why Why) sides(r *Report) []whySide {
	links := func(s Selection) []string {
		if s.Version == "" && r.Scope == moddiff.ScopeBuilt {
			return []string{"not built"}
		} else if s.Version == "" {
			return []string{"not in the build list"}
		}
		links := []string{why.Drift.Path}
		for _, m := range s.Chain {
			if m != (module.Version{Path: s.Path, Version: s.Version}) {
				links = append(links, "→ "+m.Path+" "+m.Version)
			}
		}
		return append(links, "→ "+s.String())
	}
	side := func(rev Revision, s Selection) whySide {
		if !r.Imports || s.Version == "" {
			return whySide{rev.Name, links(s), nil}
		}
		return whySide{rev.Name, links(s), &s.Usage}
	}
	return []whySide{side(r.From, why.From), side(r.To, why.To)}
}
