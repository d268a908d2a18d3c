package report

import "github.com/moddiff/moddiff/moddiff"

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
		Packages       int        `json:"packages"`
		Changed        []string   `json:"changed"`
		LinesAdded     int        `json:"lines_added"`
		LinesRemoved   int        `json:"lines_removed"`
		CommentsOnly   bool       `json:"comments_only"`
		LinesToRead    int        `json:"lines_to_read"`
		GeneratedLines int        `json:"generated_lines"`
		Generated      []string   `json:"generated,omitempty"`
		Language       jsonChange `json:"language,omitzero"`
		MayBeBuilt     []string   `json:"may_be_built,omitempty"`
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
	j.Code.CommentsOnly = in.CommentsOnly
	j.Code.LinesToRead = in.LinesToRead()
	j.Code.GeneratedLines = in.GeneratedLines()
	j.Code.Generated = in.GeneratedFiles()
	j.Code.Language = jsonChange(in.Language)
	j.Code.MayBeBuilt = in.MayBeBuilt()
	if !row.ShowsOrigins() {
		j.Compared = jsonCompared{jsonOrigin(in.From), jsonOrigin(in.To)}
	}
	j.Gains = each(in.Gains, func(g moddiff.Gain) jsonGain { return jsonGain{g.Capability, g.Package} })
}
