package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// Notices are the third-party notices of what one revision builds.
type Notices struct {
	Projects []string // the main modules' paths
	Modules  []Notice // sorted by path and version
	Warnings []moddiff.Warning

	Include, Exclude []string // the patterns that chose among the modules, if any
}

// A Notice is the licence and NOTICE files of one module that is built.
type Notice struct {
	Module moddiff.Module
	Files  []NoticeFile
}

// A NoticeFile is one file of a [Notice]. Its name and text are untrusted.
type NoticeFile struct {
	Name      string // from the module's root
	IsLicense bool   // otherwise it is a NOTICE
	Text      string
}

// NoticesText writes the notices as plain text. It names no revision and no
// date, so its bytes change only with what is built, and a committed copy can be compared.
func NoticesText(w io.Writer, n *Notices) error {
	out := bufio.NewWriter(w) // which keeps the first error
	write := func(s string) { _, _ = out.WriteString(text.Defuse(harmless(s))) }
	write(n.heading())
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	rule := strings.Repeat("=", 80)
	for _, m := range n.Modules {
		write(fmt.Sprintf("\n%s\n%s\n%s\n", rule, text.Line(m.Module.String()), rule))
		if !slices.ContainsFunc(m.Files, func(f NoticeFile) bool { return f.IsLicense }) {
			write("\nThis module has no licence file.\n")
		}
		for _, f := range m.Files {
			lines := strings.TrimSuffix(lineEnds.Replace(f.Text), "\n")
			write(fmt.Sprintf("\n--- %s ---\n\n%s\n", text.Name(f.Name), lines))
		}
	}
	return out.Flush()
}

func (n *Notices) heading() string {
	lines := []string{
		"Third-party notices for " + strings.Join(n.Projects, ", "),
		"",
		"The licence and NOTICE files of the Go modules that are built: " + text.Count(len(n.Modules), "module") + ".",
	}
	if len(n.Include) > 0 {
		lines = append(lines, "Only those that match "+strings.Join(n.Include, ", ")+" are listed.")
	}
	if len(n.Exclude) > 0 {
		lines = append(lines, "Those that match "+strings.Join(n.Exclude, ", ")+" are left out.")
	}
	return strings.Join(each(lines, text.Line), "\n") + "\n"
}

// harmless writes what a terminal could obey, and bytes that are not UTF-8, as escapes such as \x1b.
// Unlike [text.Lines] it loses nothing, and keeps the tabs and the form feeds that licences are laid out with.
func harmless(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		s = s[size:]
		isLayout := r == '\n' || r == '\t' || r == '\f'
		isActive := unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
		isInvalid := r == utf8.RuneError && size == 1
		if isActive && !isLayout || isInvalid {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		b.WriteString(char)
	}
	return b.String()
}
