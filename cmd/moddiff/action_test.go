package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// projectFile reads a file of the checkout.
func projectFile(tb testing.TB, name string) string {
	tb.Helper()
	data, err := fs.ReadFile(os.DirFS(projectRoot(tb)), name)
	gittest.Check(tb, err)
	return string(data)
}

// projectRoot returns the checkout's directory.
func projectRoot(tb testing.TB) string {
	tb.Helper()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	gittest.Check(tb, err)
	return root
}

// TestAction builds the real moddiff after a push, and runs it in the later jobs of a pull request.
func TestAction(t *testing.T) {
	needJobTools(t)
	if testing.Short() {
		t.Skip("it builds moddiff")
	}
	p := newPullRequest(t)
	// Building in the checkout, or with its settings, would fail on these files.
	p.commit("topic", map[string]string{"go.work": "go 1.999\n", "tools dir/go.mod": "module example.com/tools\n\ngo 1.22\n"})
	server := forgetest.GitHub(t)
	store := newArtifactStore(t, server)
	dir := p.checkout("refs/pull/7/merge").Dir
	root := projectRoot(t)
	caches := strings.Split(output(t, root, nil, "go", "env", "GOCACHE", "GOMODCACHE"), "\n")
	env := p.gitHubJob(store.api, "GITHUB_TOKEN=", "GITHUB_ACTION_PATH="+root, "GOCACHE="+caches[0], "GOMODCACHE="+caches[1])

	push := newJob(t, dir, slices.Concat(env, pushToMain)).runAction(map[string]string{"args": "--preset patch"}).succeeded()
	if !push.compiled() || len(server.Comments()) != 0 {
		t.Fatalf("a push must compile, and post nothing:\n%s", push.log)
	}
	store.upload(push, pushRun)
	run := func(with map[string]string) *ciJob {
		t.Helper()
		job := newJob(t, dir, env).runAction(with)
		if job.compiled() {
			t.Errorf("a later job compiled:\n%s", job.log)
		}
		return job
	}

	run(nil).succeeded()
	body := onlyComment(t, server)
	mentions(t, body, ownTotals, ownRow)
	if strings.Contains(body, "theirs") {
		t.Errorf("the pull request is blamed for the base's change:\n%s", body)
	}

	withoutSecret := run(map[string]string{"token": ""}).succeeded()
	mentions(t, withoutSecret.log, ownRow, "gets no secrets")

	inspecting := run(map[string]string{"inspect": "true", "args": "--dry-run"}).succeeded()
	mentions(t, inspecting.log, "0 built")

	const key = `"; touch made; $(touch made) *`
	failing := run(map[string]string{
		"key":    key,
		"module": ".\ntools dir\n",
		"preset": "patch",
		"check":  "true",
		"args":   "--strict\n--include * --exclude $(touch${IFS}made)",
	})
	exit, exited := errors.AsType[*exec.ExitError](failing.err)
	if !exited || exit.ExitCode() != 1 || len(server.Comments()) != 2 {
		t.Fatalf("want a second comment and exit code 1, got %v\n%s", failing.err, failing.log)
	}
	mentions(t, server.Comments()[1].Body, key, ownRow, "in `tools dir`", "preset `patch`")
	if _, err := os.Stat(filepath.Join(dir, "made")); err == nil {
		t.Error("an input was run")
	}
}

// TestActionDownloadsOnlyTheBump checks that the saved cache spares a pull request every zip that the push had.
func TestActionDownloadsOnlyTheBump(t *testing.T) {
	needJobTools(t)
	if testing.Short() {
		t.Skip("it builds moddiff")
	}
	t.Parallel()
	modules, sums := proxytest.Code(map[string]proxytest.Files{
		"example.com/mine@v1.0.0":   {"mine.go": "package mine\n"},
		"example.com/mine@v1.1.0":   {"mine.go": "package mine\n\nvar New int\n"},
		"example.com/theirs@v1.0.0": {"theirs.go": "package theirs\n"},
	})
	proxy := proxytest.New(t, modules)
	project := gittest.Init(t)
	files := appGoMod("v1.0.0", "v1.0.0")
	files["go.sum"] = sums
	files["app.go"] = "package app\n\nimport _ \"example.com/mine\"\nimport _ \"example.com/theirs\"\n"
	project.Commit("Start", files)

	store := newArtifactStore(t, forgetest.GitHub(t))
	root := projectRoot(t)
	caches := strings.Split(output(t, root, nil, "go", "env", "GOCACHE", "GOMODCACHE"), "\n")
	env := slices.Concat(isolatedEnv(t.TempDir(), proxy.URL), store.gitHubEnv(root), []string{
		"GOSUMDB=off", "MODDIFF_CACHE=", "GOCACHE=" + caches[0], "GOMODCACHE=" + caches[1],
	})
	store.upload(newJob(t, project.Dir, slices.Concat(env, pushToMain)).runAction(nil).succeeded(), pushRun)

	project.Commit("Bump", appGoMod("v1.1.0", "v1.0.0"))
	proxy.Reset()
	job := newJob(t, project.Dir, env).runAction(map[string]string{"inspect": "true", "args": "--dry-run HEAD^ HEAD"})
	mentions(t, job.succeeded().log, "+var New int")
	if proxy.Count("/@v/v1.0.0") != 0 || proxy.Count(".zip") != 1 {
		t.Errorf("want only the new zip of the bump, got %v", proxy.Requests())
	}
}

