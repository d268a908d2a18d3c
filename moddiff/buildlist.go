package moddiff

import (
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff/internal/mvs"
)

// Scope is how much of a module's dependencies a [BuildList] holds.
type Scope string

// The scopes. The last two apply replacements and need no [Source].
const (
	ScopeAll    Scope = "all"    // the build list
	ScopeGoMod  Scope = "gomod"  // what go.mod requires
	ScopeDirect Scope = "direct" // that, without "// indirect"
)

// ScopeBuilt is the part of the build list that provides packages which are
// built. It takes the code, so package compare gives it, and [Resolver.Resolve] does not.
const ScopeBuilt Scope = "built"

// A BuildList is the dependencies of a module, or of a workspace, at one
// revision. Callers must not change it.
type BuildList struct {
	Path    string   // the main module's path; "go.work" for a workspace
	Dir     string   // the directory of its go.mod or go.work
	Members []string // the main modules' paths: one, or those of the workspace
	Scope   Scope

	Go, Toolchain       string // those lines, or ""
	GoPos, ToolchainPos Position

	Modules []Module // sorted by path, without the main modules

	Requires []Requirement // the lines of go.mod, in order
	Replaces []Replacement

	GoRequirements []GoRequirement // the newest Go first; only under [ScopeAll]

	// RaisedGo is the go line once the go command has updated go.mod, and is set only under [ScopeAll].
	// It may be above [BuildList.NeededGo]: a version raises it even if a later round of selection drops that version.
	RaisedGo string

	// MissingSums has the versions whose go.mod the selection needed, and for
	// which go.sum has no hash. It is sorted, and set only under [ScopeAll].
	MissingSums []module.Version

	// Files names what the selection read from the file system, or looked for.
	// The list changes only if one of them does.
	Files []string

	// Edited is whether one of those files was edited in memory: see [Tree.EditGoMod]. Nothing has tidied
	// since, so go.sum and vendor/ are those of before, and go.mod need not list every module that is built.
	Edited bool

	Warnings []Warning       // about this revision alone
	Missing  []*MissingError // only under [Options.AllowIncomplete]

	Usage *Usage // nil from Resolve; package compare sets it if it reads the imports

	// Both are nil if the list was resolved with a Store.
	main  *mainModules
	graph *mvs.Graph
}

// A Module is one entry of a build list.
type Module struct {
	Path, Version string
	Replace       module.Version // zero if there is none; without Version for a directory
	Relation      Relation
}

// String returns the module's line in the output of `go list -m all`, except
// that a directory whose name could act on a terminal or a CI log is quoted.
func (m Module) String() string {
	s := formatModule(module.Version{Path: m.Path, Version: m.Version})
	if m.Replace.Path != "" {
		s += " => " + formatModule(m.Replace)
	}
	return s
}

// A Requirement is a require line of a main module.
type Requirement struct {
	Path, Version string
	Indirect      bool
	Pos           Position
}

// A Replacement is a replace line of a main module or of go.work.
type Replacement struct {
	Old     module.Version // without Version if it covers the whole path
	New     module.Version // without Version for a directory
	Outside bool           // New is a directory outside the file system
	Pos     Position
}

// Lookup returns the entry that go.mod files ask for by the given path.
func (l *BuildList) Lookup(path string) (Module, bool) {
	i, ok := slices.BinarySearchFunc(l.Modules, path, func(m Module, path string) int {
		return strings.Compare(m.Path, path)
	})
	if !ok {
		return Module{}, false
	}
	return l.Modules[i], true
}

// String returns the list as `go list -m all` prints it.
func (l *BuildList) String() string {
	var b strings.Builder
	for _, path := range l.Members {
		b.WriteString(path + "\n")
	}
	for _, m := range l.Modules {
		b.WriteString(m.String() + "\n")
	}
	return b.String()
}

// formatModule writes m as go.mod does: its path, then its version if it has one.
func formatModule(m module.Version) string {
	return strings.TrimSuffix(text.Name(m.Path)+" "+m.Version, " ")
}
