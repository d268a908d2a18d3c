package compare

import (
	"context"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/moddiff"
)

// A bumped is the kind of a source whose go.mod files are edited in memory. All its other files are those of base.
type bumped struct {
	kind
	base *Source // not itself of this kind
}

// edited returns the source of a tree that comes from edits to that of s.
func (s *Source) edited(tree *moddiff.Tree) *Source {
	if tree == s.tree {
		return s
	}
	edited := newSource(bumped{kind: s.unedited.kind, base: s.unedited}, tree)
	edited.unedited = s.unedited
	return edited
}

func (k bumped) ownModules(ctx context.Context, _ *Source, l *moddiff.BuildList, search ownSearch) []vulndb.OwnModule {
	return k.kind.ownModules(ctx, k.base, l, search)
}

func (bumped) release() string       { return "" }
func (k bumped) history() gitHistory { return bumpedHistory{k.base.history(), k.base} }

// A bumpedHistory is that of base, since the edits are in no commit.
type bumpedHistory struct {
	gitHistory
	base *Source
}

func (h bumpedHistory) workingTree(ctx context.Context, _ *Source) (*Source, error) {
	return h.gitHistory.workingTree(ctx, h.base)
}

func (bumpedHistory) lastCause(context.Context) (string, error) { return "", nil }

// movedSince finds nothing: only the modules that are compared were edited.
func (bumpedHistory) movedSince(context.Context, modfind.End, modfind.Query) ([]string, error) {
	return nil, nil
}
