package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
)

// A workflowRun is the run that set off a job on the event workflow_run. The
// forge wrote all of it. The run's artifacts, which a fork writes, are never read.
type workflowRun struct {
	SHA     string     `json:"head_sha"`
	Branch  string     `json:"head_branch"`
	Repo    repoJSON   `json:"head_repository"`
	Listed  []pullJSON `json:"pull_requests"` // empty for a fork
	project repoJSON
}

// isFor reports whether p comes from the run's branch. The name alone would not
// do, since forks share names, and nor would the commit, which anyone may push.
func (r *workflowRun) isFor(p pullJSON) bool {
	otherBranch := p.Head.Ref != "" && r.Branch != "" && p.Head.Ref != r.Branch
	if p.Base.Repo.differs(r.project) || p.Head.Repo.differs(r.Repo) || otherBranch {
		return false
	}
	return p.Head.SHA == r.SHA || p.Head.Ref == r.Branch && p.Head.Repo != repoJSON{} && r.Repo != repoJSON{}
}

// FollowsRun reports whether the job's event is workflow_run, so that [Job.Pulls] must find its pull request.
func (j *Job) FollowsRun() bool { return j.run != nil }

// Pulls returns a copy of a job that [Job.FollowsRun] for each open pull request
// from the run's branch: usually one. It calls connect only if the event lists none.
func (j *Job) Pulls(ctx context.Context, connect func() (*Client, error)) ([]*Job, error) {
	other := func(p pullJSON) bool { return !j.run.isFor(p) }
	pulls := slices.DeleteFunc(slices.Clone(j.run.Listed), other)
	if len(pulls) == 0 || j.run.Repo.differs(j.run.project) {
		c, err := connect()
		if err != nil {
			return nil, err
		}
		if pulls, err = c.openPulls(ctx, j.run); err != nil {
			return nil, c.explain(ctx, "cannot find the pull request of "+text.Line(j.run.Branch)+" in", err)
		}
		pulls = slices.DeleteFunc(pulls, other)
	}
	jobs := make([]*Job, len(pulls))
	for i, p := range pulls {
		job := *j
		job.run = nil
		job.Number = p.Number
		job.Pull = p.pull()
		job.Pull.Head = j.run.SHA // the pull request may have moved on
		jobs[i] = &job
	}
	return jobs, nil
}

// openPulls lists those that may be from the run's branch. Gitea ignores the filter.
func (c *Client) openPulls(ctx context.Context, run *workflowRun) (pulls []pullJSON, err error) {
	query := url.Values{"state": {"open"}, "per_page": {"100"}}
	if owner, _, ok := strings.Cut(run.Repo.Name, "/"); ok && run.Branch != "" {
		query.Set("head", owner+":"+run.Branch)
	}
	for number := 1; number != 0 && err == nil; {
		err = web.Retry(ctx, c.sleep, func() error {
			address := fmt.Sprintf("repos/%s/pulls?%s&page=%d", c.target.Project, query.Encode(), number)
			listed, reply, err := call[[]pullJSON](ctx, c.rest, http.MethodGet, address, nil)
			if err != nil {
				return err
			}
			if err := checkNextPage(number, reply.NextPage); err != nil {
				return err
			}
			pulls = append(pulls, listed...)
			number = reply.NextPage
			return nil
		})
	}
	return pulls, err
}
