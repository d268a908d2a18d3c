package moddiff

import (
	"slices"

	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/internal/text"
)

// An Inspection is what differs between the two builds, inside one module. Rows that are about the same
// code share one, as do those of a major move or of a fork. Its notes and file names are untrusted text.
type Inspection struct {
	From, To Origin // what was compared; zero for a side that has nothing

	// Unavailable says why the module could not be inspected. The fields below are then zero.
	Unavailable string

	Own bool // it is a directory of the project itself, so it is not inspected

	// FromLicenses and ToLicenses are sorted SPDX names, with [UnknownLicense] for text
	// that no licence accounts for. They are empty for a side without a licence file.
	FromLicenses, ToLicenses []string
	LicenseChanged           bool       // the module is on both sides, and the terms differ
	LicenseFiles             []FileDiff // then, the licence files that differ, with Hunks if those are short

	// LicenseTextRemoved is set if the only change of terms is that text which no licence accounts for went away.
	LicenseTextRemoved bool

	// LicenseText is the start of TO's text that no licence accounts for. If some of that is new, it is the start of what is.
	LicenseText string

	// LicenseConditions are the names and SPDX expressions at TO, each of which a user must accept.
	LicenseConditions []string

	// LicenseHashes are those of the texts of TO's licence files, sorted.
	LicenseHashes []string

	BuiltBefore bool // some package was built at FROM
	Packages    int  // how many are built at TO

	// Changed has the sorted import paths of the packages whose inputs differ, or may.
	// All files of a package that is built on one side only do.
	Changed  []string
	Files    []FileDiff // the built files that differ, by name; only those to read first have Hunks
	Language Change     // such as 1.21 to 1.22, if a package is compiled as another language than before

	// TestFiles is like Files, for a module from which both sides build only tests or tools.
	TestFiles []FileDiff

	// CommentsOnly is whether built files differ, but only in comments and layout, so that both sides
	// compile to the same code, positions aside. Directives, build constraints and cgo's preamble are code.
	CommentsOnly bool

	// Unfollowed is a file with an include that cannot be followed, if for that some of Files only may be built.
	Unfollowed string

	// OtherTags is set if nothing but comments changes in what is built, but more would under these tags.
	OtherTags []string

	Gains []Gain // sorted

	// RemovedNames has the exported names that packages lose, sorted. It is only looked for on behalf of a pull request.
	RemovedNames []RemovedNames

	Built []string // the sorted import paths of the packages that are built at TO; set by package compare

	Notes     string // the entries of the module's changelog after FROM and up to TO
	NotesFile string // the changelog's name, if there are Notes
}

// LanguageMatters reports whether a change of language is worth a look: loops get another meaning,
// or no other code differs. Most bumps raise the go line to no effect.
func (in *Inspection) LanguageMatters() bool {
	if !in.Language.Changed() {
		return false
	}
	hasOtherCode := func(f FileDiff) bool { return !f.CommentsOnly }
	loopsChange := sharesLoopVariables(in.Language.From) != sharesLoopVariables(in.Language.To)
	return loopsChange || !slices.ContainsFunc(in.Files, hasOtherCode)
}

// sharesLoopVariables reports whether all iterations of a loop have the same variables in a language.
func sharesLoopVariables(language string) bool { return goversion.Compare(language, "1.22") < 0 }

// An Origin is where the code of a module comes from: a published version, or a directory.
type Origin struct {
	Path, Version string // those of a fork, if one replaces the module; a directory has no Version
	Dir           string // as go.mod names it
	Vendored      bool   // the copy in vendor/ is what is built
}

// Published returns the origin without regard to vendor/.
func (o Origin) Published() Origin {
	o.Vendored = false
	return o
}

// String returns "example.com/lib v1.2.0", "example.com/lib in ./lib" or the like, and "nothing" for the zero value.
func (o Origin) String() string {
	s := o.Path + " " + o.Version
	switch {
	case o.Path == "":
		return "nothing"
	case o.Dir != "":
		s = o.Path + " in " + text.Name(o.Dir)
	}
	if o.Vendored {
		s += " as vendored"
	}
	return s
}

// UnknownLicense stands among SPDX names for text that no known licence accounts for.
const UnknownLicense = "unknown"

// Lines returns how many lines were added to and removed from the built files.
func (in *Inspection) Lines() (added, removed int) {
	for _, f := range in.Files {
		added, removed = added+f.Added, removed+f.Removed
	}
	return added, removed
}

// MayBeBuilt returns the names of the changed files that only may be built.
func (in *Inspection) MayBeBuilt() (names []string) {
	for _, f := range in.Files {
		if f.MayBeBuilt {
			names = append(names, f.Name)
		}
	}
	return names
}

// ShowsOrigins reports whether an inspected row's own path and versions say all about what was compared.
func (r *Row) ShowsOrigins() bool {
	in := r.Inspection
	return in.From == r.origin(r.From) && in.To == r.origin(r.To)
}

func (r *Row) origin(s Side) Origin {
	if s.Version == "" {
		return Origin{}
	}
	return Origin{Path: r.Path, Version: s.Version}
}

// A Gain is something that a package can do at TO, and that no built package of
// its module could at FROM. It is a reason to look, and its absence proves nothing.
type Gain struct {
	Capability string // "exec", "network", "syscall", "unsafe", "plugin", "cgo" or "assembly"
	Package    string

	// File is the name of the package's first file that has the capability,
	// and Import what that imports for it, unless it is the kind of file.
	File, Import string

	// Routine is whether this is unsafe, in generated files that gain nothing else, as those of protobuf do.
	Routine bool
}

// RemovedNames are exported names that a package, which is built on both sides and not internal, had at FROM
// and surely lacks at TO. A field or method that another type could supply is not among them.
type RemovedNames struct {
	Package string   // its import path at FROM
	Names   []string // sorted, such as "Open" or "File.Close"
}

// A FileDiff is how one file differs between two versions of a module.
type FileDiff struct {
	Name           string // from the module's root
	New, Deleted   bool
	MayBeBuilt     bool // only an include that cannot be followed could make it an input
	Added, Removed int  // lines; a binary file has none

	Package  string // the import path of a package that is built from it, if any
	Priority Priority

	// Generated is whether it is a Go file with the mark of a generated one, which anyone can add.
	// NewlyMarked is whether it was there before, without the mark.
	Generated, NewlyMarked bool

	// Only a Go file that is compiled, and neither embedded nor included, has comments and layout.
	CommentsOnly bool  // nothing else differs
	CommentLines int   // those of Added and Removed in which nothing else does
	CommentHunks []int // the hunks in which nothing else does, counted from 0

	// CommentLinesByHunk has the share of CommentLines of each hunk that is not among CommentHunks. Nil means none.
	CommentLinesByHunk []int

	Hunks   string   // in the unified format, from the first "@@" on; untrusted text
	Omitted Omission // zero if the file is fit to be shown
}

// An Omission is why a file's difference is not shown.
type Omission int

// The reasons. The zero value is none.
const (
	OmittedBinary Omission = iota + 1
	OmittedHugeFile
	OmittedLongLine
	OmittedLongDiff
	OmittedNoRoom // the diffs before it have filled the room
)
