package moddiff

import (
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
)

// A Cause is one edit that rows follow from.
type Cause struct {
	Kind    CauseKind
	Module  string // the path that the edit is about; "" if there is none
	Change         // the version, replacement or go line before and after
	Rows    []*Row
	Commits []Commit // those that made the edit; set by package compare

	// ForcedBy is set on a direct requirement that was raised: it is the path of another
	// requirement that moved, and asks for the new version. Following it never leads in a circle.
	ForcedBy string
}

// CauseKind is the sort of edit that a [Cause] is.
type CauseKind string

// The kinds of cause.
const (
	CauseDirect    CauseKind = "direct"    // a direct requirement was added, removed or changed
	CauseIndirect  CauseKind = "indirect"  // an indirect one was, and no direct one asks for that
	CauseReplace   CauseKind = "replace"   // a replacement was added, removed or changed
	CauseDirectory CauseKind = "directory" // the go.mod in a replacement's directory changed
	CauseExclude   CauseKind = "exclude"   // an exclusion was added or removed
	CauseGo        CauseKind = "go"        // the go line turned graph pruning on or off
	CauseWorkspace CauseKind = "workspace" // what the members of a workspace require together changed
	CauseUntidy    CauseKind = "untidy"    // go.mod is untidy in a way that hides the edit
	CauseImports   CauseKind = "imports"   // under [ScopeBuilt]: the version stayed, but it is now built, or no longer
)

// String describes the cause for a person, on one line.
func (c *Cause) String() string { return c.Text().String() }

// Text is [Cause.String] for the writers of package report.
func (c *Cause) Text() span.Text {
	path := span.Path(c.Module)
	switch c.Kind {
	case CauseIndirect:
		return span.Format("%s (indirect)", c.requirement())
	case CauseReplace:
		return span.Format("replace %s => %s", path, editText(c.Change))
	case CauseDirectory:
		return span.Format("%s: the go.mod in %s changed", path, span.Foreign(c.To))
	case CauseExclude:
		return span.Format("exclude %s %s", path, editText(c.Change))
	case CauseGo:
		return span.Format("go %s, which changes graph pruning", editText(c.Change))
	case CauseWorkspace:
		return span.Words("the workspace, whose members changed what they require together")
	case CauseImports:
		return span.Words("a change in what the code imports")
	case CauseUntidy:
		return span.Words("an untidy go.mod, whose lines do not tell what is selected")
	}
	return c.requirement()
}

// requirement describes the edit of a require line. It says "added to go.mod",
// and not just "added", since the module may be in both build lists.
func (c *Cause) requirement() span.Text {
	edit := span.Join(" ", span.Path(c.Module), editText(c.Change))
	switch {
	case c.From == "":
		return span.Format("%s to go.mod", edit)
	case c.To == "":
		return span.Format("%s from go.mod", edit)
	}
	return edit
}

// editText tells how a version changed, or a replacement, which is a path and a version.
func editText(c Change) span.Text {
	switch {
	case c.From == "":
		return span.Format("%s added", shortened(c.To))
	case c.To == "":
		return span.Format("%s removed", shortened(c.From))
	}
	return span.Format("%s → %s", shortened(c.From), shortened(c.To))
}

// shortened writes "VERSION" or "PATH VERSION" with a pseudo-version as its hash.
func shortened(s string) span.Text {
	start := strings.LastIndex(s, " ") + 1
	path, version := s[:start], s[start:]
	return span.Concat(span.Foreign(path), span.Version(text.Version(version)))
}
