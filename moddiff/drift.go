package moddiff

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
)

// A Drift is how the dependencies of one module, or of one workspace, moved.
type Drift struct {
	Path string // the module's path on the newer side that has it
	Dir  string // its directory there, from the root of the file system

	Go, Toolchain Change // the lines of those names, changed or not

	GoCommits, ToolchainCommits []Commit // that changed them, oldest first; set by package compare

	// Rows are in the order of release notes: by the bytes of Path + ":".
	Added, Changed, Removed []*Row

	Warnings []Warning

	// Missing lists the go.mod files that were unavailable on either side.
	// If there are any, rows may be absent or wrong.
	Missing []*MissingError

	BuildDiff // zero unless the builds were inspected

	// MissingCode lists the modules whose code was unavailable on either side.
	// If there are any, rows may lack their use.
	MissingCode []MissingCode

	Causes []*Cause // set by [Explain]; largest first
	Vulns  []Vuln   // set by package compare

	BuiltWith struct{ From, To GoRelease } // by which Vulns judged the entries of Go itself

	Merged []MergedModule // the modules that it stands for, if it is several as one
}

// A MergedModule is one of the modules of a merged [Drift], with what that has of it alone.
type MergedModule struct {
	Path, Dir     string
	Go, Toolchain Change
}

// Rows returns the added, changed and removed rows, in that order.
func (d *Drift) Rows() []*Row { return slices.Concat(d.Added, d.Changed, d.Removed) }

// Complete reports whether every go.mod and all code that was needed was available.
func (d *Drift) Complete() bool { return len(d.Missing)+len(d.MissingCode) == 0 }

// HasNews reports whether anything about the dependencies differs, or may.
func (d *Drift) HasNews() bool {
	withoutRow := func(w Warning) bool {
		return slices.Contains([]WarningCode{WarnMasked, WarnReplace, WarnEdited, WarnSettings}, w.Code)
	}
	return len(d.Rows())+len(d.NewlyBuilt)+len(d.Rebuilt)+len(d.Gaps)+len(d.OtherTags)+len(d.Vulns) > 0 ||
		d.Go.Changed() || d.Toolchain.Changed() || slices.ContainsFunc(d.Warnings, withoutRow)
}

// Filter drops the rows for which keep is false, and the causes that are then left without any.
func (d *Drift) Filter(keep func(*Row) bool) {
	drop := func(row *Row) bool { return !keep(row) }
	d.Added = slices.DeleteFunc(d.Added, drop)
	d.Changed = slices.DeleteFunc(d.Changed, drop)
	d.Removed = slices.DeleteFunc(d.Removed, drop)
	d.Causes = slices.DeleteFunc(d.Causes, func(c *Cause) bool {
		c.Rows = slices.DeleteFunc(c.Rows, drop)
		return len(c.Rows) == 0
	})
	sortCauses(d.Causes)
}

// A Change is a value on both sides. A side that lacks it has "".
type Change struct{ From, To string }

// Changed reports whether the sides differ.
func (c Change) Changed() bool { return c.From != c.To }

// A Row is one module that was added, changed or removed. It is about what is
// built: a replaced module is listed under its replacement's path and version.
type Row struct {
	Path     string
	From, To Side // From is zero in an added row, To in a removed one

	Kind      Kind // only in a changed row
	Downgrade bool
	Relation  Relation // on the newer side that has the module

	// Uncertain is whether the row may be due to a file in [Drift.Missing].
	Uncertain bool

	// A major move is an added row with MovedFrom and a removed row with
	// MovedTo. Each names the path of the other.
	MovedFrom, MovedTo string

	// Chain is set by [Explain]. It leads from a requirement of go.mod to this
	// row's selected version, before replacement: at TO, or at FROM if the row
	// is removed or a downgrade. Explain has a limit on very long ones.
	Chain []module.Version

	Commits []Commit // set by package compare; oldest first

	Programs struct{ From, To []string } // as [ModuleUse.Programs], on each side that is built

	In []string // in a merged drift, the sorted directories of the modules that have the row

	Inspection *Inspection // set by package compare; nil if the row was not to be inspected
}

// Required returns the path by which go.mod files ask for the row's module, on
// the newer side that has it. It differs from Path under a replacement by a fork.
func (r *Row) Required() string {
	if r.To.Version == "" {
		return r.From.selected(r.Path).Path
	}
	return r.To.selected(r.Path).Path
}

// Concerns reports whether the row has the given path, or replaces a
// module of that path.
func (r *Row) Concerns(path string) bool {
	return r.Path == path || r.From.Replaces.Path == path || r.To.Replaces.Path == path
}

// A Side is what is built for a row at one revision.
type Side struct {
	Version  string
	Replaces module.Version // what was asked for, under a replacement
	Use      Use            // from [BuildList.Usage]
}

// selected returns the side's node in the module graph.
func (s Side) selected(rowPath string) module.Version {
	return cmp.Or(s.Replaces, module.Version{Path: rowPath, Version: s.Version})
}

// Kind is the size of a change of version.
type Kind string

// A change is KindCommit if either side is a pseudo-version. Otherwise it is
// named for the highest part of the version that differs.
const (
	KindMajor      Kind = "major"
	KindMinor      Kind = "minor"
	KindPatch      Kind = "patch"
	KindPrerelease Kind = "prerelease"
	KindCommit     Kind = "commit"
)

// Relation is how the main module comes to depend on a module.
type Relation string

// The relations, nearest first.
const (
	Direct     Relation = "direct"     // required by go.mod
	Indirect   Relation = "indirect"   // required by go.mod, and marked "// indirect"
	Transitive Relation = "transitive" // only in the build list
)

// A Commit is a commit that moved a row. Its subject is untrusted text.
type Commit struct {
	ID          string
	Subject     string
	PullRequest int // 0 if the message names none
}

// A Position is a place in a file of a revision.
type Position struct {
	Revision string // [Tree.Name]
	File     string // from the root of the file system
	Line     int    // 0 for the file as a whole
}

// String returns a form that editors can follow: "v1.4.1: sub/go.mod:12".
// A name that could act on a terminal or a CI log is quoted.
func (p Position) String() string {
	s := text.Name(p.File)
	if p.Line > 0 {
		s = fmt.Sprintf("%s:%d", s, p.Line)
	}
	if p.Revision != "" {
		s = text.Line(p.Revision) + ": " + s
	}
	return s
}
