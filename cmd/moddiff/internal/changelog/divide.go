package changelog

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// A doubt is how likely it is that a title begins the notes of another release.
// Where the titles leave doubt, a section's rows decide: see [section.standing].
type doubt uint8

const (
	none    doubt = iota
	slight        // a title of unknown meaning
	grave         // one that may well name a release
	likely        // one that begins with another release's version, but says more
	entry         // one of several dates
	outside       // one that ends the notes in most files
	settled       // the title of another release
)

// A mark is a heading or a label in the reach of a release's notes.
type mark struct {
	heading
	divides bool    // what is below it is no part of a section above it
	doubt   doubt   // that what is below it is still the release's
	cause   heading // of the doubt
	since   string  // the version in the latest "since" heading
}

// A divider judges the titles that follow a release's own.
type divider struct {
	*Notes
	version, previous string
	own               reading         // of the release's title
	known             map[string]bool // the versions that have tags
	top               int             // the level that the notes' outermost headings have
	ascends           bool            // the previous release's heading is above, so what follows may be the next release
}

// divide finds how far the notes go that begin at the heading start, which is zero in a
// file without releases. They go no further than the line limit.
func (n *Notes) divide(start heading, limit int, releases []heading) {
	v := divider{
		Notes:    n,
		version:  versionOf(n.Release),
		previous: versionOf(n.Previous),
		own:      read(start.text),
		top:      start.level,
	}
	v.known = map[string]bool{v.previous: true}
	for _, t := range n.Tags {
		v.known[versionOf(t)] = true
	}
	n.level = start.level
	n.start = start.end
	n.reach = limit
	previous := slices.IndexFunc(releases, func(h heading) bool {
		return h.level == start.level && slices.Contains(read(h.text).versions, v.previous)
	})
	v.previousIsTitled = previous >= 0
	v.ascends = previous >= 0 && releases[previous].start < start.start
	for _, h := range n.headingsIn(lineRange{n.start, n.reach}) {
		if h.level <= n.level && v.doubt(h, read(h.text)) == settled {
			n.reach = h.start
			break
		}
	}
	titles := n.titles(lineRange{n.start, n.reach})
	identified := start.end > 0
	if !identified {
		titles, identified = v.afterOwnTitle(titles)
	}
	titles, narrowed := v.narrow(titles)
	v.mark(titles)
	if identified || narrowed {
		return
	}
	dated := v.divideByDates()
	if !dated && n.end < limit {
		next := slices.IndexFunc(titles, func(h heading) bool { return h.start == n.end })
		n.unplaced = &mark{heading: titles[next]}
	}
}

// afterOwnTitle starts the notes below the title that is the release's own, if there is one.
// It returns the titles that are left.
func (v *divider) afterOwnTitle(titles []heading) (rest []heading, found bool) {
	i := slices.IndexFunc(titles, v.isOwn)
	if i < 0 {
		return titles, false
	}
	v.own = read(titles[i].text)
	v.start = titles[i].end
	return titles[i+1:], true
}

func versionOf(name string) string {
	if t, ok := parseTag(name); ok {
		return t.version
	}
	return ""
}

// isOwn reports whether a title that is no release heading begins the release's notes.
func (v *divider) isOwn(h heading) bool {
	r := read(h.text)
	if r.lead == 0 && slices.Contains(r.versions, v.version) {
		return true
	}
	return v.version == "" && v.Release != "" && strings.EqualFold(undecorated(h.text), v.Release)
}

// narrow keeps to the part for our range, where notes repeat "Changes since …" for several.
func (v *divider) narrow(titles []heading) (kept []heading, narrowed bool) {
	isRange := func(h heading) bool {
		_, isSection := sectionTitle(h.text)
		return !isSection && holdsWord(h.text, "since") && read(h.text).since != ""
	}
	first := slices.IndexFunc(titles, func(h heading) bool { return isRange(h) && read(h.text).since == v.previous })
	if first < 0 {
		return titles, false
	}
	pattern := read(titles[first].text).pattern
	isOther := func(h heading) bool {
		if h.level != titles[first].level || !isRange(h) {
			return false
		}
		r := read(h.text)
		return r.pattern == pattern && r.since != v.previous
	}
	if i := slices.IndexFunc(titles[first:], isOther); i >= 0 {
		v.reach = titles[first+i].start
		titles = titles[:first+i]
	}
	if slices.ContainsFunc(titles[:first], isOther) {
		v.start = titles[first].start
		titles = titles[first:]
	}
	return titles, true
}

