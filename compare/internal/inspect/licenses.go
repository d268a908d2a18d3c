package inspect

import (
	"cmp"
	"context"
	"io/fs"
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

// findLicenses returns the licence files of a side. If nothing of it is built, it is
// searched in the directories of the other, or a licence there would look new.
func findLicenses(s, other Side) (licenses, error) {
	found := licenses{files: fileSet{}}
	if len(s.Packages) == 0 {
		s.Packages = other.Packages
	}
	for _, c := range s.all() {
		var dirs []string
		for _, p := range c.Packages {
			dirs = append(dirs, p.Dir)
		}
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

func bothLicenses(from, to Side) (was, is licenses, err error) {
	if was, err = findLicenses(from, to); err != nil {
		return was, is, err
	}
	is, err = findLicenses(to, from)
	return was, is, err
}

// compareLicenses fills in what an inspection says of licences.
func compareLicenses(ctx context.Context, in *moddiff.Inspection, from, to Side, namer *license.Namer) error {
	was, is, err := bothLicenses(from, to)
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
	in.LicenseChoice = after.Choice()

	onBothSides := len(from.all()) > 0 && len(to.all()) > 0
	difference := license.Compare(before, after)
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
