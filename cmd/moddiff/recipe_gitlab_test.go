package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// serveCopy serves a private copy of moddiff's repository, and returns the variables with which a job on GitLab finds it.
func serveCopy(tb testing.TB, repo *gittest.Repo, store *artifactStore) []string {
	repo.Git("update-server-info")
	files := http.StripPrefix("/OWNER/moddiff.git", http.FileServer(http.Dir(filepath.Join(repo.Dir, ".git"))))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "gitlab-ci-token" || password != forgetest.JobToken {
			w.Header().Set("WWW-Authenticate", `Basic realm="GitLab"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	}))
	tb.Cleanup(server.Close)
	return []string{
		"CI_SERVER_URL=" + server.URL,
		"CI_API_V4_URL=" + store.api,
		"CI_JOB_TOKEN=" + forgetest.JobToken,
		"CI_PROJECT_ID=99",
		"CI_PROJECT_VISIBILITY=private",
		"CI_DEFAULT_BRANCH=main",
		"GITLAB_TOKEN=" + forgetest.UserToken,
	}
}

func TestGitLabRecipeRules(t *testing.T) {
	recipe := gitLabRecipe(t)
	rules := recipe.Workflow.Rules
	if len(rules) == 0 || !strings.Contains(rules[0].If, "merge_request_event") || rules[len(rules)-1].When != "always" {
		t.Errorf("the workflow must take all jobs into a merge request's pipeline, and keep other pipelines: %v", rules)
	}
	if !recipe.Moddiff.Cache.IsZero() {
		t.Error("the job has a cache, which all merge requests can write")
	}
}

// TestGitLabRecipe runs the job's script against the source of stubSource. The job has the
// Go settings of a project, with which moddiff could be neither built nor found.
func TestGitLabRecipe(t *testing.T) {
	needJobTools(t)
	t.Parallel()
	copied := gittest.Init(t)
	commit := copied.Commit("Start", stubSource("genuine"))
	newer := copied.Commit("Change", stubSource("newer"))
	store := newArtifactStore(t, forgetest.GitLab(t))
	forge := serveCopy(t, copied, store)

	const goflags = "-mod=vendor -modfile=project.mod -tags=prod"
	run := func(commit string, env ...string) *ciJob {
		t.Helper()
		project := t.TempDir()
		settings := []string{
			"GOCACHE=" + buildCache(), "GOFLAGS=" + goflags, "GOOS=js", "GOARCH=wasm",
			"GOPATH=" + filepath.Join(project, ".go"), "GOWORK=" + filepath.Join(project, "go.work"),
		}
		return newJob(t, project, slices.Concat(isolatedEnv(project, "off"), forge, settings, env)).runGitLab(commit).succeeded()
	}
	const (
		mergeRequest = "CI_MERGE_REQUEST_IID=7"
		comment      = "genuine;" + goflags + ";comment;--inspect;--check;"
	)

	push := run(commit, "LARGE_ZIP=true")
	same(t, "the cache, less its largest zip", []string{"file-1", "index-1"}, packedCache(t, push))

	store.upload(push, artifactRun{"merge_request_event", "topic", forgetest.Project})
	first := run(commit, mergeRequest)
	if !first.compiled() || !strings.HasSuffix(first.log, comment) || first.outputs["path"] != "" {
		t.Errorf("with only another branch's artifact, want a build, a comment and no artifact:\n%s", first.log)
	}

	store.upload(push, pushRun)
	second := run(commit, mergeRequest)
	same(t, "the log of the second run", comment, second.log)
	if second.compiled() || run(commit).compiled() {
		t.Error("a later job compiled")
	}

	mentions(t, run(commit, mergeRequest, "GITLAB_TOKEN=").log, comment+"--dry-run;")
	mentions(t, run(newer, mergeRequest).log, "newer;")

	public := []string{"CI_PROJECT_VISIBILITY=public", "GOPROXY="}
	same(t, "a public project's cache", []string{"file-1", "index-1"}, packedCache(t, run(commit, public...)))
	withPrivateModules := run(commit, append(public, "GOPRIVATE=example.com/corp")...)
	same(t, "its cache with private modules", nil, packedCache(t, withPrivateModules))
}
