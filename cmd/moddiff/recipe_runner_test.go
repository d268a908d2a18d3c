package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// A ciJob runs the steps of a recipe with bash, as a forge's runner would, and records what they did.
type ciJob struct {
	tb   testing.TB
	dir  string   // the checkout
	env  []string // of every step
	temp string

	public bool // whether the repository on GitHub is

	log     string
	err     error // of the step that failed
	steps   []stepTime
	outputs map[string]string
}

type stepTime struct {
	name      string
	wall, cpu time.Duration
}

// needJobTools skips the test on a machine that lacks a program that the recipes run.
func needJobTools(tb testing.TB) {
	tb.Helper()
	for _, program := range []string{"bash", "curl", "jq", "tar", "unzip"} {
		if _, err := exec.LookPath(program); err != nil {
			tb.Skip("it needs " + program)
		}
	}
}

// newJob returns a job with an empty temporary directory, and a go command that records its arguments.
func newJob(tb testing.TB, dir string, env []string) *ciJob {
	tb.Helper()
	goCommand, err := exec.LookPath("go")
	gittest.Check(tb, err)
	temp := tb.TempDir()
	recorder := fmt.Sprintf("#!/bin/sh\necho \"$@\" >>'%s'\nexec '%s' \"$@\"\n", filepath.Join(temp, "go.log"), goCommand)
	gittest.WriteFiles(tb, temp, map[string]string{"go.log": "", "bin/go": recorder})
	gittest.Check(tb, os.Chmod(filepath.Join(temp, "bin", "go"), 0o700))
	path := filepath.Join(temp, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
	return &ciJob{
		tb:      tb,
		dir:     dir,
		env:     slices.Concat(env, []string{"PATH=" + path, "RUNNER_TEMP=" + temp, "TMPDIR=" + temp}),
		temp:    temp,
		outputs: map[string]string{},
	}
}

// compiled reports whether a step ran "go build".
func (j *ciJob) compiled() bool {
	calls, err := os.ReadFile(filepath.Join(j.temp, "go.log"))
	gittest.Check(j.tb, err)
	return slices.Contains(strings.Fields(string(calls)), "build")
}

// succeeded ends the test if a step failed.
func (j *ciJob) succeeded() *ciJob {
	j.tb.Helper()
	if j.err != nil {
		j.tb.Fatalf("%v\n%s", j.err, j.log)
	}
	return j
}

func (j *ciJob) bash(name, script string, env ...string) {
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir = j.dir
	cmd.Env = slices.Concat(j.env, env)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	j.log += string(out)
	j.err = err
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	j.steps = append(j.steps, stepTime{name, time.Since(start), cpu})
}

// An actionFile is action.yml.
type actionFile struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct {
		Steps []struct {
			Name, ID, If, Shell, Run string
			Env                      map[string]string
		}
	}
}

// expressions holds the values that the expressions of a workflow can name, such as "inputs.key".
type expressions map[string]string

var (
	expressionPattern = regexp.MustCompile(`\$\{\{ \S+ \}\}`)
	comparisonPattern = regexp.MustCompile(`^(\S+) (==|!=) '(.*)'$`)
)

func (e expressions) expand(text string) string {
	return expressionPattern.ReplaceAllStringFunc(text, func(match string) string { return e[strings.Fields(match)[1]] })
}

// holds evaluates a step's condition: comparisons with a string, joined by && and ||.
func (e expressions) holds(tb testing.TB, condition string) bool {
	fails := func(comparison string) bool {
		parts := comparisonPattern.FindStringSubmatch(comparison)
		if parts == nil {
			tb.Fatalf("cannot evaluate %q", comparison)
		}
		equal := e[parts[1]] == parts[3]
		return equal != (parts[2] == "==")
	}
	return condition == "" || slices.ContainsFunc(strings.Split(condition, " || "), func(all string) bool {
		return !slices.ContainsFunc(strings.Split(all, " && "), fails)
	})
}

// runAction runs the steps of action.yml, up to the first that fails.
func (j *ciJob) runAction(with map[string]string) *ciJob {
	j.tb.Helper()
	var action actionFile
	gittest.Check(j.tb, yaml.Unmarshal([]byte(projectFile(j.tb, "action.yml")), &action))
	values := expressions{
		"github.token":                           forgetest.JobToken,
		"github.event.repository.default_branch": "main",
		"github.event.repository.private":        strconv.FormatBool(!j.public),
	}
	for name, input := range action.Inputs {
		values["inputs."+name] = values.expand(input.Default)
	}
	for name, value := range with {
		values["inputs."+name] = value
	}
	for _, step := range action.Runs.Steps {
		// This also keeps out actions/cache, whose archives a pull request can write.
		if step.Shell != "bash" || strings.Contains(step.Run, "${{") {
			j.tb.Fatalf("the step %q is not bash, or has an expression pasted into its script", step.Name)
		}
		if !values.holds(j.tb, step.If) {
			continue
		}
		gittest.WriteFiles(j.tb, j.temp, map[string]string{"outputs": ""})
		outputFile := filepath.Join(j.temp, "outputs")
		env := []string{"GITHUB_OUTPUT=" + outputFile}
		for name, value := range step.Env {
			env = append(env, name+"="+values.expand(value))
		}
		j.bash(step.Name, step.Run, env...)
		if j.err != nil {
			return j
		}
		written, err := os.ReadFile(outputFile)
		gittest.Check(j.tb, err)
		for line := range strings.Lines(string(written)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			values["steps."+step.ID+".outputs."+name] = value
		}
	}
	for name, output := range action.Outputs {
		j.outputs[name] = values.expand(output.Value)
	}
	return j
}

// A gitLabFile is the manual's .gitlab-ci.yml.
type gitLabFile struct {
	Workflow struct{ Rules []struct{ If, When string } }
	Moddiff  struct {
		Script    []string
		Cache     yaml.Node
		Artifacts struct{ Paths []string }
	}
}

func gitLabRecipe(tb testing.TB) gitLabFile {
	tb.Helper()
	block := regexp.MustCompile("(?s)# .gitlab-ci.yml\n(.*?)```").FindStringSubmatch(projectFile(tb, "docs/pull-requests.md"))
	var recipe gitLabFile
	gittest.Check(tb, yaml.Unmarshal([]byte(block[1]), &recipe))
	return recipe
}

// runGitLab runs the recipe's script, for that commit of moddiff. The output "path" is its artifact, if it leaves one.
func (j *ciJob) runGitLab(commit string) *ciJob {
	j.tb.Helper()
	job := gitLabRecipe(j.tb).Moddiff
	script := strings.Join(job.Script, "\n")
	j.bash("Script", regexp.MustCompile(`\bCOMMIT\b`).ReplaceAllString(script, commit))
	files, err := filepath.Glob(filepath.Join(j.dir, job.Artifacts.Paths[0]))
	gittest.Check(j.tb, err)
	j.outputs["path"] = strings.Join(files, "\n")
	return j
}
