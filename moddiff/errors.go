package moddiff

import (
	"fmt"
	"strings"

	"golang.org/x/mod/module"
)

// A FileError reports what is wrong with a go.mod, go.sum or go.work of the revision.
type FileError struct {
	Pos Position
	Err error
}

func (e *FileError) Error() string { return e.Pos.String() + ": " + e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// A MissingError reports a dependency whose go.mod could not be had.
type MissingError struct {
	Revision string           // [Tree.Name]
	Module   module.Version   // as it was required
	Replace  module.Version   // its replacement, if any
	Chain    []module.Version // who requires it, from a main module on
	Outside  bool             // it is replaced by a directory outside the file system
	Err      error            // what each source said
}

func (e *MissingError) Error() string { return e.describe("cannot get the go.mod of") }
func (e *MissingError) Unwrap() error { return e.Err }

func (e *MissingError) describe(problem string) string {
	var b strings.Builder
	if e.Revision != "" {
		b.WriteString(e.Revision + ": ")
	}
	fmt.Fprintf(&b, "%s %s", problem, Module{Path: e.Module.Path, Version: e.Module.Version, Replace: e.Replace})
	links := make([]string, len(e.Chain))
	for i, m := range e.Chain {
		links[i] = spaced(m)
	}
	const ends = 6 // a chain can be thousands long
	if n := len(links); n > 2*ends+1 {
		links = append(append(links[:ends:ends], fmt.Sprintf("(%d more)", n-2*ends)), links[n-ends:]...)
	}
	b.WriteString("\n  required by " + strings.Join(links, " → "))
	for line := range strings.Lines(e.Err.Error()) {
		b.WriteString("\n  " + strings.TrimSpace(line))
	}
	return b.String()
}

// An InvalidError reports a dependency whose go.mod was had but cannot be used.
// It reads like a MissingError, but is not one: no option passes over it.
type InvalidError struct {
	at  MissingError
	fix string
}

func (e *InvalidError) Error() string {
	return e.at.describe("cannot use the go.mod of") + "\n" + e.fix
}
func (e *InvalidError) Unwrap() error { return e.at.Err }
