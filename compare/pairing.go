package compare

import (
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A pairing compares the sides of a range. That goes one way between two sources
// of go.mod files, and another if one is a compiled program: see [programPairing].
type pairing interface {
	// checkSides fails if the sides, as they were loaded, cannot be compared.
	checkSides(sides []side) error

	// compare sets m.drift, and returns notes for the user.
	compare(m *comparedModule) []string

	// checkHasFiles fails unless the files of both ends' dependencies can be shown.
	checkHasFiles() error
}

func pairingOf(rng Range) pairing {
	var ends []programEnd
	for _, k := range programsAmong(rng.From) {
		ends = append(ends, programEnd{compiledProgram: k, other: rng.To})
	}
	for _, k := range programsAmong(rng.To) {
		ends = append(ends, programEnd{compiledProgram: k, other: rng.From, isNewer: true})
	}
	if len(ends) == 0 {
		return listPairing{rng: rng}
	}
	return programPairing{rng: rng, ends: ends}
}

// A listPairing compares two build lists as they are.
type listPairing struct{ rng Range }

func (listPairing) checkSides([]side) error { return nil }
func (listPairing) checkHasFiles() error    { return nil }

func (p listPairing) compare(m *comparedModule) []string {
	m.drift = moddiff.Compare(m.from.list, m.to.list)
	if m.From.Workspace != m.To.Workspace {
		m.drift.Warnings = append(m.drift.Warnings, oneSidedWorkspace(p.rng, *m))
	}
	for _, s := range []side{m.from, m.to} {
		m.drift.Warnings = union(m.drift.Warnings, s.buildWarnings())
	}
	return nil
}

func oneSidedWorkspace(rng Range, m comparedModule) moddiff.Warning {
	without, list := rng.From, m.from.list
	if m.From.Workspace {
		without, list = rng.To, m.to.list
	}
	instead := span.Words("nothing")
	if list != nil {
		instead = span.Format("the module %s alone", span.Path(list.Path))
	}
	return moddiff.Warning{
		Code: moddiff.WarnWorkspace,
		What: span.Format("%s has no go.work, so the workspace is compared with %s", span.Name(without.Name), instead),
	}
}
