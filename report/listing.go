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

// A Listing is the build lists at one revision.
type Listing struct {
	Revision     Revision
	Scope        moddiff.Scope
	Modules      []ListedModule
	Warnings     []moddiff.Warning // of all modules
	Imports      bool              // each dependency's use was asked for
	VulnsChecked bool              // the modules have Vulns, so that none means none
}

// A ListedModule is one module, or one workspace, of a [Listing].
type ListedModule struct {
	List  *moddiff.BuildList
	Vulns []moddiff.Vuln // the entries that are open

	Unjudged []string // the paths of the modules that may have more; a warning says why

	// What those were judged by.
	BuiltWith moddiff.GoRelease
	Platforms []string // none means all
}

// caveats says what the module's vulnerabilities do not prove.
func (m ListedModule) caveats(scope moddiff.Scope) string {
	s := byVersionCaveat + goCaveat(m.BuiltWith) + scopeCaveat(scope)
	if len(m.Platforms) > 0 {
		s += " Only the entries for " + markdownWords(strings.Join(m.Platforms, ", ")) + " count."
	}
	return s
}

func (m ListedModule) missingCode() int {
	if m.List.Usage == nil {
		return 0
	}
	return len(m.List.Usage.Missing)
}

func (m ListedModule) incomplete() bool { return len(m.List.Missing)+m.missingCode() > 0 }

// use returns a dependency's use, and then the programs that build it.
func (m ListedModule) use(d moddiff.Module) string {
	use := m.List.Usage.Of(d.Path)
	return strings.Join(append([]string{cmp.Or(string(use.Use), "unknown")}, each(use.Programs, text.Name)...), " ")
}

// table returns the titles and cells of a module's dependencies. quote is for foreign text.
func (l *Listing) table(m ListedModule, quote func(string) string) (titles []string, rows [][]string) {
	titles = []string{"Module", "Version", "Relation", "Replaced by"}
	if l.Imports {
		titles = append(titles, "Use")
	}
	return titles, each(m.List.Modules, func(d moddiff.Module) []string {
		replacement := strings.TrimSpace(d.Replace.Path + " " + d.Replace.Version)
		return []string{d.Path, text.Version(d.Version), string(d.Relation), quote(replacement), quote(m.use(d))}[:len(titles)]
	})
}

// ListingText writes each build list as `go list -m all` does, with an empty line between them.
func ListingText(w io.Writer, l *Listing, _ Options) error {
	_, err := io.WriteString(w, strings.Join(each(l.Modules, func(m ListedModule) string {
		lines := slices.Clone(m.List.Members)
		for _, d := range m.List.Modules {
			lines = append(lines, d.String())
			if l.Imports {
				lines[len(lines)-1] += " // " + m.use(d)
			}
		}
		s := text.Lines(strings.Join(lines, "\n") + "\n")
		if n := len(m.List.Missing); n > 0 {
			s += fmt.Sprintf("# incomplete: %s unavailable\n", text.Count(n, "go.mod file"))
		}
		if n := m.missingCode(); n > 0 {
			s += fmt.Sprintf("# incomplete: the code of %s is unavailable\n", text.Count(n, "module"))
		}
		return s
	}), "\n"))
	return err
}

// ListingJSON writes one document. docs/report.schema.json describes it.
func ListingJSON(w io.Writer, l *Listing, opts Options) error {
	return writeJSON(w, opts, jsonListing{
		Schema: 1, Scope: l.Scope, Revision: jsonRevision(l.Revision), Warnings: jsonWarnings(l.Warnings),
		Complete: !slices.ContainsFunc(l.Modules, ListedModule.incomplete),
		Modules: each(l.Modules, func(m ListedModule) jsonListedModule {
			j := jsonListedModule{Path: m.List.Path, Dir: m.List.Dir, Go: m.List.Go, Toolchain: m.List.Toolchain}
			j.Dependencies = each(m.List.Modules, func(d moddiff.Module) jsonDependency {
				use := m.List.Usage.Of(d.Path)
				return jsonDependency{d.Path, d.Version, jsonVersion(d.Replace), d.Relation, use.Use, use.Programs}
			})
			if l.VulnsChecked {
				j.BuiltWith = newJSONGo(m.BuiltWith)
				j.Vulns = each(m.Vulns, func(v moddiff.Vuln) jsonVuln { return newJSONVuln(v, "open") })
			}
			return j
		}),
	})
}

