package report

import (
	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
)

// findingItems returns the findings of r.Checklist, if there is one, as a list that stands
// without its rules: the most severe first, and one item for a family of modules.
func findingItems(r *Report) (items []doc.Item) {
	if r.Checklist == nil {
		return nil
	}
	runs := findingRuns(r.Checklist.Findings)
	for _, level := range []string{LevelError, LevelWarning, LevelAllowed} {
		for _, run := range runs {
			if run.level == level {
				items = append(items, run.labelledItems(len(r.Modules) > 1)...)
			}
		}
	}
	return items
}

// labelledItems returns an item for each entry. The last one has the shared advice.
func (run findingRun) labelledItems(namesFile bool) []doc.Item {
	items := each(run.entries, func(e findingEntry) doc.Item {
		about := span.Name(run.rule)
		if namesFile && e.pos.File != "" {
			about = span.Format("%s, in %s", about, span.File(e.pos.File))
		}
		return doc.Item{Text: span.Format("%s (%s): %s", levelLabel(run.level), about, e.text())}
	})
	if !run.shared.IsZero() {
		items[len(items)-1].Blocks = []doc.Block{doc.Paragraph{Text: run.shared}}
	}
	return items
}

func levelLabel(level string) span.Text {
	switch level {
	case LevelError:
		return span.Words("Error").Strong()
	case LevelWarning:
		return span.Words("Warning").Strong()
	}
	return span.Words("Allowed")
}
