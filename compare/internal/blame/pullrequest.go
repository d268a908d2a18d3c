package blame

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/moddiff"
)

// The page of a pull request, below its repository's, on each kind of forge.
const (
	gitHubPage    = "/pull/"
	gitLabPage    = "/-/merge_requests/"
	giteaPage     = "/pulls/"
	bitbucketPage = "/pull-requests/"
)

func describe(c gitsrc.Commit) moddiff.Commit {
	number, _ := pullRequest(c.Message)
	return moddiff.Commit{ID: c.ID, Subject: subject(c.Message), PullRequest: number}
}

// subject is git's: the first paragraph, on one line.
func subject(message string) string {
	var lines []string
	for line := range strings.Lines(message) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" {
			lines = append(lines, line)
		} else if len(lines) > 0 {
			break
		}
	}
	return strings.Join(lines, " ")
}

// pullRequest reads the number that a forge put into a message when it merged
// or squashed, and returns the page that the wording suggests. A number that is
// merely mentioned, as in `Revert "Bump x (#7)"` or "Fixes #7", does not count.
func pullRequest(message string) (number int, page string) {
	s := subject(message)
	if rest, ok := strings.CutPrefix(s, "Merge pull request #"); ok {
		n, _, _ := strings.Cut(rest, " ")
		return positive(n), gitHubPage
	}
	if i := strings.LastIndex(s, "' (#"); i >= 0 && strings.HasPrefix(s, "Merge pull request '") {
		n, _, _ := strings.Cut(s[i+len("' (#"):], ")")
		return positive(n), giteaPage
	}
	if i := strings.LastIndex(s, "("); i >= 0 && strings.HasSuffix(s, ")") {
		forms := []struct{ prefix, page string }{
			{"#", gitHubPage},
			{"!", gitLabPage},
			{"pull request #", bitbucketPage},
		}
		for _, form := range forms {
			if n, ok := strings.CutPrefix(s[i+1:len(s)-1], form.prefix); ok {
				return positive(n), form.page
			}
		}
	}
	// Only now the body, which may quote the message of a commit from elsewhere.
	for _, line := range slices.Backward(strings.Split(message, "\n")) {
		if ref, ok := strings.CutPrefix(line, "See merge request "); ok {
			_, n, _ := strings.Cut(strings.TrimSpace(ref), "!")
			return positive(n), gitLabPage
		}
	}
	return 0, ""
}

func positive(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}

// PullRequestURL returns a function that gives the page of a pull request on the
// forge that a remote is on, or nil if the remote is not on one.
func (h *History) PullRequestURL(remote string) func(number int) string {
	site, host := webPage(remote)
	if site == "" {
		return nil
	}
	page := gitHubPage
	switch {
	case strings.Contains(host, "github"):
	case strings.Contains(host, "gitlab"):
		page = gitLabPage
	case strings.Contains(host, "gitea"), strings.Contains(host, "forgejo"), host == "codeberg.org":
		page = giteaPage
	case host == "bitbucket.org":
		page = bitbucketPage
	default: // a forge on a company's own host shows in its messages
		for _, step := range h.steps {
			if n, p := pullRequest(step.Message); n > 0 && p != gitHubPage {
				page = p
			}
		}
	}
	return func(number int) string { return site + page + strconv.Itoa(number) }
}

// webPage returns the page of a repository, and its host, from the URL of a remote.
func webPage(remote string) (page, host string) {
	if !strings.Contains(remote, "://") && gitsrc.IsURL(remote) {
		remote = "ssh://" + strings.Replace(remote, ":", "/", 1)
	}
	u, err := url.Parse(remote)
	if err != nil || u.Host == "" || u.Scheme == "file" {
		return "", ""
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		u.Scheme = "https"
		u.Host = u.Hostname()
	}
	rest := u.Host + "/" + strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")
	isUnsafe := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("\"#%()<>?[\\]`|", r) }
	if strings.ContainsFunc(rest, isUnsafe) {
		return "", "" // it would not stay one link in markdown
	}
	return u.Scheme + "://" + rest, strings.ToLower(u.Hostname())
}
