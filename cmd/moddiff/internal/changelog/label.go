package changelog

import (
	"slices"
	"strings"
)

// A label is a line that serves as a heading without being one. These are the
// levels of labels, which are below those of all headings.
const (
	foldLevel   = 7 + iota // the <summary> of a <details>
	strongLevel            // "**Changed**"
	plainLevel             // "Changed:"
)

func (h heading) isLabel() bool { return h.level >= foldLevel }

// marker returns what a message shows before the title.
func (h heading) marker() string {
	if h.isLabel() {
		return ""
	}
	return strings.Repeat("#", h.level) + " "
}

// titles returns the headings and the labels in s, in order.
func (d *document) titles(s lineRange) []heading {
	all := slices.Clone(d.headingsIn(s))
	for i := s.start; i < s.end; i++ {
		if h, ok := d.label(i, s); ok {
			all = append(all, h)
			i = h.end - 1
		}
	}
	slices.SortFunc(all, func(a, b heading) int { return a.start - b.start })
	return all
}

func (d *document) label(i int, within lineRange) (heading, bool) {
	const longest, mostLines = 200, 4
	l := d.line(i)
	text := strings.TrimSpace(l.text)
	if _, bulleted := cutBullet(text); !l.outer() || text == "" || bulleted || len(text) > longest {
		return heading{}, false
	}
	h := heading{lineRange: lineRange{i, i + 1}}
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(text, p) })
	}
	switch {
	case strings.Contains(text, "<summary"):
		for h.end < min(within.end, i+mostLines) && !strings.Contains(d.line(h.end-1).text, "</summary") {
			h.end++
		}
		h.level = foldLevel
		h.text = visible(d.raw(h.lineRange))
		if i > within.start && d.folds(i) == 0 && d.folds(i-1) > 0 && visible(d.line(i-1).text) == "" {
			h.start--
		}
		return h, true
	case l.kind == prose && strings.HasPrefix(l.text, "  "): // it goes on from an item
		return heading{}, false
	case starts("**", "__", "<b>", "<strong", "<h1", "<h2", "<h3", "<h4", "<h5", "<h6"):
		_, isRow := parseRow(text)
		h.level = strongLevel
		h.text = visible(text)
		return h, !isRow && !isPlaceholder(text)
	case strings.Count(text, " ") > 8:
		return heading{}, false
	}
	h.level = plainLevel
	h.text = visible(text)
	_, isSection := sectionTitle(h.text)
	name, _ := partName(h.text)
	startsBlock := i == 0 || d.line(i-1).blank() || d.kinds[i-1] != prose
	return h, isSection || name != "" || startsBlock && hasDigit(text) && read(h.text).bare()
}
