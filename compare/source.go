package compare

import (
	"context"
	"io/fs"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/memo"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// A Source yields build lists. It fetches files under the context that it was made with.
type Source struct {
	report.Revision

	kind kind
	tree *moddiff.Tree // the files that its build lists are resolved from

	unedited *Source // the source before its go.mod files were edited in memory, or else itself

	lists  memo.Map[listKey, *moddiff.BuildList]
	graphs memo.Map[string, *imports.Graph]
}

// A kind has all in which sources differ. Each kind has a file, source_*.go.
// A source that is derived from another can embed that one's kind, with a tree of its own.
type kind interface {
	// load fills in the lists of a side, and its graph if the options need one.
	load(ctx context.Context, e *Engine, s side, opts Options) (side, error)

	// code returns the tree that has the Go files of a side whose list is resolved.
	code(ctx context.Context, e *Engine, s side, opts Options) (*moddiff.Tree, error)

	// ownModules returns the project's own modules in a list, with their versions.
	ownModules(ctx context.Context, s *Source, l *moddiff.BuildList, search ownSearch) []vulndb.OwnModule

	// release returns the tag or the published version by which the source was named, or "".
	release() string

	// filePrefix returns what stands before the name of one of the source's files in a message.
	filePrefix(s *Source) string

	// lostModuleNotes returns what to tell the user if the only module of a range is gone from dir in this source.
	lostModuleNotes(dir string) []string

	// checkEditable fails unless the source can take new requirements.
	checkEditable() error

	layout() layout
	history() gitHistory
}

func newSource(k kind, tree *moddiff.Tree) *Source {
	s := &Source{Revision: report.Revision{Name: tree.Name}, kind: k, tree: tree}
	s.unedited = s
	return s
}

// Source returns the revision of that name. "" is the working tree, or HEAD where
// there is none. PATH@VERSION is a published version, and a name that starts with ./
// or ../, or is absolute, is for [Engine.File]. Those need no repository.
func (r *Repository) Source(ctx context.Context, name string) (*Source, error) {
	if pathname.IsPath(name) {
		return r.engine.File(name)
	}
	if r.isPublished(ctx, name) {
		return r.engine.published(ctx, name)
	}
	return r.revision(ctx, name)
}

// files returns the source's files if it has more than a go.mod, and otherwise nil.
func (s *Source) files() fs.FS {
	if s.tree.Published {
		return nil
	}
	return s.tree.EditedFS()
}

// plainFiles is what a kind does unless it says otherwise: its tree has both its go.mod files and its code.
type plainFiles struct{}

func (plainFiles) load(ctx context.Context, e *Engine, s side, opts Options) (side, error) {
	return e.resolveSide(ctx, s, opts)
}

//nolint:unparam // other kinds fail
func (plainFiles) code(_ context.Context, _ *Engine, s side, _ Options) (*moddiff.Tree, error) {
	return s.source.tree, nil
}

func (plainFiles) filePrefix(s *Source) string     { return s.Name + ": " }
func (plainFiles) lostModuleNotes(string) []string { return nil }
func (plainFiles) checkEditable() error            { return nil }
