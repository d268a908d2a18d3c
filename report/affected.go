package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Affected tells which releases have a vulnerability, or a module below some version.
type Affected struct {
	Query      string // as it was asked
	Scope      moddiff.Scope
	Advisories []moddiff.Vuln // that the query names, without Module
	Lines      []ReleaseLine  // newest first
	Warnings   []moddiff.Warning
	Incomplete bool // something that a release needs was unavailable
}

// A ReleaseLine is the releases of one minor version.
type ReleaseLine struct {
	Name       string     // such as "v1.4"
	Status     Status     // of its newest release; a pre-release counts only if it has no other
	FirstFixed string     // the first release without it after the last affected one, or ""
	Releases   []Exposure // newest first
}

// An Exposure is the status of one release.
type Exposure struct {
	Release, Commit string
	Status          Status
	Dir             string      // of the repository's module that decides the status
	Module, Version string      // the dependency that does, as it is built
	Use             moddiff.Use // of that dependency, if imports were read
	Reason          string      // for StatusUnknown; untrusted text
}

// Status is whether a release has what was asked about.
type Status string

// The statuses.
const (
	StatusAffected Status = "affected"
	StatusUnknown  Status = "unknown" // it cannot be resolved, or builds a fork or a directory instead
	StatusFixed    Status = "fixed"   // it has the module at a version that is not affected
	StatusAbsent   Status = "absent"  // it lacks the module
)

// AffectedJSON writes one document. docs/report.schema.json describes it.
func AffectedJSON(w io.Writer, a *Affected, opts Options) error {
	doc := jsonAffected{
		Schema: 1, Scope: a.Scope, Complete: !a.Incomplete, Query: a.Query, Releases: []jsonExposure{}, Warnings: jsonWarnings(a.Warnings),
		Advisories: each(a.Advisories, func(v moddiff.Vuln) jsonAdvisory {
			return jsonAdvisory{v.ID, append([]string{}, v.Aliases...), v.Summary, v.URL}
		}),
		Lines: each(a.Lines, func(l ReleaseLine) jsonLine { return jsonLine{l.Name, l.Status, l.FirstFixed} }),
	}
	for _, l := range a.Lines {
		doc.Releases = append(doc.Releases, each(l.Releases, func(e Exposure) jsonExposure { return jsonExposure(e) })...)
	}
	return writeJSON(w, opts, doc)
}

type (
	jsonAffected struct {
		Schema     int            `json:"schema"`
		Scope      moddiff.Scope  `json:"scope"`
		Complete   bool           `json:"complete"`
		Query      string         `json:"query"`
		Advisories []jsonAdvisory `json:"advisories"`
		Lines      []jsonLine     `json:"lines"`
		Releases   []jsonExposure `json:"releases"`
		Warnings   []jsonWarning  `json:"warnings"`
	}
	jsonAdvisory struct {
		ID      string   `json:"id"`
		Aliases []string `json:"aliases"`
		Summary string   `json:"summary,omitempty"`
		URL     string   `json:"url,omitempty"`
	}
	jsonLine struct {
		Name       string `json:"line"`
		Status     Status `json:"status"`
		FirstFixed string `json:"first_fixed,omitempty"`
	}
	jsonExposure struct {
		Release string      `json:"release"`
		Commit  string      `json:"commit,omitempty"`
		Status  Status      `json:"status"`
		Dir     string      `json:"dir,omitempty"`
		Module  string      `json:"module,omitempty"`
		Version string      `json:"version"`
		Use     moddiff.Use `json:"use,omitempty"`
		Reason  string      `json:"reason,omitempty"`
	}
)

// A run is neighbouring releases that are alike, as "FIRST..LAST".
type run struct {
	releases string
	Exposure
}

// runs returns the line's releases of one status, oldest first.
func (l ReleaseLine) runs(status Status) (runs []run) {
	first, open := "", false
	for _, e := range slices.Backward(l.Releases) {
		tag := e.Release
		e.Release, e.Commit, e.Version = "", "", ""
		switch {
		case e.Status != status:
		case open && runs[len(runs)-1].Exposure == e:
			runs[len(runs)-1].releases = first + ".." + tag
		default:
			first, runs = tag, append(runs, run{tag, e})
		}
		open = e.Status == status
	}
	return runs
}

