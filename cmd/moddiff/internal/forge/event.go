package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

const dependabot = "dependabot[bot]"

type repoJSON struct {
	ID   int64
	Name string `json:"full_name"`
}

// differs reports whether r and other are known to be two repositories.
func (r repoJSON) differs(other repoJSON) bool {
	if r.Name != "" && other.Name != "" {
		return !strings.EqualFold(r.Name, other.Name)
	}
	return r.ID != 0 && other.ID != 0 && r.ID != other.ID
}

// pullJSON is a pull request in the events and the API of GitHub and Gitea.
type pullJSON struct {
	Number     int
	User       struct{ Login string }
	Base, Head struct {
		Ref, SHA string
		Repo     repoJSON
	}
}

func (p pullJSON) pull() Pull {
	pull := Pull{Head: p.Head.SHA, Branch: p.Base.Ref, Base: p.Base.SHA}
	if p.Head.Repo.differs(p.Base.Repo) {
		pull.Fork = p.Head.Repo.Name
	}
	return pull
}

// readEvent takes commits and a number from the event, and never a URL.
func (j *Job) readEvent(name string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var event struct {
		Number      int
		Repository  repoJSON
		PullRequest *pullJSON    `json:"pull_request"`
		Run         *workflowRun `json:"workflow_run"`
		Issue       struct {
			Number      int
			PullRequest *struct{} `json:"pull_request"`
		}
		Group *struct {
			Head   string `json:"head_sha"`
			Base   string `json:"base_sha"`
			Branch string `json:"base_ref"`
		} `json:"merge_group"`
	}
	if err := json.Unmarshal(data, &event); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	switch {
	case event.PullRequest != nil:
		j.Number = cmp.Or(event.PullRequest.Number, event.Number)
		j.Pull = event.PullRequest.pull()
		runsAsFork := j.Pull.Fork != "" && j.env.actions("EVENT_NAME") != "pull_request_target"
		j.noSecrets = event.PullRequest.User.Login == dependabot || runsAsFork
	case event.Issue.PullRequest != nil:
		j.Number = event.Issue.Number
	case event.Group != nil:
		j.Queued = true
		j.Pull = Pull{
			Head:      cmp.Or(event.Group.Head, "HEAD"),
			MergeBase: event.Group.Base,
			Branch:    strings.TrimPrefix(event.Group.Branch, "refs/heads/"),
		}
	case event.Run != nil:
		j.run = event.Run
		j.run.project = repoJSON{event.Repository.ID, j.Project}
	}
	return nil
}
