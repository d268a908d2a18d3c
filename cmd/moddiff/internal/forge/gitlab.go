package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/google/go-github/v93/github"
)

type gitLab struct {
	rest          *github.Client
	root, request string // URLs
}

func newGitLab(rest *github.Client, t Target) *gitLab {
	return &gitLab{rest, t.API, fmt.Sprintf("%s/projects/%s/merge_requests/%d", t.API, url.PathEscape(t.Project), t.Number)}
}

type gitLabUser struct{ Username string }

type gitLabNote struct {
	ID     int64
	Author gitLabUser
	Body   string
}

func (n gitLabNote) comment() comment {
	return comment{id: n.ID, author: n.Author.Username, body: n.Body}
}

func (g *gitLab) user(ctx context.Context) (string, error) {
	u, _, err := call[gitLabUser](ctx, g.rest, http.MethodGet, g.root+"/user", nil)
	return u.Username, err
}

func (g *gitLab) fallbackUser(context.Context, comment) (string, error) {
	return "", errors.New("the token may not ask for its user")
}

func (g *gitLab) pull(ctx context.Context) (Pull, error) {
	r, _, err := call[struct {
		SHA    string
		Branch string `json:"target_branch"`
		Refs   struct {
			Base  string `json:"base_sha"`
			Start string `json:"start_sha"`
			Head  string `json:"head_sha"`
		} `json:"diff_refs"`
	}](ctx, g.rest, http.MethodGet, g.request, nil)
	p := Pull{Head: r.SHA, Branch: r.Branch, Base: r.Refs.Start}
	if r.Refs.Head == r.SHA { // diff_refs follows a push with a delay
		p.MergeBase = r.Refs.Base
	}
	return p, err
}

// list asks for the oldest first, so that a new note does not shift the pages.
func (g *gitLab) list(ctx context.Context, number int) (page, error) {
	url := fmt.Sprintf("%s/notes?order_by=created_at&sort=asc&per_page=100&page=%d", g.request, number)
	notes, reply, err := call[[]gitLabNote](ctx, g.rest, http.MethodGet, url, nil)
	return newPage(notes, gitLabNote.comment, 100, reply), err
}

func (g *gitLab) create(ctx context.Context, body string) (comment, error) {
	n, _, err := call[gitLabNote](ctx, g.rest, http.MethodPost, g.request+"/notes", fields{"body": body})
	return n.comment(), err
}

func (g *gitLab) update(ctx context.Context, id int64, body string) error {
	_, _, err := call[struct{}](ctx, g.rest, http.MethodPut, fmt.Sprintf("%s/notes/%d", g.request, id), fields{"body": body})
	return err
}

func (g *gitLab) remove(ctx context.Context, id int64) error {
	_, _, err := call[struct{}](ctx, g.rest, http.MethodDelete, fmt.Sprintf("%s/notes/%d", g.request, id), nil)
	return err
}
