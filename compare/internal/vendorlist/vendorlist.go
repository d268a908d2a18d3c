// Package vendorlist reads vendor/modules.txt as the go command does, in cmd/go/internal/modload/vendor.go.
package vendorlist

import (
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// Name is the file's name in a vendor directory.
const Name = "modules.txt"

// A List is a vendor/modules.txt.
type List struct {
	// Workspace is whether go work vendor wrote it. The go command uses such a vendor
	// directory for the workspace alone, and any other for the module alone.
	Workspace bool

	// Modules has each path and version once, in the order of the file.
	Modules []*Module
}

// A Module is what a list says about one module. An entry that is not Explicit and
// has no Packages only records a replace, and need not be in the build list.
type Module struct {
	Path        string
	Version     string         // "" in the record of a replace of every version
	Replacement module.Version // zero if there is none; without a version if it is a directory
	Explicit    bool           // a go.mod of the main modules requires it
	Go          string         // the go line of its go.mod, such as "1.21"; "" if that is not recorded
	Packages    []string       // import paths
	Line        int            // from 1
}

// Required returns the module as go.mod names it.
func (m *Module) Required() module.Version {
	return module.Version{Path: m.Path, Version: m.Version}
}

// Source returns the module whose files are copied. It has no version if it is a directory.
func (m *Module) Source() module.Version {
	if m.Replacement.Path != "" {
		return m.Replacement
	}
	return m.Required()
}

// Parse reads a list. Like the go command, it skips what it does not understand.
func Parse(text string) *List {
	list := &List{}
	seen := map[module.Version]*Module{}
	var current *Module
	number := 0
	for line := range strings.Lines(text) {
		number++
		fields := strings.Fields(line)
		switch {
		case strings.HasPrefix(line, "# ") && len(fields) >= 3:
			required, rest, ok := cutModule(fields[1:])
			if !ok {
				current = nil
				continue
			}
			current = seen[required]
			if current == nil {
				current = &Module{Path: required.Path, Version: required.Version, Line: number}
				seen[required] = current
				list.Modules = append(list.Modules, current)
			}
			if replacement, ok := parseReplacement(rest); ok {
				current.Replacement = replacement
			}
		case number == 1:
			list.Workspace = slices.Contains(annotations(line), "workspace")
		case current == nil:
		case len(fields) == 1 && module.CheckImportPath(fields[0]) == nil:
			current.Packages = append(current.Packages, fields[0])
		default:
			current.annotate(annotations(line))
		}
	}
	return list
}

// cutModule takes "PATH VERSION", or the PATH of "PATH => ...", off two or more fields.
func cutModule(fields []string) (m module.Version, rest []string, ok bool) {
	switch {
	case semver.IsValid(fields[1]):
		return module.Version{Path: fields[0], Version: fields[1]}, fields[2:], true
	case fields[1] == "=>":
		return module.Version{Path: fields[0]}, fields[1:], true
	}
	return module.Version{}, nil, false
}

// parseReplacement reads "=> DIRECTORY" or "=> PATH VERSION".
func parseReplacement(fields []string) (module.Version, bool) {
	switch {
	case len(fields) == 2 && fields[0] == "=>":
		return module.Version{Path: fields[1]}, true
	case len(fields) == 3 && fields[0] == "=>" && semver.IsValid(fields[2]):
		return module.Version{Path: fields[1], Version: fields[2]}, true
	}
	return module.Version{}, false
}

// annotations returns the entries of a line such as "## explicit; go 1.21", and none of any other line.
func annotations(line string) []string {
	rest, ok := strings.CutPrefix(line, "## ")
	if !ok {
		return nil
	}
	var entries []string
	for entry := range strings.SplitSeq(rest, ";") {
		entries = append(entries, strings.TrimSpace(entry))
	}
	return entries
}

func (m *Module) annotate(entries []string) {
	for _, entry := range entries {
		if entry == "explicit" {
			m.Explicit = true
		}
		if version, ok := strings.CutPrefix(entry, "go "); ok {
			m.Go = version
		}
	}
}
