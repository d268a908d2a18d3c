package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/moddiff/moddiff/internal/web"
)

// An api is the part of a forge's API that a [Client] needs, for one pull request.
// No method repeats a request.
type api interface {
	user(ctx context.Context) (login string, err error)
	// fallbackUser is for a token that may write but gets 403 from user. It
	// notifies nobody. The comment is one that the token may have written.
	fallbackUser(ctx context.Context, c comment) (login string, err error)
	pull(ctx context.Context) (Pull, error)
	list(ctx context.Context, number int) (page, error) // oldest first
	create(ctx context.Context, body string) (comment, error)
	update(ctx context.Context, id int64, body string) error
	remove(ctx context.Context, id int64) error
}

type comment struct {
	id     int64
	author string
	body   string
	url    string // "" if the API does not say
}

// A Client talks to the forge about one pull request.
type Client struct {
	api    api
	rest   *github.Client
	target Target
	sleep  func(context.Context, time.Duration) error
}

// Connect returns a client that sends the job's token, if there is one, to the
// job's API and nowhere else. The transport must not repeat requests.
// The client calls onWait before it waits for more than a few seconds.
func (j *Job) Connect(transport http.RoundTripper, onWait func(time.Duration)) (*Client, error) {
	if err := j.Check(); err != nil {
		return nil, err
	}
	root, err := parseAPI(j.API)
	if err != nil {
		return nil, err
	}
	hc := (&guard{next: transport, kind: j.Kind, origin: origin(root), secret: j.token().secret}).client()
	rest, err := github.NewClient(
		github.WithHTTPClient(hc),
		github.WithURLs(&j.API, nil),
		github.WithUserAgent("moddiff"),
		github.WithDisableRateLimitCheck(),
	)
	if err != nil {
		return nil, err
	}
	c := &Client{rest: rest, target: j.Target}
	c.sleep = func(ctx context.Context, d time.Duration) error {
		if d > 5*time.Second {
			onWait(d)
		}
		return web.Sleep(ctx, d)
	}
	switch j.Kind {
	case GitHub:
		c.api = newGitHub(rest, j.Target)
	case GitLab:
		c.api = newGitLab(rest, j.Target)
	case Gitea:
		c.api = gitea{newGitHub(rest, j.Target)}
	}
	return c, nil
}

// Pull asks the forge for the pull request's commits.
func (c *Client) Pull(ctx context.Context) (Pull, error) {
	var p Pull
	err := web.Retry(ctx, c.sleep, func() (err error) {
		p, err = c.api.pull(ctx)
		return err
	})
	if err != nil {
		return Pull{}, c.explain(ctx, "cannot get the commits of", err)
	}
	return p, nil
}

// explain words an error for the user: what failed, the request, and a hint.
func (c *Client) explain(ctx context.Context, problem string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f, ok := errors.AsType[*failure](err)
	if !ok {
		return fmt.Errorf("%s %s\n  %w", problem, c.target, err)
	}
	var advice string
	switch {
	case f.limited && f.wait > time.Minute:
		advice = fmt.Sprintf("\nThe token has hit a rate limit. Run the job again in %s.", f.wait.Round(time.Second))
	case f.limited:
		advice = "\nThe token has hit a rate limit. Run the job again in a few minutes."
	case f.status == http.StatusUnauthorized:
		advice = "\nThe token is missing, wrong or expired. " + c.target.Kind.tokenAdvice()
	case f.status == http.StatusForbidden:
		advice = "\n" + c.target.Kind.tokenAdvice()
	case f.status == http.StatusNotFound:
		advice = "\nCheck --api-url, --project and --pr, and that the token may see the project."
	case f.retryable:
		advice = "\nRunning the job again is safe."
	}
	return fmt.Errorf("%s %s\n  %w%s", problem, c.target, f, advice)
}
