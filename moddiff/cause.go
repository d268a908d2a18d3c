package moddiff

import (
	"fmt"
	"strings"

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
	CauseIndirect  CauseKind = "indirect"  // so was an indirect one, and no direct one asks for it
	CauseReplace   CauseKind = "replace"   // so was a replacement
	CauseDirectory CauseKind = "directory" // the go.mod in a replacement's directory changed
	CauseExclude   CauseKind = "exclude"   // an exclusion was added or removed
	CauseGo        CauseKind = "go"        // the go line turned graph pruning on or off
	CauseWorkspace CauseKind = "workspace" // what the members of a workspace require together changed
	CauseUntidy    CauseKind = "untidy"    // go.mod is untidy in a way that hides the edit
	CauseImports   CauseKind = "imports"   // under [ScopeBuilt]: the version stayed, but it is now built, or no longer
)

// String describes the cause for a person. It may hold a directory's name, which
// is untrusted text.
func (c *Cause) String() string {
	switch c.Kind {
	case CauseIndirect:
		return c.requirement() + " (indirect)"
	case CauseReplace:
		return fmt.Sprintf("replace %s => %s", c.Module, c.change())
	case CauseDirectory:
		return fmt.Sprintf("%s: the go.mod in %s changed", c.Module, c.To)
	case CauseExclude:
		return fmt.Sprintf("exclude %s %s", c.Module, c.change())
	case CauseGo:
		return fmt.Sprintf("go %s, which changes graph pruning", c.change())
	case CauseWorkspace:
		return "the workspace, whose members changed what they require together"
	case CauseImports:
		return "a change in what the code imports"
	case CauseUntidy:
		return "an untidy go.mod, whose lines do not tell what is selected"
	}
	return c.requirement()
}

// requirement names go.mod, since the module may be in both build lists.
func (c *Cause) requirement() string {
	switch s := c.Module + " " + c.change(); {
	case c.From == "":
		return s + " to go.mod"
	case c.To == "":
		return s + " from go.mod"
	default:
		return s
	}
}

func (c *Cause) change() string {
	short := func(s string) string {
		i := strings.LastIndex(s, " ") + 1
		return s[:i] + text.Version(s[i:])
	}
	switch {
	case c.From == "":
		return short(c.To) + " added"
	case c.To == "":
		return short(c.From) + " removed"
	}
	return short(c.From) + " → " + short(c.To)
}
