package moddiff

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

func loadWorkspace(t *Tree, dir string) (*mainModules, error) {
	name := path.Join(dir, "go.work")
	work, warnings, err := parseStrictly(t, name, modfile.ParseWork)
	if err != nil {
		return nil, err
	}
	mm := newMainModules(dir)
	mm.workspace = true
	mm.override = replacements{}
	mm.sumFiles = []string{name + ".sum"}
	mm.list.Path, mm.list.Files, mm.list.Warnings = "go.work", []string{name}, warnings
	mm.setGo(t, name, work.Go, work.Toolchain)
	if err := mm.addReplacements(t, name, work.Replace, mm.override); err != nil {
		return nil, err
	}
	if len(work.Use) == 0 {
		return nil, t.errorf(name, 0, "no use line\nAdd the modules with go work use, or leave out --workspace.")
	}
	gomods := make([]string, len(work.Use))
	for i, use := range work.Use {
		gomods[i] = path.Join(join(dir, use.Path), "go.mod")
	}
	t.prefetch(gomods)
	for _, use := range work.Use {
		_, err := mm.addMember(t, join(dir, use.Path))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errOutside) {
			// Not wrapped: the workspace is broken, not absent.
			return nil, t.errorf(name, use.Syntax.Start.Line, "cannot use %s: %s\nCorrect that line, or leave out --workspace.", use.Path, errors.Unwrap(err).Error())
		}
		if err != nil {
			return nil, err
		}
	}
	if err := mm.uniteReplacements(); err != nil {
		return nil, err
	}
	for _, r := range mm.override.inOrder() {
		if _, member := mm.members[r.Old.Path]; member && r.Old.Version == "" {
			return nil, t.errorf(name, r.Pos.Line, "%s is a member of the workspace, and is replaced at all versions\nRemove the replacement, or give it a version.", r.Old.Path)
		}
	}
	mm.finish()
	return mm, nil
}

const settleInGoWork = "Settle it with a replace line in go.work."

// uniteReplacements makes the members' directories relative to go.work, and
// refuses two answers to one question that go.work leaves open.
func (mm *mainModules) uniteReplacements() error {
	settled := map[string]bool{}
	for old := range mm.override {
		settled[old.Path] = true
	}
	all := replacements{}
	for _, member := range mm.replaces {
		for _, r := range member.inOrder() {
			if r.dir != "" && !isAbsolute(r.New.Path) {
				r.New.Path = relativeDirectory(mm.list.Dir, r.dir)
			}
			if earlier, ok := all[r.Old]; ok && earlier.New != r.New && !settled[r.Old.Path] {
				return conflict(earlier, r, settleInGoWork)
			}
			member[r.Old], all[r.Old] = r, r
		}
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
