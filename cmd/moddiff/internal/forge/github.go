package forge

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// gitHub's few endpoints are written out because linking go-github v93 costs
// every run 0.2 ms of init and 0.6 MB of resident memory (linux/amd64).
type gitHub struct {
	hc         *http.Client
	root, repo string // URLs
	number     int
	sizeParam  string
	pageSize   int
}

func newGitHub(hc *http.Client, t Target) *gitHub {
	return &gitHub{hc, t.API, t.API + "/repos/" + t.Project, t.Number, "per_page", 100}
}

type gitHubUser struct{ Login string }

type gitHubComment struct {
	ID   int64
	User gitHubUser
	Body string
	URL  string `json:"html_url"`
}

func (c gitHubComment) comment() comment {
	return comment{id: c.ID, author: c.User.Login, body: c.Body, url: c.URL}
}

func (g *gitHub) user(ctx context.Context) (string, error) {
	u, _, err := call[gitHubUser](ctx, g.hc, http.MethodGet, g.root+"/user", nil)
	return u.Login, err
}

// userOtherwise asks GraphQL, which does answer an app. On an Enterprise Server
// it is /api/graphql, beside /api/v3.
func (g *gitHub) userOtherwise(ctx context.Context, _ comment) (string, error) {
	url := strings.TrimSuffix(g.root, "/v3") + "/graphql"
	reply, _, err := call[struct{ Data struct{ Viewer gitHubUser } }](ctx, g.hc, http.MethodPost, url, fields{"query": "{viewer{login}}"})
	if err == nil && reply.Data.Viewer.Login == "" {
		err = fmt.Errorf("POST %s: the reply names no user", url)
	}
	return reply.Data.Viewer.Login, err
}

func (g *gitHub) pull(ctx context.Context) (Pull, error) {
	p, _, err := call[pullJSON](ctx, g.hc, http.MethodGet, fmt.Sprintf("%s/pulls/%d", g.repo, g.number), nil)
	return p.pull(), err
}

func (g *gitHub) list(ctx context.Context, number int) (page, error) {
	url := fmt.Sprintf("%s/issues/%d/comments?%s=%d&page=%d", g.repo, g.number, g.sizeParam, g.pageSize, number)
	listed, env, err := call[[]gitHubComment](ctx, g.hc, http.MethodGet, url, nil)
	comments := make([]comment, len(listed))
	for i, c := range listed {
		comments[i] = c.comment()
	}
	return page{comments, g.pageSize, env.header}, err
}

func (g *gitHub) create(ctx context.Context, body string) (comment, error) {
	c, _, err := call[gitHubComment](ctx, g.hc, http.MethodPost, fmt.Sprintf("%s/issues/%d/comments", g.repo, g.number), fields{"body": body})
	return c.comment(), err
}

func (g *gitHub) update(ctx context.Context, id int64, body string) error {
	_, _, err := call[struct{}](ctx, g.hc, http.MethodPatch, fmt.Sprintf("%s/issues/comments/%d", g.repo, id), fields{"body": body})
	return err
}

func (g *gitHub) remove(ctx context.Context, id int64) error {
	_, _, err := call[struct{}](ctx, g.hc, http.MethodDelete, fmt.Sprintf("%s/issues/comments/%d", g.repo, id), nil)
	return err
}
