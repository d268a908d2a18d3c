package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/group"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

const (
	nothingChanged   = "_Nothing has changed._"
	incompleteNotice = "This report is incomplete: rows may be missing or wrong."
)

// Markdown writes the "Dependencies" section of Kubernetes-style release
// notes: one section for each module. Warnings are not part of it.
func Markdown(w io.Writer, r *Report, opts Options) error {
	m := markdown{opts: opts}
	m.report(r, cmp.Or(opts.HeaderLevel, 2))
	_, err := m.WriteTo(w)
	return err
}

type markdown struct {
	bytes.Buffer
	opts Options
}

func (m *markdown) line(parts ...string) {
	for _, part := range parts {
		m.WriteString(part)
	}
	m.WriteByte('\n')
}

func (m *markdown) heading(level int, title string) {
	if m.Len() > 0 {
		m.line()
	}
	m.line(strings.Repeat("#", min(level, 6)), " ", title)
}

func (m *markdown) report(r *Report, level int) {
	if r.Failure != "" {
		m.heading(level, "Dependencies")
		m.heading(level+1, PartIncomplete)
		m.line("_", incompleteNotice, "_")
		m.line("- ", text.Code(firstLine(r.Failure)))
	}
	for _, d := range r.Modules {
		title := "Dependencies"
		if len(r.Modules) > 1 {
			title += " of " + d.Path
		}
		m.heading(level, title)
		m.parts(r, d, func(name string, write func()) {
			m.heading(level+1, name)
			write()
		})
	}
}

// parts calls part for each part of d's section, in order, with the function that writes its body.
func (m *markdown) parts(r *Report, d *moddiff.Drift, part func(name string, write func())) {
	for _, list := range m.opts.lists(d.Rows()) {
		part(string(list.name), func() { m.rows(list.rows) })
	}
	if m.opts.Go {
		part(PartGo, func() { m.goLines(d) })
	}
	if r.Imports || r.Inspected {
		part(PartWhatIsBuilt, func() {
			m.uses(d.Rows())
			if r.Inspected {
				m.inside(d)
			}
		})
	}
	if r.Explained {
		part(PartCauses, func() { m.causes(d.Causes) })
	}
	if r.VulnsChecked {
		part(PartVulnerabilities, func() { m.vulns(d, r.Scope) })
	}
	if !d.Complete() {
		part(PartIncomplete, func() { m.unavailable(d) })
	}
}

func (m *markdown) unavailable(d *moddiff.Drift) {
	m.line("_", incompleteNotice, "_")
	for _, missing := range d.Missing {
		m.line("- ", text.Code(firstLine(missing.Error())))
	}
	for _, missing := range d.MissingCode {
		m.line("- ", text.Code(firstLine(missing.Message)))
	}
}

func (m *markdown) goLines(d *moddiff.Drift) {
	if d.Go.From == d.Go.To && d.Toolchain.From == d.Toolchain.To {
		m.line(nothingChanged)
	}
	for i, c := range []moddiff.Change{d.Go, d.Toolchain} {
		if c.From != c.To {
			m.line("- ", []string{"go", "toolchain"}[i], ": ", markdownName(cmp.Or(c.From, "none")), " → ", markdownName(cmp.Or(c.To, "none")))
		}
	}
}

func (m *markdown) rows(rows []*moddiff.Row) {
	if len(rows) == 0 {
		m.line(nothingChanged)
	} else if m.opts.Fold {
		m.line("<details>\n<summary>", text.Count(len(rows), "module"), "</summary>\n")
		defer m.line("\n</details>")
	}
	for _, row := range rows {
		if link := Link(row, m.opts); link != "" {
			m.line("- ", row.Path, ": [", versions(row), "](", link, ")")
		} else {
			m.line("- ", row.Path, ": ", versions(row))
		}
	}
}

func versions(row *moddiff.Row) string {
	return text.Versions(row.From.Version, row.To.Version)
}

func (m *markdown) causes(causes []*moddiff.Cause) {
	if len(causes) == 0 {
		m.line(nothingChanged)
	}
	for _, c := range group.Causes(causes) {
		m.cause("", c)
	}
}

func (m *markdown) cause(indent string, c group.Cause) {
	title := c.Title
	if c.Kind == moddiff.CauseReplace || c.Kind == moddiff.CauseDirectory {
		title = text.Code(title) // unlike a module's path, a directory's can hold anything
	}
	m.line(indent, "- ", title, " (", text.Count(c.Size(), "row"), ")")
	for _, commit := range c.Commits {
		m.line(indent, "  - By ", m.commit(commit))
	}
	for _, list := range m.opts.lists(c.Rows) {
		if paths := each(list.rows, func(row *moddiff.Row) string { return row.Path }); len(paths) > 0 {
			m.line(indent, "  - ", string(list.name), ": ", strings.Join(slices.Compact(paths), ", "))
		}
	}
	for _, forced := range c.Forced {
		m.cause(indent+"  ", forced)
	}
}

func (m *markdown) commit(c moddiff.Commit) string {
	s := strings.TrimSpace(text.Hash(c.ID) + " " + text.Code(c.Subject))
	switch {
	case c.PullRequest == 0:
		return s
	case m.opts.PullRequestURL == nil:
		return fmt.Sprintf("%s (#%d)", s, c.PullRequest)
	}
	return fmt.Sprintf("%s ([#%d](%s))", s, c.PullRequest, m.opts.PullRequestURL(c.PullRequest))
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}
