package imports

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

// A PlatformError reports a platform that is not among [Platforms].
type PlatformError struct{ Platform string }

func (e *PlatformError) Error() string { return fmt.Sprintf("unknown platform %q", e.Platform) }

// A PatternError reports a package pattern that is malformed or matches nothing.
type PatternError struct{ Pattern, Problem string }

func (e *PatternError) Error() string { return fmt.Sprintf("the pattern %q %s", e.Pattern, e.Problem) }

// An ImportError reports an import that is built on every chosen platform, and that no module provides.
type ImportError struct {
	Revision string   // [moddiff.Tree.Name]
	Chain    []string // from a chosen package to the import
	Vendored bool
}

func (e *ImportError) Error() string {
	return inRevision(e.Revision) + notProvided(e.Chain[len(e.Chain)-1], e.Vendored) + importedBy(e.Chain)
}

func notProvided(path string, vendored bool) string {
	if vendored {
		return "vendor/ lacks the package " + path
	}
	return "no module of the build list provides the package " + path
}

// A CodeError reports a module whose code is unavailable, or cannot be trusted.
type CodeError struct {
	Revision string // [moddiff.Tree.Name]
	Module   moddiff.Module
	Chain    []string // from one of our packages to the import that needs it, if known
	Invalid  bool     // the code was had, and is bad: [Options.AllowIncomplete] does not skip that
	Err      error
}

func (e *CodeError) Error() string {
	problem := "cannot get the code of "
	if e.Invalid {
		problem = "cannot use the code of "
	}
	name := strings.TrimSpace(e.Module.String())
	return inRevision(e.Revision) + problem + name + importedBy(e.Chain) + "\n  " + strings.ReplaceAll(e.Err.Error(), "\n", "\n  ")
}

func (e *CodeError) Unwrap() error { return e.Err }

// A damagedError reports a file of a zip that cannot be read.
type damagedError struct {
	module module.Version
	file   string
	err    error
}

func (e *damagedError) Error() string {
	return fmt.Sprintf("%s in the zip of %s is damaged: %v", e.file, e.module, e.err)
}

// isInvalid tells bad code from code that is unavailable.
func isInvalid(err error) bool {
	_, bad := errors.AsType[*modsource.BadZipError](err)
	_, damaged := errors.AsType[*damagedError](err)
	return bad || damaged
}

func inRevision(name string) string {
	if name == "" {
		return ""
	}
	return name + ": "
}

// importedBy returns a further line for an error about the last package of a chain.
func importedBy(chain []string) string {
	if len(chain) < 2 {
		return ""
	}
	return "\n  imported by " + arrows(chain[:len(chain)-1])
}

func arrows(chain []string) string {
	const ends = 6 // a chain can be thousands long
	if n := len(chain); n > 2*ends+1 {
		return fmt.Sprintf("%s → (%d more) → %s", arrows(chain[:ends]), n-2*ends, arrows(chain[n-ends:]))
	}
	return strings.Join(chain, " → ")
}
