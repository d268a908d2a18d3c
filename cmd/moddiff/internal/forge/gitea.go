package forge

import (
	"context"
	"fmt"
	"net/http"
)

type gitea struct {
	hc         *http.Client
	root, repo string // URLs
	number     int
}

func newGitea(hc *http.Client, t Target) *gitea {
	return &gitea{hc, t.API, t.API + "/repos/" + t.Project, t.Number}
}

type giteaUser struct{ Login string }

type giteaComment struct {
	ID   int64
	User giteaUser
	Body string
	URL  string `json:"html_url"`
}

func (c giteaComment) comment() comment {
	return comment{id: c.ID, author: c.User.Login, body: c.Body, url: c.URL}
}

func (g *gitea) user(ctx context.Context) (string, error) {
	u, _, err := call[giteaUser](ctx, g.hc, http.MethodGet, g.root+"/user", "")
	return u.Login, err
}

func (g *gitea) pull(ctx context.Context) (Pull, error) {
	p, _, err := call[pullJSON](ctx, g.hc, http.MethodGet, fmt.Sprintf("%s/pulls/%d", g.repo, g.number), "")
	return p.pull(), err
}

// list gets every comment at once from Gitea 1.25, which pages its other lists.
func (g *gitea) list(ctx context.Context, page int) ([]comment, int, error) {
	listed, header, err := call[[]giteaComment](ctx, g.hc, http.MethodGet, fmt.Sprintf("%s/issues/%d/comments?page=%d&limit=50", g.repo, g.number, page), "")
	comments := make([]comment, len(listed))
	for i, c := range listed {
		comments[i] = c.comment()
	}
	return comments, nextPage(header), err
}

func (g *gitea) create(ctx context.Context, body string) (comment, error) {
	c, _, err := call[giteaComment](ctx, g.hc, http.MethodPost, fmt.Sprintf("%s/issues/%d/comments", g.repo, g.number), body)
	return c.comment(), err
}

func (g *gitea) update(ctx context.Context, id int64, body string) error {
	_, _, err := call[struct{}](ctx, g.hc, http.MethodPatch, fmt.Sprintf("%s/issues/comments/%d", g.repo, id), body)
	return err
}

func (g *gitea) remove(ctx context.Context, id int64) error {
	_, _, err := call[struct{}](ctx, g.hc, http.MethodDelete, fmt.Sprintf("%s/issues/comments/%d", g.repo, id), "")
	return err
}
