package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/audit"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/report"
)

// audit runs changelog --check --all.
func (a *app) audit(ctx context.Context, files []string) error {
	var changelogs []audit.Changelog
	for i, file := range files {
		if slices.Contains(files[:i], file) {
			continue
		}
		name, data, err := a.readChangelog(file)
		if err != nil {
			return err
		}
		parsed, err := changelog.Parse(name, data)
		if err != nil {
			return err
		}
		changelogs = append(changelogs, audit.Changelog{Name: name, File: parsed})
	}
	auditor := audit.New(a.engine, a.repo, audit.RowsOnly(a.flags.options()), a.flags.withGo)
	result, err := auditor.All(ctx, changelogs)
	if err != nil {
		return err
	}
	has := func(verdict report.Verdict) bool {
		return slices.ContainsFunc(result.Sections, func(s report.AuditedSection) bool { return s.Verdict == verdict })
	}
	if !has(report.VerdictRight) && !has(report.VerdictWrong) {
		return nothingJudgedError(result.Sections)
	}
	if result.Incomplete {
		a.console.notef("some releases could not be resolved, so their sections are not checked")
	}
	if err := a.write(result, a.printOptions(nil)); err != nil {
		return err
	}
	if has(report.VerdictWrong) {
		return errCheckFailed
	}
	return nil
}

// nothingJudgedError gives the first place of each of the first few reasons for which sections were skipped.
func nothingJudgedError(skipped []report.AuditedSection) error {
	const mostReasons = 10
	var places []string
	shown := map[string]bool{}
	for _, s := range skipped {
		if shown[s.Reason] || len(shown) == mostReasons {
			continue
		}
		shown[s.Reason] = true
		places = append(places, fmt.Sprintf("%s:%d: %s", text.Name(s.File), s.Line, text.Line(s.Reason)))
	}
	if rest := len(skipped) - len(shown); rest > 0 {
		places = append(places, text.More(rest))
	}
	return text.Errorf("no section could be checked:").
		Detail(places...).
		Advise("An audit needs a Dependencies section below the heading of a release that has its tag. " +
			"To check other notes, leave out --all.")
}
