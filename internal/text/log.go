package text

import (
	"strconv"
	"strings"
	"unicode"
)

// Name returns the name of a file or directory for a message or a listing. One
// that [Line] or [Defuse] would alter is quoted as in Go, so it stays exact.
func Name(s string) string {
	if Line(s) != s || Defuse(s) != s {
		return strings.ReplaceAll(strconv.Quote(s), "##", `#\x23`)
	}
	return s
}

// Defuse puts a backslash into whatever a CI runner would take for a command.
// GitHub and Gitea obey a line that starts with "::", GitHub also after white
// space. "##[" and its relatives, such as "##vso[", are obeyed anywhere in a line.
// GitLab's commands end in CR and ESC, which only a diff's bytes can still hold.
func Defuse(s string) string {
	if !strings.Contains(s, "::") && !hasBracketCommand(s) && !strings.Contains(s, "\r\x1b") {
		return s
	}
	var b strings.Builder
	for s = strings.ReplaceAll(s, "\r\x1b", "\r\\\x1b"); s != ""; {
		line := s
		if end := strings.IndexAny(s, "\r\n"); end >= 0 {
			line = s[:end+1]
		}
		s = s[len(line):]
		// .NET compares by culture, which ignores invisible characters.
		rest := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
		if strings.HasPrefix(rest, "::") && !strings.HasPrefix(rest, ":::") { // which is markdown's fence, and names no command
			line = line[:len(line)-len(rest)] + `\` + rest
		}
		for part := range strings.SplitAfterSeq(line, "[") {
			before, ok := strings.CutSuffix(part, "[")
			if ok && strings.HasSuffix(strings.TrimRightFunc(before, unicode.IsLetter), "##") {
				part = before + `\[`
			}
			b.WriteString(part)
		}
	}
	return b.String()
}

// hasBracketCommand spares markdown, with its many "##", the slow way through [Defuse].
func hasBracketCommand(s string) bool {
	for i := strings.Index(s, "##"); i >= 0; i = strings.Index(s, "##") {
		s = strings.TrimLeft(s[i:], "#")
		if strings.HasPrefix(strings.TrimLeftFunc(s, unicode.IsLetter), "[") {
			return true
		}
	}
	return false
}
