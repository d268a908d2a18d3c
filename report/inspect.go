package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/moddiff/moddiff/internal/inspecttext"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

type (
	jsonInspection struct {
		NotInspected   string       `json:"not_inspected,omitempty"`
		LicenseChanged *bool        `json:"license_changed,omitempty"`
		Code           *jsonCode    `json:"code,omitempty"`
		Gains          []jsonGain   `json:"gains,omitzero"`
		Notes          string       `json:"notes,omitempty"`
		Compared       jsonCompared `json:"compared,omitzero"`
	}
	jsonCode struct {
		Packages     int        `json:"packages"`
		Changed      []string   `json:"changed"`
		LinesAdded   int        `json:"lines_added"`
		LinesRemoved int        `json:"lines_removed"`
		Language     jsonChange `json:"language,omitzero"`
		MayBeBuilt   []string   `json:"may_be_built,omitempty"`
	}
	jsonCompared struct {
		From jsonOrigin `json:"from,omitzero"`
		To   jsonOrigin `json:"to,omitzero"`
	}
	jsonOrigin struct {
		Path     string `json:"path"`
		Version  string `json:"version,omitempty"`
		Dir      string `json:"dir,omitempty"`
		Vendored bool   `json:"vendored,omitempty"`
	}
	jsonVerdict struct {
		BuiltCode moddiff.Verdict `json:"built_code,omitempty"`
		Gaps      []jsonGap       `json:"gaps,omitempty"`
		LeftOut   int             `json:"built_left_out,omitempty"`
		Tags      []string        `json:"tags,omitempty"`
		OtherTags []string        `json:"other_tags,omitempty"`
	}
	jsonGap struct {
		Module string `json:"module,omitempty"`
		Reason string `json:"reason"`
	}
	jsonGain struct {
		Capability string `json:"capability"`
		Package    string `json:"package"`
	}
)

func newJSONVerdict(d *moddiff.Drift) jsonVerdict {
	return jsonVerdict{
		BuiltCode: moddiff.BuiltCode(d),
		Gaps:      each(d.Gaps, func(g moddiff.Gap) jsonGap { return jsonGap(g) }),
		LeftOut:   d.BuiltLeftOut,
		Tags:      d.Tags,
		OtherTags: d.OtherTags,
	}
}

// addInspection adds to a row what was found inside it, if it was looked at.
func (j *jsonRow) addInspection(row *moddiff.Row) {
	in := row.Inspection
	if in == nil {
		return
	}
	j.NotInspected = in.Unavailable
	if in.Own {
		j.NotInspected = "it is built from a directory of the project's own"
	}
	if j.NotInspected != "" {
		return
	}
	if j.From.Version != "" {
		j.From.Licenses = append([]string{}, in.FromLicenses...)
	}
	if j.To.Version != "" {
		j.To.Licenses = append([]string{}, in.ToLicenses...)
	}
	j.LicenseChanged, j.Notes = &in.LicenseChanged, in.Notes
	j.Code = &jsonCode{Packages: in.Packages, Changed: append([]string{}, in.Changed...)}
	j.Code.LinesAdded, j.Code.LinesRemoved = in.Lines()
	j.Code.Language, j.Code.MayBeBuilt = jsonChange(in.Language), in.MayBeBuilt()
	if !row.ShowsOrigins() {
		j.Compared = jsonCompared{jsonOrigin(in.From), jsonOrigin(in.To)}
	}
	j.Gains = each(in.Gains, func(g moddiff.Gain) jsonGain { return jsonGain{g.Capability, g.Package} })
}

// inspected returns the rows that have an inspection to show, the most severe first.
func inspected(d *moddiff.Drift) []*moddiff.Row {
	built, rest := inspecttext.Split(d)
	return slices.DeleteFunc(append(built, rest...), func(row *moddiff.Row) bool { return len(inspecttext.Facts(row, text.Line)) == 0 })
}

// inside adds what was found inside each row.
func (t *table) inside(d *moddiff.Drift) {
	const notesLines = 12
	for _, row := range inspected(d) {
		t.line("")
		t.paragraph("", bold, row.Path+" "+inspecttext.Move(row))
		for _, fact := range inspecttext.Facts(row, text.Name) {
			st := plain
			if fact.Notable {
				st = yellow
			}
			t.paragraph("  ", st, fact.Text)
		}
		if in := row.Inspection; in.Notes != "" && in.Packages > 0 {
			t.paragraph("  ", plain, "From its "+text.Name(in.NotesFile)+":")
			lines := hardWrap(in.Notes, max(cmp.Or(t.opts.Width, 80)-len("  > "), 20))
			for _, line := range lines[:min(len(lines), notesLines)] {
				t.line("  " + t.opts.paint(faint, "> "+line))
			}
			if rest := len(lines) - notesLines; rest > 0 {
				t.line(fmt.Sprintf("  … and %s", text.Count(rest, "more line")))
			}
		}
	}
}

// hardWrap returns the lines of untrusted text that are not blank, within width even if that cuts a word.
func hardWrap(s string, width int) (lines []string) {
	for line := range strings.Lines(s) {
		line = strings.TrimRight(text.Line(line), " ")
		words := strings.TrimLeft(line, " ")
		indent := line[:min(len(line)-len(words), width/4)]
		for _, part := range wrap(words, width-len(indent)) {
			if part != "" {
				part = indent + part
			}
			start, used := 0, 0
			for i, r := range part {
				w := twwidth.Width(string(r))
				if used += w; used > width {
					lines, start, used = append(lines, part[start:i]), i, w
				}
			}
			if part != "" {
				lines = append(lines, part[start:])
			}
		}
	}
	return lines
}

// inside lists what was found inside each row, without the upstream notes.
func (m *markdown) inside(d *moddiff.Drift) {
	m.line("- ", inspecttext.Sentence([]*moddiff.Drift{d}, false, text.Code))
	for _, row := range inspected(d) {
		facts := each(inspecttext.Facts(row, text.Code), func(f inspecttext.Fact) string { return f.Text })
		m.line("  - ", text.Code(row.Path), ". ", strings.Join(facts, ". "), ".")
	}
}
