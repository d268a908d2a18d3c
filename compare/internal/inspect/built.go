package inspect

import (
	"cmp"
	"context"
	"go/version"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/inspect/embeds"
	"github.com/moddiff/moddiff/compare/internal/inspect/includes"
	"github.com/moddiff/moddiff/moddiff"
)

// inputs is all that the compiler, the assembler and the linker read of one side.
type inputs struct {
	files fileSet

	// packages are by their directory, which unlike the import path stays the same in a major move.
	packages map[string]builtPackage
}

type builtPackage struct {
	imports.Package
	goLine     string
	files      []string // sorted, with those that are embedded or included
	unfollowed string   // a file with an include that cannot be followed, or ""
	searchPath []string // then, where it may lead, as the side's file system names it
}

func (s Side) inputs() (inputs, error) {
	in := inputs{files: fileSet{}, packages: map[string]builtPackage{}}
	for _, c := range s.all() {
		list := sync.OnceValues(c.list)
		for _, p := range c.Packages {
			dir := path.Join(c.root(), p.Dir)
			if err := in.addPackage(c, dir, p, list); err != nil {
				return in, err
			}
		}
		in.addIncluded(c)
	}
	return in, nil
}

func (in inputs) addPackage(c Code, dir string, p imports.Package, list func() ([]string, error)) error {
	included, err := includes.Find(c.FS, dir, p, list)
	if err != nil {
		return err
	}
	embedded, err := embeddedFiles(c.FS, dir, p)
	if err != nil {
		return err
	}
	built := builtPackage{Package: p, goLine: c.Go}
	for _, f := range p.Files {
		built.files = append(built.files, in.files.addSource(c, path.Join(dir, f.Name)))
	}
	for _, name := range included.Files {
		built.files = append(built.files, in.files.add(c, name))
	}
	c.Checkout = false // every byte of an embedded file is in the program
	for _, name := range embedded {
		built.files = append(built.files, in.files.add(c, name))
	}
	built.files = sorted(built.files)
	if included.Unfollowed != "" {
		built.unfollowed = c.shownName(included.Unfollowed)
		built.searchPath = included.SearchPath
	}
	in.packages[c.shownName(dir)] = built
	return nil
}

// addIncluded counts what the project includes of a module as part of the package at its root.
func (in inputs) addIncluded(c Code) {
	if len(c.Included) == 0 {
		return
	}
	root := in.packages["."]
	root.Path = c.Path
	for _, name := range c.Included {
		root.files = append(root.files, in.files.add(c, name))
	}
	root.files = sorted(root.files)
	in.packages["."] = root
}

func embeddedFiles(fsys fs.FS, dir string, p imports.Package) (names []string, err error) {
	for _, f := range p.Files {
		name := path.Join(dir, f.Name)
		if !slices.Contains(f.Imports, "embed") {
			continue
		}
		src, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, err
		}
		embedded, err := embeds.In(fsys, name, src)
		if err != nil {
			return nil, err
		}
		names = append(names, embedded...)
	}
	return names, nil
}

// dirs returns the sorted directories of the packages.
func (in inputs) dirs() []string { return slices.Sorted(maps.Keys(in.packages)) }

// unfollowed returns the first file with an include that cannot be followed, or "".
func (in inputs) unfollowed() (first string) {
	for _, dir := range in.dirs() {
		first = cmp.Or(first, in.packages[dir].unfollowed)
	}
	return first
}

// A codeDiff is how the inputs of two sides differ.
type codeDiff struct {
	before, after inputs
	files         []moddiff.FileDiff // sorted
	unfollowed    string             // set if some of them only may be built
}

func diffCode(ctx context.Context, from, to Side, room int) (d codeDiff, err error) {
	if d.before, err = from.inputs(); err != nil {
		return d, err
	}
	if d.after, err = to.inputs(); err != nil {
		return d, err
	}
	before, after := maps.Clone(d.before.files), maps.Clone(d.after.files)
	unfollowed := d.after.unfollowed()
	if unfollowed != "" && len(d.before.packages) > 0 {
		if err := d.addIncludable(from, to, before, after); err != nil {
			return d, err
		}
	}
	if d.files, err = diffFiles(ctx, before, after, room); err != nil {
		return d, err
	}
	for i, f := range d.files {
		if !d.isBuilt(f.Name) {
			d.files[i].MayBeBuilt, d.unfollowed = true, unfollowed
		}
	}
	d.placeFiles(slices.Concat(from.Imported, to.Imported))
	return d, nil
}