// stubSource is a moddiff that compiles at once. It prints its mark, GOFLAGS and arguments, and "list" fills its cache.
func stubSource(mark string) map[string]string {
	return map[string]string{
		"go.mod": "module example.com/moddiff\n\ngo 1.22\n",
		"cmd/moddiff/main.go": `package main

import "os"

func main() {
	print("` + mark + `;", os.Getenv("GOFLAGS"), ";")
	for _, arg := range os.Args[1:] {
		print(arg, ";")
	}
	if os.Args[1] == "list" {
		cache := os.Getenv("MODDIFF_CACHE")
		os.MkdirAll(cache, 0o700)
		os.WriteFile(cache+"/index-1", nil, 0o600)
		os.WriteFile(cache+"/file-1", nil, 0o600)
		if os.Getenv("LARGE_ZIP") != "" {
			os.WriteFile(cache+"/file-2", make([]byte, 65<<20), 0o600)
		}
	}
}
`,
	}
}

// A stubAction is the action, with the source of stubSource, in a repository that has no artifacts yet.
type stubAction struct {
	t       *testing.T
	source  string
	project *gittest.Repo
	store   *artifactStore
}

func newStubAction(t *testing.T) *stubAction {
	needJobTools(t)
	t.Parallel()
	a := &stubAction{t: t, source: t.TempDir(), project: gittest.Init(t), store: newArtifactStore(t, forgetest.GitHub(t))}
	gittest.WriteFiles(t, a.source, stubSource("genuine"))
	a.project.Commit("Start", appGoMod("v1.0.0", "v1.0.0"))
	return a
}

func (a *stubAction) job(env ...string) *ciJob {
	return newJob(a.t, a.project.Dir, slices.Concat(
		isolatedEnv(a.t.TempDir(), "off"), a.store.gitHubEnv(a.source), []string{"GOCACHE=" + buildCache()}, env,
	))
}

func (a *stubAction) run(env ...string) *ciJob {
	a.t.Helper()
	return a.job(env...).runAction(nil).succeeded()
}

func TestActionTrustsOnlyAPushToTheDefaultBranch(t *testing.T) {
	a := newStubAction(t)
	genuine := a.run(pushToMain...)
	gittest.WriteFiles(t, a.source, stubSource("planted"))
	planted := a.run(pushToMain...)
	planted.outputs["artifact"] = genuine.outputs["artifact"]
	gittest.WriteFiles(t, a.source, stubSource("genuine"))

	for _, origin := range []artifactRun{
		{"pull_request", "topic", forgetest.Project},
		{"pull_request", "main", forgetest.Project},
		{"pull_request", "main", "other/app"},
		{"pull_request_target", "main", forgetest.Project},
		{"workflow_run", "main", forgetest.Project},
		{"issue_comment", "main", forgetest.Project},
		{"merge_group", "gh-readonly-queue/main/pr-7", forgetest.Project},
		{"push", "dependabot/go_modules/lib", forgetest.Project},
		{"push", "main", "other/app"},
	} {
		a.store.clear()
		a.store.upload(planted, origin)
		job := a.run()
		if !job.compiled() || !strings.Contains(job.log, "genuine;") || a.store.downloads.Load() != 0 {
			t.Errorf("the artifact of %v was used:\n%s", origin, job.log)
		}
	}

	a.store.upload(genuine, pushRun)
	for range 6 { // more than the action asks about
		a.store.upload(planted, artifactRun{"pull_request", "main", "other/app"})
	}
	for _, event := range []string{"pull_request", "pull_request_target", "workflow_run", "merge_group"} {
		job := a.run("GITHUB_EVENT_NAME="+event, "GITHUB_REF=refs/heads/main")
		if job.compiled() || !strings.Contains(job.log, "genuine;;comment;") || job.outputs["artifact"] != "" {
			t.Errorf("on %s, want the program of the push, and nothing to upload:\n%s", event, job.log)
		}
	}
	for args, comments := range map[string]bool{"--project a/b": false, "--pr=7": true, "--dry-run HEAD": true} {
		job := a.job(pushToMain...).runAction(map[string]string{"args": args}).succeeded()
		if strings.Contains(job.log, ";comment;") != comments {
			t.Errorf("a push with %q, want a comment: %v\n%s", args, comments, job.log)
		}
	}
	if !a.run("GITEA_ACTIONS=true").compiled() {
		t.Error("on Gitea, an artifact was used")
	}
}

