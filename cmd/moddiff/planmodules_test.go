package main

import (
	"fmt"
	goversion "go/version"
	"path/filepath"
	"slices"
	"testing"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// TestPlansOfSeveralModules runs the plans of two modules that move each other: by a
// replace, by one in each direction, or by a go.work. In every other run, all first steps come first.
func TestPlansOfSeveralModules(t *testing.T) {
	needPlanJudges(t)
	seeds := []uint64{
		28,  // a first step would make the other module need a newer Go
		70,  // one module's bump is lower than the other's, and requires more
		176, // the workspace's vendor/ has the version that the other module still requires
		203, // only the other member uses a module that a bump raises, so tidying does not list it
		234, // the go line depends on whose step comes first
		454, // what tidying lists in one module raises a version in the other
		658, // tidying the other module raises its go line, and so that of the first

		50081, 50273, // a fix is selected only until the other member catches up
		50299, // tidying one module in the other's step raises it beyond its own bump
		60220, // what tidying the other module raises comes back, with an entry
	}
	for seed := range max(*planSeeds/2, 3) {
		seeds = append(seeds, seed)
	}
	for _, seed := range sets.Sorted(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := newPlanRun(t, newPlanWorld(seed))
			r.writeModules(seed)
			plans := r.plan("-m", "./...")
			if seed%2 == 0 {
				r.runByStage(plans)
			} else {
				r.runAsPrinted(plans)
			}
			r.checkModules(plans)
		})
	}
}

const planGoLine = "1.22.0"

func (r *planRun) writeModules(seed uint64) {
	isCycle, isWorkspace := seed%3 == 1, seed%3 == 2
	files := map[string]string{}
	for _, name := range []string{"a", "b"} {
		requires, imports := r.world.dependencies(3)
		other := map[string]string{"a": "b", "b": "a"}[name]
		if isCycle || name == "a" && !isWorkspace {
			requires += fmt.Sprintf("require example.com/%s v1.0.0\nreplace example.com/%[1]s => ../%[1]s\n", other)
			imports += fmt.Sprintf("import _ \"example.com/%s/shared\"\n", other)
		}
		files[name+"/go.mod"] = fmt.Sprintf("module example.com/%s\ngo %s\n%s", name, planGoLine, requires)
		files[name+"/p.go"] = "package p\n" + imports
		files[name+"/shared/p.go"] = "package shared\n"
	}
	gittest.WriteFiles(r.T, r.dir, files)
	r.sh("(cd b && go mod tidy)", "(cd a && go mod tidy)", "(cd b && go mod tidy)")
	if isWorkspace {
		r.env = append(r.env, "GOWORK=")
		gittest.WriteFiles(r.T, r.dir, map[string]string{"go.work": "go " + planGoLine + "\nuse ./a\nuse ./b\n"})
		if seed%4 == 0 {
			r.sh("go work vendor")
		}
	}
	r.sh("git add .", "git -c user.name=a -c user.email=a@example.com commit -qm first")
}

func (r planRun) in(dir string) planRun {
	r.dir = filepath.Join(r.dir, dir)
	return r
}

func keepsPlanLanguage(goLine string) bool {
	return goversion.Lang("go"+goLine) == goversion.Lang("go"+planGoLine)
}

func (r planRun) runAsPrinted(plans []modulePlan) {
	for _, plan := range plans {
		for _, step := range plan.Steps {
			r.sh(step.Commands...)
		}
	}
}

// runByStage stops halfway, as a patch release does. What is then found must be old, or have been announced.
func (r planRun) runByStage(plans []modulePlan) {
	expected := map[string][]string{}
	for _, plan := range plans {
		expected[plan.Module] = r.in(plan.Dir).govulncheck()
	}
	var later []string
	for _, plan := range plans {
		for i, step := range plan.Steps {
			if i > 0 || step.NeedsGo != "" {
				later = append(later, step.Commands...)
				continue
			}
			r.sh(step.Commands...)
			left := slices.DeleteFunc(expected[plan.Module], func(id string) bool { return slices.Contains(step.Fixes, id) })
			expected[plan.Module] = append(left, step.Introduces...)
		}
	}
	for _, plan := range plans {
		if line := r.in(plan.Dir).goLine(); !keepsPlanLanguage(line) {
			r.Errorf("after the first steps, the go line of %s is %s", plan.Dir, line)
		}
		r.checkAnnounced(plans, plan, expected[plan.Module])
	}
	r.sh(later...)
}

func (r planRun) checkModules(plans []modulePlan) {
	for _, plan := range plans {
		var open []string
		for _, left := range plan.Open {
			if left.Reason != "not-imported" {
				open = append(open, left.ID)
			}
		}
		r.checkAnnounced(plans, plan, open)
		r.in(plan.Dir).sh("go mod tidy -diff", "! grep 00010101 go.mod") // as a sibling that was dropped comes back

		goLines := []string{"go" + planGoLine}
		for _, step := range plan.Steps {
			goLines = append(goLines, "go"+step.Go)
		}
		for _, effect := range effectsOn(plan, plans) {
			goLines = append(goLines, "go"+effect.Go)
		}
		same(r, "the go line of "+plan.Dir, slices.MaxFunc(goLines, goversion.Compare), "go"+r.in(plan.Dir).goLine())
	}
}

// checkAnnounced wants govulncheck to find only the expected entries, and those that another module's step names.
func (r planRun) checkAnnounced(plans []modulePlan, plan modulePlan, expected []string) {
	for _, effect := range effectsOn(plan, plans) {
		expected = append(expected, effect.Introduces...)
	}
	for _, id := range r.in(plan.Dir).govulncheck() {
		if !slices.Contains(expected, id) {
			r.Errorf("%s has %s, which no plan says:\n%+v", plan.Dir, id, plans)
		}
	}
}

func effectsOn(plan modulePlan, plans []modulePlan) (effects []siblingEffect) {
	for _, other := range plans {
		for _, step := range other.Steps {
			for _, effect := range step.Siblings {
				if effect.Module == plan.Module {
					effects = append(effects, effect)
				}
			}
		}
	}
	return effects
}
