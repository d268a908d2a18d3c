package forge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	gitHubEnv = "GITHUB_ACTIONS=true GITHUB_API_URL=https://ghe.example/api/v3 GITHUB_REPOSITORY=acme/app GITHUB_SHA=m "
	gitLabEnv = "GITLAB_CI=true CI_API_V4_URL=https://gl.example/api/v4 CI_PROJECT_ID=99 CI_COMMIT_SHA=c "
	requested = "CI_MERGE_REQUEST_PROJECT_ID=42 CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_DIFF_BASE_SHA=d "
	pullEvent = `{"number": 7, "pull_request": {"number": 7, "url": "https://fork.example/", "base": {"ref": "main", "sha": "b"}, "head": {"sha": "h"}}}`
)

func detect(t *testing.T, env, event string, flags Target) (*Job, error) {
	vars := strings.Fields(env)
	if event != "" {
		name := filepath.Join(t.TempDir(), "event.json")
		if err := os.WriteFile(name, []byte(event), 0o666); err != nil {
			t.Fatal(err)
		}
		vars = append(vars, "GITHUB_EVENT_PATH="+name)
	}
	return Detect(vars, flags)
}

func TestDetect(t *testing.T) {
	gitHub := Target{GitHub, "https://ghe.example/api/v3", "acme/app", 7}
	gitLab := Target{GitLab, "https://gl.example/api/v4", "42", 7}
	gitea := Target{Gitea, "https://tea.example/api/v1", "acme/app", 7}
	event := Pull{Head: "h", Branch: "main", Base: "b"}
	for _, tt := range []struct {
		name, env, event string
		flags, want      Target
		pull             Pull
	}{
		{name: "pull_request", env: gitHubEnv + "GITHUB_REF=refs/pull/7/merge", event: pullEvent, want: gitHub, pull: Pull{Head: "h", Branch: "main", Base: "b", Merge: "m"}},
		{name: "pull_request_target", env: gitHubEnv + "GITHUB_REF=refs/heads/main", event: pullEvent, want: gitHub, pull: event},
		{name: "from a fork", env: gitHubEnv, want: gitHub, pull: Pull{Fork: "other/app"},
			event: `{"pull_request": {"number": 7, "base": {"repo": {"full_name": "acme/app"}}, "head": {"repo": {"full_name": "other/app"}}}}`},
		{name: "no event", env: gitHubEnv + "GITHUB_REF=refs/pull/7/merge GITHUB_BASE_REF=main", want: gitHub, pull: Pull{Branch: "main", Merge: "m"}},
		{name: "issue_comment", env: gitHubEnv, event: `{"issue": {"number": 7, "pull_request": {}}}`, want: gitHub},
		{name: "an issue", env: gitHubEnv, event: `{"issue": {"number": 7}}`, want: Target{GitHub, gitHub.API, "acme/app", 0}},
		{name: "another pull request", env: gitHubEnv, event: pullEvent, flags: Target{Number: 8}, want: Target{GitHub, gitHub.API, "acme/app", 8}},
		{name: "Gitea", env: gitHubEnv + "GITEA_ACTIONS=true GITHUB_API_URL= GITHUB_SERVER_URL=https://tea.example/", event: pullEvent, want: gitea, pull: event},
		{name: "Gitea by its API", env: gitHubEnv + "GITHUB_API_URL=https://tea.example/api/v1", event: pullEvent, want: gitea, pull: event},
		{name: "Forgejo", env: "FORGEJO_ACTIONS=true FORGEJO_API_URL=https://tea.example/api/v1 FORGEJO_REPOSITORY=acme/app FORGEJO_REF=refs/pull/7/head FORGEJO_SHA=h", want: gitea, pull: Pull{Head: "h"}},
		{name: "GitLab from a fork", env: gitLabEnv + requested + "CI_MERGE_REQUEST_SOURCE_PROJECT_PATH=other/app", want: gitLab,
			pull: Pull{Head: "c", Branch: "main", MergeBase: "d", Fork: "other/app"}},
		{name: "GitLab's merged results", env: gitLabEnv + requested + "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=h CI_MERGE_REQUEST_TARGET_BRANCH_SHA=b", want: gitLab,
			pull: Pull{Head: "h", Branch: "main", Base: "b", Merge: "c", MergeBase: "d"}},
		{name: "GitLab's merged results by the event's type", env: gitLabEnv + requested + "CI_MERGE_REQUEST_EVENT_TYPE=merged_result", want: gitLab,
			pull: Pull{Branch: "main", Merge: "c", MergeBase: "d"}},
		{name: "flags alone", flags: Target{Gitea, gitea.API + "/", "acme/app", 7}, want: gitea},
		{name: "flags without the forge", flags: Target{"", gitea.API, "acme/app", 7}, want: gitea},
		{name: "another forge", env: gitLabEnv + requested, flags: Target{Kind: GitHub}, want: Target{Kind: GitHub}},
		{name: "another forge of the same variables", env: gitHubEnv, event: pullEvent, flags: Target{Kind: Gitea}, want: Target{Gitea, gitHub.API, "acme/app", 7}, pull: event},
	} {
		t.Run(tt.name, func(t *testing.T) {
			job, err := detect(t, tt.env, tt.event, tt.flags)
			if err != nil {
				t.Fatal(err)
			}
			if job.Target != tt.want || job.Pull != tt.pull {
				t.Errorf("got %#v, %+v\nwant %#v, %+v", job.Target, job.Pull, tt.want, tt.pull)
			}
		})
	}
}

