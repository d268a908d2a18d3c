package main

import (
	"encoding/json"
	"flag"
	"fmt"
	goversion "go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

var planSeeds = flag.Uint64("plans", 4, "the number of generated projects whose plans are run")

type modulePlan struct {
	Module, Dir string
	Steps       []planStep
	Open        []struct{ ID, Reason string }
}

type planStep struct {
	Go                                 string
	NeedsGo                            string `json:"needs_go"`
	Commands, Fixes, Introduces, Bumps []string
	Siblings                           []siblingEffect
}

type siblingEffect struct {
	Module, Go string
	Introduces []string
}

// A planRun is a generated project on disk, with the environment for it.
type planRun struct {
	*testing.T
	world         *planWorld
	dir, database string
	env           []string
}

// TestPlansAgreeWithGo runs each plan's commands, with govulncheck and the go command as the judges.
func TestPlansAgreeWithGo(t *testing.T) {
	needPlanJudges(t)
	seeds := []uint64{
		197, // go mod tidy lifts a version past its replace
		220, // another bump changes which entry a module's bump is for, so that a lower one does
		379, // the fix imports a module that only tidying brings into the graph
		746, // a pinned module that tidying lists does the job of another bump
		821, // another bump lifts a module to the one version that a replace line pins
		982, // a bump is blocked only until a later one is made
	}
	for seed := range *planSeeds {
		seeds = append(seeds, seed)
	}
	for _, seed := range sets.Sorted(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := newPlanRun(t, newPlanWorld(seed))
			gittest.WriteFiles(t, r.dir, r.world.app)
			r.sh("go mod tidy")
			if r.world.isVendored {
				r.sh("go mod vendor")
			}
			r.check()
		})
	}
}

func needPlanJudges(t *testing.T) {
	for _, program := range []string{"govulncheck", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on PATH", program)
		}
	}
}

func newPlanRun(t *testing.T, w *planWorld) planRun {
	root := t.TempDir()
	files, _ := proxytest.Code(w.modules)
	r := planRun{T: t, world: w, dir: filepath.Join(root, "app"), database: filepath.Join(root, "vulndb")}
	r.env = append(isolatedEnv(root, proxytest.New(t, files).URL), "PATH="+os.Getenv("PATH"), "GOCACHE="+buildCache(),
		"GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw", "GOWORK=off", "CGO_ENABLED=0")
	gittest.WriteFiles(t, r.database, w.database())
	output(r, root, r.env, "git", "init", "-q", r.dir)
	return r
}

func (r planRun) plan(flags ...string) []modulePlan {
	var doc struct{ Plans []modulePlan }
	out := output(r, r.dir, r.env, "moddiff", append([]string{"plan", "-o", "json"}, flags...)...)
	if err := json.Unmarshal([]byte(out), &doc); err != nil {
		r.Fatal(err)
	}
	return doc.Plans
}

func (r planRun) check() {
	plan := r.plan()[0]
	found := r.govulncheck()
	for i, step := range plan.Steps {
		r.Logf("step %d: %+v", i+1, step)
		before := r.copy()
		r.sh(step.Commands...)

		want := slices.DeleteFunc(slices.Concat(found, step.Introduces), func(id string) bool { return slices.Contains(step.Fixes, id) })
		slices.Sort(want)
		was := found
		found = r.govulncheck()
		same(r, "what govulncheck finds", strings.Join(want, " "), strings.Join(found, " "))
		same(r, "the go line", step.Go, r.goLine())
		r.checkStep(step, was)

		keepsLanguage := goversion.Lang("go"+step.Go) == goversion.Lang("go"+before.goLine())
		if len(plan.Steps) == 2 && keepsLanguage != (i == 0) {
			r.Errorf("step %d takes the go line from %s to %s", i+1, before.goLine(), step.Go)
		}
		before.checkSmallest(step, found)
	}

	var open []string
	for _, left := range plan.Open {
		if left.Reason == "not-imported" {
			continue
		}
		open = append(open, left.ID)
		if left.Reason != "no-fix" {
			r.Errorf("%s stays open as %s", left.ID, left.Reason)
		}
		if r.isFixable(left.ID) {
			r.Errorf("%s stays open, and has a fix", left.ID)
		}
	}
	slices.Sort(open)
	same(r, "what stays open", strings.Join(found, " "), strings.Join(open, " "))

	again := r.plan()[0]
	same(r, "the steps of a second plan", "[]", fmt.Sprint(again.Steps))
	same(r, "what a second plan leaves open", fmt.Sprint(plan.Open), fmt.Sprint(again.Open))
}

