package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/internal/text"
)

// licenses parses the list of licences that a newly built module may have.
func (p parser) licenses(node *yaml.Node) ([]string, error) {
	if isEmpty(node) {
		return nil, nil
	}
	if node.Kind != yaml.SequenceNode {
		return nil, p.errorf(node, "licenses must be a list").
			Advise(`Write it as "licenses: [MIT, Apache-2.0]".`)
	}
	names := []string{}
	for _, entry := range node.Content {
		entry = resolved(entry)
		if entry.Kind != yaml.ScalarNode || !license.IsKnown(entry.Value) {
			return nil, p.errorf(entry, "%q is not a licence that SPDX lists", entry.Value).
				Advise("%s", licenseAdvice(entry.Value))
		}
		names = append(names, entry.Value)
	}
	return names, nil
}

// licenseAdvice says what to write for a name that SPDX lacks. Licences with like
// names can have very different terms, so it offers a rare one only for a name that is nearly whole.
func licenseAdvice(written string) string {
	lower := strings.ToLower(written)
	family := lower
	if end := strings.IndexFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
		family = lower[:end]
	}
	family = strings.TrimSuffix(family, "v")
	switch {
	case strings.Contains(lower, " with "):
		return "An exception is not compared. List the licence alone, or add an entry of allow for the one module."
	case strings.Contains(lower, " or ") || strings.Contains(lower, " and "):
		return "Give each licence an entry of its own."
	case family == "bsl":
		return `The Business Source License is "BUSL-1.1", and the Boost licence "BSL-1.0".`
	}
	var near []string
	if strings.Contains(written, "-") {
		near = text.Nearest(written, license.Known(), 1)
	}
	if len(near) == 0 {
		near = usualLicenses(family)
	}
	if len(near) == 0 {
		return "Give each licence an entry with its SPDX name, such as MIT or BSD-3-Clause."
	}
	for i, name := range near {
		near[i] = strconv.Quote(name)
	}
	return fmt.Sprintf("Did you mean %s?", strings.Join(near, " or "))
}

// usualLicenses returns the licences of a family, such as "bsd", that Go modules often have.
func usualLicenses(family string) []string {
	usual := []string{
		"AGPL-3.0", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BUSL-1.1", "Elastic-2.0", "EPL-2.0",
		"FSL-1.1-ALv2", "FSL-1.1-MIT", "GPL-2.0", "GPL-3.0", "ISC", "LGPL-2.1", "LGPL-3.0", "MIT", "MPL-2.0", "SSPL-1.0",
	}
	return slices.DeleteFunc(usual, func(name string) bool {
		own, _, _ := strings.Cut(name, "-")
		return !strings.EqualFold(own, family)
	})
}
