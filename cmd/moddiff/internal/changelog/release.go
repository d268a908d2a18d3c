package changelog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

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
	span
	level int // of the release heading; 0 if the file has none
}

// Find returns the notes of a release in the file of that name and content.
func Find(name string, data []byte, r Range) (*Notes, error) {
	d, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	releases := d.releaseHeadings(r.Release)
	if len(releases) == 0 {
		return &Notes{document: d, Range: r, span: span{0, d.length()}}, nil
	}
	matches := outermost(r.matching(releases))
	switch {
	case r.Release == "":
		return nil, fmt.Errorf("%s: TO is no release, and the file has the notes of:\n%s%s", name,
			d.choices(releases), "Name the release with --release, or its tag with --to.")
	case len(matches) == 0:
		return nil, fmt.Errorf("%s: no heading for the release %s. The file has:\n%s%s", name, r.Release,
			d.choices(releases), "Add a heading for it, or name another with --release.")
	case len(matches) > 1:
		return nil, fmt.Errorf("%s: %d headings for the release %s:\n%s%s", name, len(matches), r.Release,
			d.list(matches), "Keep one, or put the others a level below it.")
	}
	start := matches[0]
	n := &Notes{document: d, Range: r, span: span{start.end, d.length()}, level: start.level}
	for _, h := range d.headings {
		if h.start > start.start && endsNotes(h, start, releases) {
			n.end = h.start
			break
		}
	}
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
	return slices.Compact(slices.SortedFunc(slices.Values(append(found, short...)), func(a, b heading) int { return startsAt(a, b.start) }))
}

// isMention reports whether h only speaks of a version in the notes of a later
// release, as "## Reverts v1.2.3" does below "# v1.2.4". Every release is later
// than a word, whose version is "". The outermost release headings are in tops;
// a single one may be the file's title.
func isMention(h heading, version string, tops []heading) bool {
	above, _ := slices.BinarySearchFunc(tops, h.start, startsAt)
	if first, _, _ := strings.Cut(undecorated(h.text), " "); IsVersion(first) || len(tops) < 2 || above == 0 || h.level == tops[0].level {
		return false
	}
	later := tags(own(tops[above-1].text))
	return len(later) > 0 && semver.Compare(later[0].version, version) > 0
}

