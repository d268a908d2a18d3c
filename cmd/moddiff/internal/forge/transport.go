package forge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
)

// A guard is the transport under every API. It is the only place that knows
// the token, and it turns each answer that is not a success into a [*failure].
type guard struct {
	next   http.RoundTripper
	kind   Kind
	origin string
	secret string
}

func (g *guard) client() *http.Client {
	return &http.Client{Transport: g, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		// After a 301, net/http would repeat a POST as a GET, which succeeds.
		if req.Method != via[0].Method || len(via) >= 10 {
			return g.redirected(via[0], req.URL)
		}
		return nil
	}}
}

func (g *guard) redirected(req *http.Request, to *url.URL) *failure {
	return g.fail(req, 0, fmt.Sprintf("a redirect to %s was not followed; "+
		"if the API or the project has moved, give --api-url or --project",
		web.Redact(to.String())))
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if origin(req.URL) != g.origin {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, g.redirected(req.Response.Request, req.URL)
	}
	req = req.Clone(req.Context())
	req.Header.Set("Accept", "application/json")
	if g.kind == GitHub {
		req.Header.Set("Accept", "application/vnd.github+json")
	}
	switch {
	case g.secret == "":
	case g.kind == GitLab:
		req.Header.Set("Private-Token", g.secret)
	case g.kind == Gitea:
		req.Header.Set("Authorization", "token "+g.secret)
	default:
		req.Header.Set("Authorization", "Bearer "+g.secret)
	}
	resp, err := g.next.RoundTrip(req)
	if err != nil {
		return nil, g.lost(req, err)
	}
	defer resp.Body.Close()
	body, err := web.ReadAll(resp.Body, web.MaxBody)
	switch {
	case err != nil:
		return nil, g.lost(req, err)
	case resp.StatusCode >= 400, resp.StatusCode >= 300 && resp.Header.Get("Location") == "":
		return nil, g.rejected(req, resp, body)
	case resp.StatusCode < 300 && req.Method != http.MethodDelete && !json.Valid(body):
		f := g.fail(req, 0, "the reply is not JSON; is --api-url the root of the API?")
		f.retryable = req.Method != http.MethodGet // the write may have been done
		return nil, f
	}
	whole := *resp
	whole.Body = io.NopCloser(bytes.NewReader(body))
	whole.Request = req
	return &whole, nil
}

// A failure is a request that did not succeed.
type failure struct {
	request string // its method and URL
	status  int    // 0 if the forge did not give the verdict
	detail  string

	retryable bool          // it may work later, and a write may have been done
	limited   bool          // by a rate limit
	wait      time.Duration // how long the forge asks to be left alone
}

func (f *failure) Error() string                { return f.request + ": " + f.detail }
func (f *failure) Retry() (time.Duration, bool) { return f.wait, f.retryable }

func (g *guard) fail(req *http.Request, status int, detail string) *failure {
	if g.secret != "" {
		detail = strings.ReplaceAll(detail, g.secret, "***")
	}
	if runes := []rune(detail); len(runes) > 400 {
		detail = string(runes[:400]) + "…"
	}
	return &failure{request: req.Method + " " + web.Redact(req.URL.String()), status: status, detail: text.Line(detail)}
}

func (g *guard) lost(req *http.Request, err error) *failure {
	f := g.fail(req, 0, web.Cause(err).Error())
	f.retryable = !web.Permanent(err)
	return f
}

func (g *guard) rejected(req *http.Request, resp *http.Response, body []byte) *failure {
	status := resp.StatusCode
	message := errorMessage(body)
	detail := web.StatusText(status)
	if !strings.HasSuffix(detail, message) {
		detail += ": " + message
	}
	f := g.fail(req, status, detail)
	wait, told := requestedWait(resp.Header)
	f.wait = wait
	// GitHub answers 403 both to a token without the right and to one that asked too often.
	lower := strings.ToLower(message)
	said := strings.Contains(lower, "rate limit") ||
		strings.Contains(lower, "abuse detection") ||
		strings.Contains(lower, "too quickly")
	f.limited = status == http.StatusTooManyRequests || status == http.StatusForbidden && (told || said)
	if f.limited && !told && (said || g.kind == GitHub) {
		f.wait = time.Minute // GitHub may ban a client that is back sooner
	}
	f.retryable = f.limited || web.Retryable(status) || status == http.StatusRequestTimeout
	return f
}

// requestedWait reads Retry-After, or else the time at which a spent quota is renewed.
func requestedWait(h http.Header) (wait time.Duration, told bool) {
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		if h.Get("Retry-After") == "" && h.Get(prefix+"Remaining") == "0" {
			reset, _ := strconv.ParseInt(h.Get(prefix+"Reset"), 10, 64) // without one, the time is past
			return web.Until(time.Unix(reset, 0), h), true
		}
	}
	return web.RetryAfter(h), h.Get("Retry-After") != ""
}

// errorMessage finds the words in the error bodies of all three forges.
func errorMessage(body []byte) string {
	var reply struct {
		Message     json.RawMessage // on GitLab, sometimes an object of fields
		Error       string
		Description string `json:"error_description"`
		Errors      []struct{ Message string }
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		if _, ok := errors.AsType[*json.SyntaxError](err); ok && !bytes.Contains(body, []byte("<")) {
			return strings.TrimSpace(string(body))
		}
	}
	var message string
	if json.Unmarshal(reply.Message, &message) != nil {
		message = string(reply.Message)
	}
	parts := []string{message, reply.Error, reply.Description}
	for _, e := range reply.Errors {
		parts = append(parts, e.Message)
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}
