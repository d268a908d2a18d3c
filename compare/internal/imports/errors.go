package imports

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

// The kinds of error, for [errors.Is].
var (
	ErrPlatform    = errors.New("unknown platform")
	ErrPattern     = errors.New("bad package pattern")
	ErrNoCode      = errors.New("code is unavailable")
	ErrNotProvided = errors.New("no module provides a package")
)

// A PlatformError reports a platform that is not among [Platforms].
type PlatformError struct{ Platform string }

func (e *PlatformError) Error() string { return fmt.Sprintf("%v %q", ErrPlatform, e.Platform) }
func (e *PlatformError) Unwrap() error { return ErrPlatform }

// A PatternError reports a package pattern that is malformed or matches nothing.
type PatternError struct{ Pattern, Problem string }

func (e *PatternError) Error() string { return fmt.Sprintf("the pattern %q %s", e.Pattern, e.Problem) }
func (e *PatternError) Unwrap() error { return ErrPattern }

// An ImportError reports an import that is built on every chosen platform, and that no module provides.
type ImportError struct {
	Revision string   // [moddiff.Tree.Name]
	Chain    []string // from a chosen package to the import
	Vendored bool
}

func (e *ImportError) Error() string { return e.Explain().String() }

// Explain returns the message in its parts.
func (e *ImportError) Explain() text.Explanation {
	return text.Explanation{
		Summary: inRevision(e.Revision) + notProvided(e.Chain[len(e.Chain)-1], e.Vendored).String(),
		Details: importedBy(e.Chain),
	}
}

func (e *ImportError) Unwrap() error { return ErrNotProvided }

func notProvided(path string, vendored bool) span.Text {
	if vendored {
		return span.Format("vendor/ lacks the package %s", span.Path(path))
	}
	return span.Format("no module of the build list provides the package %s", span.Path(path))
}

// A CodeError reports a module whose code is unavailable, or cannot be trusted.
type CodeError struct {
	Revision string // [moddiff.Tree.Name]
	Module   moddiff.Module
	Chain    []string // from one of our packages to the import that needs it, if known
	Invalid  bool     // the code was fetched, and is bad: [Options.AllowIncomplete] does not skip that
	Err      error
}

// NewCodeError wraps what a zip or a directory gave.
func NewCodeError(revision string, m moddiff.Module, chain []string, err error) *CodeError {
	return &CodeError{Revision: revision, Module: m, Chain: chain, Invalid: IsBadCode(err), Err: err}
}

// IsBadCode reports whether an error is about code that was fetched, and cannot be trusted or read.
func IsBadCode(err error) bool {
	_, bad := errors.AsType[*modsource.BadZipError](err)
	_, damaged := errors.AsType[*damagedError](err)
	return bad || damaged
}

func (e *CodeError) Error() string { return e.Explain().String() }

// Explain returns the message in its parts.
func (e *CodeError) Explain() text.Explanation {
	problem := "cannot get the code of "
	if e.Invalid {
		problem = "cannot use the code of "
	}
	name := text.Line(strings.TrimSpace(e.Module.String()))
	return text.Explanation{
		Summary: inRevision(e.Revision) + problem + name,
		Details: append(importedBy(e.Chain), text.Causes(e.Err)...),
	}
}

func (e *CodeError) Unwrap() error { return e.Err }

// Is makes code that is unavailable, and not bad, match [ErrNoCode].
func (e *CodeError) Is(target error) bool { return target == ErrNoCode && !e.Invalid }

// A damagedError reports a file of a zip that cannot be read.
type damagedError struct {
	module module.Version
	file   string
	err    error
}

func (e *damagedError) Error() string {
	return fmt.Sprintf("%s in the zip of %s is damaged: %v", text.Name(e.file), e.module, e.err)
}

func inRevision(name string) string {
	if name == "" {
		return ""
	}
	return name + ": "
}

// importedBy returns the details of an error about the last package of a chain.
func importedBy(chain []string) []string {
	if len(chain) < 2 {
		return nil
	}
	return []string{"imported by " + arrows(chain[:len(chain)-1]).String()}
}

// arrows returns "a → b → c", and only the ends of a long chain.
func arrows(chain []string) span.Text {
	const ends = 6 // a chain can be thousands long
	if n := len(chain); n > 2*ends+1 {
		return span.Format("%s → (%s more) → %s", arrows(chain[:ends]), span.Int(n-2*ends), arrows(chain[n-ends:]))
	}
	paths := make([]span.Text, len(chain))
	for i, importPath := range chain {
		paths[i] = span.Path(importPath)
	}
	return span.Join(" → ", paths...)
}
