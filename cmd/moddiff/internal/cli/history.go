package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [flags] [PATTERN]",
		Short: "Compare every release with its previous one",
		Long: `Compare every release whose tag or version matches PATTERN, a shell glob, with
its previous release, newest first. Without PATTERN, take them all.

The table has a line for each release, markdown has each one's section, and JSON
is an array of the usual documents.`,
		Example: `  moddiff history
  moddiff history 'v1.29.*' -o markdown --link`,
		Args:              between(0, 1),
		ValidArgsFunction: a.completeRevisions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.history(cmd.Context(), append(args, "*")[0])
		},
	}
	a.addFormatFlag(cmd)
	a.addMarkdownFlags(cmd)
	a.addRowFlags(cmd)
	a.addExplainFlag(cmd)
	a.addVulnFlags(cmd)
	a.addExitCodeFlag(cmd)
	return cmd
}

// A chronicle compares the releases of one history.
type chronicle struct {
	*app
	dir  string   // whose tags they are
	tags sync.Map // tag → *revision, so that both of its ranges share its build lists

	mu   sync.Mutex
	last *comparison // any one knows where pull requests are
}

func (a *app) history(ctx context.Context, pattern string) error {
	if a.flags.explain && a.format() == formatTable {
		a.console.notef("the table has no causes; to see them, add --format markdown")
		a.flags.explain = false
	}
	h := &chronicle{app: a}
	releases, err := h.releases(ctx, pattern)
	if err != nil {
		return err
	}
	var commits []string
	for _, release := range releases {
		if rev, err := h.tag(ctx, release.Tag); err == nil { // its entry reports the error
			commits = append(commits, rev.Commit)
		}
	}
	a.repo.Prefetch(ctx, commits, a.moduleFiles(h.dir))
	entries, err := inOrder(ctx, releases, h.entry)
	if err != nil {
		return err
	}

	var drifts []*moddiff.Drift
	for _, e := range entries {
		if e.Report == nil {
			if a.format() == formatJSON {
				a.console.notef("%s is left out: it has %s", e.Tag, e.Note)
			}
			continue
		}
		drifts = append(drifts, e.Report.Modules...)
		if a.format() != formatTable || !e.Report.Complete() { // the table shows no rows to warn about
			a.console.warn(e.Report.AllWarnings()...)
		}
	}
	if err := (printer[[]report.Release]{report.HistoryTable, report.HistoryMarkdown, report.HistoryJSON}).print(a, entries, a.printOptions(h.last)); err != nil {
		return err
	}
	return a.exitCode(drifts)
}

// releases returns those that match, newest first.
func (h *chronicle) releases(ctx context.Context, pattern string) ([]gitsrc.Release, error) {
	glob := strings.ReplaceAll(pattern, "[!", "[^") // the shell's spelling
	if _, err := path.Match(glob, ""); err != nil {
		return nil, fmt.Errorf("the pattern %q is malformed\nWrite a shell glob, such as 'v1.29.*'.", pattern)
	}
	if err := h.openRepository(ctx); err != nil {
		return nil, err
	}
	now, err := h.revision(ctx, "")
	if err != nil {
		return nil, err
	}
	if h.dir, err = h.releaseDir(ctx, now); err != nil {
		return nil, err
	}
	all, err := h.repo.Releases(ctx, h.dir)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, errors.New("the repository has no release\nA release is a tag such as v1.4.0. For tags such as sub/v1.4.0, add --module sub. If tags are missing, run git fetch --tags.")
	}
	var matching []gitsrc.Release
	for _, r := range slices.Backward(all) {
		byTag, _ := path.Match(glob, r.Tag)
		byVersion, _ := path.Match(glob, r.Version)
		if byTag || byVersion {
			matching = append(matching, r)
		}
	}
	if len(matching) == 0 {
		return nil, fmt.Errorf("no release matches %q\nThe releases go from %s to %s. For those of another module, add --module DIR.", pattern, all[0].Tag, all[len(all)-1].Tag)
	}
	return matching, nil
}

func (h *chronicle) tag(ctx context.Context, tag string) (*revision, error) {
	if known, ok := h.tags.Load(tag); ok {
		return known.(*revision), nil
	}
	rev, err := h.tagRevision(ctx, tag)
	if err != nil {
		return nil, err
	}
	shared, _ := h.tags.LoadOrStore(tag, rev)
	return shared.(*revision), nil
}

func (h *chronicle) entry(ctx context.Context, release gitsrc.Release) (report.Release, error) {
	entry := report.Release{Tag: release.Tag}
	failed := &report.Report{Scope: moddiff.Scope(h.flags.scope), To: report.Revision{Name: release.Tag}}
	c, err := h.compareRelease(ctx, &entry, failed)
	switch {
	case err == nil:
		entry.Report = c.report
		if !slices.ContainsFunc(c.modules, func(m comparedModule) bool { return m.to != nil }) {
			entry.Note = "no go.mod"
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.last = c
	case errors.Is(err, gitsrc.ErrNoRelease):
		entry.Note = "no previous release"
	case errors.As(err, new(*noModuleError)):
		entry.Note = "no go.mod"
	case h.flags.allowIncomplete && ctx.Err() == nil && !errors.As(err, new(*vulnError)):
		failed.Failure, entry.Report = err.Error(), failed
	default:
		return entry, fmt.Errorf("release %s: %w", release.Tag, err)
	}
	return entry, nil
}

// compareRelease fills in entry's date and failed's ends as it learns them.
func (h *chronicle) compareRelease(ctx context.Context, entry *report.Release, failed *report.Report) (*comparison, error) {
	to, err := h.tag(ctx, entry.Tag)
	if err != nil {
		return nil, err
	}
	failed.To = to.Revision
	commit, err := h.repo.Commit(ctx, to.Commit)
	if err != nil {
		return nil, err
	}
	entry.Date = commit.Time
	previous, err := h.repo.PreviousRelease(ctx, gitsrc.ReleaseQuery{Dir: h.dir, Commit: to.Commit, Name: entry.Tag})
	if err != nil {
		return nil, err
	}
	failed.From.Name = previous.Tag
	from, err := h.tag(ctx, previous.Tag)
	if err != nil {
		return nil, err
	}
	failed.From = from.Revision
	return h.compare(ctx, span{from, to})
}
