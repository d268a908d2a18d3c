package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// onEvent returns the variables of a job on an event that is not about one pull request.
func (p *pullRequest) onEvent(api, name, event string, more ...string) []string {
	dir := p.t.TempDir()
	gittest.WriteFiles(p.t, dir, map[string]string{"event.json": event})
	return p.gitHubJob(api, append([]string{
		"GITHUB_EVENT_NAME=" + name, "GITHUB_EVENT_PATH=" + filepath.Join(dir, "event.json"), "GITHUB_REF=refs/heads/main", "GITHUB_SHA=" + p.base,
	}, more...)...)
}

func TestCommentAfterAWorkflowRun(t *testing.T) {
	p := newPullRequest(t)
	server := forgetest.GitHub(t)
	server.SetPull("main", p.stale, p.head)
	run := func(repo, head, listed string, code int, args ...string) (stdout, stderr string) {
		t.Helper()
		event := fmt.Sprintf(`{"repository": {"id": 1, "full_name": "acme/app"}, "workflow_run": {"event": "pull_request",
			"head_sha": %q, "head_branch": "topic", "head_repository": {"full_name": %q}, "pull_requests": [%s]}}`, head, repo, listed)
		return runComment(t, p.checkout(p.base).Dir, p.onEvent(server.API, "workflow_run", event), code, args...)
	}
	listed := func(number, baseRepo int) string {
		return fmt.Sprintf(`{"number": %d, "head": {"ref": "topic", "sha": %q, "repo": {"id": 1}}, "base": {"ref": "main", "repo": {"id": %d}}}`, number, p.head, baseRepo)
	}

	// These have the same commit. Only the pull request 7 would take a comment.
	others := []forgetest.Open{{Number: 5, Repo: "other/second", Branch: "topic"}, {Number: 6, Repo: "other/app", Branch: "more"}}
	server.SetOpen(others...)
	_, stderr := run("other/app", p.head, "", 0)
	mentions(t, stderr, "no open pull request")
	run("acme/app", p.head, listed(3, 2), 0) // from the project into a fork
	same(t, "writes", nil, server.Writes())

	server.SetOpen(append(others, forgetest.Open{Number: 7, Repo: "other/app", Branch: "topic"})...)
	run("other/app", p.head, "", 0)
	body := onlyComment(t, server)
	if mentions(t, body, ownTotals, ownRow); strings.Contains(body, "theirs") {
		t.Errorf("the pull request is blamed for the base's change:\n%s", body)
	}
	_, stderr = run("acme/app", p.head, listed(3, 2)+","+listed(7, 1), 0)
	mentions(t, stderr, "the comment is current")
	stdout, _ := run("acme/app", p.head, listed(7, 1)+","+listed(8, 1), 0, "--dry-run")
	same(t, "two pull requests from one branch", body+body, stdout)

	old := p.head
	p.commit("topic", appGoMod("v1.0.0", "v1.0.0"))
	server.SetPull("main", p.stale, p.head)
	run("other/app", p.head, "", 1, "--strict")
	stdout, _ = run("other/app", old, "", 0)
	mentions(t, stdout, ownRow)
	mentions(t, onlyComment(t, server), "**downgrade**")

	server.Inject(forgetest.Fault{Method: "GET", Suffix: "/pulls", Times: 1, Status: 404})
	_, stderr = run("other/app", p.head, "", 2)
	mentions(t, stderr, "cannot find the pull request of topic in acme/app\n")
}

func TestCommentInAMergeQueue(t *testing.T) {
	p := newPullRequest(t)
	server := forgetest.GitHub(t)
	run := func(code int, args ...string) string {
		t.Helper()
		event := fmt.Sprintf(`{"merge_group": {"base_sha": %q, "base_ref": "refs/heads/main", "head_sha": %q}}`, p.base, p.merge)
		env := p.onEvent(server.API, "merge_group", event, "GITHUB_TOKEN=", "GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-7-"+p.base, "GITHUB_SHA="+p.merge)
		stdout, _ := runComment(t, p.checkout(p.merge).Dir, env, code, args...)
		return stdout
	}
	mentions(t, run(0, "--check"), ownTotals, ownRow)

	files := appGoMod("v1.0.0", "v1.0.0")
	files[".moddiff.yaml"] = "version: 1\nrules: {downgrade: off}\n" // the group cannot allow itself
	p.commit("topic", files)
	mentions(t, run(1, "--check", "--preset=patch"), "**downgrade**")
	same(t, "writes", nil, server.Writes())
}

