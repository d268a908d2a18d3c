package compare

import (
	"context"
	"errors"

	"github.com/moddiff/moddiff/compare/internal/modfind"
)

// A gitHistory is what git knows of a source.
type gitHistory interface {
	// repository returns the source's repository, or nil.
	repository() *Repository

	// head returns the commit that the source is, or is based on.
	head(ctx context.Context) (string, error)

	// tracks reports whether a file of the source is under version control.
	tracks(name string) (bool, error)

	// lastCause returns the newest commit that can have moved one of the source's rows, or "" if none can.
	lastCause(ctx context.Context) (string, error)

	// workingTree returns the working tree of the repository of s, which may be s itself, or nil if there is none.
	workingTree(ctx context.Context, s *Source) (*Source, error)

	// firstEdit returns a file that keeps the source from standing for head as a release of dir, or "".
	firstEdit(ctx context.Context, head, dir string, workspace bool) (string, error)

	// movedSince returns the directories of the modules that differ from those of an older source.
	movedSince(ctx context.Context, older modfind.End, q modfind.Query) ([]string, error)
}

// noHistory is the history of a source that is not from a repository.
type noHistory struct{}

var errNoHistory = errors.New("the source has no history")

func (noHistory) repository() *Repository                   { return nil }
func (noHistory) head(context.Context) (string, error)      { return "", errNoHistory }
func (noHistory) tracks(string) (bool, error)               { return false, nil }
func (noHistory) lastCause(context.Context) (string, error) { return "", nil }

func (noHistory) workingTree(context.Context, *Source) (*Source, error) { return nil, nil }

func (noHistory) firstEdit(context.Context, string, string, bool) (string, error) { return "", nil }

func (noHistory) movedSince(context.Context, modfind.End, modfind.Query) ([]string, error) {
	return nil, errNoHistory
}

func (s *Source) history() gitHistory { return s.kind.history() }

// checkout returns the working tree that stands beside the source, or nil.
func (s *Source) checkout(ctx context.Context) (*Source, error) {
	here, err := s.history().workingTree(ctx, s)
	if here == s {
		return nil, err
	}
	return here, err
}

// repository returns the repository that the source is from, or nil.
func (s *Source) repository() *Repository { return s.history().repository() }

// sharedRepository returns the repository that both sources are from, or nil. from may be nil.
func sharedRepository(from, to *Source) *Repository {
	if from == nil || from.repository() != to.repository() {
		return nil
	}
	return to.repository()
}
