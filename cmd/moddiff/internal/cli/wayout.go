package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/moddiff/moddiff/moddiff"
)

// withWayOut adds the advice that only the end of a run calls for: history
// passes over the same errors without it.
func (a *app) withWayOut(err error) error {
	if none, ok := errors.AsType[*noModuleError](err); ok {
		return fmt.Errorf("%w\n%s", err, none.wayOut())
	}
	missing, ok := errors.AsType[*moddiff.MissingError](err)
	if !ok {
		return err
	}
	advice := "If the module is private, add it to GOPRIVATE."
	switch {
	case missing.Replace.Path != "" && missing.Replace.Version == "":
		advice = "The directory must be in the repository, and have a go.mod."
	case a.flags.offline:
		advice = "Run once without --offline, to fill the cache."
	case a.source.Private(cmp.Or(missing.Replace.Path, missing.Module.Path)):
		advice = "GOPRIVATE or GONOPROXY leaves it to the go command: check that go list -m can get it."
	}
	return fmt.Errorf("%w\n%s To compare go.mod alone, use --scope gomod.\nFor a report that is marked as incomplete, use --allow-incomplete.", err, advice)
}
