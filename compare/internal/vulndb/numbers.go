package vulndb

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/doc/span"
)

// A project may tag v2.11.4 while its module's path has no /v2. Such a tag is a number, and no
// version of the module, whose versions are then pseudo-versions of v0 or v1. The database keeps
// the bounds that a proxy knows in ranges, and moves all others to custom_ranges.

// isModuleVersion reports whether the go command accepts v as a version of path.
func isModuleVersion(path, v string) bool {
	_, major, _ := module.SplitPathVersion(path)
	return module.MatchPathMajor(v, major)
}

// judgeNumber is the verdict for a tag that is no version of its module.
func (e *entry) judgeNumber(m module.Version) verdict {
	var v verdict
	var covering []affected
	for _, a := range e.Affected {
		if a.Package.Name != m.Path {
			continue
		}
		part := a.judgeNumber(m.Version)
		v.doubt = cmp.Or(v.doubt, part.doubt)
		if part.affected {
			covering = append(covering, a)
			v.fixedIn = cmp.Or(v.fixedIn, part.fixedIn)
		}
	}
	if len(covering) == 0 {
		return v
	}
	return verdict{affected: true, fixedIn: v.fixedIn, packages: packagesOf(covering)}
}

func (a affected) judgeNumber(number string) verdict {
	if len(a.Ranges) == 0 && len(a.Specific.CustomRanges) == 0 {
		return verdict{affected: a.affects(a.Package.Name, number)}
	}
	bounds, ok := a.numberBounds()
	if !ok {
		return verdict{doubt: span.Format("the entry has bounds that cannot be compared with %s", span.Version(number))}
	}
	covered := a.lists(number) || bounds.contains(number)
	fix := bounds.nextFix(number)

	// Where ranges overlap, a line's fix may have no start of its own.
	next := bounds.next(number)
	if next.Fixed != "" && semver.MajorMinor(withV(next.Fixed)) == semver.MajorMinor(number) {
		covered = true
	}
	isCommitFix := func(ev event) bool { return ev.Fixed != "" && a.isCommit(ev) }
	isNumberFix := func(ev event) bool { return cmp.Or(ev.Fixed, ev.LastAffected) != "" && !a.isCommit(ev) }
	fixedByCommit := slices.ContainsFunc(slices.Concat(bounds.Events, eventsOf(a.Ranges)), isCommitFix)
	if fixedByCommit && !slices.ContainsFunc(bounds.Events, isNumberFix) {
		const doubt = "the entry names only the commit of its fix, and %s is no version of the module"
		return verdict{doubt: span.Format(doubt, span.Version(number))}
	}
	return verdict{affected: covered, fixedIn: fix}
}

// isCommit reports whether a bound is a pseudo-version of the module, which says nothing about the project's numbers.
func (a affected) isCommit(ev event) bool {
	v := withV(ev.version())
	return module.IsPseudoVersion(v) && !a.isNumber(ev)
}

// isNumber reports whether a bound is in the project's own numbering. The database adds +incompatible to some.
func (a affected) isNumber(ev event) bool {
	v := semver.Canonical(withV(ev.version()))
	return semver.Major(v) != "v0" && !isModuleVersion(a.Package.Name, v)
}

// numberBounds joins what the database has split: the custom ranges, and the bounds
// of the others that are numbers too. It fails if a bound is not like a version.
func (a affected) numberBounds() (versionRange, bool) {
	custom, ordinary := eventsOf(a.Specific.CustomRanges), eventsOf(a.Ranges)
	if len(custom) == 0 {
		return versionRange{Events: ordinary}, true
	}
	for i, ev := range custom {
		custom[i] = event{
			Introduced:   withoutLeadingZeros(ev.Introduced),
			Fixed:        withoutLeadingZeros(ev.Fixed),
			LastAffected: withoutLeadingZeros(ev.LastAffected),
		}
		if !semver.IsValid(withV(custom[i].version())) {
			return versionRange{}, false
		}
	}
	ordinary = slices.DeleteFunc(ordinary, func(ev event) bool { return !a.isNumber(ev) })
	return versionRange{Events: slices.Concat(custom, ordinary)}, true
}

var leadingZeros = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.0+([0-9])`) })

// withoutLeadingZeros makes a version of a number such as 19.03.1.
func withoutLeadingZeros(number string) string {
	numbers, pre, hasPre := strings.Cut(number, "-")
	numbers = leadingZeros().ReplaceAllString(numbers, ".$1")
	if hasPre {
		return numbers + "-" + pre
	}
	return numbers
}

func eventsOf(ranges []versionRange) (all []event) {
	for _, r := range ranges {
		all = append(all, r.Events...)
	}
	return all
}

// above returns the events above a version, the lowest first.
func (r versionRange) above(version string) []event {
	events := slices.DeleteFunc(slices.Clone(r.Events), func(ev event) bool {
		return semver.Compare(withV(ev.version()), version) <= 0
	})
	slices.SortStableFunc(events, func(a, b event) int { return semver.Compare(withV(a.version()), withV(b.version())) })
	return events
}

// next returns the lowest event above a version, or the zero event.
func (r versionRange) next(version string) event {
	return append(r.above(version), event{})[0]
}

// nextFix returns the lowest fix above a version, or "".
func (r versionRange) nextFix(version string) string {
	for _, ev := range r.above(version) {
		if ev.Fixed != "" && !r.contains(withV(ev.Fixed)) {
			return semver.Canonical(withV(ev.Fixed))
		}
	}
	return ""
}
