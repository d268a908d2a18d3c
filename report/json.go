package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"
	"unicode"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

func (r *Report) writeJSON(w io.Writer, opts Options) error {
	return writeJSON(w, opts, newJSONReport(r, opts))
}

// A jsonDocument is all that one run writes.
type jsonDocument interface {
	jsonReport | []jsonReport | sarifLog | jsonAffected | jsonVersions | jsonListing | jsonAudit | jsonPlans
}

func writeJSON[T jsonDocument](w io.Writer, opts Options, document T) error {
	if opts.Encode != nil {
		return opts.Encode(w, document)
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(document); err != nil {
		return err
	}
	// The encoder escapes only the controls below space. JSON is printed on terminals
	// and in CI logs too, where text.Defuse must find nothing to change.
	data := b.Bytes()
	if s := b.String(); text.Defuse(s) != s {
		data = bytes.ReplaceAll(data, []byte("##"), []byte(`#\u0023`))
	}
	for {
		i := bytes.IndexFunc(data, func(r rune) bool {
			return r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
		})
		if i < 0 {
			_, err := w.Write(data)
			return err
		}
		r := bytes.Runes(data[i:min(i+4, len(data))])[0]
		if _, err := fmt.Fprintf(w, `%s\u%04x`, data[:i], r); err != nil {
			return err
		}
		data = data[i+len(string(r)):]
	}
}

// In these types omitzero leaves out a nil slice and keeps an empty one:
// "not asked for" differs from "none".
type (
	jsonReport struct {
		Schema     int              `json:"schema"`
		Scope      moddiff.Scope    `json:"scope"`
		Complete   bool             `json:"complete"`
		From       jsonRevision     `json:"from"`
		To         jsonRevision     `json:"to"`
		Modules    []jsonModule     `json:"modules"`
		Workspaces []jsonModule     `json:"workspaces,omitempty"`
		Warnings   []jsonWarning    `json:"warnings"`
		Findings   []jsonFinding    `json:"findings,omitzero"`
		NotChecked []jsonNotChecked `json:"not_checked,omitzero"`
		Why        []jsonWhy        `json:"why,omitempty"`
	}
	jsonRevision struct {
		Name   string `json:"revision"`
		Commit string `json:"commit,omitempty"`
	}
	jsonModule struct {
		Path       string     `json:"path"`
		Dir        string     `json:"dir"`
		Go         jsonChange `json:"go,omitzero"`
		Toolchain  jsonChange `json:"toolchain,omitzero"`
		Added      []jsonRow  `json:"added"`
		Changed    []jsonRow  `json:"changed"`
		Removed    []jsonRow  `json:"removed"`
		NewlyBuilt []jsonRow  `json:"newly_built,omitempty"`
		Rebuilt    []jsonRow  `json:"rebuilt,omitempty"`
		jsonVerdict
		Vulns     []jsonVuln  `json:"vulns,omitzero"`
		Causes    []jsonCause `json:"causes,omitzero"`
		BuiltWith jsonGoMove  `json:"built_with,omitzero"`
	}
	jsonChange struct {
		From string `json:"from,omitempty"`
		To   string `json:"to,omitempty"`
	}
	jsonRow struct {
		Path      string           `json:"path"`
		From      jsonSide         `json:"from,omitzero"`
		To        jsonSide         `json:"to,omitzero"`
		Kind      moddiff.Kind     `json:"kind,omitempty"`
		Downgrade *bool            `json:"downgrade,omitempty"`
		Relation  moddiff.Relation `json:"relation,omitempty"`
		MovedFrom string           `json:"moved_from,omitempty"`
		MovedTo   string           `json:"moved_to,omitempty"`
		Link      string           `json:"link,omitempty"`
		Chain     []string         `json:"chain,omitempty"`
		Commits   []jsonCommit     `json:"commits,omitzero"`
		jsonInspection
	}
	jsonSide struct {
		Version  string      `json:"version"`
		Commit   string      `json:"commit,omitempty"`
		Time     string      `json:"time,omitempty"`
		Replaces jsonVersion `json:"replaces,omitzero"`
		jsonUse
		Licenses []string `json:"licenses,omitzero"`
	}
	jsonVersion struct {
		Path    string `json:"path"`
		Version string `json:"version,omitempty"`
	}
	jsonCommit struct {
		ID          string `json:"commit"`
		Subject     string `json:"subject"`
		PullRequest int    `json:"pull_request,omitempty"`
	}
	jsonCause struct {
		Kind   moddiff.CauseKind `json:"kind"`
		Module string            `json:"module,omitempty"`
		jsonChange
		ForcedBy string   `json:"forced_by,omitempty"`
		Rows     []string `json:"rows"`
	}
	jsonWarning struct {
		Code    moddiff.WarningCode `json:"code"`
		Message string              `json:"message"`
	}
	jsonFinding struct {
		Rule    string `json:"rule"`
		Level   string `json:"level"`
		Module  string `json:"module,omitempty"`
		Message string `json:"message"`
	}
	jsonNotChecked struct {
		Rule   string `json:"rule"`
		Reason string `json:"reason"`
	}
	jsonWhy struct {
		Dir     string        `json:"dir"`
		Module  string        `json:"module"`
		From    jsonSelection `json:"from,omitzero"`
		To      jsonSelection `json:"to,omitzero"`
		Commits []jsonCommit  `json:"commits,omitempty"`
	}
	jsonSelection struct {
		Version     string      `json:"version"`
		Replacement jsonVersion `json:"replacement,omitzero"`
		Chain       []string    `json:"chain"`
		RequiredBy  []string    `json:"required_by"`
		jsonUse
		Imports *jsonImports `json:"imports,omitempty"`
	}
)

// each converts a slice, and never returns nil.
func each[S, T any](in []S, convert func(S) T) []T {
	out := make([]T, len(in))
	for i, v := range in {
		out[i] = convert(v)
	}
	return out
}

func newJSONReport(r *Report, opts Options) jsonReport {
	j := jsonReport{
		Schema:   1,
		Scope:    r.Scope,
		Complete: r.Complete(),
		From:     jsonRevision(r.From),
		To:       jsonRevision(r.To),
		Modules:  each(r.Modules, func(d *moddiff.Drift) jsonModule { return newJSONModule(d, r, opts) }),
		Warnings: jsonWarnings(r.AllWarnings()),
		Why:      each(r.Why, func(why Why) jsonWhy { return newJSONWhy(why, r) }),
	}
	ofWorkspaces := &Report{Imports: r.Imports, VulnsChecked: r.VulnsChecked} // none is explained or inspected
	for _, d := range r.Workspaces {
		j.Workspaces = append(j.Workspaces, newJSONModule(d, ofWorkspaces, opts))
	}
	if r.Checklist != nil {
		j.Findings = each(r.Checklist.Findings, newJSONFinding)
		j.NotChecked = each(r.Checklist.NotChecked, newJSONNotChecked)
	}
	return j
}

func newJSONFinding(f Finding) jsonFinding {
	return jsonFinding{Rule: f.Rule, Level: f.Level, Module: f.Module, Message: f.Text().String()}
}

func newJSONNotChecked(n NotChecked) jsonNotChecked {
	return jsonNotChecked{Rule: n.Rule, Reason: n.Text().String()}
}

func newJSONWhy(why Why, r *Report) jsonWhy {
	return jsonWhy{
		Dir:     why.Drift.Dir,
		Module:  why.Module,
		From:    newJSONSelection(why.From, r),
		To:      newJSONSelection(why.To, r),
		Commits: each(why.commits(), newJSONCommit),
	}
}

func newJSONModule(d *moddiff.Drift, r *Report, opts Options) jsonModule {
	newRow := func(row *moddiff.Row) jsonRow { return newJSONRow(row, r, opts) }
	m := jsonModule{
		Path:       d.Path,
		Dir:        d.Dir,
		Go:         jsonChange(d.Go),
		Toolchain:  jsonChange(d.Toolchain),
		Added:      each(d.Added, newRow),
		Changed:    each(d.Changed, newRow),
		Removed:    each(d.Removed, newRow),
		NewlyBuilt: each(d.NewlyBuilt, newRow),
		Rebuilt:    each(d.Rebuilt, newRow),
	}
	if r.Inspected {
		m.jsonVerdict = newJSONVerdict(d)
	}
	if r.VulnsChecked {
		m.BuiltWith = jsonGoMove{newJSONGo(d.BuiltWith.From), newJSONGo(d.BuiltWith.To)}
		m.Vulns = each(d.Vulns, func(v moddiff.Vuln) jsonVuln { return newJSONVuln(v, vulnStatus(v)) })
	}
	if r.Explained {
		m.Causes = each(d.Causes, newJSONCause)
	}
	return m
}

func newJSONRow(row *moddiff.Row, r *Report, opts Options) jsonRow {
	j := jsonRow{
		Path:      row.Path,
		From:      newJSONSide(row.From),
		To:        newJSONSide(row.To),
		Kind:      row.Kind,
		Relation:  row.Relation,
		MovedFrom: row.MovedFrom,
		MovedTo:   row.MovedTo,
		Link:      rowLink(row, opts),
		Chain:     each(row.Chain, module.Version.String),
	}
	if r.Imports {
		j.From.jsonUse = newJSONUse(row.From.Use, row.Programs.From)
		j.To.jsonUse = newJSONUse(row.To.Use, row.Programs.To)
	}
	if row.Kind != "" {
		j.Downgrade = &row.Downgrade
	}
	if r.Explained {
		j.Commits = each(row.Commits, newJSONCommit)
	}
	j.addInspection(row)
	return j
}

func newJSONCause(c *moddiff.Cause) jsonCause {
	return jsonCause{
		Kind:       c.Kind,
		Module:     c.Module,
		jsonChange: jsonChange(c.Change),
		ForcedBy:   c.ForcedBy,
		Rows:       each(c.Rows, func(row *moddiff.Row) string { return row.Path }),
	}
}

func newJSONCommit(c moddiff.Commit) jsonCommit { return jsonCommit(c) }

func jsonWarnings(warnings []moddiff.Warning) []jsonWarning {
	return each(warnings, func(w moddiff.Warning) jsonWarning { return jsonWarning{w.Code, w.String()} })
}

func newJSONSide(s moddiff.Side) jsonSide {
	j := jsonSide{Version: s.Version, Commit: text.Revision(s.Version), Replaces: jsonVersion(s.Replaces)}
	if t, ok := commitTime(s.Version); ok {
		j.Time = t.Format(time.RFC3339)
	}
	return j
}

func newJSONSelection(s Selection, r *Report) jsonSelection {
	if s.Version == "" {
		return jsonSelection{}
	}
	j := jsonSelection{Version: s.Version, Replacement: jsonVersion(s.Replace), Chain: each(s.Chain, module.Version.String)}
	j.RequiredBy = each(s.RequiredBy, module.Version.String)
	if r.Imports && s.Relation != "" { // the go line has no use
		j.jsonUse = newJSONUse(s.Usage.Use, s.Usage.Programs)
		j.Imports = newJSONImports(s.Usage.Chain)
	}
	return j
}

// commitTime returns the time in a pseudo-version.
func commitTime(version string) (time.Time, bool) {
	if text.Revision(version) == "" {
		return time.Time{}, false
	}
	t, err := module.PseudoVersionTime(version)
	return t, err == nil
}
