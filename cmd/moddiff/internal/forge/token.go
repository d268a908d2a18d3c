package forge

import (
	"fmt"
	"slices"
	"strings"
)

// A token is a secret, with the variable that it came from.
type token struct{ variable, secret string }

// tokenVariables returns where a token for the job's forge may be, best first.
// A variable that is named for one forge is never sent to another, except that
// Gitea's runners hand out their own token as GITHUB_TOKEN.
func (j *Job) tokenVariables() []string {
	switch {
	case j.Kind == GitHub:
		return []string{"MODDIFF_TOKEN", "GITHUB_TOKEN"}
	case j.Kind == GitLab:
		return []string{"MODDIFF_TOKEN", "GITLAB_TOKEN"}
	case j.ci == Gitea:
		return []string{"MODDIFF_TOKEN", "GITEA_TOKEN", "FORGEJO_TOKEN", "GITHUB_TOKEN"}
	}
	return []string{"MODDIFF_TOKEN", "GITEA_TOKEN", "FORGEJO_TOKEN"}
}

func (j *Job) token() token {
	for _, name := range j.tokenVariables() {
		if secret := j.env.get(name); secret != "" {
			return token{name, secret}
		}
	}
	return token{}
}

// TokenWithheld reports whether there is no token for a reason that the project cannot
// fix: the forge gives no secrets to the job of a fork or of Dependabot.
func (j *Job) TokenWithheld() bool { return j.noSecrets && j.token().secret == "" }

// CheckToken reports, without a request, that there is no token that could post.
func (j *Job) CheckToken() error {
	t := j.token()
	switch {
	case t.secret == "":
		names := j.tokenVariables()
		problem := fmt.Sprintf("no token for %s in %s", j.Kind, strings.Join(names[:2], " or "))
		for _, other := range []string{"GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"} {
			if j.env.get(other) != "" && !slices.Contains(names, other) {
				problem += fmt.Sprintf("\n  %s is set, but is meant for another forge", other)
			}
		}
		return fmt.Errorf("%s\n%s To only print the comment, use --dry-run.", problem, j.Kind.tokenAdvice())
	case j.Kind == GitLab && (t.secret == j.env.get("CI_JOB_TOKEN") || strings.HasPrefix(t.secret, "glcbt-")):
		return fmt.Errorf("%s holds a job token\n%s", t.variable, j.Kind.tokenAdvice())
	case strings.ContainsFunc(t.secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fmt.Errorf("%s has a space or another character that no token has: set it to the token alone", t.variable)
	}
	return nil
}

// tokenAdvice says what sort of token can post.
func (k Kind) tokenAdvice() string {
	switch k {
	case GitHub:
		return `In a workflow, grant "pull-requests: write" and set GITHUB_TOKEN to ${{ github.token }}; ` +
			"on a pull request from a fork, that token can only read."
	case GitLab:
		return "GitLab's job token (CI_JOB_TOKEN) cannot post. Put a project access token " +
			"or a personal access token with the scope api and the role Reporter into GITLAB_TOKEN."
	}
	return "Set GITEA_TOKEN to the job's token, or to an access token with the scopes write:issue, read:repository and read:user."
}
