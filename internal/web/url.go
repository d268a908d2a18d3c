package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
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
		name = filepath.FromSlash(name)
		if filepath.IsAbs(name) {
			return name, nil
		}
	}
	return "", errors.New("a file URL holds an absolute path and nothing else, as in file:///srv/mirror")
}

// Host returns the scheme and the host of a URL, even of a malformed one. That is
// all that a message may show of a server whose path can hold a token, as a module
// proxy's does. Of a file URL, nothing but "file://…" is left.
func Host(rawURL string) string {
	scheme, rest, ok := strings.Cut(Redact(rawURL), "://")
	if ok {
		scheme += "://"
	} else {
		scheme, rest = "", scheme
	}
	// An @ in the path makes Redact take what precedes it for a user.
	if u, err := url.Parse(rawURL); err == nil && u.Host != "" && strings.Contains(u.Path, "@") && u.Port() == "" {
		rest = text.Line(u.Host)
	} else if _, path, _ := strings.Cut(strings.TrimPrefix(rawURL, scheme), "/"); hasOwnAt(path) {
		rest = "" // either the host or the password ends at that slash
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + cmp.Or(host, "…")
}

// hasOwnAt reports whether a path has an @ other than those of the proxy protocol.
func hasOwnAt(path string) bool {
	path, _, _ = strings.Cut(path, "/@v/")
	path, _, _ = strings.Cut(path, "/@latest")
	return strings.Contains(path, "@")
}

// HostsOnly reduces each URL in the words of a server or a program to its [Host].
func HostsOnly(words string) string {
	if !strings.Contains(words, "://") {
		return words
	}
	urls := regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+.-]*://[^\s"]*[^\s"':,.;)]`)
	return urls.ReplaceAllStringFunc(words, Host)
}

type secretPathKey struct{}

// WithSecretPath marks the requests under ctx as going to a server whose URL has
// that path. Neither the log nor a [Response.Reason] shows it.
func WithSecretPath(ctx context.Context, path string) context.Context {
	return context.WithValue(ctx, secretPathKey{}, strings.Trim(path, "/"))
}

// hidePath masks the secret path of a request in words. After a redirect it masks the new path too.
func hidePath(req *http.Request, words string) string {
	path, marked := req.Context().Value(secretPathKey{}).(string)
	if !marked {
		return words
	}
	paths := []string{path}
	if req.Response != nil {
		paths = []string{strings.Trim(req.URL.Path, "/"), path}
	}
	for _, path := range paths {
		if path != "" {
			escaped := (&url.URL{Path: "/" + path}).EscapedPath()
			words = strings.NewReplacer(escaped, "/***", "/"+path, "/***").Replace(words)
		}
	}
	const shortestToken = 12 // a shorter element may well be a word of the sentence
	for element := range strings.SplitSeq(path, "/") {
		if len(element) >= shortestToken {
			words = strings.ReplaceAll(words, element, "***")
		}
	}
	return words
}
