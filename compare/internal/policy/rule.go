package policy

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/report"
)

// A rule is one line of the checklist. A new one is an entry in [rules], and its find.
type rule struct {
	name string // is in users' files, so it never changes

	summary string // what holds if it finds nothing
	meaning string // what a finding means; code scanning shows it beside an alert
	remedy  string // what to do about one. It knows nothing of the move, so it must hold for a security fix too

	patch, minor level // its level in each preset
	needs        need

	// judgesWorkspace is set if the rule is about what is built, and so about a workspace that governs a module.
	// The others are about the module's own lines, or read inspections, which are of the workspace's build anyway.
	judgesWorkspace bool

	readsAllMoves bool // it is also about the modules that a narrow scope leaves out
	ignoresUse    bool // its findings hold as much for a module that provides no package
	ownLine       bool // it is about a line of the main module, so an allowance need name no module
	standalone    bool // it is about TO alone, and so has as much to check if both ends are the same

	// isConfigured, if not nil, reports whether a config gives the rule anything to look for.
	isConfigured func(*Config) bool

	find func(*subject) []hit

	// These may be nil. load and gaps get the subjects that have the rule on.
	asks func(*subject) []candidate                        // under needsLatest, what to look up
	load func(*checker, context.Context, []*subject) error // reads what find needs
	gaps func(*checker, []*subject) []gap                  // what find could not judge, for reasons of the rule's own

	// skipsAny is for a rule whose find sees only what was looked up for the modules that the filters keep.
	// It reports whether there is more to look up in whole, which is the subject without them.
	skipsAny func(c *checker, s, whole *subject) bool
}

// A need is the most that a rule has to know.
type need int

const (
	needsGoMod     need = iota
	needsModules        // the go.mod of several
	needsFiles          // of both revisions, beside go.mod
	needsBuildList      // of any scope
	needsGraph
	needsLatest
	needsVulns
	needsLineBefore
	needsInspection
)

// ruleNamed returns the rule of a name that is known to be one's.
func ruleNamed(name string) rule {
	all := rules()
	return all[slices.IndexFunc(all, func(r rule) bool { return r.name == name })]
}

func ruleNames() (names []string) {
	for _, r := range rules() {
		names = append(names, r.name)
	}
	return names
}

// appliesTo reports whether the rule is on the checklist of the named release.
func (r rule) appliesTo(release string) bool {
	return r.needs != needsLineBefore || PresetFor(release) == Minor
}

// readsBuildList reports whether a dependency's go.mod that is unavailable can mislead the rule.
func (r rule) readsBuildList() bool {
	return r.needs != needsGoMod && r.needs != needsModules && r.needs != needsFiles
}

// entry returns the rule as a checklist has it.
func (r rule) entry(l level) report.Rule {
	return report.Rule{
		Name:        r.name,
		Summary:     r.summary,
		Level:       string(l),
		Description: r.meaning,
		Help:        r.remedy + " To accept a finding, add it to allow in " + ConfigName + ", with a reason.",
	}
}

// A level is how much a rule or a finding weighs.
type level string

// A rule has one of the first three levels, a finding one of the first two or the last.
const (
	levelError   level = report.LevelError
	levelWarning level = report.LevelWarning
	levelOff     level = report.LevelOff
	levelAllowed level = report.LevelAllowed
)

// rank orders levels, the most severe first.
func (l level) rank() int {
	return slices.Index([]level{levelError, levelWarning, levelAllowed, levelOff}, l)
}

func (l level) outranks(other level) bool { return l.rank() < other.rank() }
