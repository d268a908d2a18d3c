package policy

import (
	"path"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/moddiff/moddiff/internal/text"
)

// entries parses the list under a key, whose entries are mappings. example is the first line of one.
func entries[T any](p parser, node *yaml.Node, key, example string, parse func(*yaml.Node) (T, error)) ([]T, error) {
	if isEmpty(node) {
		return nil, nil
	}
	if node.Kind != yaml.SequenceNode {
		return nil, p.errorf(node, "%s must be a list", key).
			Advise(`Start each entry with "- %s".`, example)
	}
	var all []T
	size := 0 // with each alias written out
	for _, entry := range node.Content {
		for _, field := range resolved(entry).Content {
			size += len(resolved(field).Value)
		}
		if size > maxConfigSize {
			return nil, p.errorf(entry, "with their aliases written out, the entries of %s are over the limit of %d MiB", key, maxConfigSize>>20).
				Advise("Use patterns in place of many entries.")
		}
		parsed, err := parse(resolved(entry))
		if err != nil {
			return nil, err
		}
		all = append(all, parsed)
	}
	return all, nil
}

// scalars returns the values of an entry, each of which must be one value.
func (p parser) scalars(node *yaml.Node, what string, keys ...string) (map[string]*yaml.Node, error) {
	values, err := p.mapping(node, what, "key", keys)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if value := values[key]; !isEmpty(value) && value.Kind != yaml.ScalarNode {
			return nil, p.errorf(value, "%s must be one value, not a list or a mapping", key)
		}
	}
	return values, nil
}

// oneLine returns a value with single spaces between its words, or "" if there is none.
func oneLine(value *yaml.Node) string {
	if isEmpty(value) {
		return ""
	}
	return strings.Join(strings.Fields(value.Value), " ")
}

// patterns returns a value that lists module patterns, or "" if there is none. more is added to the advice of an error.
func (p parser) patterns(value *yaml.Node, more string) (string, error) {
	patterns := strings.ReplaceAll(oneLine(value), ", ", ",")
	_, malformed := path.Match(patterns, "")
	if malformed != nil || strings.ContainsAny(patterns, " @") || strings.Contains(patterns, "...") {
		return "", p.errorf(value, "%q is not a module pattern", patterns).
			Advise("Write it as in GOPRIVATE: example.com/lib also matches the paths below it.%s", more)
	}
	return patterns, nil
}

func (p parser) allowance(node *yaml.Node) (allowance, error) {
	values, err := p.scalars(node, "an entry of allow", "rule", "module", "version", "id", "terms", "until", "reason")
	if err != nil {
		return allowance{}, err
	}
	a := allowance{
		rule:    oneLine(values["rule"]),
		version: oneLine(values["version"]),
		id:      oneLine(values["id"]),
		terms:   oneLine(values["terms"]),
		until:   dayOf(oneLine(values["until"])),
		reason:  oneLine(values["reason"]),
	}
	if err := p.checkRuleAndID(a, node, values); err != nil {
		return a, err
	}
	a.module, err = p.patterns(values["module"], " A version has its own key.")
	if err != nil {
		return a, err
	}
	needsModule := a.id == "" && !ruleNamed(a.rule).ownLine
	if a.module == "" && !needsModule {
		a.module = "*"
	}
	switch {
	case a.module == "":
		return a, p.errorf(node, "this entry of allow has no module").
			Advise(`Add "module:" with a path, or a pattern as in GOPRIVATE; "*" matches every module.`)
	case values["version"] != nil && !isVersion(a.version):
		return a, p.errorf(values["version"], "%q is not a version", a.version).
			Advise("Name one version, such as v1.2.3, or leave the key out to allow any.")
	case values["terms"] != nil && (a.rule != "license" || !text.IsHash(a.terms)):
		return a, p.errorf(values["terms"], "terms takes the hash that a finding of the rule license shows\n"+
			"Copy the entry from that finding, or leave the key out to allow any terms.")
	case values["until"] != nil && a.until == "":
		return a, p.errorf(values["until"], "%q is not a date", oneLine(values["until"])).
			Advise("Write the last day on which the entry holds as YYYY-MM-DD, or leave the key out.")
	case a.reason == "":
		return a, p.errorf(node, "this entry of allow has no reason").
			Advise(`Add "reason:" and say why; it is shown with the finding.`)
	}
	return a, nil
}

// checkRuleAndID makes sure that an allowance has a rule, an id, or two that go together.
func (p parser) checkRuleAndID(a allowance, node *yaml.Node, values map[string]*yaml.Node) error {
	switch {
	case values["id"] != nil && !isVulnID(a.id):
		return p.errorf(values["id"], "%q is not the ID of a vulnerability", a.id).
			Advise("Give each one an entry with its GO id, or a CVE or GHSA alias.")
	case a.rule == "" && a.id == "":
		return p.errorf(node, "this entry of allow has no rule").
			Advise(`Add "rule:" with the name of the rule that it is an exception to.`)
	case a.rule == "":
		return nil
	}
	if err := p.oneOf(values["rule"], "rule", ruleNames()); err != nil {
		return err
	}
	if a.id != "" && ruleNamed(a.rule).needs != needsVulns {
		return p.errorf(values["id"], "the findings of the rule %s have no id", a.rule).
			Advise(`Remove "id:", which is for the rules vulnerability and open.`)
	}
	return nil
}

// isVulnID reports whether s has the form of an OSV ID: a database's prefix, a hyphen and a name.
func isVulnID(s string) bool {
	isForeign := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:", r)
	}
	return strings.Contains(s, "-") && !strings.ContainsFunc(s, isForeign)
}

// dayOf returns a date that starts with its year as [time.DateOnly], or else "". Programs that write YAML add a time.
func dayOf(written string) string {
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006.1.2", time.RFC3339, time.DateTime} {
		if day, err := time.Parse(layout, written); err == nil {
			return day.Format(time.DateOnly)
		}
	}
	return ""
}

func (p parser) denial(node *yaml.Node) (denial, error) {
	values, err := p.scalars(node, "an entry of deny", "module", "reason")
	if err != nil {
		return denial{}, err
	}
	patterns, err := p.patterns(values["module"], "")
	if err != nil {
		return denial{}, err
	}
	d := denial{module: patterns, reason: oneLine(values["reason"])}
	switch {
	case d.module == "":
		return d, p.errorf(node, "this entry of deny has no module").
			Advise(`Add "module:" with a path, or a pattern as in GOPRIVATE.`)
	case strings.Contains(d.module, ":"):
		return d, p.errorf(values["module"], "%q would match no module", d.module).
			Advise("Write the module's path, as in go.mod, and not a URL.")
	case d.reason == "":
		return d, p.errorf(node, "this entry of deny has no reason").
			Advise(`Add "reason:" and say why, or what to use instead; it is shown with the finding.`)
	}
	return d, nil
}
