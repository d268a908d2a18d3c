package moddiff

import (
	"slices"
	"strings"
)

// Use is what a module provides packages to.
type Use string

// The kinds of use. A module has the first that applies.
const (
	UseBuilt  Use = "built"  // the chosen packages, on a chosen platform
	UseTest   Use = "test"   // the tests of the main module
	UseTool   Use = "tool"   // a tool line, or a file under the build tag "tools"
	UseOther  Use = "other"  // another package of the main module, another platform, or another tag
	UseUnused Use = "unused" // nothing
)

// An ImportChain is a shortest way from one of the main module's packages to a package of another module.
type ImportChain struct {
	Packages []string // each imports the next; the tests of one are "PATH (test)"
	Limits   Limits   // where this chain is built
	Module   Limits   // where this or any other chain gives the module its use
}

// Limits say where something is built. The zero value is everywhere that was asked about.
type Limits struct {
	Platforms []string `json:",omitempty"` // sorted GOOS/GOARCH pairs
	Cgo       *bool    `json:",omitempty"` // only with cgo, or only without
}

// String returns a phrase such as "on windows/386, windows/amd64 with cgo", or "".
func (l Limits) String() string {
	var words []string
	if len(l.Platforms) > 0 {
		words = append(words, "on "+strings.Join(l.Platforms, ", "))
	}
	if l.Cgo != nil && *l.Cgo {
		words = append(words, "with cgo")
	} else if l.Cgo != nil {
		words = append(words, "without cgo")
	}
	return strings.Join(slices.Clip(words), " ")
}
