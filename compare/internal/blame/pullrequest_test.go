package blame

import (
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
)

func TestPullRequest(t *testing.T) {
	for message, want := range map[string]int{
		"Merge pull request #12 from a/b\n\nBump x (#3)":                       12,
		"Bump x from 1 to 2 (#34)\n\n* see (#5)":                               34,
		"Bump x (#3) (#35)\r\n":                                                35,
		"Merge branch 'x' into 'main'\n\nBump\n\nSee merge request g/s/p!56\n": 56,
		"Pick x (#13)\n\nSee merge request up/b!999":                           13,
		"Bump x (!57)": 57,
		"Merge pull request 'Bump (#1)' (#78) from x into main": 78,
		"Merged in x (pull request #9)":                         9,
		`Revert "Bump x (#7)"`:                                  0,
		"Fix #7":                                                0,
		"Bump x\n\nFollows (#7)":                                0,
		"Bump x (#-1)":                                          0,
		"Bump x (#99999999999999999999)":                        0,
		"":                                                      0,
	} {
		if got, _ := pullRequest(message); got != want {
			t.Errorf("%q: got %d, want %d", message, got, want)
		}
	}
}

func TestPullRequestURL(t *testing.T) {
	h := &History{steps: []gitsrc.Commit{{Message: "Merge\n\nSee merge request a/b!1"}}}
	for remote, want := range map[string]string{
		"git@github.com:a/b.git":                 "https://github.com/a/b/pull/7",
		"https://user:secret@github.com/a/b/":    "https://github.com/a/b/pull/7",
		"ssh://git@gitlab.example:2222/a/b/c":    "https://gitlab.example/a/b/c/-/merge_requests/7",
		"https://codeberg.org/a/b.git":           "https://codeberg.org/a/b/pulls/7",
		"http://code.example:8080/a/b":           "http://code.example:8080/a/b/-/merge_requests/7",
		"https://github.com/a/b)[x](http://evil": "",
		"file:///srv/a":                          "",
		"../a":                                   "",
		"":                                       "",
	} {
		got := ""
		if link := h.PullRequestURL(remote); link != nil {
			got = link(7)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", remote, got, want)
		}
	}
}
