package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/vulntext"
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

// A ReleaseLine is the releases of one minor version, or one revision that is no release.
type ReleaseLine struct {
	Name     string     // such as "v1.4"
	Untagged bool       // it is such a revision, as a branch is, and has that name
	Releases []Exposure // newest first
	Newest   int        // the index of the newest release; a pre-release counts only if there is no other
	Status   Status     // of that release

	FirstFixed string // the release after the last affected one, if that is known to be without it
	FixedBy    string // or else the first that is known to be, if any
}

// An Exposure is the status of one release.
type Exposure struct {
	Release, Commit string
	Status          Status
	Dir             string            // of the repository's module that decides the status
	Module, Version string            // the dependency that does, as it is built; or that module itself
	Use             moddiff.Use       // of that dependency, if imports were read
	Reason          string            // for StatusUnknown, or a status that the version does not explain; untrusted text
	BuiltWith       moddiff.GoRelease // if the query is about Go itself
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
		Schema:     1,
		Scope:      a.Scope,
		Complete:   !a.Incomplete,
		Query:      a.Query,
		Advisories: each(a.Advisories, newJSONAdvisory),
		Lines:      each(a.Lines, func(l ReleaseLine) jsonLine { return jsonLine{l.Name, l.Status, l.FirstFixed, l.FixedBy} }),
		Releases:   []jsonExposure{},
		Warnings:   jsonWarnings(a.Warnings),
	}
	for _, l := range a.Lines {
		doc.Releases = append(doc.Releases, each(l.Releases, newJSONExposure)...)
	}
	return writeJSON(w, opts, doc)
}

func newJSONAdvisory(v moddiff.Vuln) jsonAdvisory {
	return jsonAdvisory{v.ID, append([]string{}, v.Aliases...), v.Summary, v.URL, v.GOOS(), v.GOARCH()}
}

func newJSONExposure(e Exposure) jsonExposure {
	return jsonExposure{e.Release, e.Commit, e.Status, e.Dir, e.Module, e.Version, e.Use, e.Reason, newJSONGo(e.BuiltWith)}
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
		GOOS    []string `json:"goos,omitempty"`
		GOARCH  []string `json:"goarch,omitempty"`
	}
	jsonLine struct {
		Name       string `json:"line"`
		Status     Status `json:"status"`
		FirstFixed string `json:"first_fixed,omitempty"`
		FixedBy    string `json:"fixed_by,omitempty"`
	}
	jsonExposure struct {
		Release   string      `json:"release"`
		Commit    string      `json:"commit,omitempty"`
		Status    Status      `json:"status"`
		Dir       string      `json:"dir,omitempty"`
		Module    string      `json:"module,omitempty"`
		Version   string      `json:"version"`
		Use       moddiff.Use `json:"use,omitempty"`
		Reason    string      `json:"reason,omitempty"`
		BuiltWith jsonGo      `json:"built_with,omitzero"`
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
		e.Release, e.Commit, e.Version, e.BuiltWith = "", "", "", moddiff.GoRelease{}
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
		affected = append(affected, quote(r.releases))
		if r.Use != "" {
			affected[len(affected)-1] += " (" + string(r.Use) + ")"
		}
		through = append(through, r.Module)
		if r.Dir != "." && r.Dir != "" {
			through[len(through)-1] += " in " + quote(r.Dir)
		}
	}
	if len(through) == 0 {
		through = []string{"-"}
	}
	switch {
	case l.Status == StatusAffected && cmp.Or(l.FirstFixed, l.FixedBy) != "":
		fix, st = "not fixed, except in "+quote(cmp.Or(l.FirstFixed, l.FixedBy)), alarm
	case l.Status == StatusAffected:
		fix, st = "not fixed", alarm
	case l.Status == StatusUnknown:
		fix, st = "unknown", yellow
	case l.FirstFixed != "":
		fix, st = quote(l.FirstFixed), green
	case l.FixedBy != "":
		fix, st = "unknown: "+quote(l.FixedBy)+" or earlier", yellow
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

// remarks returns the runs of all lines that have a reason, the unknown ones first.
func (a *Affected) remarks() (runs []run) {
	for _, status := range []Status{StatusUnknown, StatusAffected, StatusFixed} {
		for _, l := range a.Lines {
			runs = append(runs, l.runs(status)...)
		}
	}
	return slices.DeleteFunc(runs, func(r run) bool { return r.Reason == "" })
}

// caveats says what the answer does not prove.
func (a *Affected) caveats() string {
	var builtWith []moddiff.GoRelease
	for _, l := range a.Lines {
		for _, e := range l.Releases {
			builtWith = append(builtWith, e.BuiltWith)
		}
	}
	return byVersionCaveat + goCaveat(builtWith...) + scopeCaveat(a.Scope)
}

func scopeCaveat(scope moddiff.Scope) string {
	if scope == moddiff.ScopeGoMod || scope == moddiff.ScopeDirect {
		return " Only go.mod was read: a module that it does not list may still be built."
	}
	if scope == moddiff.ScopeBuilt {
		return " Only the modules that are built count, under any build tag but tools."
	}
	return ""
}

// AffectedTable writes a line for each release line.
func AffectedTable(w io.Writer, a *Affected, opts Options) error {
	g := grid{opts: opts}
	for _, v := range a.Advisories {
		g.paragraph("", bold, text.Line(strings.TrimSuffix(v.ID+": "+v.Summary, ": "))+vulntext.Suffix(v, text.Line))
	}
	if len(a.Advisories) == 0 {
		g.paragraph("", bold, text.Line(a.Query))
	}
	g.line("")
	g.header("LINE", "AFFECTED", "FIRST FIXED", "THROUGH")
	for _, l := range a.Lines {
		affected, through, fix, st := l.cells(text.Line)
		g.row(text.Line(l.Name), affected[0], opts.paint(st, fix), through[0])
		for i, more := range affected[1:] {
			g.row("", more, "", through[i+1])
		}
	}
	g.line("")
	for _, r := range a.remarks() {
		g.paragraph("", yellow, text.Line(string(r.Status)+": "+r.releases+": "+r.Reason))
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
		m.tableRow(markdownName(l.Name), strings.Join(affected, ", "), fix, strings.Join(slices.Compact(through), ", "))
	}
	m.line()
	remarks := a.remarks()
	for _, r := range remarks {
		m.line("- ", capitalized(string(r.Status)), ": ", markdownName(r.releases), ": ", text.Prose(r.Reason))
	}
	if len(remarks) > 0 {
		m.line()
	}
	m.line("_", a.caveats(), "_")
	_, err := m.WriteTo(w)
	return err
}
