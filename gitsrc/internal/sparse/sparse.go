// Package sparse tells which files a sparse checkout leaves out.
package sparse

import (
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/wildmatch"
)

// Patterns are the lines of info/sparse-checkout. Cone mode needs no special handling.
type Patterns []pattern

type pattern struct {
	glob             string
	negated, dirOnly bool
}

// Parse reads the text of info/sparse-checkout.
func Parse(text string) Patterns {
	var patterns Patterns
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		p.glob = strings.TrimPrefix(line, "/")
		if !strings.Contains(line, "/") {
			p.glob = "**/" + line
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// Includes reports whether the checkout holds a file. The last pattern
// that matches the file decides, or else the nearest directory that one matches.
func (ps Patterns) Includes(file string) bool {
	for name := file; name != "."; name = path.Dir(name) {
		for _, p := range slices.Backward(ps) {
			if (!p.dirOnly || name != file) && wildmatch.Match(p.glob, name) {
				return !p.negated
			}
		}
	}
	return false
}
