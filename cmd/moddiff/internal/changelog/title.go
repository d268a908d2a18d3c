package changelog

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/mod/semver"
)

// Words of titles, in lower case and between spaces.
const (
	months = " jan january feb february mar march apr april may jun june jul july aug august sep sept september" +
		" oct october nov november dec december "

	// fillers stand around the name of a release, and say nothing more.
	fillers = " version release released notes changelog changes for in on of the final latest yanked" +
		" monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun "

	// topics head the parts of any release's notes.
	topics = " added additions and api breaking bug bugfixes bugs build by change changed chore chores ci" +
		" cleanup contributors dependencies dependency deprecated deprecations deps details docs" +
		" documentation downloads enhancements feature features fix fixed fixes full go highlights" +
		" improvements internal kind known issues maintenance misc miscellaneous module modules more new" +
		" notable note or other others overview party performance regression container containers image" +
		" images install installation removed s security summary thanks third update updated updates" +
		" upgrade upgraded upgrades upgrading urgent bumps what "

	// references come before a version that a title only speaks of.
	references = " from to than after before with over reverts revert "

	// beginnings name the first release without a version.
	beginnings = " initial first "

	bygones = " older old previous earlier past prior archive history "
)

func among(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// A reading is what a title says about releases.
type reading struct {
	versions []string // before any "since"; v1.2.0 for "1.2"
	short    bool     // they have two parts
	since    string
	date     int      // as 20240102, or 0
	words    []string // the rest, without fillers
	lead     int      // how many of the words come before the version
	pattern  string   // all words that are no version and no date
}

func read(title string) (r reading) {
	before := own(title)
	if since := tags(title[len(before):]); len(since) > 0 {
		r.since = since[0].version
	}
	r.short = len(tags(before)) == 0
	var dateWords []string
	separates := func(c rune) bool { return !isWordRune(c) && !strings.ContainsRune("./+-", c) }
	for _, field := range strings.FieldsFunc(before, separates) {
		found := tags(field)
		if v := twoParts(field); r.short && v != "" {
			found = []tag{{version: v}}
		}
		if len(found) > 0 {
			if len(r.versions) == 0 {
				r.lead = len(r.words)
			}
			for _, t := range found {
				r.versions = append(r.versions, t.version)
			}
			continue
		}
		for word := range strings.FieldsFuncSeq(strings.ToLower(field), func(c rune) bool { return !isWordRune(c) }) {
			if among(months, word) || unicode.IsDigit(rune(word[0])) {
				dateWords = append(dateWords, word)
				continue
			}
			r.pattern += " " + word
			if !among(fillers, word) {
				r.words = append(r.words, word)
			}
		}
	}
	r.date = dateOf(dateWords)
	return r
}

func isWordRune(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// twoParts returns v1.2.0 for "1.2" and "v1.2.x".
func twoParts(word string) string {
	word = strings.TrimSuffix(strings.Trim(strings.ToLower(word), "./+-"), ".x")
	if strings.Count(word, ".") != 1 {
		return ""
	}
	return semver.Canonical("v" + strings.TrimPrefix(word, "v"))
}

// dateOf returns a number that sorts as the date does, or 0 if the words have no year.
func dateOf(words []string) int {
	var year, month int
	var rest []int
	for _, word := range words {
		n, _ := strconv.Atoi(strings.TrimRight(word, "stndrh"))
		switch {
		case among(months, word):
			month = strings.Index("janfebmaraprmayjunjulaugsepoctnovdec", word[:3])/3 + 1
		case n >= 1990 && n < 2200:
			year = n
		case n <= 31:
			rest = append(rest, n)
		}
	}
	rest = append(rest, 0, 0) // for a month and a day that are left out
	if month == 0 {
		month, rest = rest[0], rest[1:]
	}
	if year == 0 {
		return 0
	}
	return year*10000 + month*100 + rest[0]
}

// bare reports whether the title is a version or a date, and nothing else.
func (r reading) bare() bool { return len(r.words) == 0 && (len(r.versions) > 0 || r.date != 0) }

// topical reports whether the title could stand in the notes of any release.
func (r reading) topical() bool {
	return len(r.versions) == 0 && r.date == 0 && !slices.ContainsFunc(r.words, func(w string) bool { return !among(topics, w) })
}

func (r reading) has(words string) bool {
	return slices.ContainsFunc(r.words, func(w string) bool { return among(words, w) })
}

// namesRange reports whether the title says from where the notes count, as "Changes since v1.2.2"
// does and "Fix a crash that is there since v1.2.2" does not.
func (r reading) namesRange() bool {
	aboutAll := len(r.words) == 0 ||
		r.has(" change changed what commits dependencies dependency updates ") ||
		strings.Contains(r.pattern, " change")
	return r.since != "" && aboutAll && len(r.words) <= 3 && !r.has(" breaking api deprecated removed note ")
}

// refers reports whether the title speaks of its version, as "Upgrading from v1.2.3" does.
func (r reading) refers() bool { return r.lead > 0 && among(references, r.words[r.lead-1]) }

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
	separates := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("./+-", r) }
	for word := range strings.FieldsFuncSeq(s, separates) {
		for word := range strings.SplitSeq(word, "..") {
			word = strings.Trim(word, "./+-")
			// One heading may be for the versions of several modules, as in "1.2.3/0.9.1".
			for first, rest, ok := strings.Cut(word, "/"); ok && IsVersion(first); first, rest, ok = strings.Cut(word, "/") {
				t, _ := parseTag(first)
				all = append(all, t)
				word = rest
			}
			t, ok := parseTag(word)
			// A name may be joined on in front, as in "server-v1.2.3".
			if !ok {
				name, _, _ := strings.Cut(word, ".")
				t, ok = parseTag(word[strings.LastIndexByte(name, '-')+1:])
			}
			if ok {
				all = append(all, t)
			}
		}
	}
	return all
}

// shortVersion returns v1.2.0 for a heading that is "Version 1.2" and at most a date.
func shortVersion(heading string) string {
	if !strings.Contains(heading, ".") {
		return ""
	}
	if r := read(heading); r.short && r.bare() && len(r.versions) > 0 {
		return r.versions[0]
	}
	return ""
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
