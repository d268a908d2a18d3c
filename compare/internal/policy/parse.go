package policy

import (
	"bytes"
	"errors"
	"io"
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
	top, err := p.mapping(root, "the file", "key", []string{"version", "rules", "allow", "deny", "licenses", "build"})
	if err != nil {
		return nil, err
	}
	if top["version"] == nil {
		return nil, p.errorf(root, "the version is missing").
			Advise(`Start the file with the line "version: 1".`)
	}
	c := &Config{}
	if c.levels, err = p.levels(top["rules"]); err != nil {
		return nil, err
	}
	if c.allow, err = entries(p, top["allow"], "allow", "rule: NAME", p.allowance); err != nil {
		return nil, err
	}
	if c.deny, err = entries(p, top["deny"], "deny", "module: PATTERN", p.denial); err != nil {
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

func (p parser) errorf(at *yaml.Node, format string, args ...any) *text.Error {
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
			return nil, p.errorf(&doc, "a second YAML document begins here").
				Advise(`Remove the "---", and merge the two.`)
		default:
			root = doc.Content[0]
		}
	}
}

// syntaxError rewrites "yaml: line 3: ..." to a form that editors can follow.
func (p parser) syntaxError(err error) error {
	place := p.name
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		line, why, _ := strings.Cut(rest, ": ")
		place += ":" + line
		message = why
	}
	return text.Errorf("%s: not valid YAML: %s", place, message).
		Advise(`Indent with spaces, and put quotes around a value that starts with "*" or holds ": ".`)
}

func (p parser) version(root *yaml.Node) error {
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		if root.Content[i].Value != "version" {
			continue
		}
		value := resolved(root.Content[i+1])
		switch n, err := strconv.ParseFloat(value.Value, 64); {
		case err == nil && n > 1:
			return p.errorf(value, "the file has version %s, and this moddiff reads only version 1", value.Value).
				Advise("Upgrade moddiff.")
		case n != 1:
			return p.errorf(value, "unknown version %q", value.Value).
				Advise(`Write "version: 1".`)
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

// mapping returns the values of a mapping whose keys are all known and distinct.
func (p parser) mapping(node *yaml.Node, what, noun string, known []string) (map[string]*yaml.Node, error) {
	values := map[string]*yaml.Node{}
	if isEmpty(node) {
		return values, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, p.errorf(node, `%s must be lines of the form "%s: value"`, what, noun).
			Advise("The %ss are %s.", noun, strings.Join(known, ", "))
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := resolved(pair[0])
		if err := p.oneOf(key, noun, known); err != nil {
			return nil, err
		}
		if first, ok := lines[key.Value]; ok {
			return nil, p.errorf(key, "%s %q is already set on line %d", noun, key.Value, first).
				Advise("Keep one of the two.")
		}
		lines[key.Value] = key.Line
		values[key.Value] = resolved(pair[1])
	}
	return values, nil
}

func (p parser) oneOf(node *yaml.Node, noun string, known []string) error {
	if node.Kind == yaml.ScalarNode && slices.Contains(known, node.Value) {
		return nil
	}
	if near := text.Nearest(node.Value, known, 1); len(near) > 0 && node.Value != "" {
		return p.errorf(node, "unknown %s %q", noun, node.Value).
			Advise("Did you mean %q?", near[0])
	}
	return p.errorf(node, "unknown %s %q", noun, node.Value).
		Advise("The %ss are %s.", noun, strings.Join(known, ", "))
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