// mark records the doubt at each title, and where the notes end.
func (v *divider) mark(titles []heading) {
	var running, parent mark // the doubt that lasts, and that for the titles below one heading
	var seen [plainLevel + 1]bool
	v.end = v.reach
	for _, h := range titles {
		r := read(h.text)
		if h.level <= parent.level {
			parent = mark{}
		}
		d := v.doubt(h, r)
		namesOurRange := r.since != "" && (r.since == v.previous || running.since == "" && v.mayFollow(r.since))
		mayBeginRelease := (!v.previousIsTitled || v.ascends) && !h.isLabel() && !r.topical()
		isOutermost := h.level <= v.top || v.level == 0 && seen[h.level]
		namesFirstRange := r.since != "" && running.since == ""
		namesAnotherRange := r.since != "" && running.since != "" && r.since != running.since
		switch {
		case namesOurRange && d < settled && running.doubt < likely:
			d, running.doubt = none, none
			v.top = min(v.top, h.level)
		case namesFirstRange && d == slight && v.level > 0 && r.topical():
			d = none
		case namesAnotherRange && seen[h.level] && r.topical():
			d = max(d, grave)
		case d == slight && v.isPrerelease(r):
			parent = mark{heading: h, doubt: settled}
		case d == slight && mayBeginRelease && isOutermost && parent.doubt == none:
			parent = mark{heading: h, doubt: grave}
		}
		if d == settled {
			v.end = min(v.end, h.start)
			v.reach = h.start
			break
		}
		if d >= likely {
			v.end = min(v.end, h.start)
		}
		if d == slight && v.previousIsTitled {
			d = none
		}
		if d > running.doubt || d == running.doubt && read(running.cause.text).since == "" {
			running.doubt, running.cause = d, h
		}
		if r.since != "" {
			running.since = r.since
		}
		m := mark{heading: h, divides: d >= grave, doubt: running.doubt, cause: running.cause, since: running.since}
		if parent.doubt > m.doubt && parent.start != h.start {
			m.doubt, m.cause = parent.doubt, parent.heading
		}
		v.marks = append(v.marks, m)
		seen[h.level] = true
	}
}

// mayFollow reports whether the release's notes may count from a version: one from the previous release on.
func (v *divider) mayFollow(since string) bool {
	return v.level > 0 && semver.Compare(v.previous, since) <= 0 && (v.version == "" || semver.Compare(since, v.version) < 0)
}

// faintDoubt looks above a section for what divides notes without being a title: a rule, or a line
// that begins with the previous release's version.
func (n *Notes) faintDoubt(s *section) (d doubt, cause heading) {
	if n.previousIsTitled {
		return none, heading{}
	}
	previous := versionOf(n.Previous)
	for i := n.start; i < s.start; i++ {
		l := n.line(i)
		if found := l.faintDoubt(previous); found > d {
			d = found
			cause = heading{lineRange: lineRange{i, i + 1}, level: plainLevel, text: strings.TrimSpace(l.text)}
		}
	}
	return d, cause
}

// faintDoubt judges one line that is no title, given the previous release's version.
func (l line) faintDoubt(previous string) doubt {
	isRule := l.kind == separator && !l.blank() && !strings.HasPrefix(l.text, "[")
	if isRule {
		return slight
	}
	standsOut := l.outer() || strings.HasPrefix(l.text, ">")
	if !standsOut || previous == "" || !strings.Contains(l.text, strings.TrimPrefix(previous, "v")) {
		return none
	}
	r := read(visible(l.text))
	beginsWithPrevious := r.lead <= 0 && slices.Index(r.versions, previous) == 0
	switch {
	case !beginsWithPrevious:
		return none
	case len(r.versions) == 1 && (r.bare() || r.has(beginnings)):
		return grave
	}
	return slight
}

func (v *divider) isPrerelease(r reading) bool {
	return len(r.versions) > 0 && strings.HasPrefix(r.versions[0], v.version+"-")
}

