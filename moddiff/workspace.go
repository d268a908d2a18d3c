package moddiff

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"github.com/moddiff/moddiff/internal/pathname"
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
	mm.list.Path = "go.work"
	mm.list.Files = []string{name}
	mm.list.Warnings = warnings
	mm.setGo(t, name, work.Go, work.Toolchain)
	if err := mm.addReplacements(t, name, work.Replace, mm.override); err != nil {
		return nil, err
	}
	if len(work.Use) == 0 {
		err := classError{errors.New("no use line"), ErrBadWorkspace}
		return nil, t.errorf(name, 0, "%w", err).
			advise("Add the modules with go work use.")
	}
	gomods := make([]string, len(work.Use))
	for i, use := range work.Use {
		gomods[i] = path.Join(pathname.Join(dir, use.Path), "go.mod")
	}
	t.prefetch(gomods)
	for _, use := range work.Use {
		_, err := mm.addMember(t, pathname.Join(dir, use.Path))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errOutside) {
			// Not wrapped: the workspace is broken, not absent.
			err = classError{errors.New(errors.Unwrap(err).Error()), ErrBadWorkspace}
			return nil, t.errorf(name, use.Syntax.Start.Line, "cannot use %s: %w", use.Path, err).
				advise("Correct that line.")
		}
		if err != nil {
			return nil, err
		}
	}
	if err := mm.mergeReplacements(); err != nil {
		return nil, err
	}
	for _, r := range mm.override.inOrder() {
		if _, member := mm.members[r.Old.Path]; member && r.Old.Version == "" {
			return nil, t.errorf(name, r.Pos.Line, "%s is a member of the workspace, and is replaced at all versions",
				r.Old.Path).
				advise("Remove the replacement, or give it a version.")
		}
	}
	mm.finish()
	return mm, nil
}

const overrideInGoWork = "Settle it with a replace line in go.work."

// mergeReplacements makes the members' directories relative to go.work, and
// rejects conflicting replacements that go.work does not override.
func (mm *mainModules) mergeReplacements() error {
	overridden := map[string]bool{}
	for old := range mm.override {
		overridden[old.Path] = true
	}
	all := replacements{}
	for _, member := range mm.replaces {
		for _, r := range member.inOrder() {
			if r.dir != "" && !pathname.IsAbsolute(r.New.Path) {
				r.New.Path = relativeDirectory(mm.list.Dir, r.dir)
			}
			if earlier, ok := all[r.Old]; ok && earlier.New != r.New && !overridden[r.Old.Path] {
				return conflict(earlier, r, overrideInGoWork)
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
	rel = filepath.ToSlash(rel)
	if modfile.IsDirectoryPath(rel) {
		return rel
	}
	return "./" + rel
}
