package report

import (
	"io"

	"github.com/moddiff/moddiff/moddiff"
)

// An Audit tells which sections of some changelogs are true.
type Audit struct {
	Scope      moddiff.Scope
	Sections   []AuditedSection // in the order of the files
	Incomplete bool             // a release was skipped because it could not be resolved
}

// An AuditedSection is the verdict on what one release's notes say of its dependencies.
type AuditedSection struct {
	Release     string // "" if the file does not say
	File        string
	Line        int // of the section's title; if it is skipped, of the release's
	Verdict     Verdict
	Reason      string // why it was skipped, in short; untrusted text
	Err         error  // the error that Reason sums up, if it is one
	From        string // the release that it was compared with
	Differences []Difference
	TrueFor     TrueFor // zero unless it is wrong, and true of something else
}

// A Verdict says whether a section is true.
type Verdict string

// The verdicts.
const (
	VerdictRight   Verdict = "right"
	VerdictWrong   Verdict = "wrong"
	VerdictSkipped Verdict = "skipped"
)

// A Difference is a row on which a section and the build lists disagree.
type Difference struct {
	Kind    string `json:"kind"` // "missing", "extra" or "wrong"
	Line    int    `json:"line"` // of the row, or of the section that lacks it
	Path    string `json:"path"`
	Written string `json:"written,omitempty"` // as in "Changed: v1.0.0 → v1.0.1"
	Want    string `json:"want,omitempty"`
}

// TrueFor is a range and a scope of which a wrong section is true. Each end is a tag or a commit's full hash.
type TrueFor struct {
	From  string        `json:"from"`
	To    string        `json:"to"`
	Scope moddiff.Scope `json:"scope"`
}

type (
	jsonAudit struct {
		Schema   int           `json:"schema"`
		Scope    moddiff.Scope `json:"scope"`
		Complete bool          `json:"complete"`
		Releases []jsonAudited `json:"releases"`
		Totals   jsonTotals    `json:"totals"`
	}
	jsonAudited struct {
		Release     string       `json:"release"`
		File        string       `json:"file"`
		Line        int          `json:"line"`
		Verdict     Verdict      `json:"verdict"`
		Reason      string       `json:"reason,omitempty"`
		From        string       `json:"from,omitempty"`
		Differences []Difference `json:"differences,omitempty"`
		TrueFor     TrueFor      `json:"true_for,omitzero"`
	}
	jsonTotals struct {
		Right   int `json:"right"`
		Wrong   int `json:"wrong"`
		Skipped int `json:"skipped"`
	}
)

func (a *Audit) writeJSON(w io.Writer, opts Options) error {
	return writeJSON(w, opts, jsonAudit{
		Schema:   1,
		Scope:    a.Scope,
		Complete: !a.Incomplete,
		Releases: each(a.Sections, AuditedSection.json),
		Totals:   a.totals(),
	})
}

func (s AuditedSection) json() jsonAudited {
	reason := s.Reason
	if s.Err != nil {
		reason = s.Err.Error()
	}
	return jsonAudited{
		Release:     s.Release,
		File:        s.File,
		Line:        s.Line,
		Verdict:     s.Verdict,
		Reason:      reason,
		From:        s.From,
		Differences: s.Differences,
		TrueFor:     s.TrueFor,
	}
}

func (a *Audit) totals() jsonTotals {
	count := map[Verdict]int{}
	for _, s := range a.Sections {
		count[s.Verdict]++
	}
	return jsonTotals{count[VerdictRight], count[VerdictWrong], count[VerdictSkipped]}
}
