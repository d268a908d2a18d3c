package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
)

// VersionsTable writes modules down and columns across. If that is too wide, it
// lists below each module its versions, and the columns that have them.
func VersionsTable(w io.Writer, v *Versions, opts Options) error {
	const widest = 200 // if the terminal's width is unknown
	opts.Width = cmp.Or(opts.Width, widest)
	return opts.terminal().Write(w, v.view(opts)...)
}

// view has, in markdown, a row for each version of a module if there are more columns than a page shows.
func (v *Versions) view(opts Options) []doc.Block {
	heading := doc.Heading{Level: cmp.Or(opts.HeaderLevel, 2), Text: span.Words("Versions")}
	return []doc.Block{
		doc.ByFormat{Markdown: []doc.Block{heading}},
		v.table(),
		doc.Paragraph{Text: v.totals().Aside()},
	}
}

func (v *Versions) table() doc.Block {
	const mostColumns = 12 // that a page of markdown shows
	rows := v.rows()
	if len(rows) == 0 {
		return nil
	}
	labels := v.labels()
	across := doc.Table{Columns: []doc.Column{{Title: span.Words("Module")}}}
	for _, label := range labels.names {
		across.Columns = append(across.Columns, doc.Column{Title: label})
	}
	var list doc.List
	down := doc.Table{
		Columns: []doc.Column{{Title: span.Words("Module")}, {Title: span.Words("Version")}, {Title: span.Words("In")}},
	}
	for _, row := range rows {
		across.Rows = append(across.Rows, doc.NewRow(append([]span.Text{row.path}, row.versions...)...))
		places := doc.Table{Columns: []doc.Column{{}, {Fit: doc.Wrap}}, NoHeader: true}
		for _, p := range labels.places(row.versions) {
			in := span.Join(", ", p.labels...)
			places.Rows = append(places.Rows, doc.NewRow(p.version, in))
			down.Rows = append(down.Rows, doc.NewRow(row.path, p.version, in))
		}
		list = append(list, doc.Item{Text: row.path.Tone(span.Title), Blocks: []doc.Block{places}})
	}
	across.Narrow = []doc.Block{list}
	if len(labels.names) > mostColumns {
		return doc.ByFormat{Terminal: []doc.Block{across}, Markdown: []doc.Block{down}}
	}
	return across
}

// A versionsRow is a [ModuleVersions] as people read it.
type versionsRow struct {
	path     span.Text
	versions []span.Text
}

// rows returns the modules, after the go line if that differs.
func (v *Versions) rows() []versionsRow {
	modules := v.Modules
	goLines := each(v.Columns, func(c Column) string {
		if c.Path == "" {
			return UnknownVersion
		}
		return c.Go
	})
	if varies(goLines) {
		modules = append([]ModuleVersions{{Path: "go", Versions: goLines}}, modules...)
	}
	return each(modules, ModuleVersions.row)
}

func (m ModuleVersions) row() versionsRow {
	row := versionsRow{path: span.Path(m.Path)}
	for column, version := range m.Versions {
		cell := cmp.Or(versionText(version), absentVersion())
		if replacement, ok := m.Replacements[column]; ok {
			cell = span.Code("=> " + replacement)
		}
		row.versions = append(row.versions, cell)
	}
	return row
}

func absentVersion() span.Text { return span.Words("-") }

func varies(values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return value != values[0] })
}

// columnLabels name each column by what sets it apart.
type columnLabels struct {
	names  []span.Text
	ranges bool // the columns differ in their revisions alone, so that neighbours can be written FIRST..LAST
}

func (v *Versions) labels() columnLabels {
	repositories := varies(each(v.Columns, func(c Column) string { return c.Repository }))
	revisions := varies(each(v.Columns, func(c Column) string { return c.Name }))
	trees := each(v.Columns, func(c Column) [2]string { return [2]string{c.Repository, c.Name} })
	dirs := len(slices.Compact(trees)) < len(v.Columns)

	labels := columnLabels{ranges: !repositories && !dirs}
	for _, c := range v.Columns {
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
		labels.names = append(labels.names, span.Name(strings.Join(parts, " ")))
	}
	return labels
}

// A versionPlaces is a version of a module, with the columns that have it.
type versionPlaces struct {
	version span.Text
	labels  []span.Text
}

// places returns each distinct version of a row.
func (l columnLabels) places(versions []span.Text) []versionPlaces {
	var places []versionPlaces
	find := func(version span.Text) int {
		return slices.IndexFunc(places, func(p versionPlaces) bool { return p.version == version })
	}
	for first := 0; first < len(versions); {
		last := first
		for l.ranges && last+1 < len(versions) && versions[last+1] == versions[first] {
			last++
		}
		label := l.names[first]
		if last > first {
			label = span.Format("%s..%s", label, l.names[last])
		}
		i := find(versions[first])
		if i < 0 {
			i = len(places)
			places = append(places, versionPlaces{version: versions[first]})
		}
		places[i].labels = append(places[i].labels, label)
		first = last + 1
	}

	// Among many modules or repositories, most lack most dependencies.
	const mostNamed = 3
	absent := find(absentVersion())
	if l.ranges || absent < 0 || len(places[absent].labels) <= mostNamed {
		return places
	}
	others := span.Format("the other %s", span.Int(len(places[absent].labels)))
	return append(slices.Delete(places, absent, absent+1), versionPlaces{absentVersion(), []span.Text{others}})
}

func (v *Versions) totals() span.Text {
	t := span.Format("%s in %s", span.Count(len(v.Modules), "module"), span.Count(len(v.Columns), "build list"))
	if v.Same > 0 {
		t = span.Format("%s; %s more with one version in all", t, span.Int(v.Same))
	}
	if !v.complete() {
		t = span.Format("%s. Some are incomplete: "+UnknownVersion+" is unknown, and a version may be too low", t)
	}
	return span.Format("%s.", t)
}
