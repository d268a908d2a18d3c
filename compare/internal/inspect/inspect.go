// Package inspect tells what differs inside two versions of a module: the built
// code, the licences, what the code can do, and what its changelog says.
// It only reads file systems, and runs nothing.
package inspect

import (
	"context"
	"io/fs"
	"slices"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/moddiff"
)

// A Side is a module at one end of the range. It is zero at an end that lacks the module.
type Side struct {
	Version  string
	FS       fs.FS             // rooted at the module
	Packages []imports.Package // those that are built
}

// Compare inspects a module's move from one side to the other.
func Compare(ctx context.Context, from, to Side, namer *license.Namer) (*moddiff.Inspection, error) {
	in := &moddiff.Inspection{BuiltBefore: len(from.Packages) > 0, Packages: len(to.Packages), Gains: gains(from.Packages, to.Packages)}
	before, after, err := builtFiles(from, to)
	if err != nil {
		return nil, err
	}
	if in.Files, err = diffFiles(ctx, from.FS, to.FS, before.names(), after.names(), smallDiff); err != nil {
		return nil, err
	}
	dropLongDiff(in.Files)
	in.Changed = changedPackages(before, after, in.Files)

	was, is, err := licenseFiles(from, to)
	if err != nil {
		return nil, err
	}
	if in.LicenseChanged = from.FS != nil && to.FS != nil && license.Changed(was, is); in.LicenseChanged {
		if in.LicenseFiles, err = diffFiles(ctx, from.FS, to.FS, licenseNames(was), licenseNames(is), smallDiff); err != nil {
			return nil, err
		}
		dropLongDiff(in.LicenseFiles)
	}
	if in.FromLicenses, err = namer.Names(was); err != nil {
		return nil, err
	}
	if in.ToLicenses, err = namer.Names(is); err != nil {
		return nil, err
	}
	in.Notes, in.NotesFile, err = notes(from, to)
	return in, err
}

// smallDiff is the most bytes of hunks that an inspection holds.
const smallDiff = 48 << 10

// dropLongDiff leaves all hunks or none: a part would be taken for the whole.
func dropLongDiff(files []moddiff.FileDiff) {
	size := 0
	for _, f := range files {
		size += len(f.Hunks)
	}
	for i := range files {
		if size >= smallDiff {
			files[i].Hunks = ""
		}
		if files[i].Omitted == noRoom {
			files[i].Omitted = ""
		}
	}
}

// Patch returns the differences of the built files and the licences, or with all of every file, sorted by name.
func Patch(ctx context.Context, from, to Side, all bool) ([]moddiff.FileDiff, error) {
	list := shownFiles
	if all {
		list = allFiles
	}
	before, after, err := list(from, to)
	if err != nil {
		return nil, err
	}
	return diffFiles(ctx, from.FS, to.FS, before, after, maxPatch)
}

func shownFiles(from, to Side) (before, after []string, err error) {
	builtBefore, builtAfter, err := builtFiles(from, to)
	if err != nil {
		return nil, nil, err
	}
	was, is, err := licenseFiles(from, to)
	return sorted(append(builtBefore.names(), licenseNames(was)...)), sorted(append(builtAfter.names(), licenseNames(is)...)), err
}

func licenseNames(files []license.File) (names []string) {
	for _, f := range files {
		names = append(names, f.Name)
	}
	return names
}

func allFiles(from, to Side) (before, after []string, err error) {
	list := func(module fs.FS) (names []string, err error) {
		if module == nil {
			return nil, nil
		}
		err = fs.WalkDir(module, ".", func(name string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() {
				names = append(names, name)
			}
			return err
		})
		return sorted(names), err
	}
	if before, err = list(from.FS); err != nil {
		return nil, nil, err
	}
	after, err = list(to.FS)
	return before, after, err
}

// licenseFiles returns the licence files of both sides. A side of which nothing is built is
// searched in the directories of the other, or a licence there would look new.
func licenseFiles(from, to Side) (was, is []license.File, err error) {
	find := func(s, other Side) ([]license.File, error) {
		if s.FS == nil {
			return nil, nil
		}
		if len(s.Packages) == 0 {
			s.Packages = other.Packages
		}
		var dirs []string
		for _, p := range s.Packages {
			dirs = append(dirs, p.Dir)
		}
		return license.Find(s.FS, dirs)
	}
	if was, err = find(from, to); err != nil {
		return nil, nil, err
	}
	is, err = find(to, from)
	return was, is, err
}

// sorted sorts names in place, and drops repeats.
func sorted(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func has(sorted []string, name string) bool {
	_, ok := slices.BinarySearch(sorted, name)
	return ok
}
