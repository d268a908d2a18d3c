package compare

import (
	"errors"
	"fmt"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
)

// Errors for [errors.Is]. Those of packages gitsrc and moddiff pass through too.
var (
	ErrOutside    = errors.New("outside the repository") // an entry of Options.Modules is
	ErrOneModule  = errors.New("one published module")   // so it has no modules to choose from
	ErrNoReleases = errors.New("the repository has no release")
	ErrNoMatch    = errors.New("no release matches")
	ErrOffline    = vulndb.ErrOffline // the vulnerability database is not on this machine
	ErrVulnDB     = vulndb.ErrUnreadable
)

// A NoModuleError reports that no source has a module, or a workspace, where the options ask for one.
type NoModuleError struct {
	Sources []*Source
	what    string
}

func (e *NoModuleError) Error() string {
	names := e.Sources[0].Name
	if last := e.Sources[len(e.Sources)-1].Name; last != names {
		names += " or " + last
	}
	return fmt.Sprintf("no %s, at %s", e.what, names)
}

// A NotDependencyError reports that neither build list has the module of [Options.Why] or [Engine.Show].
type NotDependencyError struct {
	Near []string // dependencies with similar paths

	path       string
	rng        Range
	notBuilt   bool // a build list has it, but the scope is what is built
	incomplete bool // the lists are
}

func newNotDependencyError(path string, rng Range, known []string) *NotDependencyError {
	const mostNear = 5
	known = sets.Sorted(known)
	return &NotDependencyError{Near: text.Nearest(path, known, mostNear), path: path, rng: rng}
}

func (e *NotDependencyError) Error() string {
	what := "is not a dependency"
	if e.notBuilt {
		what = "is in the build list, but is not built"
	}
	err := text.Errorf("%s %s at %s or at %s", e.path, what, e.rng.From.Name, e.rng.To.Name)
	if e.incomplete {
		err = err.Advise("The lists are incomplete, so it may be missing from them.")
	}
	return err.Error()
}

// withoutRevision returns an error about a revision's files, for a place that names the revision itself.
func withoutRevision(err error) error {
	if missing, ok := errors.AsType[*moddiff.MissingError](err); ok {
		bare := *missing
		bare.Revision = ""
		return &bare
	}
	if faulty, ok := errors.AsType[*moddiff.FileError](err); ok && faulty.Pos.Revision != "" {
		bare := *faulty
		bare.Pos.Revision = ""
		return &bare
	}
	return err
}

func isNoModule(err error) bool {
	_, ok := errors.AsType[*NoModuleError](err)
	return ok
}

// isTampered reports whether a file is not what its hash says, which is never taken for one that is unavailable.
func isTampered(err error) bool {
	_, badZip := errors.AsType[*modsource.BadZipError](err)
	return moddiff.IsChecksumError(err) || badZip
}