func TestCommentOfAnOlderPush(t *testing.T) {
	p := newPullRequest(t)
	gitHub, gitLab := forgetest.GitHub(t), forgetest.GitLab(t)
	jobs := func() map[*forgetest.Server][]string {
		return map[*forgetest.Server][]string{gitHub: p.gitHubJob(gitHub.API), gitLab: p.gitLabJob(gitLab.API, "GITLAB_TOKEN="+forgetest.UserToken)}
	}
	p.commit("topic", appGoMod("v1.0.0", "v1.0.0"))
	older, olderDir := jobs(), p.checkout(p.merge).Dir
	p.commit("topic", appGoMod("v1.2.0", "v1.0.0"))
	for server, env := range jobs() {
		server.SetPull("main", p.stale, p.head)
		runComment(t, p.checkout(p.merge).Dir, env, 0)
		stdout, stderr := runComment(t, olderDir, older[server], 1, "--strict")
		mentions(t, stdout, "**downgrade**")
		mentions(t, stderr, "has moved")
		mentions(t, onlyComment(t, server), ownRow)
		same(t, "writes", []string{"POST"}, server.Writes())
	}
}

func TestCommentWithoutSecrets(t *testing.T) {
	p := newPullRequest(t)
	server, dir := forgetest.GitHub(t), p.checkout(p.merge).Dir
	own := fmt.Sprintf(`{"pull_request": {"number": 7, "base": {"ref": "main", "repo": {"full_name": "acme/app"}},
		"head": {"sha": %q, "repo": {"full_name": "acme/app"}}}}`, p.head)
	for name, tt := range map[string]struct {
		env    []string
		code   int
		logged bool
	}{
		"a fork":              {env: p.gitHubJob(server.API)},
		"Dependabot":          {env: p.onEvent(server.API, "pull_request", own, "GITHUB_ACTOR=dependabot[bot]")},
		"a fork on Gitea":     {env: p.gitHubJob(server.API, "GITEA_ACTIONS=true"), logged: true},
		"a fork on GitLab":    {env: p.gitLabJob(server.API, "CI_MERGE_REQUEST_SOURCE_PROJECT_ID=99")},
		"a misspelt secret":   {env: p.onEvent(server.API, "pull_request", own), code: 2},
		"pull_request_target": {env: p.gitHubJob(server.API, "GITHUB_EVENT_NAME=pull_request_target"), code: 2},
	} {
		summary := filepath.Join(t.TempDir(), "summary")
		stdout, stderr := runComment(t, dir, append(tt.env, "MODDIFF_TOKEN=", "GITHUB_TOKEN=", "GITHUB_STEP_SUMMARY="+summary), tt.code)
		mentions(t, stderr, "no token")
		data, _ := os.ReadFile(summary)
		if strings.Contains(string(data), ownRow) != (tt.code == 0) || strings.Contains(stdout, ownRow) != tt.logged {
			t.Errorf("%s: stdout:\n%s\nthe summary:\n%s", name, stdout, data)
		}
	}
	same(t, "writes", nil, server.Writes())
}

func TestCommentThatGiteaRefusesIsInTheLog(t *testing.T) {
	p := newPullRequest(t)
	server, summary := forgetest.GitHub(t), filepath.Join(t.TempDir(), "summary")
	server.Inject(forgetest.Fault{Method: "GET", Suffix: "/user", Times: 1, Status: 403})
	server.Inject(forgetest.Fault{Method: "GET", Suffix: "/7", Times: 1, Status: 200, Body: "{}"})
	server.Inject(forgetest.Fault{Method: "GET", Suffix: "/comments", Times: 1, Status: 200, Body: "[]"})
	server.Inject(forgetest.Fault{Method: "POST", Times: 1, Status: 403})
	stdout, stderr := runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API, "GITEA_ACTIONS=true", "GITHUB_STEP_SUMMARY="+summary), 0)
	data, _ := os.ReadFile(summary) // the next line fails without it
	mentions(t, string(data), ownRow)
	mentions(t, stdout, ownRow)
	mentions(t, stderr, "403 Forbidden")
}
