package forge

import (
	"context"
	"fmt"
	"net/http"
)

// gitHub is also Gitea's API, which has the same endpoints. They are written out
// because linking go-github v93 costs every run 0.2 ms of init and 0.6 MB of
// resident memory, or 1.6 MB beside text/template, which keeps the linker from
// dropping unused methods (linux/amd64).
type gitHub struct {
	hc         *http.Client
	root, repo string // URLs
	number     int
	pageSize   string // a query's parameter
}

func newGitHub(hc *http.Client, t Target) *gitHub {
	g := &gitHub{hc, t.API, t.API + "/repos/" + t.Project, t.Number, "per_page=100"}
	if t.Kind == Gitea {
		g.pageSize = "limit=50" // Gitea 1.25 pages its other lists, but gives all comments at once
	}
	return g
}

type gitHubUser struct{ Login, Type string }

type gitHubComment struct {
	ID   int64
	User gitHubUser
	Body string
	URL  string `json:"html_url"`
}

func (c gitHubComment) comment() comment {
	return comment{id: c.ID, author: c.User.Login, bot: c.User.Type == "Bot", body: c.Body, url: c.URL}
}

func (g *gitHub) user(ctx context.Context) (string, error) {
	u, _, err := call[gitHubUser](ctx, g.hc, http.MethodGet, g.root+"/user", "")
	return u.Login, err
}

func (g *gitHub) pull(ctx context.Context) (Pull, error) {
	p, _, err := call[pullJSON](ctx, g.hc, http.MethodGet, fmt.Sprintf("%s/pulls/%d", g.repo, g.number), "")
	return p.pull(), err
}

func (g *gitHub) list(ctx context.Context, page int) ([]comment, int, error) {
	listed, header, err := call[[]gitHubComment](ctx, g.hc, http.MethodGet, fmt.Sprintf("%s/issues/%d/comments?%s&page=%d", g.repo, g.number, g.pageSize, page), "")
	comments := make([]comment, len(listed))
	for i, c := range listed {
		comments[i] = c.comment()
	}
	return comments, nextPage(header), err
}

func (g *gitHub) create(ctx context.Context, body string) (comment, error) {
	c, _, err := call[gitHubComment](ctx, g.hc, http.MethodPost, fmt.Sprintf("%s/issues/%d/comments", g.repo, g.number), body)
	return c.comment(), err
}

func (g *gitHub) update(ctx context.Context, id int64, body string) error {
	_, _, err := call[struct{}](ctx, g.hc, http.MethodPatch, fmt.Sprintf("%s/issues/comments/%d", g.repo, id), body)
	return err
}

func (g *gitHub) remove(ctx context.Context, id int64) error {
	_, _, err := call[struct{}](ctx, g.hc, http.MethodDelete, fmt.Sprintf("%s/issues/comments/%d", g.repo, id), "")
	return err
}
