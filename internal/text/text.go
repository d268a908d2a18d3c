// Package text keeps strings from repositories and servers from acting as commands in errors
// and logs, and formats counts and versions. Documents are escaped by package doc.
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

// Count returns "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some returns the first of lines, and then one that counts the rest, if there are more than most.
func Some(most int, lines []string) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], More(len(lines)-most))
}

// More returns "and 3 more", for what a list leaves out.
func More(n int) string { return fmt.Sprintf("and %d more", n) }

// ShellWord returns a word as sh takes it.
func ShellWord(word string) string {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789@+=:,./_-"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