type (
	jsonListing struct {
		Schema   int                `json:"schema"`
		Scope    moddiff.Scope      `json:"scope"`
		Complete bool               `json:"complete"`
		Revision jsonRevision       `json:"at"`
		Modules  []jsonListedModule `json:"modules"`
		Warnings []jsonWarning      `json:"warnings"`
	}
	jsonListedModule struct {
		Path         string           `json:"path"`
		Dir          string           `json:"dir"`
		Go           string           `json:"go_line,omitempty"`
		Toolchain    string           `json:"toolchain_line,omitempty"`
		Dependencies []jsonDependency `json:"dependencies"`
		Vulns        []jsonVuln       `json:"vulns,omitzero"`
		BuiltWith    jsonGo           `json:"built_with,omitzero"`
	}
	jsonDependency struct {
		Path        string           `json:"path"`
		Version     string           `json:"version"`
		Replacement jsonVersion      `json:"replacement,omitzero"`
		Relation    moddiff.Relation `json:"relation,omitempty"`
		Use         moddiff.Use      `json:"use,omitempty"`
		Programs    []string         `json:"programs,omitempty"`
	}
)

// title names a module, and counts what is shown of it.
func (l *Listing) title(m ListedModule) string {
	count := text.Count(len(m.List.Modules), "module")
	if l.VulnsChecked {
		count = fmt.Sprintf("%d open in %s", len(m.Vulns), count)
	}
	if len(m.Unjudged) > 0 {
		count += "; there may be more in " + strings.Join(m.Unjudged, ", ")
	}
	return fmt.Sprintf("%s at %s: %s", m.List.Path, strings.TrimPrefix(l.Revision.Name, m.List.Path+"@"), count)
}

// ListingTable writes each module's dependencies or, if they were looked up, its vulnerabilities.
func ListingTable(w io.Writer, l *Listing, opts Options) error {
	g := grid{opts: opts}
	for i, m := range l.Modules {
		if i > 0 {
			g.line("")
		}
		g.paragraph("", bold, text.Line(l.title(m)))
		if m.incomplete() {
			g.paragraph("", alarm, incompleteNotice)
		}
		if l.VulnsChecked {
			for _, v := range m.Vulns {
				g.vuln(yellow, "", v)
			}
			g.paragraph("", faint, m.caveats(l.Scope))
			continue
		}
		g.line("")
		titles, rows := l.table(m, text.Line)
		g.header(each(titles, strings.ToUpper)...)
		for _, row := range rows {
			g.row(row...)
		}
	}
	return g.writeTo(w)
}

// ListingMarkdown is [ListingTable] in markdown.
func ListingMarkdown(w io.Writer, l *Listing, opts Options) error {
	m := markdown{opts: opts}
	for _, listed := range l.Modules {
		m.heading(cmp.Or(opts.HeaderLevel, 2), map[bool]string{false: "Build list", true: "Open vulnerabilities"}[l.VulnsChecked])
		m.line("\n", text.Prose(l.title(listed)), ".\n")
		if listed.incomplete() {
			m.line("**", incompleteNotice, "**\n")
		}
		if l.VulnsChecked {
			for _, v := range listed.Vulns {
				m.line("- ", m.vuln(v))
			}
			if len(listed.Vulns) > 0 {
				m.line()
			}
			m.line("_", listed.caveats(l.Scope), "_")
			continue
		}
		titles, rows := l.table(listed, markdownName)
		m.tableHeader(titles...)
		for _, row := range rows {
			m.tableRow(row...)
		}
	}
	_, err := m.WriteTo(w)
	return err
}
