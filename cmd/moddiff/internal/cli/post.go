package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forge"
	"github.com/moddiff/moddiff/internal/web"
)

func (a *app) connect(job *forge.Job) (*forge.Client, error) {
	if a.flags.offline {
		return nil, errors.New("--offline cannot ask the forge for the pull request: leave it out, or name the range")
	}
	return job.Connect(web.New(web.Options{Environ: a.Environ, Log: a.log}).HTTP().Transport, func(wait time.Duration) {
		a.console.notef("waiting %s, as %s asks", wait.Round(time.Second), job.Kind)
	})
}

// post makes the pull request's comment current, or else shows it to the job's reader.
func (a *app) post(ctx context.Context, job *forge.Job, comment forge.Comment) error {
	const noWrite = "the job's token may not write one. That is usual for a fork"
	switch {
	case job.Queued:
		a.showInstead(job, comment.Body, "", "a merge queue's group has no pull request to comment on")
		return nil
	case job.TokenWithheld() && !comment.Create:
		a.console.notef("no drift, so no comment on %s", job)
		return nil
	case job.TokenWithheld():
		a.showInstead(job, comment.Body, "the job has no token. That is usual for a fork, and for Dependabot",
			fmt.Sprintf("there is no token to comment on %s: the job of a fork or of Dependabot gets no secrets", job))
		return nil
	}
	client, err := a.connect(job)
	if err != nil {
		return err
	}
	outcome, err := client.Upsert(ctx, comment)
	if refused, ok := errors.AsType[*forge.RefusedError](err); ok {
		a.showInstead(job, comment.Body, noWrite, refused.Error())
		return nil
	}
	if err != nil {
		return err
	}
	for _, warning := range outcome.Warnings {
		a.console.notef("warning: %s", warning)
	}
	if outcome.Action == forge.Outdated {
		why := fmt.Sprintf("the head of %s has moved since this job's push, so its comment is left to the newer job", job)
		a.showInstead(job, comment.Body, "", why)
		return nil
	}
	done := map[forge.Action]string{
		forge.Absent:    "no drift, so no comment on",
		forge.Unchanged: "the comment is current:",
		forge.Created:   "posted a comment:",
		forge.Updated:   "updated the comment:",
	}
	a.console.notef("%s %s", done[outcome.Action], cmp.Or(outcome.URL, job.String()))
	return nil
}

// showInstead puts a comment that is not posted where the job's reader finds it, and logs why.
// One that stands in for the pull request's comment goes to the step summary
// alone if that is shown, and ends with excuse. Any other goes to stdout as well.
func (a *app) showInstead(job *forge.Job, body, excuse, why string) {
	place := "on stdout"
	if job.Summary != "" {
		note := "\n_This is not a comment on the pull request, since " + cmp.Or(excuse, why) + "._\n\n"
		if err := appendFile(a.path(job.Summary), body+note); err != nil {
			a.console.notef("warning: cannot write the step summary: %v", err)
		} else if excuse != "" && job.ShowsSummary() {
			place, body = "in the step summary", ""
		} else {
			place = "in the step summary and on stdout"
		}
	}
	a.out.WriteString(body)
	a.console.print(fmt.Sprintf("moddiff: %s\nThe comment is %s instead.", why, place))
}

func appendFile(name, content string) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}
