// Package inspect tells what differs inside two versions of a module: the built
// code, the licences, what the code can do, and what its changelog says.
// It only reads file systems, and runs nothing.
package inspect

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/moddiff"
)

// Compare inspects a module's move from one side to the other.
func Compare(ctx context.Context, from, to Side, namer *license.Namer) (*moddiff.Inspection, error) {
	room := maxPatch
	if len(from.packages()) == 0 || len(to.packages()) == 0 { // nobody reads a whole module in a comment
		room = 0
	}
	code, err := diffCode(ctx, from, to, room)
	if err != nil {
		return nil, err
	}
	in := &moddiff.Inspection{
		BuiltBefore: len(code.before.packages) > 0,
		Packages:    len(code.after.packages),
		Files:       code.files,
		Unfollowed:  code.unfollowed,
		Gains:       code.judgeGains(from, to),
	}
	keepFirstHunks(in.Files)
	changed, language := code.changed()
	in.Language = language
	mayIncludeGoFiles := code.after.unfollowed() != ""
	in.CommentsOnly = len(code.files) > 0 && code.sameTokens() && !language.Changed() && !mayIncludeGoFiles
	for _, p := range changed {
		in.Changed = append(in.Changed, p.Path)
	}
	in.Changed = sorted(in.Changed)
	if err := compareLicenses(ctx, in, from, to, code, namer); err != nil {
		return nil, err
	}
	in.Notes, in.NotesFile, err = notes(from, to)
	return in, err
}

// TestFiles takes two sides with the packages that tests or tools are built from, and returns the files that differ.
func TestFiles(ctx context.Context, from, to Side) ([]moddiff.FileDiff, error) {
	if len(from.Packages) == 0 || len(to.Packages) == 0 {
		return nil, nil
	}
	code, err := diffCode(ctx, from, to, maxPatch)
	if err != nil {
		return nil, err
	}
	for i := range code.files {
		code.files[i].Priority = max(code.files[i].Priority, moddiff.PriorityTest)
	}
	keepFirstHunks(code.files)
	return code.files, nil
}

// TagsOfChanges takes two sides with all that any tags would build, and returns the
// tags that the files which differ depend on. differs is whether there are any such files.
// With butComments, a file does not count if only its comments and layout differ.
func TagsOfChanges(ctx context.Context, from, to Side, butComments bool) (tags []string, differs bool, err error) {
	code, err := diffCode(ctx, from, to, 0)
	if err != nil {
		return nil, false, err
	}
	if butComments {
		code.files = slices.DeleteFunc(code.files, func(f moddiff.FileDiff) bool { return f.CommentsOnly })
	}
	changed, _ := code.changed()
	names := map[string]bool{}
	for _, f := range code.files {
		names[f.Name] = true
	}
	for _, side := range []inputs{code.before, code.after} {
		for dir, p := range side.packages {
			for _, f := range p.Files {
				if names[path.Join(dir, f.Name)] {
					tags = append(tags, f.Tags...)
				}
			}
		}
	}
	if len(tags) == 0 { // what differs is embedded or included
		for _, p := range changed {
			for _, f := range p.Files {
				tags = append(tags, f.Tags...)
			}
		}
	}
	return sorted(tags), len(changed) > 0, nil
}

// smallDiff is the most bytes of licences' hunks that an inspection holds.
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
		if files[i].Omitted == moddiff.OmittedNoRoom {
			files[i].Omitted = 0
		}
	}
}

// Patch returns the differences of the built files and the licences, sorted by name, and of the language.
func Patch(ctx context.Context, from, to Side) (files []moddiff.FileDiff, language moddiff.Change, err error) {
	code, err := diffCode(ctx, from, to, maxPatch)
	if err != nil {
		return nil, language, err
	}
	was, is, err := bothLicenses(from, to, code)
	if err != nil {
		return nil, language, err
	}
	licenses, err := diffFiles(ctx, was.files, is.files, maxPatch)
	if err != nil {
		return nil, language, err
	}
	code.judgeGains(from, to)
	if license.Changed(was.texts, is.texts, code.sharedDirs()) {
		for i := range licenses {
			licenses[i].Priority = moddiff.PriorityFlagged
		}
	}
	files = slices.Concat(licenses, code.files)
	_, language = code.changed()
	found := moddiff.Inspection{Files: code.files, Language: language}
	if found.LanguageMatters() {
		goMod, err := diffFiles(ctx, from.goMod(), to.goMod(), maxPatch)
		if err != nil {
			return nil, language, err
		}
		files = append(files, goMod...)
	}
	slices.SortStableFunc(files, func(a, b moddiff.FileDiff) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(files, func(a, b moddiff.FileDiff) bool { return a.Name == b.Name }), language, nil
}

// goMod returns a set with the module's go.mod, if it has one.
func (c Code) goMod() fileSet {
	if c.FS == nil {
		return nil
	}
	for _, fsys := range []fs.FS{c.Files(), c.Published} {
		if fsys == nil {
			continue
		}
		if _, err := fs.Stat(fsys, "go.mod"); err == nil {
			return fileSet{"go.mod": {fsys: fsys, name: "go.mod"}}
		}
	}
	return nil
}

// PatchAll returns the differences of all files, sorted by name.
func PatchAll(ctx context.Context, from, to Code) ([]moddiff.FileDiff, error) {
	sets := [2]fileSet{{}, {}}
	for i, c := range []Code{from, to} {
		if c.FS == nil {
			continue
		}
		names, err := c.list()
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			sets[i].add(c, name)
		}
	}
	return diffFiles(ctx, sets[0], sets[1], maxPatch)
}
