package compare

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// mergeBuilds gives all what the inspection of the drifts found. rows has the merged rows of their lists.
func mergeBuilds(all *moddiff.Drift, drifts []*moddiff.Drift, rows map[rowKey]*moddiff.Row) {
	merged := mergeRowless(all, drifts, rows)
	owner := map[*moddiff.Inspection]*moddiff.Row{}
	for _, d := range drifts {
		all.BuiltLeftOut += d.BuiltLeftOut
		all.Gaps = union(all.Gaps, d.Gaps)
		all.Tags = sortedUnion(all.Tags, d.Tags)
		all.OtherTags = sortedUnion(all.OtherTags, d.OtherTags)
		for _, row := range d.Inspected() {
			kept := merged[row]
			kept.Inspection = mergeInspections(kept.Inspection, row.Inspection)
			owner[row.Inspection] = kept
		}
	}
	// Rows that shared an inspection, as those of a major move do, share the merged one.
	for _, d := range drifts {
		for _, row := range slices.Concat(d.Rows(), d.NewlyBuilt, d.Rebuilt) {
			if kept := merged[row]; kept.Inspection == nil && row.Inspection != nil {
				kept.Inspection = owner[row.Inspection].Inspection
			}
		}
	}
}

// mergeRowless adds the modules that differ without a row, and returns the merged row for every row of the drifts.
// What one member of a workspace builds through another joins the row of that other.
func mergeRowless(all *moddiff.Drift, drifts []*moddiff.Drift, rows map[rowKey]*moddiff.Row) map[*moddiff.Row]*moddiff.Row {
	type key struct {
		rowKey
		from, to moddiff.Origin
		isNew    bool
	}
	merged := map[*moddiff.Row]*moddiff.Row{}
	rowless := map[key]*moddiff.Row{}
	for _, d := range drifts {
		for _, row := range d.Rows() {
			merged[row] = rows[keyOf(row)]
		}
		for _, row := range slices.Concat(d.NewlyBuilt, d.Rebuilt) {
			in := row.Inspection
			k := key{keyOf(row), fromRoot(in.From, d.Dir), fromRoot(in.To, d.Dir), slices.Contains(d.NewlyBuilt, row)}
			kept := cmp.Or(rows[k.rowKey], rowless[k])
			if kept != nil {
				mergeRow(kept, row, d.Dir)
				merged[row] = kept
				continue
			}
			kept = newMergedRow(row, d.Dir)
			merged[row], rowless[k] = kept, kept
			if k.isNew {
				all.NewlyBuilt = append(all.NewlyBuilt, kept)
			} else {
				all.Rebuilt = append(all.Rebuilt, kept)
			}
		}
	}
	sortRows(all.NewlyBuilt)
	sortRows(all.Rebuilt)
	return merged
}

// fromRoot returns an origin of the module in dir in a form that is equal for all modules that have it.
func fromRoot(o moddiff.Origin, dir string) moddiff.Origin {
	if o.Dir != "" {
		o.Dir = path.Join(dir, o.Dir)
	}
	return o.Published()
}

// mergeInspections returns all that two modules found of one move. It changes neither, and a may be nil.
func mergeInspections(a, b *moddiff.Inspection) *moddiff.Inspection {
	if a == nil {
		return b
	}
	if isBuilt(b) && !isBuilt(a) { // what only one can say, such as the origins, is for that which builds it
		a, b = b, a
	}
	in := *a
	in.From.Vendored = a.From.Vendored || b.From.Vendored
	in.To.Vendored = a.To.Vendored || b.To.Vendored
	in.Unavailable = cmp.Or(a.Unavailable, b.Unavailable)
	in.Own = a.Own && b.Own

	isPublished := in.From.Dir == "" && in.To.Dir == "" && !in.From.Vendored && !in.To.Vendored
	in.FromLicenses = sortedUnion(a.FromLicenses, b.FromLicenses)
	in.ToLicenses = sortedUnion(a.ToLicenses, b.ToLicenses)
	in.LicenseChanged = a.LicenseChanged || b.LicenseChanged
	in.LicenseTextRemoved = in.LicenseChanged && gainsNoTerms(a) && gainsNoTerms(b)
	in.LicenseText = cmp.Or(a.LicenseText, b.LicenseText)
	in.LicenseConditions = sortedUnion(a.LicenseConditions, b.LicenseConditions)
	in.LicenseHashes = sortedUnion(a.LicenseHashes, b.LicenseHashes)
	in.LicenseFiles = mergeFiles(a.LicenseFiles, b.LicenseFiles, isPublished)

	in.BuiltBefore = a.BuiltBefore || b.BuiltBefore
	in.Built = sortedUnion(a.Built, b.Built)
	in.Packages = max(a.Packages, b.Packages, len(in.Built))
	in.Changed = sortedUnion(a.Changed, b.Changed)
	in.Files = mergeFiles(a.Files, b.Files, isPublished)
	if !isBuilt(&in) {
		in.TestFiles = mergeFiles(a.TestFiles, b.TestFiles, isPublished)
	}
	in.CommentsOnly = len(in.Changed) > 0 && keepsItsCode(a) && keepsItsCode(b)
	in.Language = cmp.Or(a.Language, b.Language)
	in.Unfollowed = cmp.Or(a.Unfollowed, b.Unfollowed)
	in.OtherTags = sortedUnion(a.OtherTags, b.OtherTags)
	in.Gains = mergeGains(a.Gains, b.Gains)
	in.RemovedNames = mergeRemoved(a.RemovedNames, b.RemovedNames)
	if a.Notes == "" {
		in.Notes, in.NotesFile = b.Notes, b.NotesFile
	}
	return &in
}

