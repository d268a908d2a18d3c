package checksumdb

import (
	"errors"
	"net/url"
	"path"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

// builtInKey is the hash and the bytes of the key that the go command knows for
// its default database. The hash covers the database's name, so it fits no other.
const builtInKey = "+033de0ae+Ac4zctda0e5eza+HJyk9SxEdh+s3Ux18htTTAD8OuAn8"

// A Setting is a value of GOSUMDB other than "off".
type Setting struct {
	Name string // host[/path]
	Key  string // the whole verifier key, which starts with Name
	URL  string // "" if the database is reached through a proxy, or else at its name
}

// ParseSetting reads "KEY" or "KEY URL", where the name of Go's default database
// stands for its key. defaultName is that name, if it is known. No error quotes
// the value, whose URL may hold a token.
func ParseSetting(value, defaultName string) (Setting, error) {
	fields := strings.Fields(value)
	if len(fields) == 1 && isRegionalAlias(fields[0], defaultName) {
		fields = []string{defaultName, "https://" + fields[0]}
	}
	if len(fields) == 0 || len(fields) > 2 {
		return Setting{}, errors.New("want off, NAME+KEY, or NAME+KEY URL")
	}
	key := fields[0]
	if !strings.Contains(key, "+") {
		key += builtInKey
	}
	verifier, err := note.NewVerifier(key)
	if err != nil {
		return Setting{}, errors.New("its key is missing or malformed: want off, NAME+KEY, or NAME+KEY URL")
	}
	setting := Setting{Name: verifier.Name(), Key: key}
	if !isHostAndPath(setting.Name) {
		return Setting{}, errors.New("the database's name must be HOST or HOST/PATH")
	}
	if len(fields) == 2 {
		setting.URL = fields[1]
	}
	return setting, nil
}

// isRegionalAlias reports whether name is the default database's under another
// domain. The go command knows one such alias, for mainland China.
func isRegionalAlias(name, defaultName string) bool {
	stem := strings.TrimSuffix(defaultName, path.Ext(defaultName)) + "."
	return name != defaultName && strings.HasPrefix(name, stem) && !strings.ContainsAny(name, "+/")
}

func isHostAndPath(name string) bool {
	u, err := url.Parse("https://" + name)
	if err != nil || u.Host == "" || strings.HasSuffix(name, "/") {
		return false
	}
	return *u == url.URL{Scheme: "https", Host: u.Host, Path: u.Path}
}
