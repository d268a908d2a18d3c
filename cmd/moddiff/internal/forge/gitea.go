package forge

import (
	"context"
	"fmt"
	"net/http"
)

// gitea has GitHub's endpoints.
type gitea struct{ *gitHub }

func newGitea(hc *http.Client, t Target) gitea {
	g := newGitHub(hc, t)
	g.sizeParam, g.pageSize = "limit", 50
	return gitea{g}
}

// userOtherwise reacts to the comment and takes that back: without the scope
// read:user, only the reply to a write names the user.
func (g gitea) userOtherwise(ctx context.Context, c comment) (string, error) {
	url, eyes := fmt.Sprintf("%s/issues/comments/%d/reactions", g.repo, c.id), fields{"content": "eyes"}
	reaction, env, err := call[struct{ User gitHubUser }](ctx, g.hc, http.MethodPost, url, eyes)
	if err == nil && env.status == http.StatusCreated { // else the user had reacted so before
		_, _, _ = call[struct{}](ctx, g.hc, http.MethodDelete, url, eyes) // one that stays does no harm
	}
	return reaction.User.Login, err
}
