package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/internal/inspecttext"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// builtAtTo returns a row for each inspection of a module that is built at TO.
func (s *subject) builtAtTo() []*moddiff.Row {
	return slices.DeleteFunc(s.Drift.Inspected(), func(row *moddiff.Row) bool { return row.Inspection.Packages == 0 })
}

// movedHit is about what a row builds at TO. An allowance may also name what that takes the place of.
func movedHit(row *moddiff.Row, message string) hit {
	in := row.Inspection
	h := rowHit(row, in.To.Published().String()+" "+message)
	h.module, h.aliases = in.To.Path, []string{in.From.Path}
	h.version = cmp.Or(in.To.Version, h.version)
	return h
}

func licenseProblems(s *subject) (hits []hit) {
	for _, row := range s.builtAtTo() {
		in := row.Inspection
		from, to := inspecttext.Licenses(in.FromLicenses), inspecttext.Licenses(in.ToLicenses)
		advice := ". Read them with moddiff show " + in.To.Path + "."
		switch outside := s.Config.unlisted(in.ToLicenses); {
		case len(in.ToLicenses) == 0:
			hits = append(hits, movedHit(row, "is built, but has no licence file. Ask its authors for one, or do without it."))
		case in.LicenseChanged && from == to:
			hits = append(hits, movedHit(row, "has other terms in the text of its licence ("+to+")"+advice))
		case in.LicenseChanged:
			hits = append(hits, movedHit(row, fmt.Sprintf("has other licence terms: %s → %s%s", from, to, advice)))
		case !in.BuiltBefore && len(outside) > 0:
			hits = append(hits, movedHit(row, "is newly built, under terms that the config's licenses do not list: "+strings.Join(outside, ", ")+advice))
		}
	}
	return hits
}

func gainedCapabilities(s *subject) (hits []hit) {
	for _, row := range s.builtAtTo() {
		if in := row.Inspection; in.BuiltBefore && len(in.Gains) > 0 {
			gains := inspecttext.Gains(in.Gains, text.Name)
			hits = append(hits, movedHit(row, fmt.Sprintf("gains %s. See what for with moddiff show %s.", gains, in.To.Path)))
		}
	}
	return hits
}

// uninspected says what keeps the inspections from covering all that is built.
func (s *subject) uninspected() (reasons []string) {
	const most = 3
	for _, gap := range s.Drift.Gaps[:min(len(s.Drift.Gaps), most)] {
		reasons = append(reasons, gap.Reason)
	}
	if rest := len(s.Drift.Gaps) - most; rest > 0 {
		reasons = append(reasons, fmt.Sprintf("and %d more", rest))
	}
	return reasons
}

// unlisted returns the names that the config's list of licences lacks. Without a list, there are none.
func (c *Config) unlisted(names []string) []string {
	if c == nil || c.licenses == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(c.licenses, func(listed string) bool { return license.Matches(listed, name) })
	})
}

// licenses parses the list of licences that a newly built module may have.
func (p parser) licenses(node *yaml.Node) ([]string, error) {
	if isEmpty(node) {
		return nil, nil
	}
	if node.Kind != yaml.SequenceNode {
		return nil, p.errorf(node, "licenses must be a list\nWrite it as \"licenses: [MIT, Apache-2.0]\".")
	}
	names, known := []string{}, license.Known()
	for _, entry := range node.Content {
		entry = resolved(entry)
		if entry.Kind != yaml.ScalarNode || !slices.ContainsFunc(known, func(name string) bool { return license.Matches(entry.Value, name) }) {
			advice := "Give each licence an entry with its SPDX name, such as MIT or BSD-3-Clause."
			if near := text.Nearest(entry.Value, known, 1); len(near) > 0 && entry.Value != "" {
				advice = fmt.Sprintf("Did you mean %q?", near[0])
			}
			return nil, p.errorf(entry, "%q is not a licence that moddiff can name\n%s", entry.Value, advice)
		}
		names = append(names, entry.Value)
	}
	return names, nil
}