// cells returns the affected runs, the module of each, and the fix. quote is for foreign text.
func (l ReleaseLine) cells(quote func(string) string) (affected, through []string, fix string, st style) {
	for _, r := range l.runs(StatusAffected) {
		if affected = append(affected, quote(r.releases)); r.Use != "" {
			affected[len(affected)-1] += " (" + string(r.Use) + ")"
		}
		if through = append(through, r.Module); r.Dir != "." && r.Dir != "" {
			through[len(through)-1] += " in " + quote(r.Dir)
		}
	}
	if len(through) == 0 {
		through = []string{"-"}
	}
	switch {
	case l.Status == StatusAffected && l.FirstFixed != "":
		fix, st = "not fixed, except in "+quote(l.FirstFixed), alarm
	case l.Status == StatusAffected:
		fix, st = "not fixed", alarm
	case l.Status == StatusUnknown:
		fix, st = "unknown", yellow
	case l.FirstFixed != "":
		fix, st = quote(l.FirstFixed), green
	default:
		fix = "-"
	}
	switch {
	case len(affected) > 0:
	case len(l.runs(StatusUnknown)) > 0:
		affected = []string{"none known"}
	case len(l.runs(StatusFixed)) > 0:
		affected = []string{"none"}
	default:
		affected = []string{"none: absent"}
	}
	return affected, through, fix, st
}

// unknowns returns the runs of all lines whose status is unknown.
func (a *Affected) unknowns() (runs []run) {
	for _, l := range a.Lines {
		runs = append(runs, l.runs(StatusUnknown)...)
	}
	return runs
}

// caveats says what the answer does not prove.
func (a *Affected) caveats() string {
	var affected []moddiff.Vuln
	for _, l := range a.Lines {
		for _, e := range l.Releases {
			if e.Status == StatusAffected {
				affected = append(affected, moddiff.Vuln{Module: e.Module})
			}
		}
	}
	return vulnCaveats(affected, moddiff.ScopeAll) + scopeCaveat(a.Scope)
}

func scopeCaveat(scope moddiff.Scope) string {
	if scope == moddiff.ScopeGoMod || scope == moddiff.ScopeDirect {
		return " Only go.mod was read: a module that it does not list may still be built."
	}
	if scope == moddiff.ScopeBuilt {
		return " Only the modules that are built count."
	}
	return ""
}

// AffectedTable writes a line for each release line.
func AffectedTable(w io.Writer, a *Affected, opts Options) error {
	g := grid{opts: opts}
	for _, v := range a.Advisories {
		g.paragraph("", bold, text.Line(strings.TrimSuffix(v.ID+": "+v.Summary, ": ")))
	}
	if len(a.Advisories) == 0 {
		g.paragraph("", bold, text.Line(a.Query))
	}
	g.line("")
	g.header("LINE", "AFFECTED", "FIRST FIXED", "THROUGH")
	for _, l := range a.Lines {
		affected, through, fix, st := l.cells(text.Line)
		g.row(l.Name, affected[0], opts.paint(st, fix), through[0])
		for i, more := range affected[1:] {
			g.row("", more, "", through[i+1])
		}
	}
	g.line("")
	for _, r := range a.unknowns() {
		g.paragraph("", yellow, text.Line("unknown: "+r.releases+": "+r.Reason))
	}
	g.paragraph("", faint, a.caveats())
	return g.writeTo(w)
}

// AffectedMarkdown writes a table with a row for each release line.
func AffectedMarkdown(w io.Writer, a *Affected, opts Options) error {
	m := markdown{opts: opts}
	m.heading(cmp.Or(opts.HeaderLevel, 2), "Releases affected by "+text.Code(a.Query))
	m.line()
	for _, v := range a.Advisories {
		m.line("- ", m.vuln(v))
	}
	if len(a.Advisories) > 0 {
		m.line()
	}
	m.tableHeader("Line", "Affected", "First fixed", "Through")
	for _, l := range a.Lines {
		affected, through, fix, _ := l.cells(markdownName)
		m.tableRow(l.Name, strings.Join(affected, ", "), fix, strings.Join(slices.Compact(through), ", "))
	}
	m.line()
	unknowns := a.unknowns()
	for _, r := range unknowns {
		m.line("- Unknown: ", markdownName(r.releases), ": ", text.Prose(r.Reason))
	}
	if len(unknowns) > 0 {
		m.line()
	}
	m.line("_", a.caveats(), "_")
	_, err := m.WriteTo(w)
	return err
}
