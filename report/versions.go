package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Versions is a table of dependencies against build lists.
type Versions struct {
	Scope    moddiff.Scope
	Columns  []Column
	Modules  []ModuleVersions // sorted by path
	Same     int              // how many modules were left out for being the same in all columns
	Warnings []moddiff.Warning
}

// A Column is one module of one repository at one revision.
type Column struct {
	Revision
	Repository string // "" for the repository here
	Path, Dir  string // of the main module
	Go         string // its go line
	Failure    string // why its build list is incomplete, or ""; untrusted text
}

// ModuleVersions is one dependency's row of [Versions].
type ModuleVersions struct {
	Path string // as go.mod files ask for it

	// Versions has for each column the version that is built, "" if the module is
	// absent, or [UnknownVersion]. Under a replacement by a fork or a directory
	// it is "VERSION => REPLACEMENT", as `go list -m all` prints it.
	Versions []string
}

// UnknownVersion stands for a module that an incomplete build list lacks.
const UnknownVersion = "?"

// VersionsJSON writes one document. docs/report.schema.json describes it.
func VersionsJSON(w io.Writer, v *Versions, opts Options) error {
	return writeJSON(w, opts, jsonVersions{
		Schema: 1, Scope: v.Scope, Warnings: jsonWarnings(v.Warnings),
		Complete: !slices.ContainsFunc(v.Columns, func(c Column) bool { return c.Failure != "" }),
		Columns: each(v.Columns, func(c Column) jsonColumn {
			return jsonColumn{jsonRevision(c.Revision), c.Repository, c.Path, c.Dir, c.Go, c.Failure}
		}),
		Modules: each(v.Modules, func(m ModuleVersions) jsonModuleVersions { return jsonModuleVersions(m) }),
	})
}

type (
	jsonVersions struct {
		Schema   int                  `json:"schema"`
		Scope    moddiff.Scope        `json:"scope"`
		Complete bool                 `json:"complete"`
		Columns  []jsonColumn         `json:"columns"`
		Modules  []jsonModuleVersions `json:"modules"`
		Warnings []jsonWarning        `json:"warnings"`
	}
	jsonColumn struct {
		jsonRevision
		Repository string `json:"repository,omitempty"`
		Path       string `json:"path,omitempty"`
		Dir        string `json:"dir,omitempty"`
		Go         string `json:"go,omitempty"`
		Failure    string `json:"incomplete,omitempty"`
	}
	jsonModuleVersions struct {
		Path     string   `json:"path"`
		Versions []string `json:"versions"`
	}
)

// labels names each column by what sets it apart. ranges is whether they differ
// in their revisions alone, so that neighbours can be written FIRST..LAST.
func (v *Versions) labels() (labels []string, ranges bool) {
	varies := func(part func(Column) string) bool {
		return slices.ContainsFunc(v.Columns, func(c Column) bool { return part(c) != part(v.Columns[0]) })
	}
	repositories := varies(func(c Column) string { return c.Repository })
	revisions := varies(func(c Column) string { return c.Name })
	dirs := len(slices.Compact(each(v.Columns, func(c Column) [2]string { return [2]string{c.Repository, c.Name} }))) < len(v.Columns)
	return each(v.Columns, func(c Column) string {
		var parts []string
		if repositories {
			parts = append(parts, c.Repository)
		}
		if dirs {
			parts = append(parts, c.Dir)
		}
		if revisions || len(parts) == 0 {
			parts = append(parts, c.Name)
		}
		return strings.Join(parts, " ")
	}), !repositories && !dirs
}

// rows returns the modules as people read them, after the go line if that differs.
func (v *Versions) rows() []ModuleVersions {
	rows := v.Modules
	lines := each(v.Columns, func(c Column) string {
		if c.Path == "" {
			return UnknownVersion
		}
		return c.Go
	})
	if len(slices.Compact(slices.Clone(lines))) > 1 {
		rows = append([]ModuleVersions{{"go", lines}}, rows...)
	}
	return each(rows, func(m ModuleVersions) ModuleVersions {
		return ModuleVersions{m.Path, each(m.Versions, func(cell string) string {
			if _, replacement, ok := strings.Cut(cell, " => "); ok {
				return "=> " + replacement
			}
			return cmp.Or(text.Version(cell), "-")
		})}
	})
}

