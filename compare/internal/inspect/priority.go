package inspect

import (
	"bytes"
	"io/fs"
	"path"
	"slices"

	"github.com/moddiff/moddiff/moddiff"
)

// placeFiles gives each file that differs its package, and the priority that follows from that.
func (d codeDiff) placeFiles(imported []string) {
	packageOf := map[string]string{}
	for _, side := range []inputs{d.before, d.after} {
		for _, dir := range side.dirs() {
			for _, name := range side.packages[dir].files {
				packageOf[name] = side.packages[dir].Path
			}
		}
	}
	for i := range d.files {
		f := &d.files[i]
		f.Package = packageOf[f.Name]
		switch {
		case f.Generated:
			f.Priority = moddiff.PriorityGenerated
		case slices.Contains(imported, f.Package):
			f.Priority = moddiff.PriorityImported
		}
	}
}

// judgeGains returns what the module gains, with the routine marked, and flags the files of the others.
func (d codeDiff) judgeGains(from, to Side) []moddiff.Gain {
	found := gains(slices.Concat(from.packages(), from.Capable), to.Packages)
	isGained := map[string]bool{}
	for _, g := range found {
		isGained[g.Capability] = true
	}
	dirOf := map[string]string{}
	for dir, p := range d.after.packages {
		dirOf[p.Path] = dir
	}
	for i, g := range found {
		dir := dirOf[g.Package]
		found[i].Routine = true
		for _, source := range d.after.packages[dir].Files {
			gained := slices.DeleteFunc(fileCapabilities(source), func(c moddiff.Gain) bool { return !isGained[c.Capability] })
			if !hasCapability(gained, g.Capability) {
				continue
			}
			f := d.file(path.Join(dir, source.Name))
			if f != nil && len(gained) == 1 && g.Capability == "unsafe" && d.isPlainlyGenerated(f) {
				continue
			}
			if found[i].Routine { // the first file that matters is the one to name
				found[i].File = source.Name
				found[i].Routine = false
			}
			if f != nil {
				f.Priority = moddiff.PriorityFlagged
			}
		}
	}
	return found
}

// file returns the diff of a file, or nil if it does not differ.
func (d codeDiff) file(name string) *moddiff.FileDiff {
	i := slices.IndexFunc(d.files, func(f moddiff.FileDiff) bool { return f.Name == name })
	if i < 0 {
		return nil
	}
	return &d.files[i]
}

// isPlainlyGenerated reports whether a file is generated, was not written by hand
// until now, and does not use unsafe to reach into other packages.
func (d codeDiff) isPlainlyGenerated(f *moddiff.FileDiff) bool {
	if !f.Generated || f.NewlyMarked {
		return false
	}
	source := d.after.files[f.Name]
	src, err := fs.ReadFile(source.fsys, source.name)
	return err == nil && !bytes.Contains(src, []byte("//go:linkname"))
}

// The most bytes of hunks that an inspection holds. They are far more than a comment has room
// for, since the vulnerabilities, which are not known here, may bring a later file to the front.
const (
	mostHunks     = 512 << 10
	mostLateHunks = 64 << 10 // up to which those of tests and generated files are added
)

// keepFirstHunks drops the hunks of the files that no comment would show.
func keepFirstHunks(files []moddiff.FileDiff) {
	kept := map[string]bool{}
	size := 0
	for _, f := range moddiff.InReadingOrder(files, nil) {
		room := mostHunks
		if f.Priority >= moddiff.PriorityTest {
			room = mostLateHunks
		}
		if !f.CommentsOnly && size+len(f.Hunks) <= room {
			kept[f.Name] = true
			size += len(f.Hunks)
		}
	}
	for i, f := range files {
		if !kept[f.Name] {
			files[i].Hunks = ""
		}
		if f.Omitted == moddiff.OmittedNoRoom {
			files[i].Omitted = 0
		}
	}
}
