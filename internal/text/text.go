// Package text keeps strings from repositories and servers from acting as
// markup or as terminal commands, and formats counts and versions.
package text

import (
	"fmt"
	"strings"
	"unicode"
)

// Line makes s one line that a terminal only displays. White space becomes a
// space; control characters, direction overrides and bad UTF-8 become U+FFFD.
func Line(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Lines is [Line] for text whose line breaks are ours.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// Code returns s as a markdown code span. That is the one form in which no
// forge finds mentions, references, links or HTML; backslashes do not stop the
// first three. In a table cell, also pass the result through [Cell].
func Code(s string) string {
	s = strings.TrimSpace(Line(s))
	if s == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// Prose makes untrusted sentences safe within a line of markdown, and leaves them
// readable: each word in which a forge could find markup, a mention, a reference
// or a link becomes a code span.
func Prose(s string) string {
	words := strings.Fields(Line(s))
	for i, word := range words {
		rest := strings.TrimLeft(word, `("`)
		if core := strings.TrimRight(rest, `.,;:!?)"`); isActive(core) {
			words[i] = word[:len(word)-len(rest)] + Code(core) + rest[len(core):]
		}
	}
	return strings.Join(words, " ")
}

func isActive(word string) bool {
	lower := strings.ToLower(word)
	return IsHash(word) || strings.Contains(lower, "www.") || strings.Contains(lower, "gh-") || strings.ContainsFunc(word, func(r rune) bool {
		return r < unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`.,;-+/'"()=?`, r)
	})
}

// Cell keeps markdown from ending the table cell that contains it.
func Cell(markdown string) string {
	return strings.NewReplacer(`\|`, `\ \|`, "|", `\|`).Replace(markdown)
}

// Count returns "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