func TestActionCompilesWithoutAUsableArtifact(t *testing.T) {
	a := newStubAction(t)
	push := a.run(pushToMain...)
	a.store.upload(push, pushRun)

	if !a.run("GITHUB_REPOSITORY=acme/forbidden").compiled() {
		t.Error("the API refused, but nothing was compiled")
	}

	gittest.WriteFiles(t, a.source, stubSource("newer"))
	mentions(t, a.run().log, "newer;")

	gittest.WriteFiles(t, a.source, stubSource("genuine"))
	gittest.Check(t, os.Truncate(push.outputs["path"], 100_000))
	a.store.clear()
	a.store.upload(push, pushRun)
	if !a.run().compiled() {
		t.Error("the artifact is cut short, but nothing was compiled")
	}
}

func TestActionUploadsOnlyWhatIsNewAndPublic(t *testing.T) {
	a := newStubAction(t)
	first := a.run(append([]string{"LARGE_ZIP=true"}, pushToMain...)...)
	same(t, "the cache, less its largest zip", []string{"file-1", "index-1"}, packedCache(t, first))
	a.store.upload(first, pushRun)
	same(t, "the artifact of a push that moves nothing", "", a.run(pushToMain...).outputs["artifact"])
	same(t, "the artifact of another branch", "", a.run("GITHUB_EVENT_NAME=push", "GITHUB_REF=refs/heads/topic").outputs["artifact"])

	a.project.Commit("Bump", appGoMod("v1.1.0", "v1.0.0"))
	for setting, want := range map[string][]string{
		"GOPRIVATE=":                 {"file-1", "index-1"},
		"GOPRIVATE=example.com/corp": nil,
		"GOPROXY=off":                nil,
	} {
		job := a.job(slices.Concat(pushToMain, []string{"GOPROXY=", setting})...)
		job.public = true
		same(t, "a public repository's cache with "+setting, want, packedCache(t, job.runAction(nil).succeeded()))
		if job.compiled() {
			t.Errorf("a second push compiled:\n%s", job.log)
		}
	}
}

// packedCache returns the files of moddiff's cache in a job's artifact.
func packedCache(t *testing.T, job *ciJob) []string {
	t.Helper()
	var names []string
	for name := range strings.FieldsSeq(output(t, job.dir, nil, "tar", "-tf", job.outputs["path"])) {
		if file, cached := strings.CutPrefix(name, "./cache/"); cached && file != "" {
			names = append(names, file)
		}
	}
	slices.Sort(names)
	return names
}

// TestRecipes reads the recipes out of the manual.
func TestRecipes(t *testing.T) {
	t.Parallel()
	project := gittest.Init(t)
	project.Write(map[string]string{"action.yml": projectFile(t, "action.yml")})
	workflows := 0
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(projectFile(t, "docs/pull-requests.md"), -1) {
		var recipe struct{ Jobs yaml.Node }
		if err := yaml.Unmarshal([]byte(block[1]), &recipe); err != nil {
			t.Errorf("%v in:\n%s", err, block[1])
		}
		if strings.Count(block[1], "setup-go@") != strings.Count(block[1], "cache: false") {
			t.Errorf("setup-go shares its cache with other jobs in:\n%s", block[1])
		}
		if !recipe.Jobs.IsZero() {
			workflows++
			// As a local action, ours has its inputs checked.
			workflow := regexp.MustCompile(`uses: \S*OWNER/moddiff@\S+`).ReplaceAllString(block[1], "uses: ./")
			project.Write(map[string]string{fmt.Sprintf(".github/workflows/%d.yml", workflows): workflow})
		}
	}
	if workflows < 3 {
		t.Fatalf("found only %d workflows", workflows)
	}
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("the workflows were not checked: actionlint is not on PATH")
	}
	cmd := exec.Command("actionlint", "-no-color")
	cmd.Dir = project.Dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, out)
	}
}
