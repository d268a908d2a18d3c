package web

import (
	"errors"
	"io"
	"net"
	"net/url"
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
		if query := strings.IndexByte(rest[:at], '?'); query < 0 || !strings.Contains(rest[query:at], "=") {
			rest = rest[at+1:]
		}
	}
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		rest = rest[:i]
	}
	return text.Line(scheme + rest)
}

// Cause returns an error of [net/http] without the URL, and in plain words.
func Cause(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	message := err.Error()
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		message = "the reply was cut short (unexpected EOF)"
	case errors.Is(err, io.EOF):
		message = "the connection was closed without a reply (EOF)"
	case op != nil && op.Source != nil:
		message = op.Err.Error() // our own port number is noise
	}
	return &worded{text.Line(message), err}
}

type worded struct {
	message string
	err     error
}

func (e *worded) Error() string { return e.message }
func (e *worded) Unwrap() error { return e.err }
