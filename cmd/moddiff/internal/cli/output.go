package cli

import (
	"io"
	"strconv"

	"golang.org/x/term"

	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/report"
)

// format returns --format, or else what suits stdout.
func (a *app) format() string {
	switch {
	case a.template != nil:
		return formatJSON
	case a.flags.format != "":
		return a.flags.format
	case isTerminal(a.Stdout):
		return formatTable
	}
	return formatMarkdown
}

// printOptions returns how the flags and the terminal want a report printed.
func (a *app) printOptions(pullRequestURL func(number int) string) report.Options {
	opts := report.Options{HeaderLevel: a.flags.headerLevel, Omit: a.flags.options().Omit, Private: a.engine.Private, PullRequestURL: pullRequestURL}
	if opts.Go, opts.Fold = a.flags.withGo, a.flags.fold; a.template != nil {
		opts.Encode = a.template.Execute
	}
	if a.flags.link != "none" {
		opts.Links = report.LinkStyle(a.flags.link)
	}
	fd, terminal := descriptor(a.Stdout)
	if terminal {
		opts.Width, _, _ = term.GetSize(fd) // 0, which is no limit, if it fails
	}
	if opts.Width <= 0 {
		opts.Width, _ = strconv.Atoi(environ.Get(a.Environ, "COLUMNS"))
	}
	opts.Color = a.flags.color == "always" ||
		a.flags.color == "auto" && terminal && environ.Get(a.Environ, "NO_COLOR") == "" && environ.Get(a.Environ, "TERM") != "dumb"
	return opts
}

// A printer writes a T in each format.
type printer[T any] struct {
	table, markdown, json func(io.Writer, T, report.Options) error
}

func (p printer[T]) print(a *app, value T, opts report.Options) error {
	switch a.format() {
	case formatTable:
		return p.table(&a.out, value, opts)
	case formatJSON:
		return p.json(&a.out, value, opts)
	}
	return p.markdown(&a.out, value, opts)
}

// exitIf returns the error that --exit-code asks for.
func (a *app) exitIf(differs bool) error {
	if a.flags.exitCode && differs {
		return errCheckFailed
	}
	return nil
}
