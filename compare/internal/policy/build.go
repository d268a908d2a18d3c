package policy

import (
	"go/version"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/text"
)

// A Build is how a config says that the project is built. What it leaves out is zero.
type Build struct {
	Packages  []string
	Platforms []string
	Tags      []string
	Cgo       *bool
	Go        string // such as "go1.24.9"
}

// Build returns what the config has under "build".
func (c *Config) Build() Build {
	if c == nil {
		return Build{}
	}
	return c.build
}

func (p parser) build(node *yaml.Node) (b Build, err error) {
	values, err := p.mapping(node, "build", "key", []string{"packages", "platforms", "tags", "cgo", "go"})
	if err != nil {
		return b, err
	}
	b.Packages, err = p.words(values["packages"], "packages", checkPackages)
	if err != nil {
		return b, err
	}
	b.Platforms, err = p.words(values["platforms"], "platforms", checkPlatform)
	if err != nil {
		return b, err
	}
	b.Tags, err = p.words(values["tags"], "tags", checkTag)
	if err != nil {
		return b, err
	}
	if b.Cgo, err = p.cgo(values["cgo"]); err != nil {
		return b, err
	}
	b.Go, err = p.goVersion(values["go"])
	return b, err
}

func checkPackages(pattern string) error {
	return imports.Options{Packages: []string{pattern}}.Check()
}

func checkPlatform(platform string) error {
	if !slices.Contains(imports.Platforms(), platform) {
		return text.Errorf("unknown platform %q", platform).
			Advise("Write a GOOS/GOARCH that go tool dist list prints, such as linux/amd64.")
	}
	return nil
}

func checkTag(tag string) error {
	for _, r := range tag {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' {
			return text.Errorf("%q is not a build tag", tag).
				Advise(`List the tags that are set, as in "tags: [seccomp, netgo]".`)
		}
	}
	return nil
}

// words parses a list, or one value, whose entries may also be separated by commas
// or spaces. check judges each entry.
func (p parser) words(node *yaml.Node, key string, check func(word string) error) ([]string, error) {
	if isEmpty(node) {
		return nil, nil
	}
	entries := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		entries = node.Content
	}
	var words []string
	for _, entry := range entries {
		entry = resolved(entry)
		if entry.Kind != yaml.ScalarNode || isEmpty(entry) {
			return nil, p.errorf(entry, "%s must be a list of names", key).
				Advise(`Write it as "%s: [a, b]".`, key)
		}
		for _, word := range strings.FieldsFunc(entry.Value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			if err := check(word); err != nil {
				return nil, p.errorf(entry, "%w", err)
			}
			words = append(words, word)
		}
	}
	return words, nil
}

func (p parser) cgo(node *yaml.Node) (*bool, error) {
	if isEmpty(node) {
		return nil, nil
	}
	switch strings.ToLower(node.Value) {
	case "true", "yes", "on", "1":
		return new(true), nil
	case "false", "no", "off", "0":
		return new(false), nil
	}
	return nil, p.errorf(node, "cgo is %q", node.Value).
		Advise("Write true or false, or leave the key out for both.")
}

func (p parser) goVersion(node *yaml.Node) (string, error) {
	if isEmpty(node) {
		return "", nil
	}
	name := "go" + bare(node.Value)
	if !version.IsValid(name) {
		return "", p.errorf(node, "%q is not a version of Go", node.Value).
			Advise(`Name the release that builds the project, as in "go: 1.24.9".`)
	}
	return name, nil
}
