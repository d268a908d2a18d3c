package cli

import (
	"bytes"
	"context"
	"errors"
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
that moddiff did not write. A part such as Vulnerabilities is kept current with
or without its flag. Every other byte of the file stays as it is.

--check writes nothing. It lists what is missing, extra or wrong, and exits 1 if
anything is, or if there is no section.

FILE... --check --all audits every section of the files, each against its own
release. It exits 1 if any is wrong, and 2 if none can be checked.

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

// A changelogRun is what the command has found out before it checks or writes.
type changelogRun struct {
	file, name string // as it was typed, and as messages know it
	old        []byte
	notes      *changelog.Notes
	rng        compare.Range
	auditor    *audit.Auditor
	asked      *compare.Result // under the flags
	result     *compare.Result // and with the parts that the notes have
}

func (a *app) changelog(ctx context.Context, file string, args []string, f changelogFlags) error {
	run := &changelogRun{file: file}
	var err error
	run.name, run.old, err = a.readChangelog(file)
	if err != nil {
		return err
	}
	run.rng, err = a.findRange(ctx, args)
	if err != nil {
		return err
	}
	run.notes, err = a.findNotes(ctx, run)
	if err != nil {
		return err
	}
	opts := a.flags.options()
	if f.check {
		opts = audit.RowsOnly(opts)
	}
	run.auditor = audit.New(a.engine, a.repo, opts, a.flags.withGo)
	run.asked, err = a.compare(ctx, run.rng, opts)
	if err != nil {
		return err
	}
	run.result, err = run.auditor.WithExtras(ctx, run.notes, run.rng, run.asked)
	if err != nil {
		return a.withExtrasHint(err)
	}
	a.console.warn(run.result.Report.AllWarnings()...)
	if run.result.Identical() {
		a.console.warn(run.result.IdenticalWarning())
	}
	if f.check {
		return a.checkNotes(ctx, run)
	}
	return a.writeNotes(ctx, run, f)
}

func (a *app) findNotes(ctx context.Context, run *changelogRun) (*changelog.Notes, error) {
	at := changelog.Range{Release: run.rng.Release, Previous: run.rng.Previous, Dir: run.rng.Dir}
	if git, err := a.repo.Git(ctx); err == nil { // published versions need none
		at.Tags, err = git.LocalTags(ctx)
		if err != nil {
			return nil, err
		}
	}
	return changelog.Find(run.name, run.old, at)
}

// withExtrasHint names the way out if a part that nobody asked for stops the run.
func (a *app) withExtrasHint(err error) error {
	if _, ok := errors.AsType[*audit.ExtrasError](err); !ok {
		return err
	}
	const hint = "moddiff keeps what it wrote current. To do without a part, delete it from the section."
	return fmt.Errorf("%w\n%s", err, hint)
}

func (a *app) writeNotes(ctx context.Context, run *changelogRun, f changelogFlags) error {
	opts := changelog.Options{
		Options:       a.printOptions(run.result.PullRequestURL),
		KeepLinkStyle: a.flags.link == "",
		KeepFolds:     !f.foldGiven,
		UpdateOnly:    changelog.ExtrasOf(run.result.Report).Without(changelog.ExtrasOf(run.asked.Report)),
	}
	if !f.levelGiven {
		opts.HeaderLevel = 0
	}
	evidence := audit.Evidence(run.result)
	data, err := run.notes.Update(evidence, opts)
	if err != nil {
		return err
	}
	switch {
	case run.file == stdinFile && !f.dryRun:
		a.out.Write(data)
		a.verbatim = true
		return nil
	case bytes.Equal(data, run.old):
		a.console.notef("%s is up to date", run.name)
		return nil
	case f.dryRun:
		a.printDiff(changelog.Diff(run.name, run.old, data), opts.Color)
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}

	redo := func(now []byte) ([]byte, error) {
		notes, err := changelog.Find(run.name, now, run.notes.Range)
		if err != nil {
			return nil, err
		}
		return notes.Update(evidence, opts)
	}
	err = changelog.WriteFile(ctx, a.path(run.file), run.old, data, redo)
	if errors.As(err, new(*changelog.WriteError)) {
		return fmt.Errorf("cannot write %s: %w\nThe file is as it was.", run.name, err)
	}
	if err != nil {
		return err
	}
	rows := 0
	for _, d := range run.result.Report.Modules {
		rows += len(d.Rows())
	}
	a.console.notef("wrote %s to %s", text.Count(rows, "row"), run.name)
	return nil
}

// readChangelog returns the name by which messages know a file, and its content.
func (a *app) readChangelog(file string) (name string, data []byte, err error) {
	name = file
	if file == stdinFile {
		name = "stdin"
		data, err = changelog.Read(a.Stdin)
	} else {
		data, err = changelog.ReadFile(a.path(file))
	}
	if err != nil {
		err = fmt.Errorf("cannot read %s: %w\n"+
			"Name the markdown file that has the release's notes: moddiff changelog FILE [RANGE].", name, err)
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
	const red, green, reset = "\x1b[31m", "\x1b[32m", "\x1b[0m"
	for line := range strings.Lines(string(diff)) {
		line = text.Line(strings.TrimRight(line, "\r\n"))
		switch {
		case color && strings.HasPrefix(line, "-"):
			line = red + line + reset
		case color && strings.HasPrefix(line, "+"):
			line = green + line + reset
		}
		fmt.Fprintln(&a.out, line)
	}
}

func (a *app) checkNotes(ctx context.Context, run *changelogRun) error {
	verdicts, err := run.auditor.Check(run.notes, run.result)
	if err != nil {
		return err
	}
	a.out.WriteString(text.Lines(changelog.Describe(run.name, verdicts, run.result.Report)))
	if changelog.True(verdicts) {
		return nil
	}
	switch t := run.auditor.TrueFor(ctx, run.notes, run.rng, run.asked); t.Scope {
	case "":
	case run.result.Report.Scope:
		fmt.Fprintf(&a.out, "The notes are true for %s.\n", text.Line(text.Range(t.From, t.To)))
	default:
		fmt.Fprintf(&a.out, "The notes are true under --scope %s.\n", t.Scope)
	}
	a.out.WriteString("To write the section, run the same command without --check.\n")
	return errCheckFailed
}
