package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// HTTP returns the values of http.NAME and http.URL.NAME that hold for u, the one that counts last.
// As in git, a value is skipped if one before it names u more closely.
func (c *Config) HTTP(name string, u *url.URL) []string {
	var values []string
	var best closeness
	for _, e := range c.entries {
		if how, ok := applies(e.key, "http", name, u); ok && slices.Compare(how[:], best[:]) >= 0 {
			values = append(values, e.value)
			best = how
		}
	}
	return values
}

// Credential returns all values of credential.NAME and credential.URL.NAME that hold for u.
func (c *Config) Credential(name string, u *url.URL) []string {
	var values []string
	for _, e := range c.entries {
		_, ok := applies(e.key, "credential", name, u)
		if ok || e.key == "credential."+u.Host+"."+name {
			values = append(values, e.value)
		}
	}
	return values
}

// Last returns the value that counts of a setting that has one.
func Last(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// List returns the values of a setting that has many, where an empty one clears those before it.
func List(values []string) []string {
	for i, value := range slices.Backward(values) {
		if value == "" {
			return values[i+1:]
		}
	}
	return values
}

// closeness is the lengths of the host, the path and the user that a setting names.
type closeness [3]int

func applies(key, section, name string, u *url.URL) (closeness, bool) {
	if key == section+"."+name {
		return closeness{}, true
	}
	sub, ok := subsection(key, section, name)
	if !ok {
		return closeness{}, false
	}
	pattern, err := url.Parse(sub)
	if err != nil {
		return closeness{}, false
	}
	path := strings.TrimSuffix(pattern.Path, "/") + "/"
	user := pattern.User.Username()
	sameLabel := func(want, got string) bool { return want == "*" || strings.EqualFold(want, got) }
	return closeness{len(pattern.Hostname()), len(path), len(user)},
		pattern.Scheme == u.Scheme && port(pattern) == port(u) &&
			slices.EqualFunc(strings.Split(pattern.Hostname(), "."), strings.Split(u.Hostname(), "."), sameLabel) &&
			strings.HasPrefix(u.Path+"/", path) && (user == "" || user == u.User.Username())
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
