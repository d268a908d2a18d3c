package blame

import (
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// noAncestorWarning is for a range whose commits do not start at from.
// merged is whether from is an ancestor at all.
func noAncestorWarning(from, to End, merged bool, commits int) moddiff.Warning {
	fromName, toName := span.Name(from.Name), span.Name(to.Name)
	relation := span.Words("is not an ancestor of")
	if merged {
		relation = span.Words("is not an ancestor along first parents, only through a merge, of")
	}
	attributed := span.Words("no row is attributed to a commit")
	if commits > 0 {
		attributed = span.Format("rows are attributed only to the %s on the side of %s", span.Count(commits, "commit"), toName)
	}
	what := span.Format("%s %s %s: %s; what moved on the way to %s cannot be attributed",
		fromName, relation, toName, attributed, fromName)
	return moddiff.Warning{Code: moddiff.WarnHistory, What: what}
}

func skippedWarning(commit string, err error) moddiff.Warning {
	what := span.Format("commit %s is skipped, and what it moved counts for the next that can be resolved: %s",
		span.Name(text.Hash(commit)), span.Foreign(cause(err)))
	return moddiff.Warning{Code: moddiff.WarnHistory, What: what}
}

func uncommittedWarning(rows []*moddiff.Row) moddiff.Warning {
	what := span.Format("uncommitted edits moved %s, among them %s; no commit stands for those edits",
		span.Count(len(rows), "row"), span.Path(rows[0].Path))
	return moddiff.Warning{Code: moddiff.WarnHistory, What: what}
}

// cause returns an error without its advice, since the commit is history.
func cause(err error) string {
	x := text.Explain(err)
	return strings.Join(append([]string{x.Summary}, x.Details...), "; ")
}
