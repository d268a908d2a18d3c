package forge

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-github/v93/github"
)

// gitea has GitHub's endpoints.
type gitea struct{ *gitHub }

func (g gitea) list(ctx context.Context, number int) (page, error) {
	url := fmt.Sprintf("repos/%s/issues/%d/comments?limit=50&page=%d", g.Project, g.Number, number)
	listed, reply, err := call[[]*github.IssueComment](ctx, g.rest, http.MethodGet, url, nil)
	return newPage(listed, fromGitHub, 50, reply), err
}

// fallbackUser reacts to the comment and takes that back: without the scope
// read:user, only the reply to a write names the user.
func (g gitea) fallbackUser(ctx context.Context, c comment) (string, error) {
	url := fmt.Sprintf("repos/%s/issues/comments/%d/reactions", g.Project, c.id)
	eyes := fields{"content": "eyes"}
	reaction, reply, err := call[github.Reaction](ctx, g.rest, http.MethodPost, url, eyes)
	if err == nil && reply.StatusCode == http.StatusCreated { // else the user had reacted so before
		_, _, _ = call[struct{}](ctx, g.rest, http.MethodDelete, url, eyes) // one that stays does no harm
	}
	return reaction.User.GetLogin(), err
}
