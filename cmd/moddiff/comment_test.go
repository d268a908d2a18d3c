package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A pullRequest is a forge's repository with the branches main and topic.
// Topic moves example.com/mine, and other people's commits on main move example.com/theirs.
type pullRequest struct {
	t                 *testing.T
	origin            *gittest.Repo
	env               []string
	stale, head, base string // stale is main when topic left it
	merge             string
}

func appGoMod(mine, theirs string) map[string]string {
	return map[string]string{"go.mod": "module example.com/app\n\ngo 1.22\n\nrequire example.com/mine " + mine +
		"\n\n// These lines let git merge.\n\nrequire example.com/theirs " + theirs + "\n"}
}

const (
	ownTotals = "**Dependencies:** 1 added, 1 changed, 0 removed"
	ownRow    = "| `example.com/mine` | [v1.1.0 → v1.2.0]("
)

func newPullRequest(t *testing.T) *pullRequest {
	t.Parallel()
	modules := proxytest.Modules(map[string]string{
		"example.com/mine@v1.0.0": "", "example.com/mine@v1.1.0": "", "example.com/deep@v0.3.0": "",
		"example.com/mine@v1.2.0":   "module example.com/mine\nrequire example.com/deep v0.3.0\n",
		"example.com/theirs@v1.0.0": "", "example.com/theirs@v1.1.0": "", "example.com/theirs@v1.2.0": "",
	})
	proxy := proxytest.New(t, modules)
	p := &pullRequest{t: t, origin: gittest.Init(t), env: append(isolatedEnv(t.TempDir(), proxy.URL), "GOSUMDB=off", "PATH="+os.Getenv("PATH"))}
	p.origin.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	p.origin.Git("config", "uploadpack.allowFilter", "true")
	start := appGoMod("v1.1.0", "v1.0.0")
	start["go.sum"] = proxytest.GoModSums(t, modules)
	p.stale = p.origin.Commit("Start", start)
	p.origin.Git("branch", "topic")
	p.commit("topic", appGoMod("v1.2.0", "v1.0.0"))
	p.commit("topic", map[string]string{"README": "more"})
	p.commit("main", appGoMod("v1.1.0", "v1.1.0"))
	return p
}

// commit adds to a branch, and updates the refs that a forge keeps.
func (p *pullRequest) commit(branch string, files map[string]string) {
	git := p.origin.Git
	git("checkout", "-q", branch)
	p.origin.Commit("Change "+branch, files)
	git("checkout", "-q", "--detach", "main")
	git("merge", "-q", "--no-ff", "-m", "Try the merge", "topic")
	p.base, p.head, p.merge = git("rev-parse", "main"), git("rev-parse", "topic"), git("rev-parse", "HEAD")
	git("update-ref", "refs/pull/7/head", p.head)
	git("update-ref", "refs/pull/7/merge", p.merge)
	git("checkout", "-q", "main")
}

// mergeMain is the author catching up with main, which then moves again.
func (p *pullRequest) mergeMain() {
	p.commit("main", map[string]string{"NEWS": "some"})
	p.origin.Git("checkout", "-q", "topic")
	p.origin.Git("merge", "-q", "-m", "Catch up", "main")
	p.commit("main", appGoMod("v1.1.0", "v1.2.0"))
}

// shallowCheckout fetches one commit, as CI does.
func shallowCheckout(t *testing.T, url, ref string) *gittest.Repo {
	r := gittest.Init(t)
	r.Git("remote", "add", "origin", url)
	r.Git("fetch", "-q", "--no-tags", "--depth=1", "origin", ref)
	r.Git("checkout", "-q", "--detach", "FETCH_HEAD")
	return r
}

func (p *pullRequest) checkout(ref string) *gittest.Repo {
	return shallowCheckout(p.t, fileURL(p.origin.Dir), ref)
}

