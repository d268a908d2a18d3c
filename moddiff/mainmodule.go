package moddiff

import (
	"crypto/sha256"
	"maps"
	"path"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff/internal/mvs"
)

// mainModules is what one go.mod, or a go.work and its members, say about selection.
type mainModules struct {
	list      *BuildList // filled with their lines, but not yet with Modules
	workspace bool
	members   map[string]mvs.Summary // by path, without excluded requirements
	goLines   map[string]string      // of the members, by path
	sumFiles  []string

	replaces []replacements // of each member, in the order of go.work
	override replacements   // of go.work itself
	excluded map[module.Version]bool
	required map[string]Requirement // the highest line of each path; direct if any line is

	directories map[string][sha256.Size]byte // the hash of the go.mod in each one that was loaded
}

type replacement struct {
	Replacement
	dir      string // of a directory: its name in the tree
	conflict error  // with another member's, for the version that was looked up
}

// replacements holds those of one file, by Old.
type replacements map[module.Version]replacement

func (rs replacements) lookup(m module.Version) (replacement, bool) {
	if r, ok := rs[m]; ok {
		return r, true
	}
	r, ok := rs[module.Version{Path: m.Path}]
	return r, ok
}

func (rs replacements) inOrder() []replacement {
	return slices.SortedFunc(maps.Values(rs), func(a, b replacement) int { return a.Pos.Line - b.Pos.Line })
}

func newMainModules(dir string) *mainModules {
	return &mainModules{
		list:     &BuildList{Dir: dir},
		members:  map[string]mvs.Summary{},
		goLines:  map[string]string{},
		excluded: map[module.Version]bool{},
		required: map[string]Requirement{},

		directories: map[string][sha256.Size]byte{},
	}
}

func loadModule(t *Tree, dir string) (*mainModules, error) {
	mm := newMainModules(dir)
	f, err := mm.addMember(t, dir)
	if err != nil {
		return nil, err
	}
	mm.list.Path = f.Module.Mod.Path
	mm.setGo(t, f.Syntax.Name, f.Go, f.Toolchain)
	mm.finish()
	return mm, nil
}

func (mm *mainModules) addMember(t *Tree, dir string) (*modfile.File, error) {
	name := path.Join(dir, "go.mod")
	f, warnings, err := parseStrictly(t, name, modfile.Parse)
	if err != nil {
		return nil, err
	}
	if f.Module == nil {
		return nil, t.errorf(name, 0, "no module line").
			advise("Add one, with go mod edit -module=PATH.")
	}
	self := f.Module.Mod.Path
	if err := checkPath(t, name, f.Module.Syntax, self); err != nil {
		return nil, err
	}
	if _, ok := mm.members[self]; ok {
		return nil, t.errorf(name, f.Module.Syntax.Start.Line, "module %s is in the workspace twice", self).
			advise("Take one of them out of go.work.")
	}

	l := mm.list
	l.Members = append(l.Members, self)
	l.Files = append(l.Files, name)
	l.Warnings = append(l.Warnings, warnings...)
	mm.sumFiles = append(mm.sumFiles, path.Join(dir, "go.sum"))
	if f.Go != nil {
		mm.goLines[self] = f.Go.Version
	}
	s := mvs.Summary{Pruned: goversion.PrunesGraph(mm.goLines[self])}
	for _, r := range f.Require {
		if err := checkPath(t, name, r.Syntax, r.Mod.Path); err != nil {
			return nil, err
		}
		s.Requires = append(s.Requires, r.Mod)
		l.Requires = append(l.Requires, Requirement{r.Mod.Path, r.Mod.Version, r.Indirect, t.position(name, r.Syntax.Start.Line)})
	}
	mm.members[self] = s
	for _, x := range f.Exclude {
		mm.excluded[x.Mod] = true
	}
	own := replacements{}
	mm.replaces = append(mm.replaces, own)
	return f, mm.addReplacements(t, name, f.Replace, own)
}

