package audit

import (
	"context"
	"strings"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/text"
)

// An ExtrasError says that parts which moddiff wrote into the notes could not be worked out again.
type ExtrasError struct {
	Parts []string // their names
	Err   error
}

func (e *ExtrasError) Error() string { return e.Explain().String() }

// Explain returns the message in its parts.
func (e *ExtrasError) Explain() text.Explanation {
	return text.Errorf("cannot tell what is true of %s in the notes: %w", strings.Join(e.Parts, " and "), e.Err).Explain()
}

func (e *ExtrasError) Unwrap() error { return e.Err }

// WithExtras returns c, the comparison of rng, with all else that moddiff wrote into the notes.
// If c lacks any of that, it compares again, and a failure is an [*ExtrasError].
func (a *Auditor) WithExtras(
	ctx context.Context, notes *changelog.Notes, rng compare.Range, c *compare.Result,
) (*compare.Result, error) {
	written, err := notes.Extras(Evidence(c))
	if err != nil {
		return nil, err
	}
	lacking := written.Without(changelog.ExtrasOf(c.Report))
	if lacking == (changelog.Extras{}) {
		return c, nil
	}
	opts := a.opts
	opts.Imports = opts.Imports || lacking.Imports
	opts.Inspect = opts.Inspect || lacking.Inspect
	opts.Commits = opts.Commits || lacking.Causes
	opts.Vulns = opts.Vulns || lacking.Vulns
	c, err = a.engine.Compare(ctx, rng, opts)
	if err != nil {
		return nil, &ExtrasError{Parts: lacking.Parts(), Err: err}
	}
	return c, nil
}
