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

// call makes one request of a JSON API. A text that is not empty is sent as
// the field "body", which is all that the forges need for a comment.
func call[Reply any](ctx context.Context, hc *http.Client, method, url, text string) (reply Reply, header http.Header, err error) {
	var payload io.Reader
	if text != "" {
		data, err := json.Marshal(map[string]string{"body": text})
		if err != nil {
			return reply, nil, err
		}
		payload = bytes.NewReader(data)
	}
	req, err := http.NewRequestWithContext(ctx, method, url, payload)
	if err != nil {
		return reply, nil, err
	}
	if payload != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := hc.Do(req)
	if err != nil {
		return reply, nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 300 {
		return reply, nil, fmt.Errorf("%s %s: unexpected status %d", method, url, resp.StatusCode)
	}
	if method != http.MethodDelete {
		if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil {
			return reply, nil, fmt.Errorf("%s %s: unexpected reply: %w", method, url, err)
		}
	}
	return reply, resp.Header, nil
}

// nextPage returns the number of the page after a reply's, or 0. It takes only
// the number from a link: behind a proxy, a forge may not know its own address.
func nextPage(h http.Header) int {
	page := h.Get("X-Next-Page")
	for link := range strings.SplitSeq(strings.Join(h.Values("Link"), ","), ",") {
		target, params, _ := strings.Cut(link, ";")
		if u, err := url.Parse(strings.Trim(target, " <>")); err == nil && page == "" && strings.Contains(params, `rel="next"`) {
			page = u.Query().Get("page")
		}
	}
	n, _ := strconv.Atoi(page) // 0 on the last page
	return n
}
