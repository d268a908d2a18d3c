package cli

import (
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
	opts := report.Options{
		HeaderLevel:    a.flags.headerLevel,
		Omit:           a.flags.options().Omit,
		Go:             a.flags.withGo,
		Fold:           a.flags.fold,
		Private:        a.engine.Private,
		PullRequestURL: pullRequestURL,
		Width:          a.width(),
		Color:          a.usesColor(),
	}
	if a.template != nil {
		opts.Encode = a.template.Execute
	}
	if a.flags.link != "none" {
		opts.Links = report.LinkStyle(a.flags.link)
	}
	return opts
}

// width returns the terminal's, or else COLUMNS, or else 0, which is no limit.
func (a *app) width() int {
	if fd, isTerminal := descriptor(a.Stdout); isTerminal {
		if width, _, _ := term.GetSize(fd); width > 0 {
			return width
		}
	}
	width, _ := strconv.Atoi(environ.Get(a.Environ, "COLUMNS"))
	return width
}

func (a *app) usesColor() bool {
	if a.flags.color != "auto" {
		return a.flags.color == "always"
	}
	isRefused := environ.Get(a.Environ, "NO_COLOR") != "" || environ.Get(a.Environ, "TERM") == "dumb"
	return isTerminal(a.Stdout) && !isRefused
}

// write adds an answer to the output, in the format that was asked for.
func (a *app) write(answer report.Answer, opts report.Options) error {
	return report.Write(&a.out, report.Format(a.format()), answer, opts)
}

// exitIf returns the error that --exit-code asks for.
func (a *app) exitIf(differs bool) error {
	if a.flags.exitCode && differs {
		return errCheckFailed
	}
	return nil
}
