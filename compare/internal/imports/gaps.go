package imports

import (
	"path"
	"slices"

	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/internal/text"
)

// A Gap is code of the repository that is not there to be read, so that nothing is known of what it imports.
// Unlike an unavailable zip it is no error: no later run would find more.
type Gap struct {
	Kind  GapKind
	Name  string // an import path, or the directory of a submodule
	ID    string `json:",omitempty"` // the commit of a submodule, if that is known
	Built bool   // it may be part of what is built, and not only of tests or tools
}

// GapKind is why code is not there.
type GapKind string

// The kinds of gap.
const (
	GapUncommitted GapKind = "uncommitted" // as a generated package often is
	GapSubmodule   GapKind = "submodule"
	GapUnlisted    GapKind = "unlisted" // vendor/ has the package, but no module of the build list does
)

// String says what is not there.
func (g Gap) String() string {
	switch g.Kind {
	case GapSubmodule:
		return "the files of the git submodule " + text.Name(g.Name) + " are not here"
	case GapUnlisted:
		return "vendor/ has the package " + text.Name(g.Name) + ", which belongs to no module of the build list"
	}
	return "the package " + text.Name(g.Name) + " is not in the repository, as if it were generated"
}

// skipSubmodule notes that a directory, named from the root of the tree, is in a submodule that cannot be read.
func (m *modules) skipSubmodule(dir string) {
	for dir != "." && m.files.inSubmodule(path.Dir(dir)) {
		dir = path.Dir(dir)
	}
	gap := Gap{Kind: GapSubmodule, Name: dir}
	if rev, ok := m.tree.FS.(revfs.FS); ok {
		gap.ID, _ = rev.FileID(dir) // without it, the submodule is taken to have moved
	}
	m.unhashed.Store(true) // a later run may find the files
	m.skipped = append(m.skipped, gap)
}

// inRepository reports whether an import path is below a module whose code is a directory of the tree.
func (m *modules) inRepository(importPath string) bool {
	for prefix := importPath; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		if p := m.byPath[prefix]; p != nil {
			isReadFromDir := p.dir != "" && m.vendor == nil
			return !m.tree.Published && (p.main || isReadFromDir)
		}
	}
	return false
}

// addGap records a gap, once. From then on, what a walk does not reach is unknown, and not unused.
func (c *classifier) addGap(gap Gap, built bool) {
	c.gap = true
	same := func(other Gap) bool { return other.Kind == gap.Kind && other.Name == gap.Name }
	if !slices.ContainsFunc(c.Gaps, same) {
		gap.Built = built
		c.Gaps = append(c.Gaps, gap)
	}
}

// addSkipped records the submodules that were skipped since the last call.
func (c *classifier) addSkipped(built bool) {
	for _, gap := range c.skipped {
		c.addGap(gap, built)
	}
	c.skipped = nil
}
