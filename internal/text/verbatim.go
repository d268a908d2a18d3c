package text

import "strings"

// Verbatim is [Line] for a line of code or of a document, which keeps its tabs.
func Verbatim(line string) string {
	parts := strings.Split(line, "\t")
	for i, part := range parts {
		parts[i] = Line(strings.ReplaceAll(part, "\r", "␍"))
	}
	return strings.Join(parts, "\t")
}

// Fenced returns s as a markdown code block, in which no forge finds mentions, links or HTML.
// Each line starts with indent, which inside a list item keeps it from being a forge's "/command" too.
func Fenced(s, language, indent string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += fence
	}
	var b strings.Builder
	b.WriteString(indent + fence + language + "\n")
	for line := range strings.Lines(s) {
		b.WriteString(indent + Verbatim(strings.TrimRight(line, "\r\n")) + "\n")
	}
	return b.String() + indent + fence + "\n"
}