func (r Range) matching(releases []heading) []heading {
	release, tops := r.Release, outermost(releases)
	want, isVersion := parseTag(release)
	if !isVersion {
		// "Next" means "## Next" rather than "## Next steps".
		exact := func(h heading) bool { return strings.EqualFold(undecorated(h.text), release) }
		found := where(releases, func(h heading) bool { return holdsWord(own(h.text), release) && (exact(h) || !isMention(h, "", tops)) })
		return prefer(outermost(found), exact)
	}
	for _, t := range []tag{{cmp.Or(want.dir, r.Dir+"/"), want.version}, {version: want.version}} {
		found := where(releases, func(h heading) bool {
			return slices.Contains(tags(own(h.text)), t) && !isMention(h, t.version, tops) || shortVersion(h.text) == t.version
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func endsNotes(h, release heading, releases []heading) bool {
	if h.level != release.level {
		// Some generators put patch releases a level below the minor release before them.
		return h.level < release.level || isDatedRelease(h.text) && !slices.Contains(tags(release.text), tags(h.text)[0])
	}
	_, isRelease := slices.BinarySearchFunc(releases, h.start, startsAt)
	return isRelease || strings.EqualFold(undecorated(h.text), "Unreleased")
}

// isDatedRelease reports whether a heading is a version and a date, and nothing else.
func isDatedRelease(heading string) bool {
	words := slices.DeleteFunc(strings.Fields(heading), func(w string) bool { return undecorated(w) == "" })
	if len(words) != 2 {
		return false
	}
	_, err := time.Parse(time.DateOnly, strings.Trim(words[1], "()"))
	return IsVersion(words[0]) && err == nil && len(tags(heading)) > 0
}

// A tag is a version, and the directory of a module that is not at the root.
type tag struct{ dir, version string }

// IsVersion reports whether name is a whole version, or a module's tag for one.
func IsVersion(name string) bool {
	_, ok := parseTag(name)
	return ok
}

func parseTag(word string) (tag, bool) {
	i := strings.LastIndexByte(word, '/') + 1
	v := "v" + strings.TrimLeft(word[i:], "vV")
	canonical := semver.Canonical(v)
	return tag{word[:i], canonical}, canonical != "" && canonical+semver.Build(v) == v
}

// tags returns the versions that s holds as whole words.
func tags(s string) (all []tag) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("./+-", r) }) {
		for word := range strings.SplitSeq(word, "..") {
			word = strings.Trim(word, "./+-")
			t, ok := parseTag(word)
			// A name may be joined on in front, as in "server-v1.2.3".
			if name, _, _ := strings.Cut(word, "."); !ok {
				t, ok = parseTag(word[strings.LastIndexByte(name, '-')+1:])
			}
			if ok {
				all = append(all, t)
			}
		}
	}
	return all
}

// shortVersion returns v1.2.0 for a heading that is "1.2" and at most a date.
func shortVersion(heading string) string {
	first, rest, _ := strings.Cut(heading, " ")
	if strings.Count(first, ".") != 1 || strings.ContainsFunc(rest, unicode.IsLetter) {
		return ""
	}
	return semver.Canonical("v" + strings.TrimPrefix(first, "v"))
}

// own returns the part of a heading that is about its own release: all before "since".
func own(heading string) string {
	if i := indexWord(heading, "since"); i >= 0 {
		return heading[:i]
	}
	return heading
}

func holdsWord(s, word string) bool { return indexWord(s, word) >= 0 }

// indexWord finds a whole word in any case.
func indexWord(s, word string) int {
	joins := func(i int) bool { return i >= 0 && i < len(s) && s[i] < 0x80 && isAlphanumeric(rune(s[i])) }
	for i := 0; word != "" && i+len(word) <= len(s); i++ {
		end := i + len(word)
		goesOn := joins(end) || end < len(s) && (s[end] == '.' || s[end] == '-') && joins(end+1)
		if !joins(i-1) && !goesOn && strings.EqualFold(s[i:end], word) {
			return i
		}
	}
	return -1
}

func isAlphanumeric(r rune) bool { return r < 0x80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// undecorated strips a title of the emoji and punctuation around it.
func undecorated(s string) string {
	if code, rest, ok := strings.Cut(s, ": "); ok && strings.HasPrefix(code, ":") && !strings.Contains(code, " ") {
		s = rest // ":package: Dependencies"
	}
	return strings.TrimFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func outermost(headings []heading) []heading {
	level := 6
	for _, h := range headings {
		level = min(level, h.level)
	}
	return where(headings, func(h heading) bool { return h.level == level })
}

func where(headings []heading, keep func(heading) bool) (kept []heading) {
	for _, h := range headings {
		if keep(h) {
			kept = append(kept, h)
		}
	}
	return kept
}

// prefer narrows headings to the better ones, if there are any.
func prefer(headings []heading, better func(heading) bool) []heading {
	if kept := where(headings, better); len(kept) > 0 {
		return kept
	}
	return headings
}

// list shows headings in an error, a line each.
func (d *document) list(headings []heading) string {
	const most = 20
	var b strings.Builder
	for _, h := range headings[:min(most, len(headings))] {
		fmt.Fprintf(&b, "  %s: %s %.100s\n", d.place(h.start), strings.Repeat("#", h.level), text.Line(h.text))
	}
	if len(headings) > most {
		fmt.Fprintf(&b, "  and %d more\n", len(headings)-most)
	}
	return b.String()
}

// choices shows the headings that --release could name.
func (d *document) choices(releases []heading) string {
	releases = outermost(releases)
	return d.list(where(d.headings, func(h heading) bool { return h.level == releases[0].level && endsNotes(h, releases[0], releases) }))
}
