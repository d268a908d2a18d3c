package web

import (
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// The go command's bounds on a server's explanation.
const (
	maxReasonLines = 8
	maxReasonBytes = 648
)

// reason returns what a refusal says beyond its status, on one line. Like the go
// command, it takes only plain text, and of that the first paragraph.
func reason(resp *http.Response, body []byte) string {
	if kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); kind != "text/plain" {
		return ""
	}
	said := hidePath(resp.Request, strings.TrimSpace(string(body)))
	for _, secret := range secrets(resp.Request) {
		said = strings.ReplaceAll(said, secret, "***")
	}
	var words []string
	for i, line := range strings.SplitN(said, "\n", maxReasonLines+1) {
		if strings.TrimSpace(line) == "" {
			break
		} else if i == maxReasonLines {
			line = "…"
		}
		words = append(words, strings.Fields(line)...)
	}
	said = strings.Join(words, " ")
	if len(said) > maxReasonBytes {
		said = strings.ToValidUTF8(said[:maxReasonBytes], "") + "…"
	}
	if said == "404 page not found" || strings.Contains(strings.ToLower(StatusText(resp.StatusCode)), strings.ToLower(said)) {
		return ""
	}
	return text.Line(said)
}

// secrets returns what a server must not echo into a log, the longest first.
func secrets(req *http.Request) []string {
	user, password, _ := req.BasicAuth()
	found := []string{password}
	if password == "" {
		found[0] = user // then it is a token
	}
	for _, values := range req.URL.Query() {
		found = append(found, values...)
	}
	for name, values := range req.Header {
		if !harmless(name) {
			for _, value := range values {
				found = append(found, value[strings.LastIndexByte(value, ' ')+1:]) // after "Bearer"
				found = append(found, strings.Split(value, "; ")...)               // each cookie
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(found, func(s string) bool { return len(s) < 4 })
}

// harmless reports whether a request's header is known to hold no secret.
func harmless(name string) bool {
	switch name {
	case "Accept", "Accept-Encoding", "Content-Encoding", "Content-Type", "Git-Protocol", "User-Agent":
		return true
	}
	return false
}
