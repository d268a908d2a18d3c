package compare

import (
	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/moddiff"
)

// leftOutByTags warns of the modules that are not built, but would be under other tags.
func leftOutByTags(graph *imports.Graph, list *moddiff.BuildList, assumed []string) (warnings []moddiff.Warning) {
	for _, m := range list.Modules {
		if tags := graph.TagsForModule(m.Path); len(tags) > 0 && !graph.MayBeBuilt(m.Path) {
			warnings = append(warnings, tagsWarning(m.Path, span.Words("is not built"), assumed, tags))
		}
	}
	return warnings
}

// tagsWarning says that what holds of a module under the assumed tags does not under others.
func tagsWarning(modulePath string, holds span.Text, assumed, others []string) moddiff.Warning {
	with := span.Words("with no build tags")
	if len(assumed) > 0 {
		with = span.Format("with the build tags %s", phrase.Identifiers(assumed))
	}
	return moddiff.Warning{
		Code:   moddiff.WarnTags,
		Module: modulePath,
		What:   span.Format("%s %s %s, but that depends on %s", span.Path(modulePath), holds, with, phrase.Identifiers(others)),
	}
}
