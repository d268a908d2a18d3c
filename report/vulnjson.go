package report

import "github.com/moddiff/moddiff/moddiff"

type jsonVuln struct {
	ID       string       `json:"id"`
	Status   string       `json:"status"`
	Module   string       `json:"module"`
	Aliases  []string     `json:"aliases"`
	Summary  string       `json:"summary,omitempty"`
	URL      string       `json:"url,omitempty"`
	Via      moddiff.Move `json:"via,omitempty"`
	StillIn  []string     `json:"still_in,omitempty"`
	FixedIn  string       `json:"fixed_in,omitempty"`
	Imported *bool        `json:"imported,omitempty"`
}

func newJSONVuln(v moddiff.Vuln, status string) jsonVuln {
	return jsonVuln{v.ID, status, v.Module, append([]string{}, v.Aliases...), v.Summary, v.URL, v.Via, v.StillIn, v.FixedIn, v.Imported}
}
