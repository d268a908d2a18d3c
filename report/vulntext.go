package report

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/moddiff"
)

// This file words one vulnerability, and what a match does not prove, for every view.

const (
	byVersionCaveat = "A match is by version, not by reachable code."
	minimumSentence = "The go or toolchain line is a minimum, not proof of what built the release."
)

// vulnLine returns "ID (aliases) in module: summary (remarks)", for a flat list.
func (opts Options) vulnLine(v moddiff.Vuln) span.Text {
	line := span.Code(v.ID)
	if isGoVulnID(v.ID) {
		line = span.Name(v.ID)
		if opts.Links == LinkAll {
			line = line.Link("https://pkg.go.dev/vuln/" + v.ID)
		}
	}
	line = withRemarks(line, span.Code(strings.Join(v.Aliases, ", ")))
	line = span.Join(" in ", line, span.Path(v.Module))
	return withRemarks(span.Join(": ", line, span.Code(v.Summary)), vulnRemarks(v))
}

func isGoVulnID(id string) bool {
	number, ok := strings.CutPrefix(id, "GO-")
	return ok && strings.Trim(number, "0123456789-") == ""
}

// vulnItem returns "ID in module; status" after an optional verb, above the summary. It is for a terminal.
func vulnItem(verb span.Text, v moddiff.Vuln, tone span.Tone) doc.Item {
	title := span.Format("%s in %s", span.Join(" ", verb, span.Name(v.ID)), span.Path(v.Module))
	about := withRemarks(span.Foreign(v.Summary), span.Foreign(strings.Join(v.Aliases, ", ")))
	return doc.Item{Text: span.Join("; ", title, vulnState(v)).Tone(tone), Details: []span.Text{about}}
}

// vulnRemarks is what a flat list adds in parentheses: the move, unless it is the usual one, and the state.
func vulnRemarks(v moddiff.Vuln) span.Text {
	var move span.Text
	switch {
	case v.Own:
		move = span.Words(inProject)
	case v.Via == moddiff.MoveGo:
		move = byGo(v.GoSource)
	case v.Via == moddiff.MoveRemoval:
		move = span.Words(byRemoval)
	case v.Via == moddiff.MoveDowngrade:
		move = span.Words("by a downgrade")
	}
	return span.Join("; ", move, vulnState(v))
}

const (
	byRemoval = "by removal"
	inProject = "in the project itself"
)

func byGo(source moddiff.GoSource) span.Text {
	switch {
	case source == moddiff.GoFromProgram:
		return span.Words("by the Go that built the program")
	case source == "" || source.IsMinimum():
		return span.Words("by the go or toolchain line")
	}
	return span.Words("by the Go that builds it")
}

// vulnState says where an entry applies, whether it is imported, and what remains of it, as far as that is known.
func vulnState(v moddiff.Vuln) span.Text {
	return span.Join("; ", vulnPlatforms(v), vulnImported(v), vulnRemains(v))
}

func vulnPlatforms(v moddiff.Vuln) span.Text {
	limits := span.Join(" with ", phrase.Identifiers(v.GOOS()), phrase.Identifiers(v.GOARCH()))
	if limits.IsZero() {
		return span.Text{}
	}
	return span.Format("only on %s", limits)
}

func vulnImported(v moddiff.Vuln) span.Text {
	switch {
	case v.Imported == nil:
		return span.Text{}
	case !*v.Imported:
		return span.Words("not imported")
	case len(v.Tags) > 0:
		return span.Format("imported %s", phrase.OnlyWith(v.Tags))
	}
	return span.Words("imported")
}

func vulnRemains(v moddiff.Vuln) span.Text {
	switch {
	case len(v.StillIn) > 0:
		return span.Format("still in %s", phrase.Identifiers(v.StillIn))
	case v.FixedIn != "":
		return span.Format("the fix is in %s", span.Version(v.FixedIn))
	}
	return span.Text{}
}

// goCaveat says by which Go the entries of Go itself were judged. It is empty if none of the releases is known.
func goCaveat(releases ...moddiff.GoRelease) span.Text {
	var sources []moddiff.GoSource
	versions := map[moddiff.GoSource][]string{}
	for _, r := range releases {
		if r.Version == "" {
			continue
		}
		if versions[r.Source] == nil {
			sources = append(sources, r.Source)
		}
		versions[r.Source] = append(versions[r.Source], r.Version)
	}
	if len(sources) == 0 {
		return span.Text{}
	}
	named := each(sources, func(source moddiff.GoSource) span.Text {
		return withRemarks(phrase.GoSource(source), goVersionsText(versions[source]))
	})
	caveat := span.Format("Go's own entries follow %s.", span.Join(" and ", named...))
	if slices.ContainsFunc(sources, moddiff.GoSource.IsMinimum) {
		return span.Join(" ", caveat, span.Words(minimumSentence))
	}
	return caveat
}

// goVersionsText returns "Go 1.24.9", or "Go 1.23.0 to 1.24.9".
func goVersionsText(versions []string) span.Text {
	order := goversion.Compare
	oldest := slices.MinFunc(versions, order)
	newest := slices.MaxFunc(versions, order)
	if oldest == newest {
		return span.Format("Go %s", span.Version(oldest))
	}
	return span.Format("Go %s to %s", span.Version(oldest), span.Version(newest))
}