// addIncludable adds the files that are built on neither side, and that an include could name.
func (d codeDiff) addIncludable(from, to Side, before, after fileSet) error {
	add := func(s Side, in inputs, set fileSet) error {
		if s.FS == nil {
			return nil
		}
		dirs := []string{s.root()}
		for _, p := range in.packages {
			dirs = append(dirs, p.searchPath...)
		}
		for _, dir := range sorted(dirs) {
			if !fs.ValidPath(dir) || dir != s.root() && !strings.HasPrefix(s.shownName(dir), "..") {
				continue
			}
			names, err := includes.Includable(s.FS, dir)
			if err != nil {
				return err
			}
			for _, name := range names {
				if !d.isBuilt(s.shownName(name)) && !isGos(name) {
					set.add(s.Code, name)
				}
			}
		}
		return nil
	}
	if err := add(from, d.before, before); err != nil {
		return err
	}
	return add(to, d.after, after)
}

func (d codeDiff) isBuilt(name string) bool {
	_, was := d.before.files[name]
	_, is := d.after.files[name]
	return was || is
}

// isGos reports whether a file is the go command's, so that nobody includes it.
func isGos(name string) bool {
	return path.Ext(name) == ".go" || path.Base(name) == "go.mod" || path.Base(name) == "go.sum"
}

// changed returns the packages, as at TO if they are built there, that have other input files than before.
// If at most their comments differ, it adds those that are compiled as another language.
func (d codeDiff) changed() (packages []builtPackage, language moddiff.Change) {
	differs := map[string]bool{}
	for _, f := range d.files {
		differs[f.Name] = true
	}
	var inOtherLanguage []builtPackage
	either := maps.Clone(d.before.packages)
	maps.Copy(either, d.after.packages)
	for _, dir := range slices.Sorted(maps.Keys(either)) {
		p, before, after := either[dir], d.before.packages[dir], d.after.packages[dir]
		if languageChanges(before, after) {
			inOtherLanguage = append(inOtherLanguage, p)
			language = moddiff.Change{From: languageOf(before.goLine), To: languageOf(after.goLine)}
		}
		isEdited := slices.ContainsFunc(p.files, func(name string) bool { return differs[name] })
		otherFiles := isEdited || !slices.Equal(before.files, after.files)
		if otherFiles || p.unfollowed != "" && d.unfollowed != "" {
			packages = append(packages, p)
		}
	}
	if len(packages) == 0 || d.sameTokens() {
		packages = append(packages, inOtherLanguage...)
	}
	return packages, language
}

// sameTokens reports whether both sides have the same packages, with the same files but for comments and layout.
func (d codeDiff) sameTokens() bool {
	sameFiles := func(a, b builtPackage) bool { return slices.Equal(a.files, b.files) }
	hasOtherCode := func(f moddiff.FileDiff) bool { return !f.CommentsOnly }
	return maps.EqualFunc(d.before.packages, d.after.packages, sameFiles) && !slices.ContainsFunc(d.files, hasOtherCode)
}

// languageChanges reports whether a package is on both sides, and has a Go file that is compiled as another
// language than before. One with a constraint such as go1.22 has that language, whatever go.mod says.
func languageChanges(before, after builtPackage) bool {
	followsGoMod := func(f imports.File) bool { return path.Ext(f.Name) == ".go" && f.Go == "" }
	languageDiffers := languageOf(before.goLine) != languageOf(after.goLine)
	return len(before.files) > 0 && languageDiffers && slices.ContainsFunc(after.Files, followsGoMod)
}

// languageOf returns the language of a go line, such as "1.22". Without a line, the go command takes 1.16.
func languageOf(goLine string) string {
	language := cmp.Or(version.Lang("go"+goLine), "go1.16")
	return language[len("go"):]
}