// gitHubJob returns the variables of a job on the event pull_request, whose base.sha is stale.
func (p *pullRequest) gitHubJob(api string, more ...string) []string {
	dir := p.t.TempDir()
	gittest.WriteFiles(p.t, dir, map[string]string{"event.json": fmt.Sprintf(`{"number": 7, "pull_request": {"number": 7,
		"base": {"ref": "main", "sha": %q, "repo": {"full_name": "acme/app"}},
		"head": {"ref": "topic", "sha": %q, "repo": {"full_name": "other/app"}}}}`, p.stale, p.head)})
	return slices.Concat(p.env, []string{
		"GITHUB_ACTIONS=true", "GITHUB_API_URL=" + api, "GITHUB_REPOSITORY=" + forgetest.Project, "GITHUB_TOKEN=" + forgetest.JobToken,
		"GITHUB_EVENT_PATH=" + filepath.Join(dir, "event.json"), "GITHUB_REF=refs/pull/7/merge", "GITHUB_SHA=" + p.merge,
	}, more)
}

func (p *pullRequest) gitLabJob(api string, more ...string) []string {
	return slices.Concat(p.env, []string{
		"GITLAB_CI=true", "CI_API_V4_URL=" + api, "CI_JOB_TOKEN=" + forgetest.JobToken, "CI_PROJECT_ID=99", "CI_COMMIT_SHA=" + p.head,
		"CI_MERGE_REQUEST_PROJECT_ID=" + forgetest.GitLabProjectID, "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
		"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + p.origin.Git("merge-base", "main", "topic"),
	}, more)
}

