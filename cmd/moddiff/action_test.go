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
)

// projectFile reads a file of the checkout.
func projectFile(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(os.DirFS(filepath.Join("..", "..")), name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// runAction runs the steps of action.yml as a runner does, up to the first that fails.
func runAction(t *testing.T, dir string, env []string, with map[string]string) (log string, err error) {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Shell, Run string
				Env        map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(projectFile(t, "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	var expressions []string
	for name, input := range action.Inputs {
		value, given := with[name]
		if !given {
			value = strings.ReplaceAll(input.Default, "${{ github.token }}", forgetest.JobToken)
		}
		expressions = append(expressions, "${{ inputs."+name+" }}", value)
	}
	for _, step := range action.Runs.Steps {
		if step.Shell != "bash" || strings.Contains(step.Run, "${{") {
			t.Fatalf("a step is not bash, or has an expression pasted into its script:\n%s", step.Run)
		}
		cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir, cmd.Env = dir, slices.Clone(env)
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+strings.NewReplacer(expressions...).Replace(value))
		}
		out, err := cmd.CombinedOutput()
		if log += string(out); err != nil {
			return log, err
		}
	}
	return log, nil
}

func TestAction(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || testing.Short() {
		t.Skip("it needs bash, and builds moddiff")
	}
	p := newPullRequest(t)
	// Building in the checkout, or with its settings, would fail on these files.
	p.commit("topic", map[string]string{"go.work": "go 1.999\n", "tools dir/go.mod": "module example.com/tools\n\ngo 1.22\n"})
	server, dir := forgetest.GitHub(t), p.checkout("refs/pull/7/merge").Dir
	root, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	caches := strings.Split(output(t, root, nil, "go", "env", "GOCACHE", "GOMODCACHE"), "\n")
	env := p.gitHubJob(server.API, "GITHUB_TOKEN=", "GITHUB_ACTION_PATH="+root, "RUNNER_TEMP="+t.TempDir(), "GOCACHE="+caches[0], "GOMODCACHE="+caches[1])

	if log, err := runAction(t, dir, env, nil); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	body := onlyComment(t, server)
	if mentions(t, body, ownTotals, ownRow); strings.Contains(body, "theirs") {
		t.Errorf("the pull request is blamed for the base's change:\n%s", body)
	}

	log, err := runAction(t, dir, env, map[string]string{"token": ""})
	if mentions(t, log, ownRow, "gets no secrets"); err != nil {
		t.Errorf("a fork's job, whose secret is empty: %v", err)
	}

	if log, err := runAction(t, dir, env, map[string]string{"inspect": "true", "args": "--dry-run"}); err != nil || !strings.Contains(log, "No code that is built changes") {
		t.Fatalf("with inspect: %v\n%s", err, log)
	}

	const key = `"; touch made; $(touch made) *`
	log, err = runAction(t, dir, env, map[string]string{
		"key": key, "module": ".\ntools dir\n", "preset": "patch", "check": "true", "args": "--strict\n--include * --exclude $(touch${IFS}made)",
	})
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || len(server.Comments()) != 2 {
		t.Fatalf("want a second comment and exit code 1, got %v\n%s", err, log)
	}
	mentions(t, server.Comments()[1].Body, key, ownRow, "`example.com/tools`", "preset `patch`")
	if _, err := os.Stat(filepath.Join(dir, "made")); err == nil {
		t.Error("an input was run")
	}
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
