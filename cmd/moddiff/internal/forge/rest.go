package forge

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/google/go-github/v93/github"
)

// fields are a request's JSON object.
type fields map[string]string

// call makes a request for which go-github has no method: its client speaks to any JSON API.
func call[Reply any](
	ctx context.Context, c *github.Client, method, url string, sent any,
) (Reply, *github.Response, error) {
	var reply Reply
	req, err := c.NewRequest(ctx, method, url, sent)
	if err != nil {
		return reply, nil, err
	}
	resp, err := c.Do(req, &reply)
	return reply, resp, err
}

// A page is a part of the list of comments.
type page struct {
	comments []comment
	asked    int // how many a full page has
	reply    *github.Response
}

func newPage[T any](listed []T, convert func(T) comment, asked int, reply *github.Response) page {
	p := page{asked: asked, reply: reply}
	for _, c := range listed {
		p.comments = append(p.comments, convert(c))
	}
	return p
}

// next returns the number of the page that the headers name, or 0 after the last.
// told is false if the reply has no such headers.
func (p page) next() (number int, told bool) {
	header := p.reply.Header
	links := header.Values("Link")
	next := cmp.Or(header.Get("X-Next-Page"), nextInLinks(links))
	number, _ = strconv.Atoi(next) // 0 on the last page
	return number, len(links) > 0 || len(header.Values("X-Next-Page")) > 0
}

// nextInLinks returns the page that Link headers call the next, or "". It takes
// only the number, since behind a proxy a forge may not know its own address.
func nextInLinks(headers []string) string {
	for link := range strings.SplitSeq(strings.Join(headers, ","), ",") {
		target, params, _ := strings.Cut(link, ";")
		if !strings.Contains(params, `rel="next"`) {
			continue
		}
		u, err := url.Parse(strings.Trim(target, " <>"))
		if err != nil {
			continue
		}
		if number := u.Query().Get("page"); number != "" {
			return number
		}
	}
	return ""
}

// mayGoOn reports whether there may be another page, where a forge or a proxy leaves out
// the headers that [page.next] reads. seen counts the comments of this page and those before.
func (p page) mayGoOn(seen int) bool {
	if total, err := strconv.Atoi(p.reply.Header.Get("X-Total-Count")); err == nil {
		return seen < total
	}
	return len(p.comments) >= p.asked
}