// checkStep runs after a step. was is what govulncheck found before it.
func (r planRun) checkStep(step planStep, was []string) {
	for _, id := range step.Fixes {
		if !slices.Contains(was, id) {
			r.Errorf("%s is called fixed, and was not open", id)
		}
	}
	for _, id := range step.Introduces {
		if r.isFixable(id) {
			r.Errorf("%s is introduced, and has a fix", id)
		}
	}
	for _, bump := range step.Bumps {
		if r.world.retracted[bump] {
			r.Errorf("%s is retracted", bump)
		}
	}
}

// isFixable reports whether the last version of an entry's module, which is never retracted, is without it.
func (r planRun) isFixable(id string) bool { return r.world.entries[id].fixed != "" }

// checkSmallest runs before a step. Without any one bump, or with the fix before it, more than found has to be open.
func (r planRun) checkSmallest(step planStep, found []string) {
	for _, bump := range step.Bumps {
		path, chosen, _ := strings.Cut(bump, "@")
		for _, instead := range slices.Compact([]string{"", r.fixBefore(path, chosen)}) {
			trial := r.copy()
			if !trial.runWithout(step.Commands, bump, instead) {
				continue // the go command refuses a version below what another bump requires
			}
			isNew := func(id string) bool { return !slices.Contains(found, id) }
			needsNewerGo := goversion.Compare(goversion.Lang("go"+trial.goLine()), goversion.Lang("go"+step.Go)) > 0
			if !needsNewerGo && !slices.ContainsFunc(trial.govulncheck(), isNew) {
				r.Errorf("%q in place of %s leaves nothing more open", instead, bump)
			}
		}
	}
}

// fixBefore returns PATH@VERSION for the highest fix between the version that is built and chosen, or "".
func (r planRun) fixBefore(path, chosen string) string {
	const format = "{{with .Replace}}{{.Version}}{{else}}{{.Version}}{{end}}"
	built := strings.TrimSpace(output(r, r.dir, r.env, "go", "list", "-mod=readonly", "-e", "-m", "-f", format, path))
	highest := built
	for _, e := range r.world.entries {
		isBetween := semver.Compare(highest, e.fixed) < 0 && semver.Compare(e.fixed, chosen) < 0
		if e.module == path && isBetween && !r.world.retracted[path+"@"+e.fixed] {
			highest = e.fixed
		}
	}
	if highest == built {
		return ""
	}
	return path + "@" + highest
}

// runWithout runs the commands with another version in place of a bump, or with none, and reports whether they succeed.
func (r planRun) runWithout(commands []string, bump, instead string) bool {
	var changed []string
	for _, command := range commands {
		line, isReplace := strings.CutSuffix(command, "="+bump) // its left side may be the same, and stays
		switch {
		case instead == "" && (isReplace || command == "go get "+bump):
		case isReplace:
			changed = append(changed, line+"="+instead)
		default:
			changed = append(changed, strings.Replace(command, bump, instead, 1))
		}
	}
	cmd := exec.Command("sh", "-ec", strings.Join(changed, "\n"))
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	isOverruled := strings.Contains(string(out), ", not ") // the version that stays requires more than another bump
	if err != nil && instead == "" && !isOverruled {
		r.Fatalf("without %s: %v\n%s", bump, err, out)
	}
	return err == nil
}

func (r planRun) sh(commands ...string) {
	output(r, r.dir, r.env, "sh", "-ec", strings.Join(commands, "\n"))
}

func (r planRun) copy() planRun {
	copied := r
	copied.dir = r.TempDir()
	if err := os.CopyFS(copied.dir, os.DirFS(r.dir)); err != nil {
		r.Fatal(err)
	}
	return copied
}

func (r planRun) goLine() string {
	data, err := os.ReadFile(filepath.Join(r.dir, "go.mod"))
	if err != nil {
		r.Fatal(err)
	}
	f, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		r.Fatal(err)
	}
	return f.Go.Version
}

// govulncheck returns the sorted IDs of the entries whose packages are imported.
func (r planRun) govulncheck() []string {
	out := output(r, r.dir, r.env, "govulncheck", "-db", fileURL(r.database), "-scan", "package", "-format", "json", "./...")
	return slices.Sorted(maps.Keys(importedFindings(r.T, out)))
}

// importedFindings returns the IDs for which govulncheck's JSON names a package.
func importedFindings(t *testing.T, out string) map[string]bool {
	imported := map[string]bool{}
	for messages := json.NewDecoder(strings.NewReader(out)); messages.More(); {
		var message struct {
			Finding struct {
				OSV   string
				Trace []struct{ Package string }
			}
		}
		if err := messages.Decode(&message); err != nil {
			t.Fatal(err)
		}
		if f := message.Finding; len(f.Trace) > 0 && f.Trace[0].Package != "" {
			imported[f.OSV] = true
		}
	}
	return imported
}
