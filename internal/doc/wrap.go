package doc

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
)

// A run is text of one colour that a terminal only displays.
type run struct {
	text  string
	color string // the parameter of "select graphic rendition", or ""
}

func colorOf(s span.Span) string {
	switch s.Tone {
	case span.Title:
		return "1"
	case span.Muted:
		return "2"
	case span.Info:
		return "36"
	case span.Good:
		return "32"
	case span.Caution:
		return "33"
	case span.Bad:
		return "31"
	case span.Alarm:
		return "1;31"
	}
	switch s.Emphasis {
	case span.Strong:
		return "1"
	case span.Aside:
		return "2"
	}
	return ""
}

func appendRun(runs []run, r run) []run {
	if last := len(runs) - 1; last >= 0 && runs[last].color == r.color {
		runs[last].text += r.text
		return runs
	}
	return append(runs, r)
}

func terminalRuns(t span.Text) []run {
	var runs []run
	for s := range t.Spans() {
		runs = appendRun(runs, run{s.String(), colorOf(s)})
	}
	return runs
}

// verbatimRuns returns a line of [Code] without its final carriage return, and whether it had one.
func verbatimRuns(t span.Text) (runs []run, carriageReturn bool) {
	for s := range t.Spans() {
		if carriageReturn { // which was not final after all
			runs[len(runs)-1].text += visibleCR
		}
		var shown string
		if s.Kind == span.KindFile {
			shown = s.String()
			carriageReturn = false
		} else {
			shown, carriageReturn = strings.CutSuffix(s.Value, "\r")
		}
		runs = appendRun(runs, run{verbatim(shown), colorOf(s)})
	}
	return runs, carriageReturn
}

const visibleCR = "␍"

// verbatim is [text.Line] for a line of code, which keeps its tabs.
func verbatim(line string) string {
	parts := strings.Split(line, "\t")
	for i, part := range parts {
		parts[i] = text.Line(strings.ReplaceAll(part, "\r", visibleCR))
	}
	return strings.Join(parts, "\t")
}

func plainText(runs []run) string {
	if len(runs) == 1 {
		return runs[0].text
	}
	var b strings.Builder
	for _, r := range runs {
		b.WriteString(r.text)
	}
	return b.String()
}

func widthOf(t span.Text) int { return ansi.StringWidth(t.String()) }

// wrap breaks text at spaces into lines of at most width columns, or not at all
// if width is not positive. It never cuts a word.
func wrap(runs []run, width int) [][]run {
	if width <= 0 || ansi.StringWidth(plainText(runs)) <= width {
		return [][]run{runs}
	}
	runs = withSingleSpaces(runs)
	// Wordwrap also breaks at hyphens, which would cut paths and versions. So it
	// gets a copy without any, which tells where the lines of the real text are.
	masked := strings.ReplaceAll(plainText(runs), "-", "_")
	var lines [][]run
	end := 0
	for line := range strings.SplitSeq(ansi.Wordwrap(masked, width, ""), "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		start := end + max(strings.Index(masked[end:], line), 0)
		end = min(start+len(line), len(masked))
		lines = append(lines, sliceRuns(runs, start, end))
	}
	return lines
}

func withSingleSpaces(runs []run) []run {
	runs = slices.Clone(runs)
	for i := range runs {
		for strings.Contains(runs[i].text, "  ") {
			runs[i].text = strings.ReplaceAll(runs[i].text, "  ", " ")
		}
	}
	return runs
}

// sliceRuns returns the part of runs between two offsets of their plain text.
func sliceRuns(runs []run, start, end int) []run {
	var part []run
	for _, r := range runs {
		from := max(start, 0)
		to := min(end, len(r.text))
		if from < to {
			part = append(part, run{r.text[from:to], r.color})
		}
		start -= len(r.text)
		end -= len(r.text)
	}
	return part
}

// hardWrap returns the lines of foreign text that are not blank, within width even if that cuts a word.
func hardWrap(foreign string, width int) []string {
	var lines []string
	for line := range strings.Lines(foreign) {
		line = strings.TrimRight(text.Line(line), " ")
		words := strings.TrimLeft(line, " ")
		if words == "" {
			continue
		}
		indent := line[:min(len(line)-len(words), width/4)]
		for _, part := range wrap([]run{{text: words}}, width-len(indent)) {
			cut := ansi.Hardwrap(indent+plainText(part), width, true)
			lines = append(lines, strings.Split(cut, "\n")...)
		}
	}
	return lines
}
