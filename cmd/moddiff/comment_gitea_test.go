package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
)

// await gives Gitea the moment that it takes to work through a push.
func await(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("Gitea has not noticed the push")
		}
	}
}

func TestCommentOnARealGitea(t *testing.T) {
	p := newPullRequest(t)
	gitea := forgetest.StartGitea(t)
	gitea.AddUser("acme")
	gitea.AddUser("robot")
	gitea.Call("acme", "POST /user/repos", map[string]any{"name": "app", "default_branch": "main"}, nil)
	push := func() { p.origin.Git("push", "-q", gitea.PushURL("acme", "acme/app"), "main", "topic") }
	push()
	await(t, func() bool {
		var repo struct{ Empty bool }
		gitea.Call("acme", "GET /repos/acme/app", nil, &repo)
		return !repo.Empty
	})
	gitea.Call("acme", "POST /repos/acme/app/pulls", map[string]any{"title": "Move a dependency", "base": "main", "head": "topic"}, nil)

	const thread = "/repos/acme/app/issues/1/comments"
	const copied = "<!-- moddiff -->\nThis only looks like it."
	var first struct{ ID int }
	gitea.Call("acme", "POST "+thread, map[string]any{"body": copied}, &first)
	for i := range 55 { // more than a page of its other lists
		gitea.Call("acme", "POST "+thread, map[string]any{"body": fmt.Sprint("Remark ", i)}, nil)
	}
	type comment struct {
		ID   int
		Body string
		User struct{ Login string }
	}
	var id int
	current := func() string {
		t.Helper()
		var all []comment
		gitea.Call("acme", "GET "+thread, nil, &all)
		own := slices.DeleteFunc(slices.Clone(all), func(c comment) bool { return c.User.Login != "robot" })
		if len(own) != 1 || id != 0 && own[0].ID != id || all[0].Body != copied {
			t.Fatalf("want only the comment %d, and the first left alone; got %v", id, all)
		}
		id = own[0].ID
		return own[0].Body
	}

	// This job is told only the pull request's number, and asks Gitea for the rest.
	token := gitea.Token("robot", "write:issue", "read:repository", "read:user")
	flags := []string{"--forge=gitea", "--api-url", gitea.API, "--project=acme/app", "--pr=1"}
	run := func(token string, code int) (stdout, stderr string) {
		t.Helper()
		clone := shallowCheckout(t, gitea.URL+"/acme/app.git", "topic")
		await(t, func() bool { return strings.HasPrefix(clone.Git("ls-remote", "origin", "refs/pull/1/head"), p.head) })
		return runComment(t, clone.Dir, slices.Concat(p.env, []string{"GITEA_TOKEN=" + token}), code, flags...)
	}
	run(token, 0)
	mentions(t, current(), ownTotals, ownRow)

	p.mergeMain()
	push()
	_, stderr := run(token, 0)
	mentions(t, stderr, "the comment is current: "+gitea.URL)

	p.commit("topic", appGoMod("v1.0.0", "v1.1.0"))
	push()
	stdout, stderr := run(gitea.Token("robot", "read:issue", "read:repository", "read:user"), 0)
	mentions(t, stdout, "**downgrade**")
	mentions(t, stderr, "403 Forbidden", "write:issue")
	run("wrong", 2)
	run(token, 0)
	mentions(t, current(), "0 added, 1 changed", "**downgrade**")

	p.commit("topic", appGoMod("v1.1.0", "v1.1.0"))
	push()
	// Without read:user the token may not ask for its name. A passing comment would leave a gap in the IDs.
	nameless := gitea.Token("robot", "write:issue", "read:repository")
	reactions := func() string {
		var all []struct{ Content string }
		gitea.Call("acme", fmt.Sprintf("GET /repos/acme/app/issues/comments/%d/reactions", first.ID), nil, &all)
		return fmt.Sprint(all)
	}
	run(nameless, 0)
	mentions(t, current(), "no change")
	var before, after comment
	gitea.Call("acme", "POST "+thread, map[string]any{"body": "Before"}, &before)
	same(t, "reactions left", "[]", reactions())
	gitea.Call("robot", fmt.Sprintf("POST /repos/acme/app/issues/comments/%d/reactions", first.ID), map[string]any{"content": "eyes"}, nil)
	_, stderr = run(nameless, 0)
	mentions(t, stderr, "the comment is current")
	same(t, "the user's own reactions", "[{eyes}]", reactions())
	gitea.Call("acme", "POST "+thread, map[string]any{"body": "After"}, &after)
	// Gitea's own notes of pushes take IDs too, whenever it gets to them, but they stay in the timeline.
	gone := after.ID - before.ID - 1
	for page := 1; gone > 0; page++ {
		var events []comment
		gitea.Call("acme", fmt.Sprint("GET /repos/acme/app/issues/1/timeline?limit=50&page=", page), nil, &events)
		if len(events) == 0 {
			t.Fatalf("a comment came and went between %d and %d", before.ID, after.ID)
		}
		gone -= len(slices.DeleteFunc(events, func(c comment) bool { return c.ID <= before.ID || c.ID >= after.ID }))
	}
}
