package cli

import (
	"context"
	"slices"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/audit"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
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
	result, err := audit.New(a.engine, a.repo, audit.RowsOnly(a.flags.options()), a.flags.withGo).All(ctx, changelogs)
	if err != nil {
		return err
	}
	if result.Incomplete {
		a.console.notef("some releases could not be resolved, so their sections are not checked")
	}
	err = printer[*report.Audit]{report.AuditTable, report.AuditMarkdown, report.AuditJSON}.print(a, result, a.printOptions(nil))
	if err == nil && slices.ContainsFunc(result.Sections, func(s report.AuditedSection) bool { return s.Verdict == report.VerdictWrong }) {
		return errCheckFailed
	}
	return err
}
