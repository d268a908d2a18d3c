// Package phrase has the wording that findings and warnings share with the views of package report.
package phrase

import (
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// Licenses joins the names of a side's licences, or says "none".
func Licenses(names []string) span.Text {
	if len(names) == 0 {
		return span.Words("none")
	}
	return Identifiers(names)
}

// Gains returns sorted gains as "exec in a (run.go imports os/exec); network in a, b".
// packageName writes the import path of a package that gains something, as [span.File] does.
func Gains(gains []moddiff.Gain, packageName func(path string) span.Text) span.Text {
	const mostPackages = 4
	var parts []span.Text
	for len(gains) > 0 {
		first := gains[0]
		var packages []span.Text
		for len(gains) > 0 && gains[0].Capability == first.Capability {
			packages = append(packages, packageName(gains[0].Package))
			gains = gains[1:]
		}
		part := span.Format("%s in %s", span.Name(first.Capability), span.Some(mostPackages, packages...))
		if len(packages) == 1 {
			part = span.Format("%s (%s)", part, span.Join(" imports ", span.File(first.File), span.File(first.Import)))
		}
		parts = append(parts, part)
	}
	return span.Join("; ", parts...)
}

// GoSource names what states a version of Go, such as "the go line".
func GoSource(source moddiff.GoSource) span.Text {
	switch source {
	case moddiff.GoFromProgram:
		return span.Words("the program's build information")
	case moddiff.GoFromRequest:
		return span.Words("the chosen toolchain")
	case moddiff.GoFromConfig:
		return span.Words("build.go of the config")
	case moddiff.GoFromVersionFile:
		return span.Words(".go-version")
	case moddiff.GoFromToolchainLine:
		return span.Words("the toolchain line")
	}
	return span.Words("the go line")
}

// OnlyWith returns "only with the tag seccomp" for the build tags on which something depends.
func OnlyWith(tags []string) span.Text {
	if len(tags) == 1 {
		return span.Format("only with the tag %s", Identifiers(tags))
	}
	return span.Format("only with some of the tags %s", Identifiers(tags))
}

// Identifiers joins build tags, platforms, paths and the like. In markdown a usual one is bare.
func Identifiers(names []string) span.Text {
	texts := make([]span.Text, len(names))
	for i, name := range names {
		if strings.Contains(strings.ToLower(name), "www.") { // which a forge would link
			texts[i] = span.Code(name)
		} else {
			texts[i] = span.Path(name)
		}
	}
	return span.Join(", ", texts...)
}
