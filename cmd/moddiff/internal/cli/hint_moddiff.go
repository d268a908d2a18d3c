package cli

import (
	"errors"
	"fmt"

	"github.com/moddiff/moddiff/moddiff"
)

// withResolveHint names the flag that avoids an error of package moddiff.
func withResolveHint(err error) error {
	switch {
	case errors.Is(err, moddiff.ErrBadGraph):
		return fmt.Errorf("%w\nTo compare go.mod alone, use --scope gomod.", err)
	case errors.Is(err, moddiff.ErrBadWorkspace):
		return fmt.Errorf("%w\nTo compare one module, leave out --workspace.", err)
	}
	return err
}
