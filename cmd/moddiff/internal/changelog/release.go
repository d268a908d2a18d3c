package changelog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/text"
)

// A Range names the releases at both ends of a comparison.
type Range struct {
	// Release is a tag, a version, or a word such as Unreleased. Without one,
	// only a file that has no release heading will do.
	Release string

	// Dir is the module's directory, with which its tags may begin.
	Dir string

	// Previous decides between sections of one release that stand under
	// different "since" headings.
	Previous string

	// Tags are the repository's. They tell its releases from other versions that a heading names.
	Tags []string
}

// Notes are the part of a changelog that is about one release.
type Notes struct {
	*document
	Range
	lineRange     // what is surely theirs; a first section goes at its end
	level     int // of the release heading; 0 if the file has none

	previousIsTitled bool // by a heading like the release's, so no other line begins its notes
	entryLevel       int  // of the headings of a file whose entries have dates

	// marks are the headings and labels up to reach, where the next release surely begins.
	marks []mark
	reach int

	// unplaced is the title that leaves in doubt where a first section belongs, if there is one.
	unplaced *mark

	lastRead *sectionsRead
}

// Find returns the notes of a release in the file of that name and content.
func Find(name string, data []byte, r Range) (*Notes, error) {
	d, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	return d.notes(r)
}

func (d *document) notes(r Range) (*Notes, error) {
	n := &Notes{document: d, Range: r}
	releases := d.releaseHeadings(r.Release)
	if len(releases) == 0 {
		n.divide(heading{}, d.length(), nil)
		return n, nil
	}
	matches := outermost(r.matching(releases))
	switch {
	case r.Release == "":
		return nil, text.Errorf("%s: TO is no release, and the file has the notes of:", d.name).
			Detail(d.choices(releases)...).
			Advise("Name the release with --release, or its tag with --to.")
	case len(matches) == 0:
		return nil, text.Errorf("%s: no heading for the release %s. The file has:", d.name, r.Release).
			Detail(d.choices(releases)...).
			Advise("Add a heading for it, or name another with --release.")
	case len(matches) > 1:
		return nil, text.Errorf("%s: %d headings for the release %s:", d.name, len(matches), r.Release).
			Detail(d.list(matches)...).
			Advise("Keep one, or put the others a level below it.")
	}
	n.divide(matches[0], d.length(), releases)
	return n, nil
}

// releaseHeadings returns the headings that hold a version or the word asked for.
func (d *document) releaseHeadings(release string) []heading {
	isVersion := IsVersion(release)
	found := where(d.headings, func(h heading) bool {
		if _, isSection := sectionTitle(h.text); isSection {
			return false
		}
		return len(tags(own(h.text))) > 0 || !isVersion && holdsWord(own(h.text), release)
	})
	// One "## 1.2" may be a title. It is a release beside others, or beside "## 1.2.1".
	short := where(d.headings, func(h heading) bool { return shortVersion(h.text) != "" })
	if len(found) > 0 {
		level := outermost(found)[0].level
		short = where(short, func(h heading) bool { return h.level == level })
	} else if len(short) == 1 {
		return nil
	}
	found = append(found, short...)
	slices.SortFunc(found, func(a, b heading) int { return a.start - b.start })
	return slices.Compact(found)
}

// isMention reports whether h only speaks of a version in the notes of a later
// release, as "## Reverts v1.2.3" does below "# v1.2.4". Every release is later
// than a word, whose version is "". The outermost release headings are in tops;
// a single one may be the file's title.
func isMention(h heading, version string, tops []heading) bool {
	above, _ := slices.BinarySearchFunc(tops, h.start, startsAt)
	firstWord, _, _ := strings.Cut(undecorated(h.text), " ")
	if IsVersion(firstWord) || len(tops) < 2 || above == 0 || h.level == tops[0].level {
		return false
	}
	later := tags(own(tops[above-1].text))
	return len(later) > 0 && semver.Compare(later[0].version, version) > 0
}

func (r Range) matching(releases []heading) []heading {
	release := r.Release
	tops := outermost(releases)
	want, isVersion := parseTag(release)
	if !isVersion {
		// "Next" means "## Next" rather than "## Next steps".
		exact := func(h heading) bool { return strings.EqualFold(undecorated(h.text), release) }
		found := where(releases, func(h heading) bool {
			return holdsWord(own(h.text), release) && (exact(h) || !isMention(h, "", tops))
		})
		return prefer(outermost(found), exact)
	}
	for _, t := range []tag{{cmp.Or(want.dir, r.Dir+"/"), want.version}, {version: want.version}} {
		found := where(releases, func(h heading) bool {
			return slices.Contains(tags(own(h.text)), t) && !isMention(h, t.version, tops) || shortVersion(h.text) == t.version
		})
		if len(found) > 0 {
			// "1.2.3/0.9.1" is first of all the heading of v1.2.3.
			return prefer(outermost(found), func(h heading) bool { return slices.Index(read(h.text).versions, t.version) == 0 })
		}
	}
	return nil
}

func isUnreleased(title string) bool { return strings.EqualFold(undecorated(title), "Unreleased") }

func outermost(headings []heading) []heading {
	level := 6
	for _, h := range headings {
		level = min(level, h.level)
	}
	return where(headings, func(h heading) bool { return h.level == level })
}

func where[T any](all []T, keep func(T) bool) (kept []T) {
	for _, h := range all {
		if keep(h) {
			kept = append(kept, h)
		}
	}
	return kept
}

// prefer narrows a choice to the better ones, if there are any.
func prefer[T any](all []T, better func(T) bool) []T {
	if kept := where(all, better); len(kept) > 0 {
		return kept
	}
	return all
}

// list shows headings in an error, a line each.
func (d *document) list(headings []heading) []string {
	const most = 20
	lines := make([]string, len(headings))
	for i, h := range headings[:min(most, len(headings))] {
		lines[i] = fmt.Sprintf("%s: %s%.100s", d.place(h.start), h.marker(), text.Line(h.text))
	}
	return text.Some(most, lines)
}

// choices shows the headings that --release could name.
func (d *document) choices(releases []heading) []string {
	releases = outermost(releases)
	return d.list(where(d.headings, func(h heading) bool {
		_, isRelease := slices.BinarySearchFunc(releases, h.start, startsAt)
		return isRelease || h.level == releases[0].level && isUnreleased(h.text)
	}))
}
