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
	Tags     []string     `json:"tags,omitempty"`
	GOOS     []string     `json:"goos,omitempty"`
	GOARCH   []string     `json:"goarch,omitempty"`
	Own      bool         `json:"own,omitempty"`
}

func newJSONVuln(v moddiff.Vuln, status string) jsonVuln {
	return jsonVuln{
		ID:       v.ID,
		Status:   status,
		Module:   v.Module,
		Aliases:  append([]string{}, v.Aliases...),
		Summary:  v.Summary,
		URL:      v.URL,
		Via:      v.Via,
		StillIn:  v.StillIn,
		FixedIn:  v.FixedIn,
		Imported: v.Imported,
		Tags:     v.Tags,
		GOOS:     v.GOOS(),
		GOARCH:   v.GOARCH(),
		Own:      v.Own,
	}
}

type jsonGo struct {
	Version string           `json:"go"`
	Source  moddiff.GoSource `json:"source"`
}

type jsonGoMove struct {
	From jsonGo `json:"from,omitzero"`
	To   jsonGo `json:"to,omitzero"`
}

func newJSONGo(r moddiff.GoRelease) jsonGo { return jsonGo{r.Version, r.Source} }

func vulnStatus(v moddiff.Vuln) string {
	if v.Fixed {
		return "fixed"
	}
	return "introduced"
}