// runComment runs the command, which must exit with the given code and show no token.
func runComment(t *testing.T, dir string, env []string, code int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.Command("moddiff", append([]string{"comment"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, &out, &errs
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code || code == 2 && out.Len() > 0 || strings.Contains(out.String()+errs.String(), "-secret") {
		t.Fatalf("moddiff comment %s: exit code %d, want %d\nstdout:\n%s\nstderr:\n%s", strings.Join(args, " "), got, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func onlyComment(t *testing.T, server *forgetest.Server) string {
	t.Helper()
	comments := server.Comments()
	if len(comments) != 1 {
		t.Fatalf("there are %d comments: %v", len(comments), comments)
	}
	return comments[0].Body
}

func TestCommentShowsOnlyThePullRequest(t *testing.T) {
	p := newPullRequest(t)
	want, _ := runComment(t, p.origin.Dir, p.env, 0, "--dry-run", "main...topic")
	mentions(t, want, ownTotals, ownRow, "1 module because of <code>example.com/mine v1.1.0 → v1.2.0</code>", "`example.com/deep`")

	for _, stage := range []func(){func() {}, p.mergeMain} {
		stage()
		gitHub, gitLab := forgetest.GitHub(t), forgetest.GitLab(t)
		gitHub.SetPull("main", p.stale, p.head)
		target := []string{"GITHUB_REF=refs/heads/main", "GITHUB_SHA=" + p.base}
		for _, tt := range []struct {
			name, checkout string
			env, args      []string
		}{
			{"the merge", p.merge, p.gitHubJob(gitHub.API), nil},
			{"the head", p.head, p.gitHubJob(gitHub.API), nil},
			{"the head, after the merge was replaced", p.head, p.gitHubJob(gitHub.API, "GITHUB_SHA="+strings.Repeat("1", 40)), nil},
			{"pull_request_target", p.base, p.gitHubJob(gitHub.API, target...), nil},
			{"pull_request_target with the head", p.head, p.gitHubJob(gitHub.API, target...), nil},
			{"pull_request_target with the merge", p.merge, p.gitHubJob(gitHub.API, target...), nil},
			{"the head as TO", p.head, p.gitHubJob(gitHub.API), []string{"--to=HEAD"}},
			{"the merge as TO", p.merge, p.gitHubJob(gitHub.API), []string{"--to=HEAD"}},
			{"Gitea", p.head, p.gitHubJob(gitHub.API, "GITEA_ACTIONS=true", "GITHUB_REF=refs/pull/7/head", "GITHUB_SHA="+p.head), nil},
			{"GitLab", p.head, p.gitLabJob(gitLab.API), nil},
			{"GitLab's merged results", p.merge, p.gitLabJob(gitLab.API, "CI_COMMIT_SHA="+p.merge, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="+p.head), nil},
			{"no CI", p.base, slices.Concat(p.env, []string{"MODDIFF_TOKEN=" + forgetest.UserToken}),
				[]string{"--forge=github", "--api-url", gitHub.API, "--project", forgetest.Project, "--pr=7"}},
		} {
			clone := p.checkout(tt.checkout)
			got, stderr := runComment(t, clone.Dir, tt.env, 0, append(tt.args, "--dry-run")...)
			same(t, tt.name, want, got)
			if strings.Contains(stderr, "warning") || clone.Git("rev-list", "--all", "--count") != "1" {
				t.Errorf("%s: there is a warning, or the clone has grown:\n%s", tt.name, stderr)
			}
		}
		same(t, "the writes of dry runs", nil, append(gitHub.Writes(), gitLab.Writes()...))
	}
}

func TestCommentWithAnOldOrForeignBaseBranch(t *testing.T) {
	p := newPullRequest(t)
	job := func() []string { return p.gitHubJob("", "GITHUB_REF=refs/heads/main") }
	clone := &gittest.Repo{TB: t, Dir: t.TempDir()}
	clone.Git("clone", "-q", p.origin.Dir, ".")
	p.mergeMain()
	p.stale = p.base
	stdout, _ := runComment(t, clone.Dir, job(), 0, "--dry-run")
	mentions(t, stdout, ownTotals)

	// In the fork, the author has made main hide the change.
	fork := &gittest.Repo{TB: t, Dir: filepath.Join(t.TempDir(), "other", "app")}
	clone.Git("clone", "-q", "--mirror", p.origin.Dir, fork.Dir)
	fork.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	fork.Git("update-ref", "refs/heads/main", p.head+"^")
	stdout, stderr := runComment(t, shallowCheckout(t, fileURL(fork.Dir), p.head).Dir, job(), 0, "--dry-run")
	mentions(t, stdout, ownTotals)
	mentions(t, stderr, "a clone of the fork")

	// A job that is run again after the merge still finds the change.
	p.origin.Git("update-ref", "refs/heads/main", p.merge)
	stdout, _ = runComment(t, p.checkout(p.head).Dir, job(), 0, "--dry-run")
	mentions(t, stdout, ownTotals)

	cut := p.checkout(p.head)
	cut.Git("remote", "remove", "origin")
	_, stderr = runComment(t, cut.Dir, job(), 2, "--dry-run")
	mentions(t, stderr, "cannot find where the pull request left", "BASE...HEAD")
}

func TestCommentFollowsThePushes(t *testing.T) {
	p := newPullRequest(t)
	server := forgetest.GitHub(t)
	run := func(writes ...string) {
		t.Helper()
		stdout, _ := runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 0, "--debug")
		same(t, "stdout", "", stdout)
		same(t, "writes", writes, server.Writes())
	}
	p.commit("topic", appGoMod("v1.1.0", "v1.0.0"))
	run()
	p.commit("topic", appGoMod("v1.0.0", "v1.0.0"))
	run("POST")
	mentions(t, onlyComment(t, server), "**downgrade**", "1 warning")
	p.commit("main", appGoMod("v1.1.0", "v1.2.0"))
	run()
	p.commit("topic", appGoMod("v1.1.0", "v1.0.0"))
	run("PATCH")
	mentions(t, onlyComment(t, server), "no change")

	p.commit("topic", appGoMod("v1.2.0", "v1.0.0"))
	runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 0, "--key", "tools")
	same(t, "writes under another key", []string{"POST"}, server.Writes())
}

func TestCommentOnGitLab(t *testing.T) {
	p := newPullRequest(t)
	server, dir := forgetest.GitLab(t), p.checkout(p.head).Dir
	_, stderr := runComment(t, dir, p.gitLabJob(server.API), 2)
	mentions(t, stderr, "CI_JOB_TOKEN", "project access token", "GITLAB_TOKEN")
	stdout, stderr := runComment(t, dir, p.gitLabJob(server.API, "GITLAB_TOKEN="+forgetest.ReaderToken), 0)
	mentions(t, stdout, ownRow)
	mentions(t, stderr, "insufficient_scope", "on stdout")
	for range 2 {
		runComment(t, dir, p.gitLabJob(server.API, "GITLAB_TOKEN="+forgetest.UserToken), 0)
	}
	same(t, "writes", []string{"POST", "POST"}, server.Writes())
	mentions(t, onlyComment(t, server), ownTotals)
}

func TestCommentFromAFork(t *testing.T) {
	p := newPullRequest(t)
	server, dir, summary := forgetest.GitHub(t), p.checkout(p.merge).Dir, filepath.Join(t.TempDir(), "summary")
	gittest.WriteFiles(t, filepath.Dir(summary), map[string]string{"summary": "earlier text\n"})
	env := p.gitHubJob(server.API, "GITHUB_TOKEN="+forgetest.ReaderToken, "GITHUB_STEP_SUMMARY="+summary)
	stdout, stderr := runComment(t, dir, env, 0, "--quiet")
	same(t, "stdout", "", stdout)
	mentions(t, stderr, "may not comment on acme/app#7", "403 Forbidden", "in the step summary")
	data, _ := os.ReadFile(summary) // the next line fails without it
	mentions(t, string(data), "earlier text\n", ownRow, "token may not write")

	stdout, _ = runComment(t, dir, append(env, "GITHUB_STEP_SUMMARY="+dir), 0)
	mentions(t, stdout, ownRow)

	_, stderr = runComment(t, dir, append(env, "GITHUB_TOKEN=expired"), 2)
	mentions(t, stderr, "401 Unauthorized: Bad credentials")
	server.Inject(forgetest.Fault{Method: "POST", Times: 1, Status: 403, Header: map[string]string{"Retry-After": "3600"}})
	_, stderr = runComment(t, dir, env, 2)
	mentions(t, stderr, "rate limit")
}

func TestCommentCheckReadsTheBase(t *testing.T) {
	p := newPullRequest(t)
	server := forgetest.GitHub(t)
	const allow = "version: 1\nrules: {downgrade: error}\nallow:\n  - {rule: downgrade, module: example.com/mine, reason: it crashes}\n"
	p.commit("topic", appGoMod("v1.0.0", "v1.0.0"))
	runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 0, "--check")
	runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 1, "--strict")

	p.commit("topic", map[string]string{".moddiff.yaml": allow})
	runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 0, "--preset=patch")
	_, stderr := runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 1, "--preset=patch", "--check")
	mentions(t, stderr, "error (downgrade)")
	mentions(t, onlyComment(t, server), "1 error")
	runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API, "GITHUB_TOKEN="+forgetest.ReaderToken), 1, "--strict")
	runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 0, "--preset=patch", "--check", "--config=.moddiff.yaml")

	// The base counts as it is now, and not as it was when the branch left it.
	p.commit("main", map[string]string{".moddiff.yaml": allow})
	runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 0, "--preset=patch", "--check")
	mentions(t, onlyComment(t, server), "Allowed: it crashes")
	runComment(t, p.checkout(p.head).Dir, p.gitLabJob(""), 0, "--preset=patch", "--check", "--dry-run")
	runComment(t, p.origin.Dir, p.env, 0, "--preset=patch", "--check", "--dry-run", "main...topic")
}

