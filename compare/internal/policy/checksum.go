package policy

import (
	"context"

	"github.com/moddiff/moddiff/compare/internal/inspect/sums"
	"github.com/moddiff/moddiff/internal/doc/span"
)

// loadSums finds the lines of go.sum whose hash the range changed.
func (*checker) loadSums(ctx context.Context, subjects []*subject) error {
	for _, s := range subjects {
		if !s.hasFiles() || !s.onBothSides() {
			continue
		}
		before, err := sums.Read(s.FromFS, s.From)
		if err != nil {
			return err
		}
		after, err := sums.Read(s.ToFS, s.To)
		if err != nil {
			return err
		}
		s.changedSums = sums.Changes(before, after)
	}
	return ctx.Err()
}

func changedSums(s *subject) (hits []hit) {
	for _, c := range s.changedSums {
		if !s.keep(c.Module.Path) {
			continue
		}
		hashed := span.Module(c.Module)
		if c.GoMod {
			hashed = span.Format("the go.mod of %s", hashed)
		}
		h := hit{module: c.Module.Path, version: c.Module.Version, pos: s.at(c.File, c.Number)}
		h.what = span.Format("The hash of %s was %s and is now %s", hashed, span.Foreign(c.Was), span.Foreign(c.Hash))
		h.advise(span.Words("A published version never changes: restore the line, and find out where the other code came from."))
		hits = append(hits, h)
	}
	return hits
}
