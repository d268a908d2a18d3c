package cli

import "github.com/moddiff/moddiff/compare"

// programHint names the flag or the command that a compiled program cannot answer.
func programHint(e *compare.ProgramError) string {
	const sources = "or compare revisions, go.mod files or directories."
	return map[string]string{
		"Check": "Run check on revisions, go.mod files or directories. " +
			"For what two programs hold, run moddiff FROM TO --vulns.",
		"Why":       "Run why on revisions, go.mod files or directories.",
		"Show":      "Run show on revisions, go.mod files or directories.",
		"Causes":    "Leave out --explain, " + sources,
		"Inspect":   "Leave out --inspect, " + sources,
		"Scope":     "Leave out --scope: with a program, it is built.",
		"Workspace": "Leave out --workspace.",
		"Modules":   "Leave out --module.",
		"Packages":  "Leave out --packages: the program's own is used.",
		"Platforms": "Leave out --platform: the program's own is used.",
		"Tags":      "Leave out --tags: the program's own are used.",
		"Cgo":       "Leave out --cgo: the program's own setting is used.",
		"GoVersion": "Leave out --toolchain: the Go that built the program is used.",

		"NoPackages":  "Name it with --packages, such as ./cmd/server.",
		"NoPlatforms": "Name one with --platform, such as linux/amd64.",
	}[e.Option]
}
