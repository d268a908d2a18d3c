package moddiff

import (
	"cmp"
	"slices"
	"strings"
)

// LinesToRead returns the changed lines of the built files, less those of comments and layout, and less
// generated files. None is no all-clear: a generated or binary file, or the language, may differ.
func (in *Inspection) LinesToRead() (n int) {
	for _, f := range in.Files {
		if !f.Generated {
			n += f.Added + f.Removed - f.CommentLines
		}
	}
	return n
}

// GeneratedLines returns the changed lines of the built files that are marked as generated.
func (in *Inspection) GeneratedLines() (n int) {
	for _, f := range in.Files {
		if f.Generated {
			n += f.Added + f.Removed
		}
	}
	return n
}

// GeneratedFiles returns the names of the changed built files that are marked as generated.
func (in *Inspection) GeneratedFiles() (names []string) {
	for _, f := range in.Files {
		if f.Generated {
			names = append(names, f.Name)
		}
	}
	return names
}

// NotableGains returns the gains that are worth a finding or a headline: all that are not [Gain.Routine].
func (in *Inspection) NotableGains() []Gain {
	return slices.DeleteFunc(slices.Clone(in.Gains), func(g Gain) bool { return g.Routine })
}

// OnlyCommentsChange reports whether the built files of some inspected drifts differ, but only in comments and
// layout. Like an all-clear, it is false unless everything was looked at.
func OnlyCommentsChange(drifts ...*Drift) bool {
	for _, d := range drifts {
		if len(d.Gaps) > 0 || d.BuiltLeftOut > 0 {
			return false
		}
		for _, row := range d.Inspected() {
			if len(row.Inspection.Changed) > 0 && !row.Inspection.CommentsOnly {
				return false
			}
		}
	}
	return BuiltCode(drifts...) == Changed
}

// A Priority says how soon a reviewer should read a file. The lowest comes first.
type Priority int

// The priorities.
const (
	PriorityFlagged   Priority = iota - 2 // a changed licence, a gain or a vulnerability points to it
	PriorityImported                      // the project itself imports its package
	PriorityBuilt                         // any other file
	PriorityTest                          // only tests or tools are built from it
	PriorityGenerated                     // it is marked as generated
)

// InReadingOrder returns a copy of files, sorted by priority. Those in the packages
// that the vulnerabilities name become flagged, unless they are generated.
func InReadingOrder(files []FileDiff, vulns []Vuln) []FileDiff {
	files = slices.Clone(files)
	for i, f := range files {
		if f.Priority < PriorityTest && slices.ContainsFunc(vulns, f.isNamedBy) {
			files[i].Priority = PriorityFlagged
		}
	}
	slices.SortStableFunc(files, func(a, b FileDiff) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), falseFirst(a.Deleted, b.Deleted))
	})
	return files
}

func (f FileDiff) isNamedBy(v Vuln) bool {
	if len(v.Packages) == 0 {
		return strings.HasPrefix(f.Package+"/", v.Module+"/")
	}
	return slices.ContainsFunc(v.Packages, func(p VulnPackage) bool { return p.Path == f.Package })
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// SplitHunks returns the file's hunks one by one: those that change code, and those of comments and layout alone.
func (f FileDiff) SplitHunks() (code, comments []string) {
	for rest, i := f.Hunks, 0; rest != ""; i++ {
		end := len(rest)
		if next := strings.Index(rest, "\n@@"); next >= 0 {
			end = next + 1
		}
		if _, found := slices.BinarySearch(f.CommentHunks, i); found {
			comments = append(comments, rest[:end])
		} else {
			code = append(code, rest[:end])
		}
		rest = rest[end:]
	}
	return code, comments
}

// WithoutComments returns files without the hunks of comments and layout alone, and without
// those that have no others. leftOut is the number of these hunks. The counts of lines stay.
func WithoutComments(files []FileDiff) (code []FileDiff, leftOut int) {
	for _, f := range files {
		if f.CommentsOnly {
			leftOut += len(f.CommentHunks)
			continue
		}
		hunks, comments := f.SplitHunks()
		leftOut += len(comments)
		f.Hunks = strings.Join(hunks, "")
		f.CommentHunks = nil
		code = append(code, f)
	}
	return code, leftOut
}
