// Package moddiff computes a Go module's build list without the go command,
// and compares two of them.
//
// [Resolver.Resolve] reads a module from an [io/fs.FS] and selects versions as
// `GOWORK=off go list -mod=mod -m all` does. [Compare] turns two build lists
// into a [Drift], and [Explain] gives each of its rows a cause. Neither of the
// last two does any I/O.
//
// Dependencies' go.mod files come from a [Source]; package modsource has the
// usual one. Package gitsrc gives a git revision as a file system, and package
// report prints a drift.
package moddiff
