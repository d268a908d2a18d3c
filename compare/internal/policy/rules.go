package policy

// The rules that know of each other.
const (
	ruleDowngrade     = "downgrade"
	ruleBackport      = "backport"
	ruleOpen          = "open"
	ruleVulnerability = "vulnerability"
)

// rules returns the checklist. Where two rules could claim a move, one has it:
//   - A fork numbers its versions itself, so a replace by another path is "replace", never "downgrade".
//   - A /v2 that joins its predecessor in the build list is not "major". If it is direct, it is "added".
//   - "backport" does not repeat what "downgrade" reports at the same level or a higher one.
//   - Nor does "open" repeat "vulnerability".
func rules() []rule {
	return []rule{
		{
			name:    ruleDowngrade,
			summary: "No lower version is built",
			meaning: "A module is built at a lower version than before, which may bring back bugs that were fixed.",
			remedy: "Require the higher version again, or remove the replace that lowers it, " +
				"unless the move is a security fix.",
			patch: levelError,
			minor: levelWarning,
			needs: needsBuildList,
			find:  downgrades,

			judgesWorkspace: true,
			readsAllMoves:   true,
		},
		{
			name:    "go-version",
			summary: "The language version does not rise",
			meaning: "The go line names a newer language version, so every user of the module needs a newer Go.",
			remedy: "Announce it in a minor release. Or restore the go line, and hold back what raised it, " +
				"unless that is a security fix.",
			patch: levelError,
			minor: levelWarning,
			needs: needsGoMod,
			find:  raisedGo,

			ownLine: true,
		},
		{
			name:    "major",
			summary: "No module moves to another major version",
			meaning: "A module moves to another major version, whose API and behaviour may differ.",
			remedy:  "Read its release notes. Unless the move is a security fix, keep it for a minor release.",
			patch:   levelError,
			minor:   levelWarning,
			needs:   needsBuildList,
			find:    majorMoves,

			judgesWorkspace: true,
			readsAllMoves:   true,
		},
		{
			name:    "retracted",
			summary: "No newly selected version is retracted",
			meaning: "A newly selected version is retracted: its authors say that it should not be used.",
			remedy:  "Move to a version that is not retracted, and that has any security fix of this one.",
			patch:   levelError,
			minor:   levelError,
			needs:   needsLatest,
			find:    retractions,
			asks:    newlySelected,

			judgesWorkspace: true,
			readsAllMoves:   true,
		},
		{
			name:    ruleVulnerability,
			summary: "No known vulnerability is introduced",
			meaning: "A newly selected version has a known vulnerability that the earlier one did not have.",
			remedy:  "Move to a version that has the fix.",
			patch:   levelError,
			minor:   levelError,
			needs:   needsVulns,
			find:    vulnerabilities,

			skipsAny:        (*checker).skipsArrival,
			judgesWorkspace: true,
			readsAllMoves:   true,
		},
		{
			name:    ruleOpen,
			summary: "No requirement has a known vulnerability with a fix",
			meaning: "A module that go.mod lists has a known vulnerability, and a later version fixes it.",
			remedy:  "Move to a version that has the fix: moddiff plan tells how.",
			patch:   levelWarning,
			minor:   levelWarning,
			needs:   needsVulns,
			find:    openVulnerabilities,
			load:    (*checker).loadOpen,
			gaps:    (*checker).openGaps,

			skipsAny:        (*checker).skipsRequirement,
			judgesWorkspace: true,
			standalone:      true,
		},
		{
			name:    "denied",
			summary: "No denied module is newly required or built",
			meaning: "A module that the project's config denies is newly required, or newly built.",
			remedy:  "Do without it, unless a security fix needs it.",
			patch:   levelError,
			minor:   levelError,
			needs:   needsGoMod,
			find:    deniedModules,
			gaps:    (*checker).deniedGaps,

			isConfigured:    (*Config).hasDenials,
			judgesWorkspace: true,
			ignoresUse:      true,
		},
		{
			name:    "local-replace",
			summary: "No replace points outside the repository",
			meaning: "A replace points to a directory outside the repository, which other machines do not have.",
			remedy:  "Remove the replace, or move it to a go.work file that is not committed.",
			patch:   levelError,
			minor:   levelError,
			needs:   needsGoMod,
			find:    localReplaces,

			judgesWorkspace: true,
		},
		{
			name:    "checksum",
			summary: "No version has another hash in go.sum",
			meaning: "go.sum has another hash for the same version than before, " +
				"although a published version never changes.",
			remedy: "Restore the line, and find out where the other code came from.",
			patch:  levelError,
			minor:  levelError,
			needs:  needsFiles,
			find:   changedSums,
			load:   (*checker).loadSums,

			judgesWorkspace: true,
			ignoresUse:      true,
		},
		{
			name:    "vendor",
			summary: "What changed in vendor/ is what go mod vendor writes",
			meaning: "vendor/ is not what go mod vendor would write, " +
				"so the build uses code that go.sum does not vouch for.",
			remedy: "Run go mod vendor.",
			patch:  levelError,
			minor:  levelError,
			needs:  needsFiles,
			find:   vendorProblems,
			load:   (*checker).loadVendor,
			gaps:   (*checker).vendorGaps,

			skipsAny:        (*checker).skipsVendored,
			judgesWorkspace: true,
			ignoresUse:      true,
		},
		{
			name:    "consumers",
			summary: "Nothing new breaks go install or an importer",
			meaning: "The module worked from outside its repository, " +
				"and now go install or an importer's go list -m all fails.",
			remedy: "Remove the replace or exclude, and require versions that are published.",
			patch:  levelError,
			minor:  levelWarning,
			needs:  needsGoMod,
			find:   brokenConsumers,
			load:   (*checker).loadConsumers,
			gaps:   (*checker).consumerGaps,

			ignoresUse: true,
		},
		{
			name:    "license",
			summary: "No built module's licence changes or is missing",
			meaning: "The licence of a module that is built has changed, is missing, " +
				"or is not one that the project accepts.",
			remedy: "Read the new terms. Unless the move is a security fix, " +
				"you can also keep the earlier version.",
			patch: levelError,
			minor: levelWarning,
			needs: needsInspection,
			find:  licenseProblems,
			gaps:  (*checker).inspectionGaps,
		},
		{
			name:    "capability",
			summary: "No built module imports a new capability",
			meaning: "A module that is built can do something that it could not before, " +
				"such as run programs or use the network.",
			remedy: "Read the change with moddiff show.",
			patch:  levelWarning,
			minor:  levelWarning,
			needs:  needsInspection,
			find:   gainedCapabilities,
			gaps:   (*checker).inspectionGaps,
		},
		{
			name:    ruleBackport,
			summary: "The last release of the line before shows no further downgrade",
			meaning: "A module is lower than in the last release of the previous line, " +
				"so users who upgrade lose a fix.",
			remedy: "Require at least the version that the previous line has, " +
				"and one that keeps any security fix.",
			patch: levelWarning,
			minor: levelWarning,
			needs: needsLineBefore,
			find:  lostBackports,
			load:  (*checker).loadLinesBefore,
			gaps:  (*checker).lineBeforeGaps,
		},
		{
			name:    "masked",
			summary: "No replace undoes a requirement's move",
			meaning: "A requirement moved, but a replace keeps the version that is built, " +
				"so the move has no effect.",
			remedy: "Update or remove the replace.",
			patch:  levelWarning,
			minor:  levelWarning,
			needs:  needsBuildList,
			find:   masked,

			judgesWorkspace: true,
			readsAllMoves:   true,
		},
		{
			name:    "untidy",
			summary: "Listed versions are selected, and go.sum is whole",
			meaning: "go.mod lists a lower version than the one that is selected, so it misleads its readers; " +
				"or go.sum lacks a line, so the go command stops.",
			remedy: "Run go mod tidy.",
			patch:  levelWarning,
			minor:  levelWarning,
			needs:  needsGraph,
			find:   untidy,

			ignoresUse: true,
		},
		{
			name:    "replace",
			summary: "No replace is added, removed or changed",
			meaning: "A replace was added, removed or changed. It alters this build, " +
				"and not those of the module's users.",
			remedy: "Check that it is meant to be released.",
			patch:  levelWarning,
			minor:  levelWarning,
			needs:  needsGoMod,
			find:   replaced,

			judgesWorkspace: true,
		},
		{
			name:    "deprecated",
			summary: "No added or changed requirement is deprecated",
			meaning: "A requirement that was added or changed is deprecated by its authors.",
			remedy:  "Move to the successor that its notice names.",
			patch:   levelWarning,
			minor:   levelWarning,
			needs:   needsLatest,
			find:    deprecations,
			asks:    newlyRequired,

			judgesWorkspace: true,
			readsAllMoves:   true,
		},
		{
			name:    "unreleased",
			summary: "No direct requirement moves to an unreleased version",
			meaning: "A direct requirement moves to a pseudo-version or a pre-release.",
			remedy:  "Move to a later release once there is one.",
			patch:   levelWarning,
			minor:   levelWarning,
			needs:   needsBuildList,
			find:    unreleased,

			judgesWorkspace: true,
		},
		{
			name:    "minor",
			summary: "No direct requirement moves by a minor version",
			meaning: "A direct requirement moves by a minor version, which may bring more than fixes.",
			remedy: "Read its release notes. Unless the move is a security fix, " +
				"take a patch of the earlier version, or keep the move for a minor release.",
			patch: levelWarning,
			minor: levelOff,
			needs: needsBuildList,
			find:  minorMoves,

			judgesWorkspace: true,
		},
		{
			name:    "added",
			summary: "No direct requirement is new",
			meaning: "go.mod has a direct requirement that it did not have before.",
			remedy: "Review the new dependency. Unless a security fix needs it, " +
				"you can keep it for a minor release.",
			patch: levelWarning,
			minor: levelOff,
			needs: needsGoMod,
			find:  newDirect,
		},
		{
			name:    "toolchain",
			summary: "The toolchain line stays as it was",
			meaning: "The toolchain line changes, and with it the Go that builds the module.",
			remedy: "Check that the new toolchain is wanted. Unless it is a security fix, " +
				"you can restore the line.",
			patch: levelWarning,
			minor: levelOff,
			needs: needsGoMod,
			find:  changedToolchain,

			ownLine: true,
		},
		{
			name:    "skew",
			summary: "The modules require each dependency at one version",
			meaning: "The repository's modules require one dependency at different versions.",
			remedy:  "Move them all to the highest of these.",
			patch:   levelOff,
			minor:   levelOff,
			needs:   needsModules,
			find:    skews,
			load:    (*checker).loadSkews,
		},
	}
}