func isBuilt(in *moddiff.Inspection) bool { return in.BuiltBefore || in.Packages > 0 }

func gainsNoTerms(in *moddiff.Inspection) bool { return !in.LicenseChanged || in.LicenseTextRemoved }

// keepsItsCode reports whether it is known that at most comments and layout change.
func keepsItsCode(in *moddiff.Inspection) bool {
	return in.Unavailable == "" && (in.CommentsOnly || len(in.Changed) == 0)
}

// mergeFiles returns each distinct diff once, by name. A file has two if it is new to one
// build and changes in another, or if the copies in two vendor directories differ.
// isPublished says that there are no such copies.
func mergeFiles(a, b []moddiff.FileDiff, isPublished bool) []moddiff.FileDiff {
	all := slices.Concat(a, b)
	slices.SortStableFunc(all, func(x, y moddiff.FileDiff) int { return strings.Compare(x.Name, y.Name) })
	var files []moddiff.FileDiff
	start := 0 // of the files that have the name of f
	for _, f := range all {
		if len(files) > 0 && files[start].Name != f.Name {
			start = len(files)
		}
		i := slices.IndexFunc(files[start:], func(kept moddiff.FileDiff) bool { return sameDiff(kept, f) })
		if i < 0 {
			files = append(files, f)
			continue
		}
		kept := &files[start+i]
		mayBeBuilt := kept.MayBeBuilt && f.MayBeBuilt
		priority := min(kept.Priority, f.Priority)
		// The hunks of one copy do not stand for another, whose own were too long to keep.
		if isPublished && kept.Hunks == "" || !isPublished && f.Hunks == "" {
			*kept = f
		}
		kept.MayBeBuilt, kept.Priority = mayBeBuilt, priority
	}
	return files
}

// sameDiff reports whether two diffs of one file are the same, as far as they tell.
func sameDiff(a, b moddiff.FileDiff) bool {
	sameSize := a.Added == b.Added && a.Removed == b.Removed && a.CommentLines == b.CommentLines
	sameHunks := a.Hunks == b.Hunks || a.Hunks == "" || b.Hunks == ""
	return a.New == b.New && a.Deleted == b.Deleted && sameSize && sameHunks
}

func mergeGains(a, b []moddiff.Gain) []moddiff.Gain {
	compare := func(x, y moddiff.Gain) int {
		return cmp.Or(strings.Compare(x.Capability, y.Capability), strings.Compare(x.Package, y.Package))
	}
	// Of two that are the same, one that is not routine stays.
	all := &moddiff.Inspection{Gains: slices.Concat(a, b)}
	gains := append(all.NotableGains(), all.Gains...)
	slices.SortStableFunc(gains, compare)
	return slices.CompactFunc(gains, func(x, y moddiff.Gain) bool { return compare(x, y) == 0 })
}

func mergeRemoved(a, b []moddiff.RemovedNames) (merged []moddiff.RemovedNames) {
	names := map[string][]string{}
	for _, removed := range slices.Concat(a, b) {
		names[removed.Package] = sortedUnion(names[removed.Package], removed.Names)
	}
	for _, importPath := range slices.Sorted(maps.Keys(names)) {
		merged = append(merged, moddiff.RemovedNames{Package: importPath, Names: names[importPath]})
	}
	return merged
}
