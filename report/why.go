package report

import (
	"slices"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/moddiff"
)

// Why is how one dependency comes to be in a module's build list, on each side.
type Why struct {
	Drift    *moddiff.Drift // of the module that has the dependency; explained
	Module   string         // the dependency, by the path that go.mod files ask for; or "go" or "toolchain", for that line
	From, To Selection
}

// A Selection is a dependency in one build list. It is zero if the list lacks it.
type Selection struct {
	moddiff.Module
	Chain []module.Version  // as [moddiff.BuildList.Chain] returns it
	Usage moddiff.ModuleUse // if the report has Imports

	RequiredBy []module.Version // as [moddiff.BuildList.RequiredBy] returns it; for "go", the modules that need that Go
}

// isDirectory reports whether a directory replaces the dependency.
func (s Selection) isDirectory() bool { return s.Replace.Path != "" && s.Replace.Version == "" }

// whyDrifts returns the modules whose vulnerabilities belong to the answer.
func (r *Report) whyDrifts() []*moddiff.Drift {
	if !r.VulnsChecked {
		return nil
	}
	return slices.Compact(each(r.Why, func(why Why) *moddiff.Drift { return why.Drift }))
}

func (why Why) isGo() bool { return why.Module == "go" || why.Module == "toolchain" }

func (why Why) rows() []*moddiff.Row {
	return slices.DeleteFunc(why.Drift.Rows(), func(row *moddiff.Row) bool { return !row.Concerns(why.Module) })
}

func (why Why) decisions() []decision {
	return decisionsOf(slices.DeleteFunc(slices.Clone(why.Drift.Causes), func(c *moddiff.Cause) bool {
		return !slices.ContainsFunc(c.Rows, func(row *moddiff.Row) bool { return row.Concerns(why.Module) })
	}))
}

func (why Why) commits() []moddiff.Commit {
	var commits []moddiff.Commit
	switch why.Module {
	case "go":
		commits = slices.Clone(why.Drift.GoCommits)
	case "toolchain":
		commits = slices.Clone(why.Drift.ToolchainCommits)
	}
	for _, row := range why.rows() {
		for _, c := range row.Commits {
			if !slices.Contains(commits, c) {
				commits = append(commits, c)
			}
		}
	}
	return commits
}
