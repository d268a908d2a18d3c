package moddiff

import "github.com/moddiff/moddiff/internal/doc/span"

// A Warning is something that the rows do not show.
type Warning struct {
	Code   WarningCode
	Module string   // the path that it is about, if any
	Pos    Position // the line that it is about, if any

	What   span.Text // a clause, with no capital and no period
	Advice span.Text // a clause that says what to do, if there is any

	// Failure is the text of an error, which may have several lines.
	// A warning of code [WarnIncomplete] may have it in place of What.
	Failure string
}

// Text returns what the warning says and advises, as one line without the position.
func (w Warning) Text() span.Text {
	return span.Join("; ", w.What, span.Foreign(w.Failure), w.Advice)
}

// String returns the message, after the position if there is one.
// Only a Failure gives it more than one line.
func (w Warning) String() string {
	message := w.Failure
	if message == "" {
		message = w.Text().String()
	}
	if w.Pos.File == "" {
		return message
	}
	return w.Pos.String() + ": " + message
}

// WarningCode names a kind of [Warning]. Later releases may add more.
type WarningCode string

// The kinds of warning about vulnerabilities.
const (
	WarnVulnUnknown  WarningCode = "vuln-unknown"  // a replacement or a missing go.mod hides what a move did
	WarnVulnPossible WarningCode = "vuln-possible" // the newer side may have one that the older lacks
)

// The kinds of warning.
const (
	WarnMasked  WarningCode = "masked"  // a requirement moved, but a replacement keeps what is built
	WarnReplace WarningCode = "replace" // a replacement was added, removed or changed
	WarnUntidy  WarningCode = "untidy"  // go.mod lists a version lower than the one selected
	WarnGo      WarningCode = "go"      // the go or toolchain line changed
	WarnUnknown WarningCode = "unknown" // a directive of a newer Go was skipped
	WarnInspect WarningCode = "inspect" // a module is not inspected, as a zip is unavailable
	WarnImports WarningCode = "imports" // an import, a file or vendor/ could not be used to tell what is built
	WarnProgram WarningCode = "program" // a compiled program differs from the other side in more than its rows

	WarnWorkspace  WarningCode = "workspace"  // one side has no go.work
	WarnHistory    WarningCode = "history"    // part of the range cannot be attributed to commits
	WarnIdentical  WarningCode = "identical"  // both ends have the same files
	WarnPrevious   WarningCode = "previous"   // the release that was taken as the previous one is doubtful
	WarnAbsent     WarningCode = "absent"     // a release has no go.mod, or none has the module that was asked about
	WarnBase       WarningCode = "base"       // a pull request's base branch is unavailable
	WarnIncomplete WarningCode = "incomplete" // something is unavailable, so rows may be absent or wrong

	WarnTags         WarningCode = "tags"          // an answer holds only for the build tags that were assumed
	WarnEdited       WarningCode = "edited"        // a dependency's code changes in the repository, with no row
	WarnSettings     WarningCode = "settings"      // one of Go's settings has go build read files that were not read here
	WarnOtherModules WarningCode = "other-modules" // modules of the repository changed, and were not compared
)
