package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
)

// Marker returns the hidden first line by which the comment of a key is found.
func Marker(key string) string {
	if key == "" {
		return "<!-- moddiff -->"
	}
	var b strings.Builder
	for i := range len(key) {
		// Whatever could end an HTML comment is escaped, and so is the escape.
		if c := key[i]; (strings.IndexByte(nameBytes, c) >= 0 || c == '/') && !strings.HasSuffix(key[:i+1], "--") {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return "<!-- moddiff:" + b.String() + " -->"
}

// A Comment is the comment that the pull request should have.
type Comment struct {
	Marker string
	Body   string // it starts with Marker
	Create bool   // whether to post Body where there is no comment yet
	Head   string // the commit that Body is about, if known
	Author string // the token's login; "" to ask the forge
}

// An Outcome is what [Client.Upsert] did.
type Outcome struct {
	Action   Action
	URL      string // of the comment, if known
	Warnings []string
}

// An Action is a change to the pull request, or the lack of one.
type Action int

// The actions.
const (
	Absent Action = iota // there is no comment, and none is wanted
	Unchanged
	Created
	Updated
	Outdated // the pull request has another head by now, so nothing was written
)

// A RefusedError reports that the token may read the comments but not write one.
type RefusedError struct{ error }

// Upsert makes the pull request have at most one comment with the marker and by
// the token's user, and makes that comment current.
//
// If the token may not ask for its user, the comment is recognised by the name of the forge's
// own CI bot, or the name is learned another way: from GraphQL for a GitHub App, and on Gitea from
// the reply to a reaction, which is taken back and notifies nobody. Failing that, Upsert warns and
// posts; if the reply shows that an older comment is its own, it updates that and deletes the new one.
func (c *Client) Upsert(ctx context.Context, want Comment) (Outcome, error) {
	u := &upsert{Client: c, want: want, author: want.Author}
	err := u.run(ctx)
	if err == nil {
		return u.outcome, nil
	}
	if u.writing && forbidden(err) {
		return Outcome{}, &RefusedError{c.explain(ctx, "the token may not comment on", err)}
	}
	return Outcome{}, c.explain(ctx, "cannot comment on", err)
}

func (u *upsert) run(ctx context.Context) error {
	if err := web.Retry(ctx, u.sleep, func() error { return u.identify(ctx) }); err != nil {
		return err
	}
	// Every try looks first, so a write whose reply was lost is not repeated.
	return web.Retry(ctx, u.sleep, func() error { return u.reconcile(ctx) })
}

func forbidden(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.status == http.StatusForbidden && !f.limited
}

type upsert struct {
	*Client
	want    Comment
	author  string // "" while the forge has not told
	writing bool   // the last request was a write
	outcome Outcome
}

// identify asks whose token it is. The tokens of GitHub Actions and GitHub
// Apps may not ask that, nor may Gitea's without the scope read:user.
func (u *upsert) identify(ctx context.Context) (err error) {
	if u.author != "" {
		return nil
	}
	if u.author, err = u.api.user(ctx); forbidden(err) {
		return nil
	}
	return err
}

func (u *upsert) reconcile(ctx context.Context) error {
	u.writing = false
	if moved, err := u.headMoved(ctx); err != nil {
		return err
	} else if moved {
		u.outcome.Action = Outdated
		return nil
	}
	marked, err := u.marked(ctx)
	if err != nil {
		return err
	}
	own, err := u.own(ctx, marked)
	if err != nil {
		return err
	}
	u.writing = true
	if len(own) == 0 {
		if !u.want.Create {
			return nil
		}
		u.outcome.Action = Created
		posted, err := u.api.create(ctx, u.want.Body)
		if err != nil {
			return err
		}
		// The reply has the token's name, if nothing else had.
		u.author = cmp.Or(u.author, posted.author)
		u.outcome.URL = posted.url
		own = by(marked, u.author)
		if len(own) == 0 {
			return nil
		}
		own = append(own, posted)
		u.outcome.Action = Absent
	}
	first := own[0]
	u.outcome.URL = first.url
	if !sameText(first.body, u.want.Body) {
		u.outcome.Action = Updated
		if err := u.api.update(ctx, first.id, u.want.Body); err != nil {
			return err
		}
	}
	u.outcome.Action = max(u.outcome.Action, Unchanged)
	for _, extra := range own[1:] { // as when two jobs both found none
		u.drop(ctx, extra)
	}
	return nil
}

// headMoved tells the job of an older push, which may be run again at any time, from that of the last.
func (u *upsert) headMoved(ctx context.Context) (bool, error) {
	if u.want.Head == "" || u.want.Head == "HEAD" {
		return false, nil
	}
	pull, err := u.api.pull(ctx)
	// A token may be allowed to comment, and not to read the pull request.
	if f, ok := errors.AsType[*failure](err); forbidden(err) || ok && f.status == http.StatusNotFound {
		u.warn("cannot tell whether the pull request has a newer push: %v", f)
		return false, nil
	}
	return pull.Head != "" && !strings.EqualFold(pull.Head, u.want.Head), err
}

// own returns those of the marked comments that the token's user wrote.
func (u *upsert) own(ctx context.Context, marked []comment) ([]comment, error) {
	if u.author != "" {
		return by(marked, u.author), nil
	}
	if i := slices.IndexFunc(marked, u.byJobBot); i >= 0 {
		return by(marked, marked[i].author), nil
	}
	// On GitHub, only a bot's token may not ask for its user.
	marked = slices.DeleteFunc(slices.Clone(marked), func(c comment) bool {
		return u.target.Kind == GitHub && !strings.HasSuffix(c.author, "[bot]")
	})
	if len(marked) == 0 {
		return nil, nil
	}
	// Elsewhere asking takes a write, which is not worth it if no answer would change the text.
	if u.target.Kind != GitHub && !slices.ContainsFunc(marked, func(c comment) bool { return !sameText(c.body, u.want.Body) }) {
		return marked[:1], nil
	}
	var err error
	if u.author, err = u.api.fallbackUser(ctx, marked[0]); err != nil {
		if f, ok := errors.AsType[*failure](err); ok && f.retryable {
			return nil, err
		}
		u.warn("cannot tell whether the token is that of %s, whose comment has the marker; "+
			"name the token's user with --author (%v)",
			text.Line(marked[0].author), cause(err))
	}
	return by(marked, u.author), nil
}

// byJobBot reports whether c is by the user that the forge's own CI comments as.
func (u *upsert) byJobBot(c comment) bool {
	return u.target.Kind == GitHub && c.author == "github-actions[bot]" ||
		u.target.Kind == Gitea && (c.author == "gitea-actions" || c.author == "forgejo-actions")
}

func (u *upsert) drop(ctx context.Context, c comment) {
	if err := u.api.remove(ctx, c.id); err != nil {
		u.warn("cannot delete a spare comment: %v", cause(err))
	}
}

// cause takes off what net/http wraps around a failure, which names the request again.
func cause(err error) error {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	return err
}

func (u *upsert) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(u.outcome.Warnings, warning) {
		u.outcome.Warnings = append(u.outcome.Warnings, warning)
	}
}

const maxPages = 1000

func checkNextPage(number, next int) error {
	if next != 0 && (next <= number || next > maxPages) {
		return fmt.Errorf("the list does not end: page %d leads to page %d, and the limit is %d pages", number, next, maxPages)
	}
	return nil
}

// marked returns the comments that start with the marker. One that only quotes it does not.
func (u *upsert) marked(ctx context.Context) ([]comment, error) {
	var found []comment
	seen := map[int64]bool{} // a comment comes twice if the pages shift while they are read
	for number := 1; number != 0; {
		p, err := u.api.list(ctx, number)
		if err != nil {
			return nil, err
		}
		before := len(seen)
		for _, c := range p.comments {
			if !seen[c.id] && strings.HasPrefix(c.body, u.want.Marker) {
				found = append(found, c)
			}
			seen[c.id] = true
		}
		next, told := p.next()
		// Gitea 1.25 answers with all comments, whichever page is asked for.
		if !told && len(seen) > before && p.mayGoOn(len(seen)) {
			next = number + 1
		}
		if err := checkNextPage(number, next); err != nil {
			return nil, err
		}
		number = next
	}
	return found, nil
}

func by(comments []comment, author string) []comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c comment) bool {
		return author == "" || !strings.EqualFold(c.author, author)
	})
}

// sameText overlooks what forges and their editors do to a text that they store.
func sameText(a, b string) bool {
	plain := func(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, "\r\n", "\n")) }
	return plain(a) == plain(b)
}
