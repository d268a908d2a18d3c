package forge

import (
	"context"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"
)

// Linking go-github costs every run 0.2 ms and 0.6 MB (linux/amd64, by
// GODEBUG=inittrace=1 and the median peak of resident memory).
type gitHub struct {
	client      *github.Client
	owner, repo string
	number      int
}

func newGitHub(hc *http.Client, t Target) (*gitHub, error) {
	// The guard sees to rate limits, for all forges alike.
	client, err := github.NewClient(github.WithHTTPClient(hc), github.WithURLs(new(t.API+"/"), nil), github.WithDisableRateLimitCheck())
	owner, repo, _ := strings.Cut(t.Project, "/")
	return &gitHub{client, owner, repo, t.Number}, err
}

func (g *gitHub) user(ctx context.Context) (string, error) {
	u, _, err := g.client.Users.Get(ctx, "")
	return u.GetLogin(), err
}

func (g *gitHub) pull(ctx context.Context) (Pull, error) {
	p, _, err := g.client.PullRequests.Get(ctx, g.owner, g.repo, g.number)
	pull := Pull{Head: p.GetHead().GetSHA(), Branch: p.GetBase().GetRef(), Base: p.GetBase().GetSHA()}
	if source := p.GetHead().GetRepo().GetFullName(); source != p.GetBase().GetRepo().GetFullName() {
		pull.Fork = source
	}
	return pull, err
}

func (g *gitHub) list(ctx context.Context, page int) ([]comment, int, error) {
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{Page: page, PerPage: 100}}
	listed, resp, err := g.client.Issues.ListComments(ctx, g.owner, g.repo, g.number, options)
	if err != nil {
		return nil, 0, err
	}
	comments := make([]comment, len(listed))
	for i, c := range listed {
		comments[i] = gitHubComment(c)
	}
	return comments, resp.NextPage, nil
}

func (g *gitHub) create(ctx context.Context, body string) (comment, error) {
	c, _, err := g.client.Issues.CreateComment(ctx, g.owner, g.repo, g.number, github.IssueCommentRequest{Body: body})
	return gitHubComment(c), err
}

func (g *gitHub) update(ctx context.Context, id int64, body string) error {
	_, _, err := g.client.Issues.UpdateComment(ctx, g.owner, g.repo, id, github.IssueCommentRequest{Body: body})
	return err
}

func (g *gitHub) remove(ctx context.Context, id int64) error {
	_, err := g.client.Issues.DeleteComment(ctx, g.owner, g.repo, id)
	return err
}

func gitHubComment(c *github.IssueComment) comment {
	return comment{id: c.GetID(), author: c.GetUser().GetLogin(), bot: c.GetUser().GetType() == "Bot", body: c.GetBody(), url: c.GetHTMLURL()}
}
