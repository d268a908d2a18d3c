package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/audit"
	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/text"
)

// stdinFile is the FILE that stands for stdin and stdout.
const stdinFile = "-"

type changelogFlags struct {
	check, all, dryRun    bool
	levelGiven, foldGiven bool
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

FILE... --check --all audits every section of the files, each against its own
release, and exits 1 if any is wrong.

` + rangeHelp + programHelp,
		Example: `  moddiff changelog CHANGELOG.md --release v1.4.1 --dry-run
  moddiff changelog CHANGELOG.md --release v1.4.1 --link
  moddiff changelog CHANGELOG.md --release Unreleased
  moddiff changelog CHANGELOG.md --to v1.4.1 --check
  moddiff changelog CHANGELOG/*.md --check --all`,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.all {
				return between(1, len(args))(cmd, args)
			}
			return between(1, 3)(cmd, args)
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 0 || f.all {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return a.completeRevisions(cmd, args[1:], typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			given := cmd.Flags().Changed
			switch {
			case f.check && f.dryRun:
				return usageError(cmd, "--check writes nothing, so it has no --dry-run: give one of the two")
			case f.all && !f.check:
				return usageError(cmd, "--all only checks: add --check, or write one release at a time")
			case f.all && (given("from") || given("to") || given("release")):
				return usageError(cmd, "--all takes each release from the files: leave out --from, --to and --release")
			case f.all:
				return a.audit(cmd.Context(), args)
			case given("format") || given("template"):
				return usageError(cmd, "--format and --template are for the report of --check --all")
			}
			f.levelGiven, f.foldGiven = given("header-level"), given("fold")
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
	cmd.Flags().BoolVar(&f.all, "all", false, "with --check, audit every section of every FILE")
	a.addFormatFlag(cmd)
	cmd.Flags().Lookup("format").Usage = "the output of --all (default: table on a terminal, else markdown)"
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the change as a diff, and write nothing")
	return cmd
}

func (a *app) changelog(ctx context.Context, file string, args []string, f changelogFlags) error {
	name, old, err := a.readChangelog(file)
	if err != nil {
		return err
	}
	rng, err := a.findRange(ctx, args)
	if err != nil {
		return err
	}
	at := changelog.Range{Release: rng.Release, Previous: rng.Previous, Dir: rng.Dir}
	if git, err := a.repo.Git(ctx); err == nil { // published versions need none
		if at.Tags, err = git.LocalTags(ctx); err != nil {
			return err
		}
	}
	notes, err := changelog.Find(name, old, at)
	if err != nil {
		return err
	}
	asked := a.flags.options()
	if f.check {
		asked = audit.RowsOnly(asked)
	}
	c, err := a.compare(ctx, rng, asked)
	if err != nil {
		return err
	}
	a.console.warn(c.Report.AllWarnings()...)
	if c.Identical() {
		a.console.warn(identicalWarning(rng))
	}
	if f.check {
		return a.checkNotes(ctx, name, notes, c, rng, asked)
	}

	opts := a.printOptions(c.PullRequestURL)
	if !f.levelGiven {
		opts.HeaderLevel = 0
	}
	data, err := notes.Update(audit.Evidence(c), changelog.Options{Options: opts, KeepLinkStyle: a.flags.link == "", KeepFolds: !f.foldGiven})
	switch {
	case err != nil:
		return err
	case file == stdinFile && !f.dryRun:
		a.out.Write(data)
		a.verbatim = true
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
		for _, d := range c.Report.Modules {
			rows += len(d.Rows())
		}
		a.console.notef("wrote %s to %s", text.Count(rows, "row"), name)
	}
	return nil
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
		if f, ok := a.Stdout.(*os.File); ok {
			info, err := f.Stat()
			a.verbatim = err == nil && info.Mode().IsRegular() // a pipe may lead to a CI log
		}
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

func (a *app) checkNotes(ctx context.Context, name string, notes *changelog.Notes, c *compare.Result, rng compare.Range, opts compare.Options) error {
	auditor := audit.New(a.engine, a.repo, opts, a.flags.withGo)
	verdicts, err := auditor.Check(notes, c)
	if err != nil {
		return err
	}
	a.out.WriteString(text.Lines(changelog.Describe(name, verdicts, c.Report)))
	if changelog.True(verdicts) {
		return nil
	}
	switch t := auditor.TrueFor(ctx, notes, rng, c); t.Scope {
	case "":
	case c.Report.Scope:
		fmt.Fprintf(&a.out, "The notes are true for %s.\n", text.Line(text.Range(t.From, t.To)))
	default:
		fmt.Fprintf(&a.out, "The notes are true under --scope %s.\n", t.Scope)
	}
	a.out.WriteString("To write the section, run the same command without --check.\n")
	return errCheckFailed
}
