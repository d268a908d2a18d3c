package includes

import (
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/textfile"
)

// An include is a request for another file.
type include struct {
	name   string // "" if it is computed, as by a macro
	quoted bool   // and not in angle brackets, so it is meant to be near
}

// scan returns the includes of a file of C, C++, Objective-C, assembly, Fortran or SWIG.
func scan(name, src string) (found []include) {
	isFortran := slices.Contains([]string{".f", ".for", ".f90"}, strings.ToLower(path.Ext(name)))
	src = string(textfile.SkipBOM([]byte(src)))
	for line := range strings.Lines(withoutComments(joinLines(src))) {
		line = strings.TrimSpace(line)
		if operand, ok := cutDirective(line, isFortran); ok {
			found = append(found, parseOperand(operand))
		} else if strings.Contains(line, ".incbin") || hasAssemblerInclude(line) {
			found = append(found, include{}) // after a label, or in a string or a macro, on its way to the assembler
		}
		for _, rest := range strings.Split(line, "__has_include")[1:] {
			if _, operand, ok := strings.Cut(rest, "("); ok && parseOperand(operand).name != "" {
				found = append(found, include{name: parseOperand(operand).name})
			}
		}
	}
	return found
}

// climbs returns the most directories that a name goes up in a macro, or in an include that is not followed.
func climbs(src string) (most int) {
	if !strings.Contains(src, "../") {
		return 0
	}
	for line := range strings.Lines(withoutComments(joinLines(src))) {
		line = strings.TrimSpace(line)
		operand, isInclude := cutDirective(line, false)
		isComputed := isInclude && parseOperand(operand).name == ""
		isAssemblers := !isInclude && (strings.Contains(line, ".incbin") || hasAssemblerInclude(line))
		if isComputed || isAssemblers || strings.Contains(line, "define") {
			most = max(most, strings.Count(line, "../"))
		}
	}
	return most
}

// joinLines undoes the continuations of lines.
func joinLines(src string) string {
	return strings.NewReplacer("\\\r\n", "", "\\\n", "", "\r", "\n").Replace(src)
}

func hasAssemblerInclude(line string) bool {
	_, rest, ok := strings.Cut(line, ".include")
	return ok && strings.HasPrefix(strings.TrimLeft(rest, " \t\\"), `"`)
}

// cutDirective returns what follows the word of a line such as `#include "a.h"`.
func cutDirective(line string, isFortran bool) (operand string, ok bool) {
	if isFortran && len(line) > len("include") && strings.EqualFold(line[:len("include")], "include") {
		return line[len("include"):], true
	}
	for _, mark := range []string{"#", "%:", "??=", "%", "."} {
		rest, ok := strings.CutPrefix(line, mark)
		if !ok {
			continue
		}
		rest = strings.TrimSpace(rest)
		operand := strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz_")
		switch rest[:len(rest)-len(operand)] {
		case "include", "include_next", "import", "embed", "incbin":
			isField := mark == "." && !strings.HasPrefix(strings.TrimSpace(operand), `"`) // as in { .include = 1 }
			return operand, !isField
		}
		return "", false
	}
	return "", false
}

func parseOperand(s string) include {
	s = strings.TrimSpace(s)
	for _, marks := range []string{`""`, "''", "<>"} {
		if rest, ok := strings.CutPrefix(s, marks[:1]); ok {
			name, _, _ := strings.Cut(rest, marks[1:])
			return include{name: strings.ReplaceAll(name, `\`, "/"), quoted: marks != "<>"}
		}
	}
	return include{}
}

// withoutComments puts a space in place of each /* */ comment, and drops each // comment.
func withoutComments(src string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(src, `/"'`)
		if i < 0 {
			return b.String() + src
		}
		b.WriteString(src[:i])
		rawLength := rawStringLength(src[:i], src[i:])
		src = src[i:]
		switch {
		case rawLength > 0: // in C it is none, so its lines are kept
			b.WriteString(src[:rawLength])
			src = src[rawLength:]
		case strings.HasPrefix(src, "/*"):
			_, src, _ = strings.Cut(src[2:], "*/")
			b.WriteByte(' ')
		case strings.HasPrefix(src, "//"):
			_, src, _ = strings.Cut(src, "\n")
			b.WriteByte('\n')
		default:
			n := literalLength(src)
			b.WriteString(src[:n])
			src = src[n:]
		}
	}
}

// rawStringLength returns the length of the string of C++, such as R"x(...)x", that s starts with, or 0.
func rawStringLength(before, s string) int {
	const longestDelimiter = 16
	if s[0] != '"' || !strings.HasSuffix(before, "R") {
		return 0
	}
	delimiter, _, ok := strings.Cut(s[1:min(len(s), longestDelimiter+2)], "(")
	if !ok || strings.ContainsAny(delimiter, " )\\\"\n") {
		return 0
	}
	closing := ")" + delimiter + `"`
	if i := strings.Index(s, closing); i >= 0 {
		return i + len(closing)
	}
	return 0
}

// literalLength returns the length of the string or character that s starts with, which ends with its line at the latest.
// It is 1 for a slash.
func literalLength(s string) int {
	if s[0] == '/' {
		return 1
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0], '\n':
			return i + 1
		}
	}
	return len(s)
}
