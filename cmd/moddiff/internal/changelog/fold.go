package changelog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// ownFold returns the lines of a fold as [report.Markdown] writes it, if one holds the lines ours and no others.
func (d *document) ownFold(p part, ours []int) (lines []int, ok bool) {
	runs := d.runs(ours)
	if len(runs) != 1 {
		return nil, false
	}
	summary := runs[0].start - 1
	closer := runs[0].end
	for summary > p.heading.end && d.line(summary).blank() {
		summary--
	}
	for closer < p.end && d.line(closer).blank() {
		closer++
	}
	if summary <= p.heading.end || closer == p.end {
		return nil, false
	}
	is := func(i int, want string) bool { return strings.TrimSpace(d.line(i).text) == want }
	var count int
	_, _ = fmt.Sscanf(d.line(summary).text, "<summary>%d", &count) // the line is compared whole
	if !is(summary-1, "<details>") || !is(summary, foldSummary(count)) || !is(closer, "</details>") {
		return nil, false
	}
	return slices.Concat([]int{summary - 1, summary}, ours, []int{closer}), true
}

func foldSummary(rows int) string { return "<summary>" + text.Count(rows, "module") + "</summary>" }

// folded puts a list's lines in a fold, unless it has no rows.
func folded(lines []string) []string {
	rows := countRows(lines)
	if rows == 0 {
		return lines
	}
	return slices.Concat([]string{"<details>", foldSummary(rows), ""}, lines, []string{"", "</details>"})
}

func countRows(lines []string) int {
	return len(where(lines, func(s string) bool { return strings.HasPrefix(s, "- ") }))
}

// isInFold reports whether a fold that opens in s is still open after it.
func (d *document) isInFold(s lineRange) bool {
	depth := 0
	for i := s.start; i < s.end; i++ {
		depth = max(depth+d.folds(i), 0)
	}
	return depth > 0
}

// folds returns how many <details> a line opens, less those that it closes.
func (d *document) folds(i int) int {
	l := d.line(i)
	if text := strings.TrimSpace(l.text); l.kind != verbatim && strings.HasPrefix(text, "<") {
		return strings.Count(text, "<details") - strings.Count(text, "</details")
	}
	return 0
}

// foldEnd returns the line after the one that closes all that s opens and leaves open. It is s.end if none does before limit.
func (d *document) foldEnd(s lineRange, limit int) int {
	depth := 0
	for i := s.start; i < limit; i++ {
		depth = max(depth+d.folds(i), 0)
		if depth == 0 && i+1 >= s.end {
			return i + 1
		}
	}
	return s.end
}

// recount corrects the number of rows in a list's title, or in the summary of its fold, as in "Changed (12)".
func (d *document) recount(p part, ours []int, lines []string) (edits []edit) {
	if len(ours) == 0 || !holdsRows(p.name) {
		return nil
	}
	was := 0
	now := countRows(lines)
	for _, i := range ours {
		if _, isRow := parseRow(d.line(i).text); isRow && d.line(i).outer() {
			was++
		}
	}
	for i := p.heading.start; i < ours[0] && was != now; i++ {
		old := d.line(i).text
		if i >= p.heading.end && !strings.Contains(old, "<summary") {
			continue
		}
		counted := strings.NewReplacer(
			"("+strconv.Itoa(was)+")", "("+strconv.Itoa(now)+")",
			">"+text.Count(was, "module"), ">"+text.Count(now, "module"),
			"("+text.Count(was, "module"), "("+text.Count(now, "module"),
		).Replace(old)
		if counted != old {
			edits = append(edits, edit{lineRange{i, i + 1}, []string{counted}})
		}
	}
	return edits
}
