package forge

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

type gitHub struct {
	Target
	rest      *http.Client
	repo      string // its URL
	pageSize  int
	sizeParam string
}

func newGitHub(rest *http.Client, t Target) *gitHub {
	return &gitHub{t, rest, t.API + "/repos/" + t.Project, 100, "per_page"}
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
	u, _, err := call[gitHubUser](ctx, g.rest, http.MethodGet, g.API+"/user", nil)
	return u.Login, err
}

// fallbackUser asks GraphQL, which does answer an app. On an Enterprise Server
// it is /api/graphql, beside /api/v3.
func (g *gitHub) fallbackUser(ctx context.Context, _ comment) (string, error) {
	url := strings.TrimSuffix(g.API, "/v3") + "/graphql"
	reply, _, err := call[struct{ Data struct{ Viewer gitHubUser } }](ctx, g.rest, http.MethodPost, url, fields{"query": "{viewer{login}}"})
	if err == nil && reply.Data.Viewer.Login == "" {
		err = fmt.Errorf("POST %s: the reply names no user", url)
	}
	return reply.Data.Viewer.Login, err
}

// pull decodes only the fields that Gitea's pull requests share with GitHub's.
func (g *gitHub) pull(ctx context.Context) (Pull, error) {
	p, _, err := call[pullJSON](ctx, g.rest, http.MethodGet, fmt.Sprintf("%s/pulls/%d", g.repo, g.Number), nil)
	return p.pull(), err
}

func (g *gitHub) list(ctx context.Context, number int) (page, error) {
	url := fmt.Sprintf("%s/issues/%d/comments?%s=%d&page=%d", g.repo, g.Number, g.sizeParam, g.pageSize, number)
	listed, reply, err := call[[]gitHubComment](ctx, g.rest, http.MethodGet, url, nil)
	return newPage(listed, gitHubComment.comment, g.pageSize, reply), err
}

func (g *gitHub) create(ctx context.Context, body string) (comment, error) {
	c, _, err := call[gitHubComment](ctx, g.rest, http.MethodPost, fmt.Sprintf("%s/issues/%d/comments", g.repo, g.Number), fields{"body": body})
	return c.comment(), err
}

func (g *gitHub) update(ctx context.Context, id int64, body string) error {
	_, _, err := call[struct{}](ctx, g.rest, http.MethodPatch, fmt.Sprintf("%s/issues/comments/%d", g.repo, id), fields{"body": body})
	return err
}

func (g *gitHub) remove(ctx context.Context, id int64) error {
	_, _, err := call[struct{}](ctx, g.rest, http.MethodDelete, fmt.Sprintf("%s/issues/comments/%d", g.repo, id), nil)
	return err
}
