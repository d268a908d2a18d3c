package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A decision is a cause, or several that are shown as one.
type decision struct {
	title    span.Text
	kind     moddiff.CauseKind
	rows     []*moddiff.Row
	commits  []moddiff.Commit // nil in a forced decision that has those of the one above
	forced   []decision       // the direct requirements that it forces, however indirectly
	ownLines bool             // each row is the edit of its own "// indirect" line, and no more
}

// size returns the number of rows, with those of the forced decisions.
func (d decision) size() int {
	n := len(d.rows)
	for _, forced := range d.forced {
		n += len(forced.rows)
	}
	return n
}

// decisionsOf returns the decisions behind causes, the largest first. Every row is in
// one of them. Causes are joined only if the same commits made them.
func decisionsOf(causes []*moddiff.Cause) []decision {
	roots := forcingRoots(causes)
	forced := map[*moddiff.Cause][]*moddiff.Cause{}
	var free []*moddiff.Cause
	for _, c := range causes {
		root := roots[c]
		if root == c {
			free = append(free, c)
		} else {
			forced[root] = append(forced[root], c)
		}
	}
	decisions := joinCauses(free, forced)
	weight := func(d decision) int {
		if d.ownLines { // what explains only itself comes last
			return 1
		}
		return d.size()
	}
	slices.SortStableFunc(decisions, func(a, b decision) int { return cmp.Compare(weight(b), weight(a)) })
	return decisions
}

// joinCauses makes one decision of a family's causes that have the same edit, and one of
// the indirect lines that explain only themselves.
func joinCauses(causes []*moddiff.Cause, forced map[*moddiff.Cause][]*moddiff.Cause) []decision {
	isOwnLine := func(c *moddiff.Cause) bool {
		return c.Kind == moddiff.CauseIndirect && len(c.Rows) == 1 && c.Rows[0].Concerns(c.Module) && forced[c] == nil
	}
	type key struct {
		kind                      moddiff.CauseKind
		commits, forcedBy, family string
		change                    moddiff.Change
	}
	groups := groupBy(causes, func(c *moddiff.Cause) key {
		k := key{kind: c.Kind, commits: fmt.Sprint(c.Commits), forcedBy: c.ForcedBy}
		if !isOwnLine(c) {
			k.family = familyOf(c.Module)
			k.change = c.Change
		}
		return k
	})
	return each(groups, func(same []*moddiff.Cause) decision {
		first := same[0]
		d := decision{kind: first.Kind, commits: first.Commits, ownLines: isOwnLine(first)}
		d.title = decisionTitle(same, d.ownLines)
		var below []*moddiff.Cause
		for _, c := range same {
			d.rows = append(d.rows, c.Rows...)
			below = append(below, forced[c]...)
		}
		d.forced = joinCauses(below, nil)
		for i := range d.forced {
			if slices.Equal(d.forced[i].commits, d.commits) {
				d.forced[i].commits = nil
			}
		}
		return d
	})
}

// forcingRoots maps each cause to the one at the start of what forces it, which
// is itself if nothing does, or if the filters dropped the row of what does.
func forcingRoots(causes []*moddiff.Cause) map[*moddiff.Cause]*moddiff.Cause {
	holder := map[string]*moddiff.Cause{}
	for _, c := range causes {
		for _, row := range c.Rows {
			holder[row.Required()] = c
		}
	}
	roots := map[*moddiff.Cause]*moddiff.Cause{}
	var root func(c *moddiff.Cause) *moddiff.Cause
	root = func(c *moddiff.Cause) *moddiff.Cause {
		if roots[c] == nil {
			roots[c] = c // which also ends a cycle
			if above := holder[c.ForcedBy]; above != nil {
				roots[c] = root(above)
			}
		}
		return roots[c]
	}
	for _, c := range causes {
		root(c)
	}
	return roots
}

func decisionTitle(same []*moddiff.Cause, ownLines bool) span.Text {
	first := same[0]
	title := first.Text()
	switch {
	case len(same) > 1 && ownLines:
		title = span.Words("indirect requirements, each edited in go.mod")
	case len(same) > 1:
		owner := span.Path(familyOf(first.Module))
		title = span.Format("%s, and alike for %s more of %s", title, span.Int(len(same)-1), owner)
	}
	return span.Join(", forced by ", title, span.Path(first.ForcedBy))
}
