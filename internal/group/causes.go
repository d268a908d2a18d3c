package group

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/moddiff"
)

// A Cause is one decision: a cause, or several that are shown as one.
type Cause struct {
	Title   string // untrusted text if Kind is CauseReplace or CauseDirectory
	Kind    moddiff.CauseKind
	Rows    []*moddiff.Row
	Commits []moddiff.Commit // nil in a forced cause that has those of the one above
	Forced  []Cause          // the direct requirements that it forces, however indirectly
	Own     bool             // each row is the edit of its own "// indirect" line, and no more
}

// Size returns the number of rows, with those of the forced causes.
func (c Cause) Size() int {
	n := len(c.Rows)
	for _, forced := range c.Forced {
		n += len(forced.Rows)
	}
	return n
}

// Causes returns the decisions behind causes, the largest first. Every row is in
// one of them. Causes are joined only if the same commits made them.
func Causes(causes []*moddiff.Cause) []Cause {
	roots := forcingRoots(causes)
	forced := map[*moddiff.Cause][]*moddiff.Cause{}
	var free []*moddiff.Cause
	for _, c := range causes {
		if root := roots[c]; root != c {
			forced[root] = append(forced[root], c)
		} else {
			free = append(free, c)
		}
	}
	decisions := join(free, forced)
	// What explains only itself comes last.
	weight := func(c Cause) int {
		if c.Own {
			return 1
		}
		return c.Size()
	}
	slices.SortStableFunc(decisions, func(a, b Cause) int { return cmp.Compare(weight(b), weight(a)) })
	return decisions
}

// join makes one decision of a family's causes that have the same edit, and one of
// the indirect lines that explain only themselves.
func join(causes []*moddiff.Cause, forced map[*moddiff.Cause][]*moddiff.Cause) (decisions []Cause) {
	type key struct {
		kind                      moddiff.CauseKind
		commits, forcedBy, family string
		moddiff.Change
	}
	own := func(c *moddiff.Cause) bool { return isOwnLine(c) && forced[c] == nil }
	for _, same := range by(causes, func(c *moddiff.Cause) key {
		k := key{kind: c.Kind, commits: fmt.Sprint(c.Commits), forcedBy: c.ForcedBy}
		if !own(c) {
			k.family, k.Change = family(c.Module), c.Change
		}
		return k
	}) {
		first := same[0]
		d := Cause{Title: first.String(), Kind: first.Kind, Commits: first.Commits, Own: own(first)}
		var below []*moddiff.Cause
		for _, c := range same {
			d.Rows, below = append(d.Rows, c.Rows...), append(below, forced[c]...)
		}
		d.Forced = join(below, nil)
		for i := range d.Forced {
			if slices.Equal(d.Forced[i].Commits, d.Commits) {
				d.Forced[i].Commits = nil
			}
		}
		if len(same) > 1 && d.Own {
			d.Title = "indirect requirements, each edited in go.mod"
		} else if len(same) > 1 {
			d.Title += fmt.Sprintf(", and alike for %d more of %s", len(same)-1, family(first.Module))
		}
		if first.ForcedBy != "" {
			d.Title += ", forced by " + first.ForcedBy
		}
		decisions = append(decisions, d)
	}
	return decisions
}

func isOwnLine(c *moddiff.Cause) bool {
	return c.Kind == moddiff.CauseIndirect && len(c.Rows) == 1 && c.Rows[0].Concerns(c.Module)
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
