package forge

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/internal/environ"
)

// A Job is what the environment and the flags say about the place of a run.
type Job struct {
	Target
	Pull    Pull   // zero unless the CI job runs for Target
	Summary string // the file of the step summary, if the CI system has one

	// Queued is set in a merge queue. Pull is then the group's, and there is nothing to comment on.
	Queued bool

	ci        Kind // whose CI this is
	env       variables
	run       *workflowRun
	noSecrets bool // the forge withholds them, as from a fork's job
}

// ShowsSummary reports whether people are sure to see the step summary.
// Gitea shows it only from 1.27 on, and only from a runner as new.
func (j *Job) ShowsSummary() bool { return j.Summary != "" && j.ci != Gitea }

// Check is [Target.Check], but asks for no number that [Job.Pulls] will find.
func (j *Job) Check() error {
	t := j.Target
	if j.FollowsRun() {
		t.Number = 1
	}
	return t.Check()
}

// Detect reads the variables of the forges' CI systems. The fields of flags
// that are set win over them. The result may be incomplete: no API is assumed,
// so that a forgotten flag does not send a company's token to a public forge.
func Detect(env []string, flags Target) (*Job, error) {
	job := &Job{env: env}
	var err error
	switch {
	case job.env.get("GITLAB_CI", "CI_API_V4_URL") != "":
		err = job.readGitLab()
	case job.env.get("GITHUB_ACTIONS", "GITEA_ACTIONS", "FORGEJO_ACTIONS", "GITHUB_EVENT_PATH", "FORGEJO_EVENT_PATH") != "":
		err = job.readActions()
	}
	if err != nil {
		return nil, err
	}
	job.ci = job.Kind
	job.Summary = job.env.actions("STEP_SUMMARY")
	job.override(flags)
	return job, nil
}

func (j *Job) override(flags Target) {
	if flags.Kind != "" && flags.Kind != j.Kind && (flags.Kind == GitLab || j.Kind == GitLab) {
		// One forge's CI is commenting on another.
		j.Target = Target{}
		j.Pull = Pull{}
		j.run = nil
	}
	if flags.Number != 0 && flags.Number != j.Number {
		j.Pull = Pull{}
		j.run = nil
		j.Queued = false
	}
	j.API = strings.TrimRight(cmp.Or(flags.API, j.API), "/")
	j.Kind = cmp.Or(flags.Kind, j.Kind, kindOfAPI(j.API))
	j.Project = cmp.Or(flags.Project, j.Project)
	j.Number = cmp.Or(flags.Number, j.Number)
}

// kindOfAPI knows a forge by the version in its API's root.
func kindOfAPI(api string) Kind {
	switch api = strings.TrimRight(api, "/"); {
	case strings.HasSuffix(api, "/api/v1"):
		return Gitea
	case strings.HasSuffix(api, "/api/v3") || api == "https://api.github.com":
		return GitHub
	case strings.HasSuffix(api, "/api/v4"):
		return GitLab
	}
	return ""
}

func (j *Job) readGitLab() error {
	get := j.env.get
	j.Kind = GitLab
	j.API = get("CI_API_V4_URL")
	if server := get("CI_SERVER_URL"); j.API == "" && server != "" {
		j.API = strings.TrimRight(server, "/") + "/api/v4"
	}
	// A fork's pipeline runs in the fork, so CI_PROJECT_* comes last.
	j.Project = get("CI_MERGE_REQUEST_PROJECT_ID", "CI_MERGE_REQUEST_PROJECT_PATH", "CI_PROJECT_ID", "CI_PROJECT_PATH")
	iid := get("CI_MERGE_REQUEST_IID")
	if iid == "" {
		return nil
	}
	var err error
	if j.Number, err = strconv.Atoi(iid); err != nil {
		return fmt.Errorf("CI_MERGE_REQUEST_IID is %q, which is not a number", iid)
	}
	j.Pull = Pull{
		Head:      cmp.Or(get("CI_COMMIT_SHA"), "HEAD"),
		Branch:    get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		Base:      get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
		MergeBase: get("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
	}
	if source := get("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"); source != get("CI_MERGE_REQUEST_PROJECT_PATH") {
		j.Pull.Fork = source
	}
	sourceID := get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID")
	j.noSecrets = j.Pull.Fork != "" || sourceID != "" && sourceID != get("CI_MERGE_REQUEST_PROJECT_ID")
	// In a pipeline for merged results or a merge train, the commit is the forge's merge.
	source, event := get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), get("CI_MERGE_REQUEST_EVENT_TYPE")
	if source != j.Pull.Head && (source != "" || event == "merged_result" || event == "merge_train") {
		j.Pull.Head, j.Pull.Merge = source, j.Pull.Head
	}
	return nil
}

// readActions reads the variables of GitHub Actions, which the runners of
// Gitea and Forgejo set as well.
func (j *Job) readActions() error {
	get := j.env.actions
	j.Kind = GitHub
	j.API = get("API_URL")
	j.Project = get("REPOSITORY")
	if j.env.get("GITEA_ACTIONS", "FORGEJO_ACTIONS", "FORGEJO_EVENT_PATH") != "" || kindOfAPI(j.API) == Gitea {
		j.Kind = Gitea
	}
	if server := strings.TrimRight(get("SERVER_URL"), "/"); j.API == "" && j.Kind == Gitea && server != "" {
		j.API = server + "/api/v1" // older runners leave it out
	}
	if name := get("EVENT_PATH"); name != "" {
		if err := j.readEvent(name); err != nil {
			return fmt.Errorf("cannot read the job's event (GITHUB_EVENT_PATH): %w", err)
		}
	}
	if rest, ok := strings.CutPrefix(get("REF"), "refs/pull/"); ok {
		number, name, _ := strings.Cut(rest, "/")
		if j.Number == 0 {
			j.Number, _ = strconv.Atoi(number) // left at 0, it is reported as missing
		}
		switch name {
		case "merge":
			j.Pull.Merge = cmp.Or(get("SHA"), "HEAD")
		case "head":
			j.Pull.Head = cmp.Or(j.Pull.Head, get("SHA"))
		}
	}
	j.Pull.Branch = cmp.Or(j.Pull.Branch, get("BASE_REF"))
	j.noSecrets = j.noSecrets || get("ACTOR") == dependabot
	return nil
}

type variables []string

// get returns the first of the variables that is set, without the space that pasting a secret adds.
func (v variables) get(names ...string) string { return strings.TrimSpace(environ.Get(v, names...)) }

// actions returns a variable of GitHub Actions, or Forgejo's copy of it.
func (v variables) actions(suffix string) string { return v.get("GITHUB_"+suffix, "FORGEJO_"+suffix) }
