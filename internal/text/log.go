package text

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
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

// Errorf is [fmt.Errorf] for arguments from a repository, a zip or a server: only
// the format can break a line. An argument that is an error keeps its own lines.
func Errorf(format string, args ...any) error {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case error:
		case string:
			args[i] = escaped(arg)
		case fmt.Stringer:
			args[i] = escaped(arg.String())
		}
	}
	return fmt.Errorf(format, args...)
}

// An escaped string prints as one line.
type escaped string

func (s escaped) Format(f fmt.State, verb rune) {
	fmt.Fprint(f, Line(fmt.Sprintf(fmt.FormatString(f, verb), string(s))))
}

// OneLine wraps an error of a library, which may repeat its input, so that its text is one line.
func OneLine(err error) error { return oneLine{err} }

type oneLine struct{ error }

func (e oneLine) Error() string { return Line(e.error.Error()) }
func (e oneLine) Unwrap() error { return e.error }

// WithoutPath returns the cause in a [fs.PathError], for a message that names the file itself.
func WithoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// Message returns an error's text, with the path of a [fs.PathError] written by [Name].
func Message(err error) string {
	message := err.Error()
	for e, ok := errors.AsType[*fs.PathError](err); ok; e, ok = errors.AsType[*fs.PathError](e.Err) {
		message = strings.ReplaceAll(message, e.Path, Name(e.Path))
	}
	return message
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
			if before, ok := strings.CutSuffix(part, "["); ok && strings.HasSuffix(strings.TrimRightFunc(before, unicode.IsLetter), "##") {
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

// Summary returns the first line of an error's message. By convention that stands alone, and details and advice follow it.
func Summary(message string) string {
	summary, _, _ := strings.Cut(message, "\n")
	return summary
}
