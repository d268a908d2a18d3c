package policy

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moddiff/moddiff/internal/text"
)

// maxConfigSize is the most bytes that a config may have.
const maxConfigSize = 1 << 20

// ParseConfig reads a config. Errors begin with name and the line.
func ParseConfig(name string, data []byte) (*Config, error) {
	p := parser{name}
	root, err := p.document(data)
	if err != nil {
		return nil, err
	}
	// The version comes first: a later one may well have keys that are unknown here.
	if err := p.version(root); err != nil {
		return nil, err
	}
	top, err := p.mapping(root, "the file", "key", []string{"version", "rules", "allow", "licenses", "build"})
	if err != nil {
		return nil, err
	}
	if top["version"] == nil {
		return nil, p.errorf(root, "the version is missing\nStart the file with the line \"version: 1\".")
	}
	c := &Config{}
	if c.levels, err = p.levels(top["rules"]); err != nil {
		return nil, err
	}
	if c.allow, err = p.allowances(top["allow"]); err != nil {
		return nil, err
	}
	if c.licenses, err = p.licenses(top["licenses"]); err != nil {
		return nil, err
	}
	if c.build, err = p.build(top["build"]); err != nil {
		return nil, err
	}
	return c, nil
}

// A parser walks YAML nodes, which unlike decoded values know their lines, and
// keep "off" and 1.20 as they were written.
type parser struct{ name string }

func (p parser) errorf(at *yaml.Node, format string, args ...any) error {
	return text.Errorf("%s:%d: %w", p.name, max(at.Line, 1), text.Errorf(format, args...))
}

func (p parser) document(data []byte) (*yaml.Node, error) {
	if len(data) > maxConfigSize {
		return nil, text.Errorf("%s: larger than %d MiB, the limit for a config", p.name, maxConfigSize>>20)
	}
	root := &yaml.Node{}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, p.syntaxError(err)
		case len(doc.Content) == 0 || isEmpty(doc.Content[0]):
		case !isEmpty(root):
			return nil, p.errorf(&doc, "a second YAML document begins here\nRemove the \"---\", and merge the two.")
		default:
			root = doc.Content[0]
		}
	}
}

// syntaxError rewrites "yaml: line 3: ..." to a form that editors can follow.
func (p parser) syntaxError(err error) error {
	place, message := p.name, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		line, why, _ := strings.Cut(rest, ": ")
		place, message = place+":"+line, why
	}
	return text.Errorf("%s: not valid YAML: %s\n%s", place, message,
		`Indent with spaces, and put quotes around a value that starts with "*" or holds ": ".`)
}

func (p parser) version(root *yaml.Node) error {
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		if root.Content[i].Value != "version" {
			continue
		}
		value := resolved(root.Content[i+1])
		switch n, err := strconv.ParseFloat(value.Value, 64); {
		case err == nil && n > 1:
			return p.errorf(value, "the file has version %s, and this moddiff reads only version 1\nUpgrade moddiff.", value.Value)
		case n != 1:
			return p.errorf(value, "unknown version %q\nWrite \"version: 1\".", value.Value)
		}
	}
	return nil
}

func (p parser) levels(node *yaml.Node) (map[string]level, error) {
	values, err := p.mapping(node, "rules", "rule", ruleNames())
	if err != nil {
		return nil, err
	}
	levels := map[string]level{}
	for _, name := range ruleNames() {
		if value := values[name]; value != nil {
			if err := p.oneOf(value, "level", []string{string(levelError), string(levelWarning), string(levelOff)}); err != nil {
				return nil, err
			}
			levels[name] = level(value.Value)
		}
	}
	return levels, nil
}

