package moddiff

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

func loadWorkspace(t *Tree, dir string) (*mainModules, error) {
	name := path.Join(dir, "go.work")
	work, warnings, err := parseStrictly(t, name, modfile.ParseWork)
	if err != nil {
		return nil, err
	}
	mm := newMainModules(dir)
	mm.workspace = true
	mm.override = map[module.Version]replacement{}
	mm.sumFiles = []string{name + ".sum"}
	mm.list.Path, mm.list.Files, mm.list.Warnings = "go.work", []string{name}, warnings
	mm.setGo(t, name, work.Go, work.Toolchain)
	if err := mm.addReplacements(t, name, work.Replace, mm.override); err != nil {
		return nil, err
	}
	for _, use := range work.Use {
		own := map[module.Version]replacement{}
		_, err := mm.addMember(t, join(dir, use.Path), own)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errOutside) {
			// Not wrapped: the workspace is broken, not absent.
			return nil, t.errorf(name, use.Syntax.Start.Line, "cannot use %s: %s\nCorrect that line, or leave out --workspace.", use.Path, errors.Unwrap(err).Error())
		}
		if err == nil {
			err = mm.uniteReplacements(own)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, r := range inOrder(mm.override) {
		if _, member := mm.members[r.Old.Path]; member && r.Old.Version == "" {
			return nil, t.errorf(name, r.Pos.Line, "%s is a member of the workspace, and is replaced at all versions\nRemove the replacement, or give it a version.", r.Old.Path)
		}
	}
	mm.finish()
	return mm, nil
}

// uniteReplacements adds a member's replacements to those of the members before it.
func (mm *mainModules) uniteReplacements(own map[module.Version]replacement) error {
	overridden := map[string]bool{}
	for old := range mm.override {
		overridden[old.Path] = true
	}
	for _, r := range inOrder(own) {
		if r.dir != "" && !isAbsolute(r.New.Path) {
			r.New.Path = relativeDirectory(mm.list.Dir, r.dir)
			own[r.Old] = r
		}
		if earlier, ok := mm.replaces[r.Old]; ok && earlier.New != r.New && !overridden[r.Old.Path] {
			return conflict(earlier, r, "Settle it with a replace line in go.work.")
		}
	}
	// The go command asks each member in turn and keeps the last answer, so a
	// replacement of a whole path also beats earlier members' exact ones.
	for old := range mm.replaces {
		if _, ok := own[module.Version{Path: old.Path}]; ok {
			delete(mm.replaces, old)
		}
	}
	for old, r := range own {
		mm.replaces[old] = r
	}
	return nil
}

// relativeDirectory writes dir as the go command lists it for a go.work in base.
func relativeDirectory(base, dir string) string {
	rel, err := filepath.Rel(filepath.FromSlash(base), filepath.FromSlash(dir))
	if err != nil {
		return dir
	}
	if rel = filepath.ToSlash(rel); modfile.IsDirectoryPath(rel) {
		return rel
	}
	return "./" + rel
}
