package report

import (
	"io"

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

func (a *Affected) writeJSON(w io.Writer, opts Options) error {
	exposures := []jsonExposure{}
	for _, l := range a.Lines {
		exposures = append(exposures, each(l.Releases, newJSONExposure)...)
	}
	return writeJSON(w, opts, jsonAffected{
		Schema:     1,
		Scope:      a.Scope,
		Complete:   !a.Incomplete,
		Query:      a.Query,
		Advisories: each(a.Advisories, newJSONAdvisory),
		Lines:      each(a.Lines, newJSONLine),
		Releases:   exposures,
		Warnings:   jsonWarnings(a.Warnings),
	})
}

func newJSONAdvisory(v moddiff.Vuln) jsonAdvisory {
	return jsonAdvisory{
		ID:      v.ID,
		Aliases: append([]string{}, v.Aliases...),
		Summary: v.Summary,
		URL:     v.URL,
		GOOS:    v.GOOS(),
		GOARCH:  v.GOARCH(),
	}
}

func newJSONLine(l ReleaseLine) jsonLine {
	return jsonLine{Name: l.Name, Status: l.Status, FirstFixed: l.FirstFixed, FixedBy: l.FixedBy}
}

func newJSONExposure(e Exposure) jsonExposure {
	return jsonExposure{
		Release:   e.Release,
		Commit:    e.Commit,
		Status:    e.Status,
		Dir:       e.Dir,
		Module:    e.Module,
		Version:   e.Version,
		Use:       e.Use,
		Reason:    e.Reason,
		BuiltWith: newJSONGo(e.BuiltWith),
	}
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
