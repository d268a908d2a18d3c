package inspect

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/moddiff"
)

// licenses are the licence files of one side.
type licenses struct {
	texts []license.File
	files fileSet
}

// LicenseDirs returns the directories of a module that its packages read, for embedded and included files too.
func (c Code) LicenseDirs() ([]string, error) {
	built, err := Side{Code: c}.inputs()
	return c.dirsOf(built), err
}

// dirsOf returns the directories of a module that have some of a side's inputs.
func (c Code) dirsOf(built inputs) (dirs []string) {
	for shown := range built.files {
		if name := relative(c.fromHeir("."), shown); fs.ValidPath(name) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// findLicenses returns the licence files of a side. If nothing of it is built, it is
// searched in the directories of the other, or a licence there would look new.
func findLicenses(s Side, built, otherBuilt inputs) (licenses, error) {
	found := licenses{files: fileSet{}}
	if len(built.packages) == 0 {
		built = otherBuilt
	}
	for _, c := range s.all() {
		dirs := c.dirsOf(built)
		for _, fsys := range []fs.FS{c.Files(), c.Published} {
			if fsys == nil {
				continue
			}
			texts, err := license.Find(fsys, dirs)
			if err != nil {
				return found, err
			}
			for _, text := range texts {
				name := c.fromHeir(text.Name)
				if _, vendored := found.files[name]; !vendored {
					found.files[name] = file{fsys: fsys, name: text.Name, checkout: c.Checkout}
					text.Name = name
					found.texts = append(found.texts, text)
				}
			}
		}
	}
	slices.SortFunc(found.texts, func(a, b license.File) int { return strings.Compare(a.Name, b.Name) })
	return found, nil
}

func bothLicenses(from, to Side, code codeDiff) (was, is licenses, err error) {
	if was, err = findLicenses(from, code.before, code.after); err != nil {
		return was, is, err
	}
	is, err = findLicenses(to, code.after, code.before)
	return was, is, err
}

// sharedDirs returns the directories of the packages that both sides build, in any order.
func (d codeDiff) sharedDirs() (dirs []string) {
	for dir := range d.before.packages {
		if _, stays := d.after.packages[dir]; stays {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// compareLicenses fills in what an inspection says of licences.
func compareLicenses(
	ctx context.Context, in *moddiff.Inspection, from, to Side, code codeDiff, namer *license.Namer,
) error {
	was, is, err := bothLicenses(from, to, code)
	if err != nil {
		return err
	}
	before, err := namer.Terms(was.texts)
	if err != nil {
		return err
	}
	after, err := namer.Terms(is.texts)
	if err != nil {
		return err
	}
	in.FromLicenses = before.Names()
	in.ToLicenses = after.Names()
	in.LicenseText = after.Leftover()
	in.LicenseConditions = after.Conditions()
	in.LicenseHashes = after.Hashes()

	onBothSides := len(from.all()) > 0 && len(to.all()) > 0
	difference := license.Compare(before, after, code.sharedDirs())
	if !onBothSides || !difference.Changed {
		return nil
	}
	in.LicenseChanged = true
	in.LicenseTextRemoved = difference.OnlyRemoved
	in.LicenseText = cmp.Or(difference.NewText, in.LicenseText)
	in.LicenseFiles, err = diffFiles(ctx, was.files, is.files, smallDiff)
	dropLongDiff(in.LicenseFiles)
	return err
}
