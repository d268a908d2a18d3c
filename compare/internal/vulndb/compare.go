package vulndb

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// Compare sets d.Vulns to the entries that d's rows fix and introduce, sorted by
// ID and module, and adds a warning to d where it cannot tell. from and to have the
// lists that d was made of. Go itself, as the modules "stdlib" and "toolchain",
// and the project's own modules count if keep accepts them.
//
// It reads the index even if there are no rows, so that a wrong location never
// passes for a clean result.
func (db *DB) Compare(ctx context.Context, d *moddiff.Drift, from, to Subject, keep func(path string) bool) error {
	c := comparison{from: newInventory(from), to: newInventory(to), uncertain: map[string]bool{}}
	for _, row := range d.Rows() {
		c.uncertain[row.Path] = c.uncertain[row.Path] || row.Uncertain
	}
	paths := slices.Collect(maps.Keys(c.uncertain))
	for _, path := range []string{stdlib, toolchain} {
		if keep(path) && c.from.built[path] != c.to.built[path] {
			paths = append(paths, path)
		}
	}
	matches, err := db.lookUp(ctx, paths)
	if err != nil {
		return err
	}

	d.Vulns = []moddiff.Vuln{}
	unknown := map[doubt][]span.Text{} // IDs
	var doubts []doubt                 // in the order of their first entry
	for _, m := range matches {
		switch v, why := c.judge(m); {
		case why != doubt{}:
			if unknown[why] == nil {
				doubts = append(doubts, why)
			}
			unknown[why] = append(unknown[why], span.Name(m.ID))
		case v != nil:
			d.Vulns = append(d.Vulns, *v)
		}
	}
	for _, why := range doubts {
		d.Warnings = append(d.Warnings, moddiff.Warning{
			Code:   why.code,
			Module: why.module,
			What: span.Format("cannot tell whether %s %s %s: %s",
				span.Path(why.module), why.verb, span.Join(", ", unknown[why]...), why.reason),
		})
	}
	d.Warnings = append(d.Warnings, c.goWarning(d.Vulns, matches)...)

	own, warnings, err := db.compareOwn(ctx, from, to, keep)
	if err != nil {
		return err
	}
	d.Vulns = Sort(append(d.Vulns, own...))
	d.Warnings = append(d.Warnings, warnings...)
	return nil
}

// Sort sorts entries by ID and module, and keeps the first of those that have the same.
func Sort(vulns []moddiff.Vuln) []moddiff.Vuln {
	order := func(a, b moddiff.Vuln) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Module, b.Module)) }
	slices.SortStableFunc(vulns, order)
	return slices.CompactFunc(vulns, func(a, b moddiff.Vuln) bool { return order(a, b) == 0 })
}

// A comparison holds both sides of a drift.
type comparison struct {
	from, to  inventory
	uncertain map[string]bool // for the path of every row
}

// A doubt is why an entry that covers a module on one side only is neither fixed nor introduced.
type doubt struct {
	code         moddiff.WarningCode
	module       string
	verb, reason span.Text
}

// judge returns what the move did to an entry in one module, or why that is
// unknown, or neither if it did nothing.
func (c comparison) judge(m match) (*moddiff.Vuln, doubt) {
	before, after := c.from.affected(m.entry, m.path), c.to.affected(m.entry, m.path)
	fixed := len(before) > 0
	if fixed == (len(after) > 0) {
		return nil, doubt{}
	}
	// The two directions mirror each other: one side has the entry, and the other seems not to.
	with, without := c.to, c.from
	required := after
	verb := span.Words("brings in")
	if fixed {
		with, without = c.from, c.to
		required = before
		verb = span.Words("no longer has")
	}
	onBothSides := slices.ContainsFunc(required, func(r string) bool { return m.covers(without.built[r]) })
	if onBothSides || m.movesToOtherPath(with, without) {
		return nil, doubt{}
	}
	if c.uncertain[m.path] {
		reason := span.Words("its row may be due to a go.mod that is unavailable")
		return nil, doubt{moddiff.WarnVulnUnknown, m.path, verb, reason}
	}
	for _, r := range required {
		switch other, ok := without.built[r]; {
		case !ok || other.Path == m.path || other.Path == r:
		case fixed:
			return nil, doubt{moddiff.WarnVulnUnknown, r, verb, span.Format("it is now replaced by %s", describe(other))}
		default:
			reason := span.Format("it is affected now, and was replaced by %s", describe(other))
			return nil, doubt{moddiff.WarnVulnPossible, r, verb, reason}
		}
	}

	v := m.vuln()
	v.Fixed = fixed
	v.Via = c.via(m.path, required[0])
	v.Packages = m.packages(with.built[required[0]])
	if IsGo(m.path) {
		v.GoSource = c.goSource()
	}
	if fixed {
		v.StillIn = c.to.affectedPaths(m.entry)
	} else {
		v.FixedIn = m.fixedIn(c.to.built[required[0]])
	}
	return &v, doubt{}
}

// movesToOtherPath reports whether the side without the entry has it under a path that the
// side with it does not: another major version, or a module that took the place of this one.
func (m match) movesToOtherPath(with, without inventory) bool {
	prefix, _, _ := module.SplitPathVersion(m.path)
	return slices.ContainsFunc(without.affectedPaths(m.entry), func(path string) bool {
		other, _, _ := module.SplitPathVersion(path)
		renamed := len(without.required[m.path]) == 0 && len(with.required[path]) == 0
		return renamed || other == prefix && len(with.affected(m.entry, path)) == 0
	})
}

// via returns the kind of move that a module made.
func (c comparison) via(path, required string) moddiff.Move {
	version := func(inv inventory) string {
		if m := inv.built[required]; m.Path == path {
			return m.Version
		}
		return ""
	}
	switch from, to := version(c.from), version(c.to); {
	case IsGo(path):
		return moddiff.MoveGo
	case from == "":
		return moddiff.MoveAddition
	case to == "":
		return moddiff.MoveRemoval
	case semver.Compare(to, from) < 0:
		return moddiff.MoveDowngrade
	}
	return moddiff.MoveUpgrade
}

func describe(replacement module.Version) span.Text {
	if replacement.Version == "" {
		return span.Format("the directory %s", span.File(replacement.Path))
	}
	return span.Format("the fork %s %s", span.Path(replacement.Path), span.Version(replacement.Version))
}
