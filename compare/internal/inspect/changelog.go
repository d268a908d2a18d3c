package inspect

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/semver"
)

// An entry is what a changelog says about one version.
type entry struct {
	version string   // a semantic version, or unreleased
	lines   []string // from its heading on
}

const unreleased = "unreleased"

// plainLevel is the level of a line that is no heading, in a changelog that has none with a version.
const plainLevel = 7

// parseEntries splits a changelog at the headings that name versions.
func parseEntries(text string) []entry {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	lines := strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
	if entries := splitEntries(lines, false); len(entries) > 0 {
		return entries
	}
	return splitEntries(lines, true)
}

func splitEntries(lines []string, plain bool) (entries []entry) {
	open, fence := 0, "" // the level of the entry that lines go to, if any
	for i, line := range lines {
		level := 0
		switch trimmed := strings.TrimSpace(line); {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) {
				fence = ""
			}
		case strings.HasPrefix(trimmed, "```") && !strings.Contains(strings.TrimLeft(trimmed, "`"), "`"):
			fence = "```"
		case strings.HasPrefix(trimmed, "~~~") && !strings.HasSuffix(trimmed, "~"): // tildes alone may underline a heading
			fence = "~~~"
		case strings.HasPrefix(line, "[") && strings.Contains(line, "]: "):
			continue // the target of a link
		default:
			level = headingLevel(lines[i:], plain)
		}
		if level > 0 {
			// Some give patches a deeper heading than minor releases, but "### Update x to v1.2.0" is none.
			version, leads := versionIn(line)
			if version != "" && (leads || level < plainLevel && (open == 0 || level <= open)) {
				entries = append(entries, entry{version: version})
				open = level
			} else if level <= open && open < plainLevel && !isCategory(line) {
				open = 0
			}
		}
		if open > 0 {
			last := &entries[len(entries)-1]
			last.lines = append(last.lines, strings.TrimRight(line, " \t"))
		}
	}
	return entries
}

// headingLevel returns the level of the heading that lines start with, or 0.
func headingLevel(lines []string, plain bool) int {
	line := lines[0]
	if marks := strings.TrimLeft(line, " "); len(line)-len(marks) <= 3 && strings.HasPrefix(marks, "##") { // as Markdown allows
		line = marks
	}
	if line == "" || isRule(line) {
		return 0
	}
	isIndented := strings.ContainsAny(line[:1], " \t")
	isListItem := len(line) > 1 && strings.ContainsAny(line[:1], "-*+") && line[1] == ' '
	if isIndented || isListItem {
		return 0
	}
	if level := len(line) - len(strings.TrimLeft(line, "#=")); level > 0 {
		if level < len(line) && unicode.IsDigit(rune(line[level])) && !strings.Contains(line, ".") {
			return 0 // "#12" is an issue
		}
		return min(level, plainLevel-1)
	}
	if len(lines) > 1 && isRule(lines[1]) {
		return 1 + strings.IndexByte("=-~", lines[1][0])
	}
	if plain {
		return plainLevel
	}
	return 0
}

func isRule(line string) bool {
	line = strings.TrimRight(line, " \t")
	return len(line) >= 3 && strings.ContainsAny(line[:1], "=-~") && strings.Trim(line, line[:1]) == ""
}

// isProse reports whether a line is more than space or a heading.
func isProse(line string) bool { return line != "" && line[0] != '#' && !isRule(line) }

// isCategory reports whether a heading groups changes, which some put at the level of the versions.
func isCategory(heading string) bool {
	heading = strings.ToLower(heading)
	if strings.Contains(heading, "changelog") {
		return false
	}
	categories := []string{
		"added", "change", "fix", "removed", "deprecat", "security", "feature", "enhancement", "improvement", "breaking",
	}
	return slices.ContainsFunc(categories, func(word string) bool { return strings.Contains(heading, word) })
}

// versionIn returns the version among a heading's first words, if any,
// and whether nothing but such words as "Release" and a date come before it.
func versionIn(heading string) (version string, leads bool) {
	const maxWords = 5
	words := strings.FieldsFunc(strings.ToLower(heading[:min(len(heading), 200)]), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-+", r)
	})
	leads = true
	for _, w := range words[:min(len(words), maxWords)] {
		w = strings.Trim(w, ".-")
		if w == unreleased {
			return unreleased, leads
		}
		if v := asVersion(w); v != "" {
			return v, leads
		}
		isDate := strings.Trim(w, "0123456789.-") == ""
		isPreamble := slices.Contains([]string{"version", "release", "changes", "in", "v"}, w)
		leads = leads && (isDate || isPreamble)
	}
	return "", false
}

func asVersion(word string) string {
	v := "v" + strings.TrimLeft(word, "v.")
	major, _, dotted := strings.Cut(v, ".")
	if !dotted || len(major) > len("v999") { // a date
		return ""
	}
	// A date may follow with no space, as in "1.2.0-2024-01-31".
	date := len(v) - len("-2006-01-02")
	if date > 0 && strings.Count(v[date:], "-") == 3 && strings.Trim(v[date:], "0123456789-") == "" {
		v = v[:date]
	}
	return semver.Canonical(v)
}
