package moddiff

// An Inspection is what differs inside a row's module, as read from its zips.
// The two rows of a major move share one. Its notes and file names are untrusted text.
type Inspection struct {
	// Unavailable says why the module could not be inspected. The other fields are then zero.
	Unavailable string

	// FromLicenses and ToLicenses are sorted SPDX names, with [UnknownLicense] for text
	// that no licence accounts for. They are empty for a side without a licence file.
	FromLicenses, ToLicenses []string
	LicenseChanged           bool       // the module is on both sides, and the terms differ
	LicenseFiles             []FileDiff // then, the licence files that differ, with Hunks as in Files

	BuiltBefore bool // some package was built at FROM
	Packages    int  // how many are built at TO

	// Changed has the sorted import paths of the packages whose built files differ.
	// All files of a package that is built on one side only do.
	Changed []string
	Files   []FileDiff // the built files that differ, with Hunks only if all of those are short

	Gains []Gain // sorted

	ToDir string // of a removed row, the directory that replaces the module and is built at TO

	Notes     string // the entries of the module's changelog after FROM and up to TO
	NotesFile string // the changelog's name, if there are Notes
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

// A Gain is something that a package can do at TO, and that no built package of
// its module could at FROM. It is a reason to look, and its absence proves nothing.
type Gain struct {
	Capability string // "exec", "network", "syscall", "unsafe", "plugin", "cgo" or "assembly"
	Package    string

	// File is the name of the package's first file that has the capability,
	// and Import what that imports for it, unless it is the kind of file.
	File, Import string
}

// A FileDiff is how one file differs between two versions of a module.
type FileDiff struct {
	Name           string // from the module's root
	New, Deleted   bool
	Added, Removed int // lines; a binary file has none

	Hunks   string // in the unified format, from the first "@@" on; untrusted text
	Omitted string // why the file is not fit to be shown, such as "binary"
}