func (p parser) allowances(node *yaml.Node) ([]allowance, error) {
	if isEmpty(node) {
		return nil, nil
	}
	if node.Kind != yaml.SequenceNode {
		return nil, p.errorf(node, "allow must be a list\nStart each entry with \"- rule: NAME\".")
	}
	all := make([]allowance, len(node.Content))
	size := 0 // with each alias written out
	for i, entry := range node.Content {
		for _, field := range resolved(entry).Content {
			size += len(resolved(field).Value)
		}
		if size > maxConfigSize {
			return nil, p.errorf(entry, "with their aliases written out, the entries of allow are over the limit of %d MiB\nUse patterns in place of many entries.", maxConfigSize>>20)
		}
		var err error
		if all[i], err = p.allowance(resolved(entry)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (p parser) allowance(node *yaml.Node) (a allowance, err error) {
	keys := []string{"rule", "module", "version", "reason"}
	values, err := p.mapping(node, "an entry of allow", "key", keys)
	if err != nil {
		return a, err
	}
	for i, field := range []*string{&a.rule, &a.module, &a.version, &a.reason} {
		if value := values[keys[i]]; !isEmpty(value) {
			if value.Kind != yaml.ScalarNode {
				return a, p.errorf(value, "%s must be one value, not a list or a mapping", keys[i])
			}
			*field = strings.Join(strings.Fields(value.Value), " ")
		}
	}
	if a.rule == "" {
		return a, p.errorf(node, "this entry of allow has no rule\nAdd \"rule:\" with the name of the rule that it is an exception to.")
	}
	if err := p.oneOf(values["rule"], "rule", ruleNames()); err != nil {
		return a, err
	}
	if a.module == "" && ruleNamed(a.rule).ownLine {
		a.module = "*"
	}
	a.module = strings.ReplaceAll(a.module, ", ", ",")
	_, badPattern := path.Match(a.module, "")
	switch {
	case a.module == "":
		return a, p.errorf(node, "this entry of allow has no module\nAdd \"module:\" with a path, or a pattern as in GOPRIVATE; \"*\" matches every module.")
	case badPattern != nil || strings.ContainsAny(a.module, " @") || strings.Contains(a.module, "..."):
		return a, p.errorf(values["module"], "%q is not a module pattern\nWrite it as in GOPRIVATE: example.com/lib also matches the paths below it. A version has its own key.", a.module)
	case values["version"] != nil && !isVersion(a.version):
		return a, p.errorf(values["version"], "%q is not a version\nName one version, such as v1.2.3, or leave the key out to allow any.", a.version)
	case a.reason == "":
		return a, p.errorf(node, "this entry of allow has no reason\nAdd \"reason:\" and say why; it is shown with the finding.")
	}
	return a, nil
}

// mapping returns the values of a mapping whose keys are all known and distinct.
func (p parser) mapping(node *yaml.Node, what, noun string, known []string) (map[string]*yaml.Node, error) {
	values := map[string]*yaml.Node{}
	if isEmpty(node) {
		return values, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, p.errorf(node, "%s must be lines of the form \"%s: value\"\nThe %ss are %s.", what, noun, noun, strings.Join(known, ", "))
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := resolved(pair[0])
		if err := p.oneOf(key, noun, known); err != nil {
			return nil, err
		}
		if first, ok := lines[key.Value]; ok {
			return nil, p.errorf(key, "%s %q is already set on line %d\nKeep one of the two.", noun, key.Value, first)
		}
		lines[key.Value], values[key.Value] = key.Line, resolved(pair[1])
	}
	return values, nil
}

func (p parser) oneOf(node *yaml.Node, noun string, known []string) error {
	if node.Kind == yaml.ScalarNode && slices.Contains(known, node.Value) {
		return nil
	}
	if near := text.Nearest(node.Value, known, 1); len(near) > 0 && node.Value != "" {
		return p.errorf(node, "unknown %s %q\nDid you mean %q?", noun, node.Value, near[0])
	}
	return p.errorf(node, "unknown %s %q\nThe %ss are %s.", noun, node.Value, noun, strings.Join(known, ", "))
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isEmpty(node *yaml.Node) bool {
	return node == nil || node.Kind == 0 || node.ShortTag() == "!!null"
}
