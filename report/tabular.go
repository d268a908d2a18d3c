package report

import (
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// header adds a row of titles.
func (g *grid) header(titles ...string) {
	g.row(each(titles, func(s string) string { return g.opts.paint(faint, s) })...)
}

// tableHeader starts a markdown table.
func (m *markdown) tableHeader(titles ...string) {
	m.tableRow(titles...)
	m.line("|", strings.Repeat(" --- |", len(titles)))
}

// tableRow writes cells that are markdown already.
func (m *markdown) tableRow(cells ...string) {
	m.line("| ", strings.Join(each(cells, text.Cell), " | "), " |")
}

// markdownName leaves a usual tag, version or directory bare, and makes any other a code span.
func markdownName(name string) string {
	const usual = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./+- "
	if strings.Trim(name, usual) != "" || strings.Contains(name, "www.") {
		return text.Code(name)
	}
	return name
}