func TestCommentWithFiveThousandRows(t *testing.T) {
	p := newPullRequest(t)
	files := appGoMod("v1.2.0", "v1.0.0")
	var more strings.Builder
	for i := range 4999 {
		fmt.Fprintf(&more, "require example.com/many/module%d v1.0.0 // indirect\n", i)
	}
	files["go.mod"] = strings.Replace(files["go.mod"], "go 1.22\n", "go 1.22\n"+more.String(), 1)
	p.commit("topic", files)
	server := forgetest.GitHub(t)
	runComment(t, p.checkout(p.merge).Dir, p.gitHubJob(server.API), 0, "--scope=gomod", "--exclude=example.com/theirs")
	mentions(t, onlyComment(t, server), "4999 added, 1 changed", ownRow, "**Left out")
}

func TestCommentUsage(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"":                "--forge, --api-url",
		"--forge=svn":     "unknown forge",
		"--pr=0":          "from 1 up",
		"--offline":       "add --dry-run",
		"--token=x":       "unknown flag",
		"--dry-run a b c": "too many arguments",
		"--forge=gitea --api-url=http://127.0.0.1/api/v1 --project=a/b --pr=1": "no token for Gitea in MODDIFF_TOKEN or GITEA_TOKEN",
	} {
		dir := t.TempDir()
		_, stderr := runComment(t, dir, isolatedEnv(dir, "off"), 2, strings.Fields(args)...)
		mentions(t, stderr, want)
	}
	help, _ := runComment(t, t.TempDir(), nil, 0, "-h")
	for line := range strings.SplitSeq(help, "\n") {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("this line of the help is over 80 columns:\n%s", line)
		}
	}
}
