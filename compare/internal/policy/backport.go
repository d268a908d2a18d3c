package policy

import (
	"context"
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/moddiff"
)

const ruleBackport = "backport"

// A lineBefore is what [Module.LineBefore] returned.
type lineBefore struct {
	release string
	list    *moddiff.BuildList
	err     error

	outranks bool // the rule has a higher level than "downgrade", so it repeats that one's findings
}

// loadLinesBefore asks only where the rule is on. It fails only if ctx ends.
func loadLinesBefore(ctx context.Context, subjects []*subject, opts Options) error {
	all := rules()
	named := func(name string) rule { return all[slices.IndexFunc(all, func(r rule) bool { return r.name == name })] }
	backport, downgrade := named(ruleBackport), named("downgrade")
	for _, s := range subjects {
		if b := &s.before; s.To != nil && s.LineBefore != nil && s.Config.level(backport, opts) != levelOff {
			b.outranks = s.Config.level(backport, opts).rank() < s.Config.level(downgrade, opts).rank()
			if b.release, b.list, b.err = s.LineBefore(ctx); b.list != nil && len(b.list.Missing) > 0 {
				b.err = b.list.Missing[0]
			}
		}
	}
	return ctx.Err()
}

func lostBackports(s *subject) (hits []hit) {
	if s.before.list == nil {
		return nil
	}
	downgradedFrom := map[string]string{} // these are the findings of the rule "downgrade"
	for _, row := range s.Drift.Changed {
		if row.Downgrade && !s.before.outranks {
			downgradedFrom[row.Path] = row.From.Version
		}
	}
	for _, row := range moddiff.Compare(s.before.list, s.To).Changed {
		isLost := row.Downgrade && !row.Uncertain && row.Relation != moddiff.Transitive
		isReported := downgradedFrom[row.Path] == row.From.Version
		if !isLost || isReported || !s.keep(row.Path) && !s.keep(row.Required()) {
			continue
		}
		advice := "To keep the backport, " + s.adviseVersion(row.Required(), row.From.Version) + "."
		if fixes := s.fixedBy(row.Path); fixes != "" {
			advice = "The move to it is a security fix, of " + fixes + ". To keep the backport, choose a higher version that has that fix."
		}
		hits = append(hits, rowHit(row, fmt.Sprintf("%s is at %s, but %s has %s, so whoever upgrades from there gets a downgrade. %s",
			row.Path, row.To.Version, s.before.release, row.From.Version, advice)))
	}
	return hits
}
