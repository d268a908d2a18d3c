package policy

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/internal/text"
)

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
		isKnown := slices.ContainsFunc(known, func(name string) bool { return license.Matches(entry.Value, name) })
		if entry.Kind != yaml.ScalarNode || !isKnown {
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
