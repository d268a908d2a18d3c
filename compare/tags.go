package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/moddiff"
)

// leftOutByTags warns of the modules that are not built, but would be under other tags.
func leftOutByTags(graph *imports.Graph, list *moddiff.BuildList, assumed []string) (warnings []moddiff.Warning) {
	for _, m := range list.Modules {
		if tags := graph.TagsForModule(m.Path); len(tags) > 0 && !graph.MayBeBuilt(m.Path) {
			warnings = append(warnings, tagsWarning(m.Path, "is not built", assumed, tags))
		}
	}
	return warnings
}

// tagsWarning says that what holds of a module under the assumed tags does not under others.
func tagsWarning(modulePath, holds string, assumed, others []string) moddiff.Warning {
	with := "with no build tags"
	if len(assumed) > 0 {
		with = "with the build tags " + strings.Join(assumed, ", ")
	}
	return moddiff.Warning{
		Code:    moddiff.WarnTags,
		Module:  modulePath,
		Message: fmt.Sprintf("%s %s %s, but that depends on %s", modulePath, holds, with, strings.Join(others, ", ")),
	}
}

// goFlag returns the last value that GOFLAGS gives a flag of the go command.
func goFlag(goflags, name string) (value string, ok bool) {
	for _, word := range slices.Backward(splitQuoted(goflags)) {
		if value, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// splitQuoted splits at spaces, as the go command does with GOFLAGS: a word may be in quotes as a whole.
func splitQuoted(s string) (words []string) {
	for s = strings.TrimSpace(s); s != ""; s = strings.TrimSpace(s) {
		var word string
		if quote := s[:1]; quote == `"` || quote == "'" {
			word, s, _ = strings.Cut(s[1:], quote)
		} else {
			word = strings.Fields(s)[0]
			s = s[len(word):]
		}
		words = append(words, word)
	}
	return words
}
