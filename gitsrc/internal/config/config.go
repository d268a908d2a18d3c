// Package config reads git's settings from every place that git does.
package config

import (
	"iter"
	"slices"
	"strings"
)

// A Config is a list of settings, the least important first.
// Callers write the section and the name of a key in lower case.
type Config struct{ entries []entry }

// Get returns the last value of a key, or "".
func (c *Config) Get(key string) string { return Last(c.All(key)) }

// All returns every value of a key.
func (c *Config) All(key string) []string {
	var values []string
	for _, e := range c.entries {
		if e.key == key {
			values = append(values, e.value)
		}
	}
	return values
}

// Bool returns a key as a truth value, or otherwise if it is not set.
func (c *Config) Bool(key string, otherwise bool) bool {
	if c.All(key) == nil {
		return otherwise
	}
	return IsTrue(c.Get(key))
}

// IsTrue reports whether git takes a value for true.
func IsTrue(value string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value))
}

// Subsections yields the subsection and value of each "section.SUBSECTION.name".
func (c *Config) Subsections(section, name string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, e := range c.entries {
			if sub, ok := subsection(e.key, section, name); ok && !yield(sub, e.value) {
				return
			}
		}
	}
}

func subsection(key, section, name string) (string, bool) {
	rest, ok := strings.CutPrefix(key, section+".")
	if !ok {
		return "", false
	}
	return strings.CutSuffix(rest, "."+name)
}

// Names returns the keys of a section, without the section.
func (c *Config) Names(section string) []string {
	var names []string
	for _, e := range c.entries {
		if name, ok := strings.CutPrefix(e.key, section+"."); ok {
			names = append(names, name)
		}
	}
	return names
}

// RewriteURL applies the longest url.<base>.insteadOf that matches.
func (c *Config) RewriteURL(url string) string {
	result, longest := url, -1
	for base, prefix := range c.Subsections("url", "insteadof") {
		if rest, ok := strings.CutPrefix(url, prefix); ok && len(prefix) > longest {
			result = base + rest
			longest = len(prefix)
		}
	}
	return result
}

// WithoutLocalCommands returns the settings without those by which the repository itself names a program.
func (c *Config) WithoutLocalCommands() *Config {
	return &Config{slices.DeleteFunc(slices.Clone(c.entries), func(e entry) bool {
		return e.local && (e.key == "core.sshcommand" || e.key == "core.askpass" ||
			strings.HasPrefix(e.key, "credential.") && strings.HasSuffix(e.key, ".helper"))
	})}
}

// Trusts reports whether the user's safe.directory settings name dir.
func (c *Config) Trusts(dir string) bool {
	trusted := false
	for _, e := range c.entries {
		if e.key == "safe.directory" && !e.local {
			parent, below := strings.CutSuffix(e.value, "*")
			trusted = e.value != "" && (trusted || e.value == dir || below && strings.HasPrefix(dir, parent))
		}
	}
	return trusted
}