func (mm *mainModules) addReplacements(t *Tree, file string, lines []*modfile.Replace, into replacements) error {
	for _, line := range lines {
		r := replacement{Replacement: Replacement{Old: line.Old, New: line.New, Pos: t.position(file, line.Syntax.Start.Line)}}
		if err := checkPath(t, file, line.Syntax, r.Old.Path); err != nil {
			return err
		}
		switch {
		case r.New.Version != "":
			if err := checkPath(t, file, line.Syntax, r.New.Path); err != nil {
				return err
			}
		case t.Published:
			mm.list.Warnings = append(mm.list.Warnings, Warning{
				Code:   WarnReplace,
				Module: r.Old.Path,
				Pos:    r.Pos,
				What: span.Format("a published version lacks the directory %s, so %s counts as it does for importers: unreplaced",
					span.File(r.New.Path), span.Path(r.Old.Path)),
			})
			continue
		default:
			r.dir = pathname.Join(path.Dir(file), r.New.Path)
			r.Outside = pathname.IsOutside(r.dir) || t.Leaves != nil && t.Leaves(r.dir)
		}
		if earlier, ok := into[r.Old]; ok {
			if earlier.New != r.New {
				return conflict(earlier, r, "Keep one of them.")
			}
			continue
		}
		into[r.Old] = r
	}
	return nil
}

func conflict(a, b replacement, fix string) error {
	at := func(r replacement) string {
		return Position{File: r.Pos.File, Line: r.Pos.Line}.String() + ": " + formatModule(r.New)
	}
	err := text.Errorf("conflicting replacements for %s", formatModule(b.Old)).
		Detail(at(a), at(b)).
		Advise("%s", fix)
	return &FileError{Pos: b.Pos, Err: err}
}

// checkPath also keeps markup and control characters out of every report.
func checkPath(t *Tree, file string, line *modfile.Line, modulePath string) error {
	if err := module.CheckImportPath(modulePath); err != nil {
		return t.errorf(file, line.Start.Line, "%w", err).
			advise("Correct that line.")
	}
	return nil
}

func (mm *mainModules) setGo(t *Tree, file string, goLine *modfile.Go, toolchain *modfile.Toolchain) {
	l := mm.list
	l.GoPos, l.ToolchainPos = t.position(file, 0), t.position(file, 0)
	if goLine != nil {
		l.Go, l.GoPos.Line = goLine.Version, goLine.Syntax.Start.Line
	}
	if toolchain != nil {
		l.Toolchain, l.ToolchainPos.Line = toolchain.Name, toolchain.Syntax.Start.Line
	}
}

// finish computes the fields that depend on every member's lines.
func (mm *mainModules) finish() {
	l := mm.list
	slices.Sort(l.Members)
	for self, s := range mm.members {
		mm.members[self] = mm.withoutExcluded(s)
	}
	for _, r := range l.Requires {
		if mm.excluded[module.Version{Path: r.Path, Version: r.Version}] {
			continue
		}
		if other, ok := mm.required[r.Path]; ok {
			indirect := r.Indirect && other.Indirect
			if semver.Compare(other.Version, r.Version) >= 0 {
				r = other
			}
			r.Indirect = indirect
		}
		mm.required[r.Path] = r
	}
	for _, file := range append([]replacements{mm.override}, mm.replaces...) {
		for _, r := range file.inOrder() {
			l.Replaces = append(l.Replaces, r.Replacement)
			if r.dir != "" {
				l.Files = append(l.Files, path.Join(r.dir, "go.mod"))
			}
		}
	}
	slices.Sort(l.Files)
	l.Files = slices.Compact(l.Files)
}

func (mm *mainModules) withoutExcluded(s mvs.Summary) mvs.Summary {
	isExcluded := func(m module.Version) bool { return mm.excluded[m] }
	if len(mm.excluded) > 0 && slices.ContainsFunc(s.Requires, isExcluded) {
		s.Requires = slices.DeleteFunc(slices.Clone(s.Requires), isExcluded)
	}
	return s
}

// replacement returns the replacement of m; its New is zero if there is none.
// As for the go command, replacements do not chain: New is never replaced in turn.
func (mm *mainModules) replacement(m module.Version) replacement {
	found, ok := mm.override.lookup(m)
	if ok {
		return found
	}
	// As for the go command, the last member's replacement wins, but one of
	// this exact version must agree with the earlier ones.
	for _, member := range mm.replaces {
		r, ok := member.lookup(m)
		if !ok {
			continue
		}
		if found.New.Path != "" && found.New != r.New && r.Old.Version != "" {
			found.conflict = conflict(found, r, overrideInGoWork)
			break
		}
		found = r
	}
	return found
}

func (mm *mainModules) relation(modulePath string) Relation {
	switch r, ok := mm.required[modulePath]; {
	case !ok:
		return Transitive
	case r.Indirect:
		return Indirect
	}
	return Direct
}
