package web

import (
	"errors"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// Redact returns a URL, even a malformed one, without what may be secret: the
// user (often a token), the password, the query and the fragment.
func Redact(rawURL string) string {
	scheme, rest, ok := strings.Cut(rawURL, "://")
	if ok && !strings.ContainsAny(scheme, "@:") {
		scheme += "://"
	} else {
		scheme, rest = "", rawURL
	}
	// A password may hold an unescaped slash, so any @ ends it but the
	// "/@v/" and "/@latest" of a module proxy.
	end := len(rest)
	for _, element := range []string{"/@v/", "/@latest"} {
		if i := strings.LastIndex(rest, element); i >= 0 {
			end = min(end, i)
		}
	}
	if at := strings.LastIndexByte(rest[:end], '@'); at >= 0 && !strings.HasPrefix(rest, "/") {
		// Only an @ in the query of a well-formed URL is known not to end one.
		if u, err := url.Parse("//" + rest); err == nil && strings.Contains(u.RawQuery, "@") {
			rest = u.Host + u.EscapedPath()
		} else {
			rest = rest[at+1:]
		}
	}
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		rest = rest[:i]
	}
	return text.Line(scheme + rest)
}

// FilePath returns the local file that a file:// URL names.
func FilePath(u *url.URL) (string, error) {
	name := u.Path
	if runtime.GOOS == "windows" {
		name = strings.TrimPrefix(name, "/")
	}
	switch {
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
	case u.Host == "" || u.Host == "localhost":
		if name = filepath.FromSlash(name); filepath.IsAbs(name) {
			return name, nil
		}
	}
	return "", errors.New("a file URL holds an absolute path and nothing else, as in file:///srv/mirror")
}
