package policy

// help returns what a finding of the named rule means, and what to do about it.
// Code scanning shows both beside an alert, and wants them for every rule.
func help(name string) (meaning, remedy string) {
	texts := map[string][2]string{
		"downgrade": {"A module is built at a lower version than before, which may bring back bugs that were fixed.",
			"Require the higher version again, or remove the replace that lowers it."},
		ruleGoVersion: {"The go line names a newer language version, so every user of the module needs a newer Go.",
			"Restore the go line, and hold back any dependency that raised it; or announce it in a minor release."},
		"major": {"A module moves to another major version, whose API and behaviour may differ.",
			"Read its release notes, and keep the move for a minor release."},
		"retracted": {"A newly selected version is retracted: its authors say that it should not be used.",
			"Move to a version that is not retracted."},
		"vulnerability": {"A newly selected version has a known vulnerability that the earlier one did not have.",
			"Move to a version that has the fix."},
		"local-replace": {"A replace points to a directory outside the repository, which other machines do not have.",
			"Remove the replace, or move it to a go.work file that is not committed."},
		ruleBackport: {"A module is lower than in the last release of the previous line, so users who upgrade lose a fix.",
			"Require at least the version that the previous line has."},
		"masked": {"A requirement moved, but a replace keeps the version that is built, so the move has no effect.",
			"Update or remove the replace."},
		"untidy": {"go.mod lists a lower version than the one that is selected, so it misleads its readers; " +
			"or go.sum lacks a line, so the go command stops.",
			"Run go mod tidy."},
		"replace": {"A replace was added, removed or changed. It alters this build, and not those of the module's users.",
			"Check that it is meant to be released."},
		"deprecated": {"A requirement that was added or changed is deprecated by its authors.",
			"Move to the successor that its notice names."},
		"unreleased": {"A direct requirement moves to a pseudo-version or a pre-release.",
			"Move to a release once there is one."},
		"minor": {"A direct requirement moves by a minor version, which may bring more than fixes.",
			"Take a patch of the earlier version, or keep the move for a minor release."},
		"added": {"go.mod has a direct requirement that it did not have before.",
			"Review the new dependency, or keep it for a minor release."},
		ruleToolchain: {"The toolchain line changes, and with it the Go that builds the module.",
			"Restore the line, or check that the new toolchain is wanted."},
		ruleChecksum: {"go.sum has another hash for the same version than before, although a published version never changes.",
			"Restore the line, and find out where the other code came from."},
		ruleVendor: {"vendor/ is not what go mod vendor would write, so the build uses code that go.sum does not vouch for.",
			"Run go mod vendor."},
		ruleConsumers: {"The module worked from outside its repository, and now go install or an importer's go list -m all fails.",
			"Remove the replace or exclude, and require versions that are published."},
		ruleSkew: {"The repository's modules require one dependency at different versions.",
			"Move them all to the same version."},
		"license": {"The licence of a module that is built has changed, is missing, or is not one that the project accepts.",
			"Read the new terms, or keep the earlier version."},
		"capability": {"A module that is built can do something that it could not before, such as run programs or use the network.",
			"Read the change with moddiff show."},
	}[name]
	return texts[0], texts[1] + " To accept a finding, add it to allow in .moddiff.yaml, with a reason."
}
