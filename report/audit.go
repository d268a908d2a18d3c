package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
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
	Reason      string // why it was skipped; untrusted text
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

// AuditJSON writes one document. docs/report.schema.json describes it.
func AuditJSON(w io.Writer, a *Audit, opts Options) error {
	return writeJSON(w, opts, jsonAudit{1, a.Scope, !a.Incomplete, each(a.Sections, func(s AuditedSection) jsonAudited { return jsonAudited(s) }), a.totals()})
}

func (a *Audit) totals() jsonTotals {
	count := map[Verdict]int{}
	for _, s := range a.Sections {
		count[s.Verdict]++
	}
	return jsonTotals{count[VerdictRight], count[VerdictWrong], count[VerdictSkipped]}
}

func (t jsonTotals) String() string {
	return fmt.Sprintf("%d right, %d wrong, %d skipped.", t.Right, t.Wrong, t.Skipped)
}

// details says why a section is skipped, or how it is wrong. quote is for names, and prose for other foreign text.
func (a *Audit) details(s AuditedSection, quote, prose func(string) string) string {
	if s.Verdict != VerdictWrong {
		return prose(firstLine(s.Reason))
	}
	count := map[string]int{}
	for _, d := range s.Differences {
		count[d.Kind]++
	}
	var counts []string
	for _, kind := range []string{"missing", "extra", "wrong"} {
		if count[kind] > 0 {
			counts = append(counts, fmt.Sprint(count[kind], " ", kind))
		}
	}
	details := cmp.Or(strings.Join(counts, ", "), prose(s.Reason))
	switch t := s.TrueFor; t.Scope {
	case "":
		return details
	case a.Scope:
		return details + "; true for " + quote(text.Range(t.From, t.To))
	default:
		return details + "; true in scope " + string(t.Scope)
	}
}

// AuditTable writes a line for each section.
func AuditTable(w io.Writer, a *Audit, opts Options) error {
	const roomy = 120 // columns; in fewer, details get a line of their own
	g := grid{opts: opts}
	g.header("RELEASE", "SINCE", "VERDICT", "PLACE", "")
	for _, s := range a.Sections {
		st := map[Verdict]style{VerdictRight: green, VerdictWrong: alarm, VerdictSkipped: faint}[s.Verdict]
		beside, below := a.details(s, text.Line, text.Line), ""
		if opts.Width > 0 && (opts.Width < roomy || len(beside) > opts.Width/2) {
			beside, below = "", beside
		}
		g.row(text.Line(cmp.Or(s.Release, "-")), text.Line(cmp.Or(s.From, "-")), opts.paint(st, string(s.Verdict)), fmt.Sprintf("%s:%d", text.Name(s.File), s.Line), beside)
		if below != "" {
			g.paragraph("  ", plain, below)
		}
	}
	g.line("")
	g.paragraph("", bold, a.totals().String())
	return g.writeTo(w)
}

// AuditMarkdown writes a table with a row for each section.
func AuditMarkdown(w io.Writer, a *Audit, opts Options) error {
	m := markdown{opts: opts}
	m.heading(cmp.Or(opts.HeaderLevel, 2), "Audit of release notes")
	m.line("\n", a.totals().String(), "\n")
	m.tableHeader("Release", "Since", "Verdict", "Place", "Details")
	for _, s := range a.Sections {
		verdict := string(s.Verdict)
		if s.Verdict == VerdictWrong {
			verdict = "**" + verdict + "**"
		}
		m.tableRow(markdownName(cmp.Or(s.Release, "-")), markdownName(cmp.Or(s.From, "-")), verdict,
			text.Code(fmt.Sprintf("%s:%d", s.File, s.Line)), a.details(s, markdownName, text.Prose))
	}
	_, err := m.WriteTo(w)
	return err
}
