package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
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
	Inspected    bool              // the modules have Licenses
	VulnsChecked bool              // the modules have Vulns, so that none means none
}

// A ListedModule is one module, or one workspace, of a [Listing].
type ListedModule struct {
	List  *moddiff.BuildList
	Vulns []moddiff.Vuln // the entries that are open

	// MoveTo has, for each module of Vulns, the version that closes all of its entries which have a fix, if there is one.
	MoveTo map[string]string

	// Licenses has the names of each dependency's licences, by its path; none if it has no licence file. It lacks a
	// module that is unused, one whose code is unavailable, and one of the project's own without a licence file.
	Licenses map[string][]string

	Unjudged []string // the paths of the modules that may have more; a warning says why

	// What those were judged by.
	BuiltWith moddiff.GoRelease
	Platforms []string // none means all
}

// licenses returns the names of a dependency's licences. It is empty if they were not looked up.
func (m ListedModule) licenses(d moddiff.Module) span.Text {
	names, ok := m.Licenses[d.Path]
	switch {
	case !ok:
		return span.Text{}
	case len(names) == 0:
		return span.Words("no licence")
	}
	return phrase.Licenses(names)
}

func (m ListedModule) missingCode() int {
	if m.List.Usage == nil {
		return 0
	}
	return len(m.List.Usage.Missing)
}

// Incomplete reports whether a go.mod or some code was unavailable.
func (m ListedModule) Incomplete() bool { return len(m.List.Missing)+m.missingCode() > 0 }

// use returns a dependency's use, and then the programs that build it.
func (m ListedModule) use(d moddiff.Module) string {
	use := m.List.Usage.Of(d.Path)
	words := []string{useWord(use.Use).String()}
	words = append(words, each(use.Programs, text.Name)...)
	return strings.Join(words, " ")
}

// ListingText writes each build list as `go list -m all` does, with an empty line between them.
func ListingText(w io.Writer, l *Listing, _ Options) error {
	_, err := io.WriteString(w, strings.Join(each(l.Modules, l.goList), "\n"))
	return err
}

// goList returns the lines of `go list -m all` for a module, and a comment on what they may lack.
func (l *Listing) goList(m ListedModule) string {
	lines := slices.Clone(m.List.Members)
	for _, d := range m.List.Modules {
		line := d.String()
		if l.Imports {
			line += " // " + m.use(d)
		}
		if licenses := m.licenses(d); !licenses.IsZero() {
			line += "; " + licenses.String()
		}
		lines = append(lines, line)
	}
	s := text.Lines(strings.Join(lines, "\n") + "\n")
	if n := len(m.List.Missing); n > 0 {
		s += fmt.Sprintf("# incomplete: %s unavailable\n", text.Count(n, "go.mod file"))
	}
	if n := m.missingCode(); n > 0 {
		s += fmt.Sprintf("# incomplete: the code of %s is unavailable\n", text.Count(n, "module"))
	}
	return s
}

func (l *Listing) writeJSON(w io.Writer, opts Options) error {
	return writeJSON(w, opts, jsonListing{
		Schema:   1,
		Scope:    l.Scope,
		Complete: !slices.ContainsFunc(l.Modules, ListedModule.Incomplete),
		Revision: jsonRevision(l.Revision),
		Modules:  each(l.Modules, l.newJSONModule),
		Warnings: jsonWarnings(l.Warnings),
	})
}

func (l *Listing) newJSONModule(m ListedModule) jsonListedModule {
	j := jsonListedModule{
		Path:         m.List.Path,
		Dir:          m.List.Dir,
		Go:           m.List.Go,
		Toolchain:    m.List.Toolchain,
		Dependencies: each(m.List.Modules, m.newJSONDependency),
	}
	if l.VulnsChecked {
		j.BuiltWith = newJSONGo(m.BuiltWith)
		j.Vulns = each(m.Vulns, func(v moddiff.Vuln) jsonVuln { return newJSONVuln(v, "open") })
	}
	return j
}

func (m ListedModule) newJSONDependency(d moddiff.Module) jsonDependency {
	use := m.List.Usage.Of(d.Path)
	return jsonDependency{
		Path:        d.Path,
		Version:     d.Version,
		Replacement: jsonVersion(d.Replace),
		Relation:    d.Relation,
		Use:         use.Use,
		Programs:    use.Programs,
		Licenses:    m.Licenses[d.Path],
	}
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
		Licenses    []string         `json:"licenses,omitzero"`
	}
)
