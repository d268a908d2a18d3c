package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forge"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/prcomment"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/report"
)

type commentFlags struct {
	checkFlags
	target        forge.Target
	forge         string
	key, author   string
	dryRun, check bool
}

const maxKey = 100

func (a *app) commentCommand() *cobra.Command {
	f := commentFlags{checkFlags: checkFlags{preset: "minor"}}
	cmd := &cobra.Command{
		Use:   "comment [flags] [RANGE]",
		Short: "Keep one comment on a pull request current",
		Long: `Tell a pull request's reviewers how it moves the dependencies: totals, the
findings of check, the direct changes, and the rest under their causes. moddiff
updates its one comment in place, and posts none while nothing moves. Without
--module it covers the nearest module, and each whose go.mod, go.sum or vendor
directory the range touches; with --inspect, also each whose Go files it does.

In the CI of GitHub, GitLab, Gitea and Forgejo it finds the pull request by
itself. Elsewhere, give --forge, --api-url, --project and --pr. Without RANGE it
compares the pull request's own changes, also in a shallow checkout. It reads
` + configName + ` from the base, so that a pull request cannot allow itself.

The token comes from MODDIFF_TOKEN, else from the forge's own GITHUB_TOKEN,
GITLAB_TOKEN, GITEA_TOKEN or FORGEJO_TOKEN. If it may not write, or a fork's job
gets none, the comment goes to the step summary or stdout, and that is no
failure. Nothing is posted from a merge queue, or by the job of a push that is
no longer the last.`,
		Example: `  moddiff comment                          in CI
  moddiff comment --check                  fail on an error
  moddiff comment --dry-run main...HEAD    see the comment before pushing
  moddiff comment --forge gitea --api-url https://git.example.com/api/v1 \
    --project owner/name --pr 12`,
		Args:              between(0, 2),
		ValidArgsFunction: a.completeRevisions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.validate(cmd, a.flags.offline); err != nil {
				return usageError(cmd, "%w", err)
			}
			return a.comment(cmd.Context(), args, f)
		},
	}
	a.addRangeFlags(cmd)
	a.addMergeFlag(cmd)
	a.addPatternFlags(cmd)
	a.addVulnFlags(cmd)
	set := cmd.Flags()
	set.Lookup("from").Usage = "the older `revision` (default: the pull request's base)"
	set.Lookup("to").Usage = "the newer `revision` (default: the head; with FROM, the working tree)"
	set.StringVar(&f.forge, "forge", "", "the `kind` of forge: github, gitlab, or gitea (also for Forgejo)")
	set.StringVar(&f.target.API, "api-url", "", "the `URL` of the API's root, such as https://host/api/v1")
	set.StringVar(&f.target.Project, "project", "", "the pull request's project, as `OWNER/NAME`")
	set.IntVar(&f.target.Number, "pr", 0, "the pull request's `number`")
	set.StringVar(&f.key, "key", "", "a `name` for this comment, so that several jobs keep one each")
	set.StringVar(&f.author, "author", "", "the `login` that the token comments as, if it may not ask the forge")
	set.BoolVar(&f.dryRun, "dry-run", false, "print the comment and post nothing; needs no token")
	set.BoolVar(&f.check, "check", false, "also exit 1 on an error finding")
	set.BoolVar(&f.strict, "strict", false, "as --check, and also on a warning or a lookup that failed")
	f.addPresetFlag(cmd, "the rules' levels")
	set.StringVar(&f.config, "config", "", "read this `file` instead of the base's "+configName)
	a.addLinkFlag(cmd, "which versions get links (default: all)")
	complete(cmd, "forge", cobra.FixedCompletions([]string{"github", "gitlab", "gitea"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (f *commentFlags) validate(cmd *cobra.Command, offline bool) (err error) {
	switch {
	case offline && !f.dryRun:
		return errors.New("--offline cannot post a comment: add --dry-run to print it")
	case cmd.Flags().Changed("pr") && f.target.Number <= 0:
		return errors.New("--pr must be a pull request's number, from 1 up")
	case len(f.key) > maxKey:
		return fmt.Errorf("--key is over the limit of %d bytes", maxKey)
	case f.forge != "":
		f.target.Kind, err = forge.ParseKind(f.forge)
	}
	return err
}

func (a *app) comment(ctx context.Context, args []string, f commentFlags) error {
	job, err := forge.Detect(a.Environ, f.target)
	if err != nil {
		return err
	}
	if !f.dryRun && !job.Queued {
		if err := checkJob(job); err != nil {
			return err
		}
	}
	previewsRange := f.dryRun && a.namesRange(args)
	if previewsRange || !job.FollowsRun() {
		return a.commentOn(ctx, job, args, f)
	}
	return a.commentOnPullsOfRun(ctx, job, args, f)
}

// checkJob fails before any work is done if the job is sure not to post.
func checkJob(job *forge.Job) error {
	if err := job.Check(); err != nil {
		return err
	}
	if job.TokenWithheld() {
		return nil
	}
	return job.CheckToken()
}

// commentOnPullsOfRun comments on each pull request of the run that the job follows. A failed check stops none of them.
func (a *app) commentOnPullsOfRun(ctx context.Context, job *forge.Job, args []string, f commentFlags) error {
	pulls, err := job.Pulls(ctx, func() (*forge.Client, error) { return a.connect(job) })
	if err != nil {
		return err
	}
	if len(pulls) == 0 {
		a.console.print("moddiff: no open pull request comes from the run's branch, so there is nothing to comment on")
	}
	var verdict error
	for _, pull := range pulls {
		err := a.commentOn(ctx, pull, args, f)
		if errors.Is(err, errCheckFailed) {
			verdict = err
		} else if err != nil {
			return err
		}
	}
	return verdict
}

func (a *app) commentOn(ctx context.Context, job *forge.Job, args []string, f commentFlags) error {
	rng, base, err := a.pullRange(ctx, args, job)
	if err != nil {
		return err
	}
	opts := a.flags.options()
	opts.Causes = true
	opts.Touched = true
	opts.Check = f.options()
	opts.Check.PullRequest = true
	opts.Check.ConfigFrom = base // a pull request cannot allow itself
	c, err := a.checklist(ctx, rng, opts)
	if err != nil {
		return err
	}
	a.console.warn(c.Warnings()...)
	for _, n := range c.Report.Checklist.NotChecked {
		a.console.notef("not checked (%s): %s", n.Rule, n.Text())
	}

	links := a.printOptions(c.PullRequestURL)
	if a.flags.link == "" {
		links.Links = report.LinkAll
	}
	comment := forge.Comment{
		Marker: forge.Marker(f.key),
		Create: c.Report.HasNews(),
		Author: f.author,
		Head:   job.Pull.Head,
	}
	comment.Body = prcomment.Body(c.Report, prcomment.Options{
		Marker: comment.Marker,
		Key:    f.key,
		Limit:  job.Kind.Limit(),
		Links:  links,
	})
	if f.dryRun {
		a.out.WriteString(comment.Body)
	} else if err := a.post(ctx, job, comment); err != nil {
		return err
	}
	if (f.check || f.strict) && c.Failed(f.strict) {
		a.printFindings(c.Report.Checklist.Findings, f.strict)
		return errCheckFailed
	}
	return nil
}

// printFindings says in the job's log why it failed: there may be no comment to say it.
func (a *app) printFindings(findings []report.Finding, strict bool) {
	for _, f := range findings {
		if f.Fails(strict) {
			a.console.print(text.Line(fmt.Sprintf("moddiff: %s (%s): %s: %s", f.Level, f.Rule, f.Pos, f.Text())))
		}
	}
}
