package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// A jobBench runs the recipes on a bump of one of Helm's dependencies. Each job starts with empty
// caches, and downloads from a proxy on loopback that serves Go's module cache and adds 30 ms.
type jobBench struct {
	project    *gittest.Repo
	base, head string
	proxy      *proxytest.Proxy
}

const benchBumpedModule = "github.com/cyphar/filepath-securejoin"

func newJobBench(b *testing.B) *jobBench {
	needJobTools(b)
	helm := os.Getenv("MODDIFF_HELM")
	if helm == "" {
		b.Skip("MODDIFF_HELM does not name a clone of Helm")
	}
	project := gittest.Init(b)
	project.Git("fetch", "-q", "--depth=1", helm, "tag", "v3.16.4", "tag", "v3.17.0")
	project.Git("checkout", "-q", "--detach", "v3.17.0")
	gomod := project.Git("show", "v3.17.0:go.mod") + "\n"
	base := project.Commit("Before the bump", map[string]string{
		"go.mod": strings.Replace(gomod, benchBumpedModule+" v0.3.6", benchBumpedModule+" v0.3.4", 1),
		"go.sum": project.Git("show", "v3.16.4:go.sum") + "\n" + project.Git("show", "v3.17.0:go.sum") + "\n",
	})
	head := project.Commit("Bump", map[string]string{"go.mod": gomod})

	moduleCache := strings.TrimSpace(output(b, ".", nil, "go", "env", "GOMODCACHE"))
	proxy := proxytest.New(b, os.DirFS(filepath.Join(moduleCache, "cache", "download")))
	return &jobBench{project: project, base: base, head: head, proxy: proxy}
}

func (j *jobBench) job(b *testing.B, commit string, env ...string) *ciJob {
	j.project.Git("checkout", "-q", "--detach", commit)
	j.proxy.Reset()
	j.proxy.SetDelay(30 * time.Millisecond)
	home := b.TempDir()
	b.Cleanup(func() { output(b, home, nil, "chmod", "-R", "u+w", ".") }) // the module cache is read-only
	settings := []string{"GOSUMDB=off", "MODDIFF_CACHE=", "GOCACHE=" + filepath.Join(home, "gocache")}
	return newJob(b, j.project.Dir, slices.Concat(isolatedEnv(home, j.proxy.URL), settings, env))
}

// report gives the seconds that each step of the last job took, and the zips that it downloaded.
func (j *jobBench) report(b *testing.B, job *ciJob) {
	for _, step := range job.succeeded().steps {
		name := strings.Fields(step.name)[0]
		b.ReportMetric(step.wall.Seconds(), name+"-wall-s")
		b.ReportMetric(step.cpu.Seconds(), name+"-cpu-s")
	}
	b.ReportMetric(float64(j.proxy.Count(".zip")), "zips")
}

// measure runs the job of a push, which compiles, and then that of the bump, which must not.
func (j *jobBench) measure(b *testing.B, store *artifactStore, push, bump func(b *testing.B) *ciJob) {
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			store.clear()
			job := push(b)
			j.report(b, job)
			store.upload(job, pushRun)
		}
	})
	b.Run("second", func(b *testing.B) {
		for b.Loop() {
			job := bump(b)
			j.report(b, job)
			if job.compiled() {
				b.Fatalf("it compiled:\n%s", job.log)
			}
		}
	})
}

func BenchmarkJobOnGitHub(b *testing.B) {
	j := newJobBench(b)
	store := newArtifactStore(b, forgetest.GitHub(b))
	env := store.gitHubEnv(projectRoot(b))
	push := func(b *testing.B) *ciJob { return j.job(b, j.base, slices.Concat(env, pushToMain)...).runAction(nil) }
	bump := func(b *testing.B) *ciJob {
		job := j.job(b, j.head, env...).runAction(map[string]string{"inspect": "true", "args": "--dry-run HEAD^ HEAD"})
		if !strings.Contains(job.log, benchBumpedModule) {
			b.Fatalf("the comment lacks the bump:\n%s", job.log)
		}
		return job
	}
	j.measure(b, store, push, bump)
}

func BenchmarkJobOnGitLab(b *testing.B) {
	j := newJobBench(b)
	forge := forgetest.GitLab(b)
	forge.SetPull("main", j.base, j.head)
	store := newArtifactStore(b, forge)
	copied := gittest.Init(b)
	copied.Git("fetch", "-q", projectRoot(b), "HEAD:refs/heads/copy")
	commit := copied.Git("rev-parse", "copy")
	env := serveCopy(b, copied, store)
	mergeRequest := slices.Concat(env, []string{
		"GITLAB_CI=true",
		"CI_MERGE_REQUEST_PROJECT_ID=" + forgetest.GitLabProjectID,
		"CI_MERGE_REQUEST_IID=7",
		"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + j.base,
		"CI_COMMIT_SHA=" + j.head,
	})
	push := func(b *testing.B) *ciJob { return j.job(b, j.base, env...).runGitLab(commit) }
	bump := func(b *testing.B) *ciJob {
		job := j.job(b, j.head, mergeRequest...).runGitLab(commit)
		comments := forge.Comments()
		if len(comments) != 1 || !strings.Contains(comments[0].Body, benchBumpedModule) {
			b.Fatalf("no comment has the bump:\n%s", job.log)
		}
		return job
	}
	j.measure(b, store, push, bump)
}
