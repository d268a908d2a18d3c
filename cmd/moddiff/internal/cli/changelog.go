package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// stdinFile is the FILE that stands for stdin and stdout.
const stdinFile = "-"

type changelogFlags struct {
	check, dryRun bool
	levelGiven    bool
}

func (a *app) changelogCommand() *cobra.Command {
	var f changelogFlags
	cmd := &cobra.Command{
		Use:   "changelog [flags] FILE [RANGE]",
		Short: "Write the Dependencies section into a changelog, or check it",
		Long: `Write the Dependencies section into the notes of TO's release, which start at
the heading that holds its version. A file with no such headings is one
release's notes. FILE may be -, to read stdin and write stdout.

A section that is there keeps its heading level, its link style and any text
that is not a row. Every other byte of the file stays as it is.

--check writes nothing. It lists the rows that are missing, extra or wrong, and
exits 1 if there are any, or if there is no section.

` + rangeHelp,
		Example: `  moddiff changelog CHANGELOG.md --release v1.4.1 --dry-run
  moddiff changelog CHANGELOG.md --release v1.4.1 --link
  moddiff changelog CHANGELOG.md --release Unreleased
  moddiff changelog CHANGELOG.md --to v1.4.1 --check`,
		Args: between(1, 3),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return a.completeRevisions(cmd, args[1:], typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.check && f.dryRun {
				return usageError(cmd, "--check writes nothing, so it has no --dry-run: give one of the two")
			}
			f.levelGiven = cmd.Flags().Changed("header-level")
			return a.changelog(cmd.Context(), args[0], args[1:], f)
		},
	}
	a.addRangeFlags(cmd)
	a.addReleaseFlag(cmd)
	a.addMarkdownFlags(cmd)
	level := cmd.Flags().Lookup("header-level")
	level.Usage, level.DefValue = "level `N` of a first Dependencies heading (default: below the release's)", "0"
	a.addRowFlags(cmd)
	a.addExplainFlag(cmd)
	a.addVulnFlags(cmd)
	cmd.Flags().BoolVar(&f.check, "check", false, "compare the section with the range, and write nothing")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the change as a diff, and write nothing")
	return cmd
}

func (a *app) changelog(ctx context.Context, file string, args []string, f changelogFlags) error {
	name, old, err := a.readChangelog(file)
	if err != nil {
		return err
	}
	s, release, err := a.releaseSpan(ctx, args)
	if err != nil {
		return err
	}
	at := changelog.Range{Release: release, Previous: s.from.release()}
	if a.repo != nil {
		if at.Tags, err = a.repo.LocalTags(ctx); err != nil {
			return err
		}
	}
	if at.Dir, err = a.releaseDir(ctx, s.to); err != nil {
		return err
	}
	notes, err := changelog.Find(name, old, at)
	if err != nil {
		return err
	}
	if f.check {
		a.flags.explain, a.flags.vulns = false, false // only rows are compared
	}
	c, err := a.compare(ctx, s)
	if err != nil {
		return err
	}
	a.console.warn(c.report.AllWarnings()...)
	if c.identical() {
		a.console.warn(c.identicalWarning())
	}
	if f.check {
		return a.checkNotes(ctx, name, notes, c)
	}

	opts := a.printOptions(c)
	if !f.levelGiven {
		opts.HeaderLevel = 0
	}
	data, err := notes.Update(evidence(c), changelog.Options{Options: opts, KeepLinkStyle: a.flags.link == ""})
	switch {
	case err != nil:
		return err
	case file == stdinFile && !f.dryRun:
		a.out.Write(data)
	case bytes.Equal(data, old):
		a.console.notef("%s is up to date", name)
	case f.dryRun:
		a.printDiff(changelog.Diff(name, old, data), opts.Color)
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		if err := changelog.WriteFile(a.path(file), old, data); err != nil {
			return fmt.Errorf("cannot write %s: %w\nThe file is as it was.", name, err)
		}
		rows := 0
		for _, d := range c.report.Modules {
			rows += len(d.Rows())
		}
		a.console.notef("wrote %s to %s", text.Count(rows, "row"), name)
	}
	return nil
}

func evidence(c *comparison) changelog.Evidence {
	e := changelog.Evidence{Report: c.report}
	for _, m := range c.modules {
		e.Lists = append(e.Lists, changelog.Lists{From: m.from, To: m.to})
	}
	return e
}

// readChangelog returns the name by which messages know a file, and its content.
func (a *app) readChangelog(file string) (name string, data []byte, err error) {
	if name = file; file == stdinFile {
		name = "stdin"
		data, err = changelog.Read(a.Stdin)
	} else {
		data, err = changelog.ReadFile(a.path(file))
	}
	if err != nil {
		err = fmt.Errorf("cannot read %s: %w\nName the markdown file that has the release's notes: moddiff changelog FILE [RANGE].", name, err)
	}
	return name, data, err
}

// printDiff gives a program the diff's very bytes, and a terminal none that it would act on.
func (a *app) printDiff(diff []byte, color bool) {
	if !color && !isTerminal(a.Stdout) {
		a.out.Write(diff)
		return
	}
	for line := range strings.Lines(string(diff)) {
		line = text.Line(strings.TrimRight(line, "\r\n"))
		if i := strings.IndexByte("-+", (line + " ")[0]); color && i >= 0 {
			line = fmt.Sprintf("\x1b[%dm%s\x1b[0m", 31+i, line) // red, green
		}
		fmt.Fprintln(&a.out, line)
	}
}

func (a *app) checkNotes(ctx context.Context, name string, notes *changelog.Notes, c *comparison) error {
	verdicts, err := notes.Check(evidence(c), a.askedRows(c))
	if err != nil {
		return err
	}
	a.out.WriteString(text.Lines(changelog.Describe(name, verdicts, c.report)))
	if changelog.True(verdicts) {
		return nil
	}
	for _, scope := range []moddiff.Scope{moddiff.ScopeGoMod, moddiff.ScopeDirect, moddiff.ScopeAll} {
		if scope == c.report.Scope || !changelog.Present(verdicts) {
			continue
		}
		a.flags.scope = string(scope)
		a.lists.Clear()
		other, err := a.compare(ctx, c.span)
		if err != nil || !other.report.Complete() {
			continue // the verdict stands without this hint
		}
		if verdicts, err := notes.Check(evidence(other), a.askedRows(other)); err == nil && changelog.True(verdicts) {
			fmt.Fprintf(&a.out, "The notes are true under --scope %s.\n", scope)
			break
		}
	}
	a.out.WriteString("To write the section, run the same command without --check.\n")
	return errCheckFailed
}

// askedRows tells whether the filters let a row of the notes through. As for
// the report's rows, a fork also goes by the paths that it replaces.
func (a *app) askedRows(c *comparison) func(list report.List, path string) bool {
	replaced := map[string][]string{}
	for _, m := range c.modules {
		for _, list := range []*moddiff.BuildList{m.from, m.to} {
			for _, dep := range cmp.Or(list, new(moddiff.BuildList)).Modules {
				if dep.Replace.Version != "" {
					replaced[dep.Replace.Path] = append(replaced[dep.Replace.Path], dep.Path)
				}
			}
		}
	}
	return func(list report.List, path string) bool {
		return a.flags.shows(list) && a.flags.keeps(append([]string{path}, replaced[path]...)...)
	}
}
