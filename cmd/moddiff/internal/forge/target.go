// Package forge finds the pull request that a CI job runs for, and keeps one
// comment on it current. It speaks to GitHub, GitLab, and Gitea or Forgejo.
package forge

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Kind is a family of forges with one API.
type Kind string

// The kinds of forge. Forgejo is a Gitea.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
)

// ParseKind reads the value of --forge.
func ParseKind(s string) (Kind, error) {
	switch k := Kind(strings.ToLower(s)); k {
	case GitHub, GitLab, Gitea:
		return k, nil
	case "forgejo":
		return Gitea, nil
	}
	return "", fmt.Errorf("unknown forge %q: use github, gitlab or gitea (which covers Forgejo)", s)
}

// String returns the name that people know the forge by.
func (k Kind) String() string {
	switch k {
	case GitHub:
		return "GitHub"
	case GitLab:
		return "GitLab"
	case Gitea:
		return "Gitea"
	}
	return string(k)
}

// Limit returns the most bytes that a comment may have. The forges count
// characters, of which a text never has more.
func (k Kind) Limit() int {
	if k == GitLab {
		return 1_000_000
	}
	// GitHub allows 65,536. Gitea sets no limit, but its older MySQL schemas
	// hold one byte less.
	return 65_535
}

// A Target names a pull request. Any field may be unknown until [Target.Check] passes.
type Target struct {
	Kind    Kind
	API     string // the API's root, without a final slash
	Project string // OWNER/NAME; on GitLab, a path of any depth or a number
	Number  int
}

// String returns the forge's own short form, such as "owner/name#7".
func (t Target) String() string {
	if t.Number == 0 {
		return t.Project
	}
	if t.Kind == GitLab {
		return fmt.Sprintf("%s!%d", t.Project, t.Number)
	}
	return fmt.Sprintf("%s#%d", t.Project, t.Number)
}

// Check reports what is missing or malformed, by the name of its flag.
func (t Target) Check() error {
	var missing []string
	if t.Kind == "" {
		missing = append(missing, "--forge")
	}
	if t.API == "" {
		missing = append(missing, "--api-url (such as https://api.github.com)")
	}
	if t.Project == "" {
		missing = append(missing, "--project")
	}
	if t.Number <= 0 {
		missing = append(missing, "--pr")
	}
	if len(missing) > 0 {
		return fmt.Errorf("cannot tell which pull request is meant\n"+
			"Run this in a CI job for a pull request or merge request, or give %s. "+
			"To only print a comment, run moddiff comment --dry-run BASE...HEAD",
			strings.Join(missing, ", "))
	}
	if _, err := parseAPI(t.API); err != nil {
		return err
	}
	return t.checkProject()
}

func (t Target) checkProject() error {
	parts := strings.Split(t.Project, "/")
	ok := len(parts) == 2 || t.Kind == GitLab
	for _, part := range parts {
		ok = ok && strings.Trim(part, ".") != "" && strings.Trim(part, nameBytes) == ""
	}
	if !ok {
		return fmt.Errorf("the project %q is not of the form OWNER/NAME", t.Project)
	}
	return nil
}

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+"

// parseAPI never repeats s in an error, since it may hold a password.
func parseAPI(s string) (*url.URL, error) {
	u, err := url.Parse(s)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("the API's URL must start with https:// or http://, as in https://host/api/v1")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("the API's URL must have no credentials and no query: put the token into MODDIFF_TOKEN")
	}
	return u, nil
}

// origin returns the scheme, host and port of u in one spelling.
func origin(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + port
}

// A Pull is what a forge says about a pull request's commits. Any field may be
// empty.
type Pull struct {
	Head      string // the pull request's last commit
	Branch    string // the branch that it is to be merged into
	Base      string // a commit of that branch, which may have moved on since
	Merge     string // a commit that the forge made to try the merge
	MergeBase string // where Head left the branch, if the forge is sure of it
	Fork      string // the project that Head comes from, unless that is the target's
}
