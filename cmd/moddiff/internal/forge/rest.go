package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// fields are a request's JSON object.
type fields map[string]string

// An envelope is what a reply has beside its JSON.
type envelope struct {
	StatusCode int
	Header     http.Header
}

// call makes one request of a JSON API.
// go-github would cost each run more than a tenth of its time; docs/performance.md has the figures.
func call[Reply any](ctx context.Context, c *http.Client, method, url string, sent fields) (reply Reply, _ envelope, _ error) {
	var payload io.Reader
	if sent != nil {
		data, _ := json.Marshal(sent) // strings always encode
		payload = bytes.NewReader(data)
	}
	req, err := http.NewRequestWithContext(ctx, method, url, payload)
	if err != nil {
		return reply, envelope{}, err
	}
	if req.Header.Set("User-Agent", "moddiff"); sent != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := c.Do(req)
	if err != nil {
		return reply, envelope{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 300 {
		return reply, envelope{}, fmt.Errorf("%s %s: unexpected status %d", method, url, resp.StatusCode)
	}
	if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil && method != http.MethodDelete {
		return reply, envelope{}, fmt.Errorf("%s %s: unexpected reply: %w", method, url, err)
	}
	return reply, envelope{resp.StatusCode, resp.Header}, nil
}

// A page is a part of the list of comments.
type page struct {
	comments []comment
	asked    int // how many a full page has
	reply    envelope
}

func newPage[T any](listed []T, convert func(T) comment, asked int, reply envelope) page {
	p := page{asked: asked, reply: reply}
	for _, c := range listed {
		p.comments = append(p.comments, convert(c))
	}
	return p
}

// next returns the number of the page that the headers name, or 0 after the
// last. It takes only the number from a link: behind a proxy, a forge may not
// know its own address.
func (p page) next() (number int, told bool) {
	links, next := p.reply.Header.Values("Link"), p.reply.Header.Get("X-Next-Page")
	for link := range strings.SplitSeq(strings.Join(links, ","), ",") {
		target, params, _ := strings.Cut(link, ";")
		if u, err := url.Parse(strings.Trim(target, " <>")); err == nil && next == "" && strings.Contains(params, `rel="next"`) {
			next = u.Query().Get("page")
		}
	}
	number, _ = strconv.Atoi(next) // 0 on the last page
	return number, len(links)+len(p.reply.Header.Values("X-Next-Page")) > 0
}

// mayGoOn stands in for headers that a forge or a proxy leaves out. Seen counts
// the comments of this page and those before.
func (p page) mayGoOn(seen int) bool {
	if total, err := strconv.Atoi(p.reply.Header.Get("X-Total-Count")); err == nil {
		return seen < total
	}
	return len(p.comments) >= p.asked
}
