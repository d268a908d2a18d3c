package policy

import (
	"io/fs"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff"
)

// providesNothing reports whether go.mod alone shows that a module at TO provides no package.
// From go 1.17 on, the go command builds only from modules that go.mod lists.
func (s *subject) providesNothing(required string) bool {
	if s.selected(required).Relation != moddiff.Transitive {
		return false
	}
	if use := s.To.Usage.Of(required).Use; use != "" && use != moddiff.UseUnused {
		return false
	}
	return s.listsAllProviders()
}

// discountUnlisted makes a hit at most a warning, and says why, if its module provides no package.
// Where imports were read, they have told that already.
func (s *subject) discountUnlisted(h hit) hit {
	if s.providesNothing(h.required) && s.To.Usage.Of(h.required).Use == "" {
		h.discount(span.Words("it provides no package: from go 1.17 on, go.mod lists each module that does"))
	}
	return h
}

// listsAllProviders reports whether each go.mod of a list is of go 1.17 or later, and tidy as far as versions show.
func listsAllProviders(l *moddiff.BuildList, files fs.FS) bool {
	isOverruled := func(r moddiff.Requirement) bool {
		m, ok := l.Lookup(r.Path)
		return ok && m.Version != r.Version && len(l.Members) == 1 // in a workspace, one member may raise another's
	}
	isWhole := l != nil && !l.Edited && len(l.Missing) == 0
	if !isWhole || !goversion.PrunesGraph(l.Go) || slices.ContainsFunc(l.Requires, isOverruled) {
		return false
	}
	read := map[string]bool{l.GoPos.File: true}
	for _, r := range l.Requires { // in a workspace, each member has its own go line
		if read[r.Pos.File] {
			continue
		}
		read[r.Pos.File] = true
		if files == nil || !goversion.PrunesGraph(goLineOf(files, r.Pos.File)) {
			return false
		}
	}
	return true
}

// goLineOf returns the go line of a go.mod, or "" if it has none that can be read.
func goLineOf(files fs.FS, name string) string {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return ""
	}
	f, err := modfile.ParseLax(name, data, nil)
	if err != nil || f.Go == nil {
		return ""
	}
	return f.Go.Version
}
