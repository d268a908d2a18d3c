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

// A Wish is how the comment should be.
type Wish struct {
	Marker string
	Body   string // it starts with Marker
	Create bool   // whether to post Body where there is no comment yet
	Author string // the token's login; "" to ask the forge
}

// An Outcome is what [Client.Keep] did.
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
)

// A RefusedError reports that the token may read the comments but not write one.
type RefusedError struct{ error }

// Keep makes the pull request have at most one comment with the marker and by
// the token's user, and makes that comment current.
func (c *Client) Keep(ctx context.Context, wish Wish) (Outcome, error) {
	k := &keeper{Client: c, wish: wish, author: wish.Author}
	err := c.retry(ctx, func() error { return k.identify(ctx) })
	if err == nil {
		// Every try looks first, so a write whose reply was lost is not repeated.
		err = c.retry(ctx, func() error { return k.reconcile(ctx) })
	}
	if err == nil {
		return k.outcome, nil
	}
	if k.writing && forbidden(err) {
		return Outcome{}, &RefusedError{c.explain(ctx, "the token may not comment on", err)}
	}
	return Outcome{}, c.explain(ctx, "cannot comment on", err)
}

func forbidden(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.status == http.StatusForbidden && !f.limited
}

type keeper struct {
	*Client
	wish    Wish
	author  string // "" while the forge has not told
	writing bool   // the last request was a write
	outcome Outcome
}

// identify asks whose token it is. The tokens of GitHub Actions and GitHub
// Apps may not ask that, nor may Gitea's without the scope read:user.
func (k *keeper) identify(ctx context.Context) (err error) {
	if k.author != "" {
		return nil
	}
	if k.author, err = k.api.user(ctx); forbidden(err) {
		return nil
	}
	return err
}

func (k *keeper) reconcile(ctx context.Context) error {
	k.writing = false
	marked, err := k.marked(ctx)
	if err != nil {
		return err
	}
	own, err := k.own(ctx, marked)
	if err != nil {
		return err
	}
	k.writing = true
	if len(own) == 0 {
		if !k.wish.Create {
			return nil
		}
		k.outcome.Action = Created
		posted, err := k.api.create(ctx, k.wish.Body)
		if err != nil {
			return err
		}
		// The reply has the token's name, if nothing else had.
		k.author, k.outcome.URL = cmp.Or(k.author, posted.author), posted.url
		if own = by(marked, k.author); len(own) == 0 {
			return nil
		}
		own, k.outcome.Action = append(own, posted), Absent
	}
	first := own[0]
	k.outcome.URL = first.url
	if !sameText(first.body, k.wish.Body) {
		k.outcome.Action = Updated
		if err := k.api.update(ctx, first.id, k.wish.Body); err != nil {
			return err
		}
	}
	k.outcome.Action = max(k.outcome.Action, Unchanged)
	for _, extra := range own[1:] { // as when two jobs both found none
		k.drop(ctx, extra)
	}
	return nil
}

// own returns those of the marked comments that the token's user wrote.
func (k *keeper) own(ctx context.Context, marked []comment) ([]comment, error) {
	if k.author != "" {
		return by(marked, k.author), nil
	}
	if i := slices.IndexFunc(marked, k.byJobBot); i >= 0 {
		return by(marked, marked[i].author), nil
	}
	// On GitHub, only a bot's token may not ask for its user.
	marked = slices.DeleteFunc(slices.Clone(marked), func(c comment) bool {
		return k.target.Kind == GitHub && !strings.HasSuffix(c.author, "[bot]")
	})
	if len(marked) == 0 {
		return nil, nil
	}
	// Elsewhere asking takes a write, which is not worth it if no answer would change the text.
	if k.target.Kind != GitHub && !slices.ContainsFunc(marked, func(c comment) bool { return !sameText(c.body, k.wish.Body) }) {
		return marked[:1], nil
	}
	var err error
	if k.author, err = k.api.userOtherwise(ctx, marked[0]); err != nil {
		if f, ok := errors.AsType[*failure](err); ok && (f.passing || f.limited) {
			return nil, err
		}
		k.warn("cannot tell whether the token is that of %s, whose comment has the marker; name the token's user with --author (%v)",
			text.Line(marked[0].author), cause(err))
	}
	return by(marked, k.author), nil
}

// byJobBot reports whether c is by the user that the forge's own CI comments as.
func (k *keeper) byJobBot(c comment) bool {
	return k.target.Kind == GitHub && c.author == "github-actions[bot]" ||
		k.target.Kind == Gitea && (c.author == "gitea-actions" || c.author == "forgejo-actions")
}

func (k *keeper) drop(ctx context.Context, c comment) {
	if err := k.api.remove(ctx, c.id); err != nil {
		k.warn("cannot delete a spare comment: %v", cause(err))
	}
}

// cause takes off what net/http wraps around a failure, which names the request again.
func cause(err error) error {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	return err
}

func (k *keeper) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(k.outcome.Warnings, warning) {
		k.outcome.Warnings = append(k.outcome.Warnings, warning)
	}
}

const maxPages = 1000

// marked returns the comments that start with the marker. One that only quotes it does not.
func (k *keeper) marked(ctx context.Context) ([]comment, error) {
	var found []comment
	seen := map[int64]bool{} // a comment comes twice if the pages shift while they are read
	for number := 1; number != 0; {
		p, err := k.api.list(ctx, number)
		if err != nil {
			return nil, err
		}
		before := len(seen)
		for _, c := range p.comments {
			if !seen[c.id] && strings.HasPrefix(c.body, k.wish.Marker) {
				found = append(found, c)
			}
			seen[c.id] = true
		}
		next, told := p.next()
		// Gitea 1.25 answers with all comments, whichever page is asked for.
		if !told && len(seen) > before && p.mayGoOn(len(seen)) {
			next = number + 1
		}
		if next != 0 && (next <= number || next > maxPages) {
			return nil, fmt.Errorf("the list of comments does not end: page %d leads to page %d, and the limit is %d pages", number, next, maxPages)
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
