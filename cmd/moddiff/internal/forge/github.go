package forge

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"
)

type gitHub struct {
	Target
	rest        *github.Client
	owner, repo string
}

func newGitHub(rest *github.Client, t Target) *gitHub {
	owner, repo, _ := strings.Cut(t.Project, "/")
	return &gitHub{t, rest, owner, repo}
}

func fromGitHub(c *github.IssueComment) comment {
	return comment{id: c.GetID(), author: c.GetUser().GetLogin(), body: c.GetBody(), url: c.GetHTMLURL()}
}

func (g *gitHub) user(ctx context.Context) (string, error) {
	u, _, err := g.rest.Users.Get(ctx, "")
	return u.GetLogin(), err
}

// fallbackUser asks GraphQL, which does answer an app. On an Enterprise Server
// it is /api/graphql, beside /api/v3.
func (g *gitHub) fallbackUser(ctx context.Context, _ comment) (string, error) {
	url := strings.TrimSuffix(g.API, "/v3") + "/graphql"
	type viewerReply struct{ Data struct{ Viewer github.User } }
	reply, _, err := call[viewerReply](ctx, g.rest, http.MethodPost, url, fields{"query": "{viewer{login}}"})
	if err != nil {
		return "", err
	}
	login := reply.Data.Viewer.GetLogin()
	if login == "" {
		return "", fmt.Errorf("POST %s: the reply names no user", url)
	}
	return login, nil
}

// pull decodes only the fields that Gitea's pull requests share with GitHub's.
func (g *gitHub) pull(ctx context.Context) (Pull, error) {
	p, _, err := call[pullJSON](ctx, g.rest, http.MethodGet, fmt.Sprintf("repos/%s/pulls/%d", g.Project, g.Number), nil)
	return p.pull(), err
}

func (g *gitHub) list(ctx context.Context, number int) (page, error) {
	opts := github.IssueListCommentsOptions{ListOptions: github.ListOptions{Page: number, PerPage: 100}}
	listed, reply, err := g.rest.Issues.ListComments(ctx, g.owner, g.repo, g.Number, &opts)
	return newPage(listed, fromGitHub, opts.PerPage, reply), err
}

func (g *gitHub) create(ctx context.Context, body string) (comment, error) {
	c, _, err := g.rest.Issues.CreateComment(ctx, g.owner, g.repo, g.Number, github.IssueCommentRequest{Body: body})
	return fromGitHub(c), err
}

func (g *gitHub) update(ctx context.Context, id int64, body string) error {
	_, _, err := g.rest.Issues.UpdateComment(ctx, g.owner, g.repo, id, github.IssueCommentRequest{Body: body})
	return err
}

func (g *gitHub) remove(ctx context.Context, id int64) error {
	_, err := g.rest.Issues.DeleteComment(ctx, g.owner, g.repo, id)
	return err
}
