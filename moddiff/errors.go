package moddiff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
)

// Errors that [Resolver.Resolve] wraps, for callers that suggest other [Options].
var (
	// ErrBadGraph means that the module graph cannot be used, where [ScopeGoMod] may still work.
	ErrBadGraph = errors.New("unusable module graph")
	// ErrBadWorkspace means that go.work has no use line, or one without a module.
	ErrBadWorkspace = errors.New("unusable workspace")
)

// A classError adds one of the errors above to an error's chain, and nothing to its text.
type classError struct {
	error
	class error
}

func (e classError) Unwrap() []error           { return []error{e.error, e.class} }
func (e classError) Explain() text.Explanation { return text.Explain(e.error) }

// A FileError reports what is wrong with a go.mod, go.sum or go.work of the revision.
type FileError struct {
	Pos Position
	Err error
}

func (e *FileError) Error() string { return e.Pos.String() + ": " + e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// Explain returns the message in its parts.
func (e *FileError) Explain() text.Explanation { return text.Errorf("%s: %w", e.Pos, e.Err).Explain() }

// advise adds a line of advice to e, and returns it.
func (e *FileError) advise(advice string) *FileError {
	e.Err = text.Errorf("%w", e.Err).Advise("%s", advice)
	return e
}

// A MissingError reports a dependency whose go.mod is unavailable.
type MissingError struct {
	Revision string           // [Tree.Name]
	Module   module.Version   // as it was required
	Replace  module.Version   // its replacement, if any
	Chain    []module.Version // who requires it, starting at a main module; of over 100, the first and last 50
	Outside  bool             // it is replaced by a directory outside the file system
	Err      error            // the error of each source

	omitted int // from the middle of Chain
}

func (e *MissingError) Error() string { return e.Explain().String() }
func (e *MissingError) Unwrap() error { return e.Err }

// Explain returns the message in its parts.
func (e *MissingError) Explain() text.Explanation { return e.describe("cannot get the go.mod of") }

func (e *MissingError) describe(problem string) text.Explanation {
	summary := fmt.Sprintf("%s %s", problem, Module{Path: e.Module.Path, Version: e.Module.Version, Replace: e.Replace})
	if e.Revision != "" {
		summary = text.Line(e.Revision) + ": " + summary
	}
	links := make([]string, len(e.Chain))
	for i, m := range e.Chain {
		links[i] = formatModule(m)
	}
	const ends = 6
	if n := len(links); n > 2*ends+1 {
		middle := fmt.Sprintf("(%d more)", n+e.omitted-2*ends)
		links = slices.Concat(links[:ends], []string{middle}, links[n-ends:])
	}
	details := []string{"required by " + strings.Join(links, " → ")}
	return text.Explanation{Summary: summary, Details: append(details, text.Causes(e.Err)...)}
}

// An InvalidError reports a dependency whose go.mod was fetched but cannot be used.
// It reads like a MissingError, but is not one: no option skips it.
type InvalidError struct {
	at  MissingError
	fix string
}

func (e *InvalidError) Error() string { return e.Explain().String() }
func (e *InvalidError) Unwrap() error { return e.at.Err }

// Explain returns the message in its parts.
func (e *InvalidError) Explain() text.Explanation {
	x := e.at.describe("cannot use the go.mod of")
	x.Advice = []string{e.fix}
	return x
}
