package moddiff

import "slices"

// A BuildDiff is what comparing two builds found, beyond the inspections of a drift's rows.
type BuildDiff struct {
	// NewlyBuilt has the modules that have no row and are built only at TO. Rebuilt has the others without a row
	// whose built code or licence differs, or may, and those that are no longer built. They are not among [Drift.Rows].
	NewlyBuilt, Rebuilt []*Row

	// BuiltLeftOut counts the built modules that differ, but which a filter or the scope leaves out.
	BuiltLeftOut int

	Gaps []Gap

	Tags      []string // the build tags that were assumed
	OtherTags []string // those under which more would differ
}

// A Gap is something that could not be read, and that may hide a difference between two builds.
type Gap struct {
	Module string // the one that it is about, if any
	Reason string // untrusted text
}

// A Verdict says whether what is compiled of the dependencies differs.
type Verdict string

// The verdicts.
const (
	Unchanged Verdict = "unchanged"
	Changed   Verdict = "changed"
	Unknown   Verdict = "unknown" // no difference was found, but not everything was looked at
)

// BuiltCode returns the verdict on some drifts that were inspected.
// Every all-clear, in any format, must come from here.
func BuiltCode(drifts ...*Drift) Verdict {
	verdict := Unchanged
	for _, d := range drifts {
		for _, row := range d.Inspected() {
			if len(row.Inspection.Changed) > 0 {
				return Changed
			}
		}
		if len(d.Gaps) > 0 || d.BuiltLeftOut > 0 {
			verdict = Unknown
		}
	}
	return verdict
}

// Inspected returns one row for each inspection. Of rows that share one, it is the one for what is built at TO.
func (d *Drift) Inspected() (rows []*Row) {
	seen := map[*Inspection]bool{nil: true}
	builtFirst := slices.Concat(d.Added, d.Changed, d.NewlyBuilt, d.Rebuilt, d.Removed)
	for _, row := range builtFirst {
		if !seen[row.Inspection] {
			seen[row.Inspection] = true
			rows = append(rows, row)
		}
	}
	return rows
}
