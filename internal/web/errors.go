package web

import (
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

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
	case strings.HasPrefix(message, "failed to parse Location header"): // net/http quotes it, and gives the error no type
		message = "a redirect to a malformed URL"
	case op != nil && op.Source != nil:
		message = op.Err.Error() // our own port number is noise
	}
	return &worded{text.Line(HostsOnly(message)), err}
}

type worded struct {
	message string
	err     error
}

func (e *worded) Error() string { return e.message }
func (e *worded) Unwrap() error { return e.err }