func TestBadJobs(t *testing.T) {
	const api = "https://ghe.example/api/v3"
	for _, tt := range []struct {
		env, event string
		flags      Target
		want       string
	}{
		{want: "--forge, --api-url (such as https://api.github.com), --project, --pr."},
		{env: gitLabEnv, want: "or give --pr."},
		{env: gitLabEnv + "CI_MERGE_REQUEST_IID=x", want: "CI_MERGE_REQUEST_IID"},
		{env: gitHubEnv, event: "{", want: "event.json"},
		{flags: Target{GitHub, "ghe.example", "a/b", 1}, want: "must start with https://"},
		{flags: Target{GitHub, "https://me:secret@ghe.example", "a/b", 1}, want: "no credentials"},
		{flags: Target{GitHub, api, "app", 1}, want: "OWNER/NAME"},
		{flags: Target{GitHub, api, "a/..", 1}, want: "OWNER/NAME"},
		{flags: Target{GitHub, api, "a/b?c", 1}, want: "OWNER/NAME"},
		{env: "GITLAB_TOKEN=secret", flags: Target{GitHub, api, "a/b", 1}, want: "GITLAB_TOKEN is set, but is meant for another forge"},
		{env: gitLabEnv + requested + "CI_JOB_TOKEN=secret", want: "project access token"},
		{env: gitLabEnv + requested + "CI_JOB_TOKEN=secret GITLAB_TOKEN=secret", want: "GITLAB_TOKEN holds a job token"},
		{env: gitLabEnv + requested + "GITLAB_TOKEN=“secret”", want: "set it to the token alone"},
	} {
		job, err := detect(t, tt.env, tt.event, tt.flags)
		if err == nil {
			err = job.Check()
		}
		if err == nil {
			err = job.CheckToken()
		}
		if err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s %#v: got %v, want %q", tt.env, tt.flags, err, tt.want)
		}
	}
}

func TestTokenOrder(t *testing.T) {
	const all = "GITHUB_TOKEN=hub GITLAB_TOKEN=lab GITEA_TOKEN=tea "
	for _, tt := range []struct {
		kind      Kind
		env, want string
	}{
		{GitHub, all + "MODDIFF_TOKEN=own", "own"},
		{GitHub, all + "MODDIFF_TOKEN=", "hub"},
		{GitLab, all, "lab"},
		{Gitea, all, "tea"},
		{Gitea, "GITEA_ACTIONS=true GITHUB_TOKEN=runner", "runner"},
		{Gitea, "GITHUB_ACTIONS=true GITHUB_TOKEN=hub", ""},
		{GitLab, "GITHUB_TOKEN=hub", ""},
	} {
		job, err := detect(t, tt.env, "", Target{Kind: tt.kind})
		if err != nil {
			t.Fatal(err)
		}
		if got := job.token().secret; got != tt.want {
			t.Errorf("%s with %s: got %q, want %q", tt.kind, tt.env, got, tt.want)
		}
	}
}