// doubt judges one title by itself.
func (v *divider) doubt(h heading, r reading) doubt {
	_, isSection := sectionTitle(h.text)
	higher := h.level < v.top
	switch {
	case isSection && higher:
		return likely
	case isSection:
		return none
	case slices.Contains(r.versions, v.version) && h.level > v.level:
		return none
	case isUnreleased(h.text) && h.level <= v.level:
		return settled
	case len(r.versions) > 0 && (!r.short || r.bare() || v.known[r.versions[0]]):
		return v.doubtVersion(h, r)
	case higher && r.since != "":
		return likely
	case higher:
		return outside
	case r.date != 0 && r.bare() && !v.allBlank(lineRange{v.start, h.start}):
		if h.level <= v.level {
			return outside
		}
		return grave
	case r.date != 0 && r.bare() && v.level > 0:
		return none // the release's own date
	case namesOtherReleases(h, r):
		return grave
	case r.topical() && r.since == "":
		return none
	}
	return slight
}

// namesOtherReleases reports whether a title is such as "Older versions" or "Initial release".
func namesOtherReleases(h heading, r reading) bool {
	if len(r.words) > 2 {
		return false
	}
	namesMany := r.has(bygones) && r.has(" releases versions archive history ")
	namesOne := r.has(beginnings+bygones) && (holdsWord(h.text, "release") || holdsWord(h.text, "version"))
	return namesMany || namesOne
}

// doubtVersion judges a title that has a version.
func (v *divider) doubtVersion(h heading, r reading) doubt {
	version := r.versions[0]
	known := v.known[version]
	announces := r.lead == 0 || r.pattern == v.own.pattern
	bare := r.bare() || r.pattern == v.own.pattern
	later := semver.Compare(version, v.previous) > 0 // its rows may start where ours do
	namesOurLine := r.short && semver.MajorMinor(version) == semver.MajorMinor(v.version)
	switch {
	case h.level <= v.level && (announces || known && later):
		return settled
	case h.level == v.level && r.refers():
		return likely
	case h.level <= v.level:
		return outside
	case v.level == 0 && v.allBlank(lineRange{0, h.start}) && (v.Release == "" || namesOurLine):
		return slight // the file's own title
	case v.isPrerelease(r) && r.date == 0 && !h.isLabel(), r.refers():
		return slight
	case h.level == plainLevel && known:
		return outside
	case h.level == plainLevel:
		return grave
	case bare && (known || r.date != 0 && !r.short):
		return settled
	case bare:
		return outside
	case known && announces:
		return likely
	case known || announces:
		return grave
	}
	return slight
}

// divideByDates handles a file whose entries have dates and no versions. The
// newest entry is presumed to be the release's, unless a later release has a tag.
func (v *divider) divideByDates() bool {
	entries, level := v.datedEntries()
	if len(entries) < 2 {
		return false
	}
	if level < foldLevel {
		v.entryLevel = level
	}
	newest := slices.MaxFunc(entries, func(a, b int) int { return read(v.marks[a].text).date - read(v.marks[b].text).date })
	presumed := !v.hasLaterNotes()
	for k, first := range entries {
		end := v.reach
		next := len(v.marks)
		if k+1 < len(entries) {
			next = entries[k+1]
			end = v.marks[next].start
		}
		v.marks[first].divides = true
		for i := first; i < next; i++ {
			v.marks[i].doubt, v.marks[i].cause = entry, v.marks[first].heading
			if first == newest && presumed {
				v.marks[i].doubt = slight
			}
		}
		if first == newest {
			v.lineRange = lineRange{v.marks[first].end, end}
		}
	}
	if !presumed || newest != entries[len(entries)-1] {
		v.unplaced = &v.marks[entries[1]]
	}
	return true
}

// datedEntries returns the outermost titles that have a date and no version, as indexes of marks, and their level.
func (v *divider) datedEntries() (entries []int, level int) {
	level = plainLevel
	for i, m := range v.marks {
		r := read(m.text)
		isDated := r.date != 0 && len(r.versions) == 0 && (r.bare() || !m.isLabel())
		if !isDated || m.level > level {
			continue
		}
		if m.level < level {
			level = m.level
			entries = nil
		}
		entries = append(entries, i)
	}
	return entries, level
}

// hasLaterNotes reports whether the newest entry may be about something after the release.
func (v *divider) hasLaterNotes() bool {
	titlesUnreleased := func(m mark) bool { return isUnreleased(m.text) }
	isLater := func(tag string) bool { return v.version != "" && semver.Compare(tag, v.version) > 0 }
	return slices.ContainsFunc(v.marks, titlesUnreleased) || slices.ContainsFunc(v.Tags, isLater)
}
