package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/group"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Why is how one dependency comes to be in a module's build list, on each side.
type Why struct {
	Drift    *moddiff.Drift // of the module that has the dependency; explained
	Module   string         // the dependency, by the path that go.mod files ask for; or "go" or "toolchain", for that line
	From, To Selection
}

// A Selection is a dependency in one build list. It is zero if the list lacks it.
type Selection struct {
	moddiff.Module
	Chain []module.Version  // as [moddiff.BuildList.Chain] returns it
	Usage moddiff.ModuleUse // if the report has Imports

	RequiredBy []module.Version // as [moddiff.BuildList.RequiredBy] returns it; for "go", the modules that need that Go
}

// WhyText writes r.Why for a person at a terminal.
func WhyText(w io.Writer, r *Report, opts Options) error {
	g := table{grid: grid{opts: opts}}
	for i, why := range r.Why {
		if i > 0 {
			g.line("")
		}
		for _, line := range why.headline(r) {
			g.paragraph("", bold, line)
		}
		for _, c := range why.causes() {
			g.paragraph("", plain, "Cause: "+text.Line(c.Title))
		}
		for _, side := range why.sides(r) {
			g.line("")
			g.line(text.Line("At " + side.revision + ":"))
			for _, link := range side.links {
				g.paragraph("  ", plain, text.Line(link))
			}
			if len(side.requiredBy) > 0 {
				g.line("  " + side.askedFor)
			}
			for _, m := range side.requiredBy {
				g.paragraph("    ", plain, text.Line(m))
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
	for _, d := range r.whyDrifts() {
		g.vulns(d.Vulns, r.Scope)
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
			m.line("  - Cause: ", text.Code(c.Title))
		}
		for _, side := range why.sides(r) {
			m.line("  - At ", text.Code(side.revision), ":")
			for _, link := range side.links {
				m.line("    - ", text.Code(link))
			}
			if len(side.requiredBy) > 0 {
				m.line("    - ", side.askedFor, " ", strings.Join(each(side.requiredBy, text.Code), ", "))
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
	for _, d := range r.whyDrifts() {
		m.heading(cmp.Or(opts.HeaderLevel, 2)+1, "Vulnerabilities")
		m.vulns(d, r.Scope)
	}
	if !r.Complete() {
		m.line("\n_", incompleteNotice, "_")
	}
	_, err := m.WriteTo(w)
	return err
}

// whyDrifts returns the modules whose vulnerabilities belong to the answer.
func (r *Report) whyDrifts() []*moddiff.Drift {
	if !r.VulnsChecked {
		return nil
	}
	return slices.Compact(each(r.Why, func(why Why) *moddiff.Drift { return why.Drift }))
}

func (why Why) isGo() bool { return why.Module == "go" || why.Module == "toolchain" }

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
	switch from, to := cmp.Or(why.From.Version, "none"), cmp.Or(why.To.Version, "none"); {
	case len(lines) > 0:
		return lines
	case why.isGo() && from == to:
		return []string{text.Line(fmt.Sprintf("The %s line did not change: %s%s", why.Module, to, in))}
	case why.isGo():
		return []string{text.Line(fmt.Sprintf("%s: %s → %s%s", why.Module, from, to, in))}
	case why.From.Replace.Path != "" && why.From.Replace.Version == "", why.To.Replace.Path != "" && why.To.Replace.Version == "":
		return []string{why.Module + " has no row: it is replaced by a directory" + in}
	case why.From.Version == "" || why.To.Version == "":
		return []string{why.Module + " has no row: the same code is built under another requirement" + in}
	case why.To.Replace.Path != "":
		return []string{fmt.Sprintf("%s did not change: %s %s is built%s", why.Module, why.To.Replace.Path, text.Version(why.To.Replace.Version), in)}
	}
	return []string{fmt.Sprintf("%s did not change: %s%s", why.Module, text.Version(why.To.Version), in)}
}

func (why Why) causes() []group.Cause {
	return group.Causes(slices.DeleteFunc(slices.Clone(why.Drift.Causes), func(c *moddiff.Cause) bool {
		return !slices.ContainsFunc(c.Rows, func(row *moddiff.Row) bool { return row.Concerns(why.Module) })
	}))
}

func (why Why) commits() []moddiff.Commit {
	commits := map[string][]moddiff.Commit{"go": why.Drift.GoCommits, "toolchain": why.Drift.ToolchainCommits}[why.Module]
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
	revision   string
	links      []string
	askedFor   string // introduces requiredBy
	requiredBy []string
	usage      *moddiff.ModuleUse // nil without imports, or where the list lacks the dependency
}

func (why Why) sides(r *Report) []whySide {
	return []whySide{why.side(r, r.From.Name, why.From), why.side(r, r.To.Name, why.To)}
}

func (why Why) side(r *Report, revision string, s Selection) whySide {
	side := whySide{revision: revision, askedFor: "Asked for by these requirements of go.mod:"}
	side.requiredBy = each(s.RequiredBy, func(m module.Version) string { return m.Path + " " + m.Version })
	switch {
	case why.isGo():
		line := why.Module + " " + cmp.Or(s.Version, "is not set")
		if why.Module == "go" && s.Version != "" && len(s.RequiredBy) == 0 && r.Scope == moddiff.ScopeAll && r.Complete() {
			line += ", which no dependency asks for"
		}
		side.links, side.askedFor = []string{line}, "Asked for by:"
	case s.Version == "" && r.Scope == moddiff.ScopeBuilt:
		side.links = []string{"not built"}
	case s.Version == "":
		side.links = []string{"not in the build list"}
	default:
		side.links = []string{why.Drift.Path}
		for _, m := range s.Chain {
			if m != (module.Version{Path: s.Path, Version: s.Version}) {
				side.links = append(side.links, "→ "+m.Path+" "+m.Version)
			}
		}
		side.links = append(side.links, "→ "+s.String())
		if r.Imports {
			side.usage = &s.Usage
		}
	}
	return side
}