// places returns each distinct version of a row, with the columns that have it.
func (m ModuleVersions) places(labels []string, ranges bool) (versions []string, where map[string][]string) {
	where = map[string][]string{}
	for start, end := 0, 0; start < len(labels); start = end {
		version := m.Versions[start]
		for end++; ranges && end < len(labels) && m.Versions[end] == version; {
			end++
		}
		if where[version] == nil {
			versions = append(versions, version)
		}
		label := labels[start]
		if end-start > 1 {
			label += ".." + labels[end-1]
		}
		where[version] = append(where[version], label)
	}
	// Among many modules or repositories, most lack most dependencies.
	const absent, mostNamed = "-", 3
	if n := len(where[absent]); !ranges && n > mostNamed {
		versions = append(slices.DeleteFunc(versions, func(v string) bool { return v == absent }), absent)
		where[absent] = []string{fmt.Sprintf("the other %d", n)}
	}
	return versions, where
}

func (v *Versions) totals() string {
	s := fmt.Sprintf("%s in %s", text.Count(len(v.Modules), "module"), text.Count(len(v.Columns), "build list"))
	if v.Same > 0 {
		s += fmt.Sprintf("; %d more with one version in all", v.Same)
	}
	if slices.ContainsFunc(v.Columns, func(c Column) bool { return c.Failure != "" }) {
		s += ". Some are incomplete: " + UnknownVersion + " is unknown, and a version may be too low"
	}
	return s + "."
}

// VersionsTable writes modules down and columns across. If that is too wide, it
// lists below each module its versions, and the columns that have them.
func VersionsTable(w io.Writer, v *Versions, opts Options) error {
	const widest = 200 // if the terminal's width is unknown
	labels, ranges := v.labels()
	labels = each(labels, text.Line)
	rows := v.rows()
	widths := each(append([]string{"MODULE"}, labels...), func(s string) int { return len(s) })
	for _, m := range rows {
		widths[0] = max(widths[0], len(m.Path))
		for i, cell := range m.Versions {
			m.Versions[i] = text.Line(cell)
			widths[i+1] = max(widths[i+1], len(cell))
		}
	}
	total := -gap
	for _, width := range widths {
		total += width + gap
	}

	opts.Width = cmp.Or(opts.Width, widest)
	g := grid{opts: opts}
	if total <= opts.Width && len(rows) > 0 {
		g.header(append([]string{"MODULE"}, labels...)...)
	}
	for _, m := range rows {
		if total <= opts.Width {
			g.row(append([]string{m.Path}, m.Versions...)...)
			continue
		}
		g.line(opts.paint(bold, m.Path))
		versions, where := m.places(labels, ranges)
		width := len(slices.MaxFunc(versions, func(a, b string) int { return len(a) - len(b) }))
		for _, version := range versions {
			for _, line := range wrap(strings.Join(where[version], ", "), max(opts.Width-width-2*gap, 20)) {
				g.line(fmt.Sprintf("  %-*s  %s", width, version, line))
				version = ""
			}
		}
	}
	if len(rows) > 0 {
		g.line("")
	}
	g.paragraph("", faint, v.totals())
	return g.writeTo(w)
}

// VersionsMarkdown writes modules down and columns across. With more columns
// than a page shows, it has a row for each version of a module instead.
func VersionsMarkdown(w io.Writer, v *Versions, opts Options) error {
	const mostColumns = 12
	m := markdown{opts: opts}
	m.heading(cmp.Or(opts.HeaderLevel, 2), "Versions")
	m.line()
	labels, ranges := v.labels()
	labels = each(labels, markdownName)
	rows := v.rows()
	switch {
	case len(rows) == 0:
	case len(labels) <= mostColumns:
		m.tableHeader(append([]string{"Module"}, labels...)...)
		for _, row := range rows {
			m.tableRow(append([]string{row.Path}, each(row.Versions, markdownName)...)...)
		}
	default:
		m.tableHeader("Module", "Version", "In")
		for _, row := range rows {
			versions, where := row.places(labels, ranges)
			for _, version := range versions {
				m.tableRow(row.Path, markdownName(version), strings.Join(where[version], ", "))
			}
		}
	}
	if len(rows) > 0 {
		m.line()
	}
	m.line("_", v.totals(), "_")
	_, err := m.WriteTo(w)
	return err
}
