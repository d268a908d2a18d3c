package report

import (
	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
)

// FindingItems returns the findings of r.Checklist, if there is one, as a list that stands
// without its rules: the most severe first, and one item for a family of modules.
func FindingItems(r *Report) []doc.Item {
	if r.Checklist == nil {
		return nil
	}
	labels := map[string]span.Text{
		LevelError:   span.Words("Error").Strong(),
		LevelWarning: span.Words("Warning").Strong(),
		LevelAllowed: span.Words("Allowed"),
	}
	var items []doc.Item
	for _, level := range []string{LevelError, LevelWarning, LevelAllowed} {
		for _, f := range GroupFindings(r.Checklist.Findings) {
			if f.Level != level {
				continue
			}
			if f.Module == "" && f.Pos.File == "" && len(items) > 0 {
				items[len(items)-1].Blocks = []doc.Block{doc.Paragraph{Text: f.Text()}}
				continue
			}
			about := span.Foreign(f.Rule)
			if len(r.Modules) > 1 && f.Pos.File != "" {
				about = span.Format("%s, in %s", about, span.File(f.Pos.File))
			}
			items = append(items, doc.Item{Text: span.Format("%s (%s): %s", labels[level], about, f.Text())})
		}
	}
	return items
}
