package modsource

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"time"

	"github.com/moddiff/moddiff/internal/web"
	"github.com/moddiff/moddiff/moddiff/internal/goauth"
)

// ErrForbidden matches the error of a proxy that answered 403 and said why, as
// for a version that a policy blocks. The error's text has the reason.
var ErrForbidden = errors.New("forbidden by the proxy")

var errInsecure = errors.New("refusing to send credentials over insecure HTTP: use an https:// URL")

// send requests a file through do, with the proxy's credentials. Any status but 200 is a [*statusError].
func (p *proxy) send(
	ctx context.Context, file string, do func(*http.Request) (*web.Response, error),
) (resp *web.Response, err error) {
	ctx = web.WithSecretPath(ctx, p.secretPath)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url.JoinPath(file).String(), nil)
	if err != nil {
		return nil, web.Cause(err)
	}
	anonymous := true
	with := func(header http.Header) (*web.Response, error) {
		req := req.Clone(ctx)
		maps.Copy(req.Header, header)
		if p.user != nil {
			maps.Copy(req.Header, goauth.Basic(p.user))
		}
		anonymous = len(req.Header) == 0
		return do(req)
	}
	switch {
	case p.auth != nil:
		resp, err = p.auth.Do(ctx, req.URL, with)
	case p.user != nil:
		err = errInsecure
	default:
		resp, err = with(nil)
	}
	if err != nil || resp.Status == http.StatusOK {
		return resp, err
	}
	refusal := &statusError{
		status:    resp.Status,
		reason:    web.HostsOnly(resp.Reason), // it may name the proxy's own upstream
		notBefore: time.Now().Add(web.RetryAfter(resp.Header)),
	}
	if resp.Status == http.StatusUnauthorized || resp.Status == http.StatusForbidden {
		if p.auth != nil && p.auth.Err() != nil {
			refusal.note = p.auth.Err().Error()
		} else if anonymous && !refusal.Is(ErrForbidden) {
			refusal.note = "no credentials were sent: they come from GOAUTH, netrc or the URL, over HTTPS only"
		}
	}
	return nil, refusal
}

type statusError struct {
	status    int
	reason    string    // the proxy's own words
	note      string    // about the credentials
	notBefore time.Time // by Retry-After
}

func (e *statusError) Error() string {
	text := web.StatusText(e.status)
	if e.reason != "" {
		text += ": " + e.reason
	}
	if e.note != "" {
		text += " (" + e.note + ")"
	}
	return text
}

func (e *statusError) Is(target error) bool {
	return target == fs.ErrNotExist && (e.status == http.StatusNotFound || e.status == http.StatusGone) ||
		target == ErrForbidden && e.status == http.StatusForbidden && e.reason != ""
}
