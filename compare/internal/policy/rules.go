package policy

// A rule is one line of the checklist. Its name is in users' files, so it never changes.
type rule struct {
	name         string
	summary      string // what holds if it finds nothing
	patch, minor level  // its level in each preset
	needs        need
	find         func(*subject) []hit
	asks         func(*subject) []candidate // under needsLatest, what to look up
}

// appliesTo reports whether the rule is on the checklist of the named release.
func (r rule) appliesTo(release string) bool {
	return r.needs != needsLineBefore || PresetFor(release) == Minor
}

// ignoresUse reports whether the rule's findings hold as much for a module that provides no package.
func (r rule) ignoresUse() bool {
	return r.needs == needsFiles || r.name == ruleConsumers || r.name == "untidy"
}

// A need is the most that a rule has to know.
type need int

const (
	needsGoMod     need = iota
	needsBuildList      // of any scope
	needsGraph
	needsLatest
	needsVulns
	needsLineBefore
	needsInspection
	needsFiles // of both revisions, beside go.mod
)

// The rules about the main module's own lines, and so about no dependency.
const (
	ruleGoVersion = "go-version"
	ruleToolchain = "toolchain"
)

// rules returns the checklist. Where two rules could claim a move, one has it:
//   - A fork numbers its versions itself, so a replace by another path is "replace", never "downgrade".
//   - A /v2 that joins its predecessor in the build list is not "major". If it is direct, it is "added".
//   - "backport" does not repeat what "downgrade" reports at the same level or a higher one.
func rules() []rule {
	return []rule{
		{"downgrade", "No lower version is built", levelError, levelWarning, needsBuildList, downgrades, nil},
		{ruleGoVersion, "The language version does not rise", levelError, levelWarning, needsGoMod, raisedGo, nil},
		{"major", "No module moves to another major version", levelError, levelWarning, needsBuildList, majorMoves, nil},
		{"retracted", "No newly selected version is retracted", levelError, levelError, needsLatest, retractions, newlySelected},
		{"vulnerability", "No known vulnerability is introduced", levelError, levelError, needsVulns, vulnerabilities, nil},
		{"local-replace", "No replace points outside the repository", levelError, levelError, needsGoMod, localReplaces, nil},
		{ruleChecksum, "No version has another hash in go.sum", levelError, levelError, needsFiles, changedSums, nil},
		{ruleVendor, "What changed in vendor/ is what go mod vendor writes", levelError, levelError, needsFiles, vendorProblems, nil},
		{ruleConsumers, "Nothing new breaks go install or an importer", levelError, levelWarning, needsGoMod, brokenConsumers, nil},
		{"license", "No built module's licence changes or is missing", levelError, levelWarning, needsInspection, licenseProblems, nil},
		{"capability", "No built module gains a capability", levelWarning, levelWarning, needsInspection, gainedCapabilities, nil},
		{ruleBackport, "The last release of the line before shows no further downgrade", levelWarning, levelWarning, needsLineBefore, lostBackports, nil},
		{"masked", "No replace undoes a requirement's move", levelWarning, levelWarning, needsBuildList, masked, nil},
		{"untidy", "Each version listed is the one selected", levelWarning, levelWarning, needsGraph, untidy, nil},
		{"replace", "No replace is added, removed or changed", levelWarning, levelWarning, needsGoMod, replaced, nil},
		{"deprecated", "No added or changed requirement is deprecated", levelWarning, levelWarning, needsLatest, deprecations, newlyRequired},
		{"unreleased", "No direct requirement moves to an unreleased version", levelWarning, levelWarning, needsBuildList, unreleased, nil},
		{"minor", "No direct requirement moves by a minor version", levelWarning, levelOff, needsBuildList, minorMoves, nil},
		{"added", "No direct requirement is new", levelWarning, levelOff, needsGoMod, newDirect, nil},
		{ruleToolchain, "The toolchain line stays as it was", levelWarning, levelOff, needsGoMod, changedToolchain, nil},
		{ruleSkew, "The modules require each dependency at one version", levelOff, levelOff, needsGoMod, skews, nil},
	}
}
