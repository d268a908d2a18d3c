package changelog

import (
	"path"
	"slices"
	"strings"
)

// A File is a changelog, read once for all its releases. It is safe for concurrent use.
type File struct{ *document }

// Parse reads the file of that name and content.
func Parse(name string, data []byte) (*File, error) {
	d, err := parse(name, data)
	return &File{d}, err
}

// A Release is a place in a file where the notes of a release begin.
type Release struct {
	Names []string // tags or versions, as in "v1.2.3" and "sub/v1.2.3"; most have one. Else "Unreleased"
	Line  int      // counted from 1

	title      heading
	neighbours []heading // the titles of the releases before and after it
	limit      int       // the line on which the next one begins
}

// Releases returns the releases that a file has notes for, in its order. The
// repository's tags tell them from other versions. A file that names none is the
// notes of the version in its own name, if there is one.
func (f *File) Releases(repoTags []string) []Release {
	known := map[string]bool{}
	for _, t := range repoTags {
		known[versionOf(t)] = true
	}
	headings := f.releaseHeadings("Unreleased")
	top := plainLevel
	patterns := map[string]bool{}
	for _, h := range headings {
		if r := read(h.text); len(r.versions) > 0 && (r.lead == 0 || known[r.versions[0]] && !r.refers()) {
			top = min(top, h.level)
			patterns[r.pattern] = true
		}
	}
	var all []Release
	for _, h := range f.titles(lineRange{0, f.length()}) {
		r := read(h.text)
		_, isHeading := slices.BinarySearchFunc(headings, h.start, startsAt)
		var names []string
		switch {
		case isUnreleased(h.text) && !h.isLabel():
			names = []string{"Unreleased"}
		case len(r.versions) == 0:
			continue
		case isHeading && h.level <= top && patterns[r.pattern],
			r.bare() && (known[r.versions[0]] || isHeading && r.date != 0),
			isHeading && known[r.versions[0]] && !r.refers() && isWordedAsLast(r, all):
			names = tagNames(h.text, r)
		default:
			continue
		}
		release := Release{Names: names, Line: h.start + 1, title: h, limit: f.length()}
		if last := len(all) - 1; last >= 0 {
			if all[last].Names[0] == names[0] && h.level > all[last].title.level {
				continue // as "Downloads for v1.2.3"
			}
			all[last].limit = h.start
			all[last].neighbours = append(all[last].neighbours, h)
			release.neighbours = []heading{all[last].title}
		}
		all = append(all, release)
	}
	base := path.Base(strings.ReplaceAll(f.name, `\`, "/"))
	if named := tags(strings.TrimSuffix(base, path.Ext(base))); len(all) == 0 && len(named) == 1 {
		all = []Release{{Names: []string{named[0].version}, Line: 1, limit: f.length()}}
	}
	return all
}

// isWordedAsLast reports whether a title has the words of the last of releases, if there is one.
func isWordedAsLast(r reading, releases []Release) bool {
	return len(releases) == 0 || r.pattern == read(releases[len(releases)-1].title.text).pattern
}

func tagNames(title string, r reading) (names []string) {
	for _, t := range tags(own(title)) {
		names = append(names, t.dir+t.version)
	}
	if names == nil {
		return r.versions
	}
	return names
}

// Notes returns the notes that begin at r. The range's Release is one of r's names.
func (f *File) Notes(r Release, rng Range) *Notes {
	n := &Notes{document: f.document, Range: rng}
	title := r.title
	if title.isLabel() {
		title.level = 0
	}
	n.divide(title, r.limit, r.neighbours)
	return n
}

// Claims returns the versions that the "since" headings above the release's sections name, in
// order, with "" for a section below none. It returns nothing if there is no title of a section.
func (f *File) Claims(r Release) (since []string) {
	latest := read(r.title.text).since
	for _, h := range f.titles(lineRange{r.title.end, r.limit}) {
		_, isSection := sectionTitle(h.text)
		if t := read(h.text); t.namesRange() {
			latest = t.since
		}
		if (isSection || mayTitleSection(h.text)) && !slices.Contains(since, latest) {
			since = append(since, latest)
		}
	}
	return since
}

// SectionLines returns the lines, counted from 1, of all Dependencies headings that have a list of rows.
func (f *File) SectionLines() (lines []int) {
	for i, h := range f.headings {
		if _, isSection := sectionTitle(h.text); !isSection {
			continue
		}
		end := f.length()
		if next := slices.IndexFunc(f.headings[i+1:], func(next heading) bool { return next.level <= h.level }); next >= 0 {
			end = f.headings[i+1+next].start
		}
		if f.holdsList(lineRange{h.end, end}, new(facts)) {
			lines = append(lines, h.start+1)
		}
	}
	return lines
}
