package compare

import (
	"errors"
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/text"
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

// A NotDependencyError reports that neither build list has the module of [Options.Why].
type NotDependencyError struct {
	Near    []string // dependencies with similar paths
	message string
}

func (e *NotDependencyError) Error() string { return e.message }

// summaryOf returns an error without the details and the advice that follow its first line.
func summaryOf(err error) string {
	summary, _, _ := strings.Cut(text.Message(err), "\n")
	return summary
}
