package forge

import (
	"context"
	"fmt"
	"net/http"
)

// gitea has GitHub's endpoints.
type gitea struct{ *gitHub }

func newGitea(rest *http.Client, t Target) gitea {
	g := newGitHub(rest, t)
	g.pageSize, g.sizeParam = 50, "limit"
	return gitea{g}
}

// fallbackUser reacts to the comment and takes that back: without the scope
// read:user, only the reply to a write names the user.
func (g gitea) fallbackUser(ctx context.Context, c comment) (string, error) {
	url, eyes := fmt.Sprintf("%s/issues/comments/%d/reactions", g.repo, c.id), fields{"content": "eyes"}
	reaction, reply, err := call[struct{ User gitHubUser }](ctx, g.rest, http.MethodPost, url, eyes)
	if err == nil && reply.StatusCode == http.StatusCreated { // else the user had reacted so before
		_, _, _ = call[struct{}](ctx, g.rest, http.MethodDelete, url, eyes) // one that stays does no harm
	}
	return reaction.User.Login, err
}
