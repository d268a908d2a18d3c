package report

import (
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// A view builds the document of one answer, for every format that people read.
// This file has what several views share.

func (opts Options) terminal() doc.Terminal {
	return doc.Terminal{Width: opts.Width, Color: opts.Color}
}

// versionText returns a version as release notes show it.
func versionText(version string) span.Text { return span.Version(text.Version(version)) }

// moveText returns "v1.0.0 → v1.1.0", or the one version of a row that is added or removed.
func moveText(row *moddiff.Row) span.Text {
	return span.Join(" → ", versionText(row.From.Version), versionText(row.To.Version))
}

// commitText returns a commit's hash and subject, and its pull request unless the subject names that.
func commitText(c moddiff.Commit) span.Text {
	t := span.Join(" ", span.Name(text.Hash(c.ID)), span.Code(c.Subject))
	if c.PullRequest == 0 || strings.Contains(c.Subject, fmt.Sprintf("#%d", c.PullRequest)) {
		return t
	}
	return span.Format("%s (%s)", t, span.Reference(c.PullRequest))
}

// linkedCommitText is [commitText] for markdown, where a number in the subject is code, and so no link.
func (opts Options) linkedCommitText(c moddiff.Commit) span.Text {
	t := span.Join(" ", span.Name(text.Hash(c.ID)), span.Code(c.Subject))
	if c.PullRequest == 0 {
		return t
	}
	return span.Format("%s (%s)", t, span.Reference(c.PullRequest).Link(opts.pullRequestURL(c)))
}

// pullRequestURL returns the page of a commit's pull request, or "".
func (opts Options) pullRequestURL(c moddiff.Commit) string {
	if c.PullRequest == 0 || opts.PullRequestURL == nil {
		return ""
	}
	return opts.PullRequestURL(c.PullRequest)
}

const mostPrograms = 6

// programsText lists the first few programs, given their directories.
func programsText(dirs []string) span.Text {
	return span.Some(mostPrograms, each(dirs, func(dir string) span.Text {
		if dir == "." {
			return span.Words("the main package at the root")
		}
		return span.File(dir)
	})...)
}

// withRemarks returns t and, in parentheses, those of remarks that are not empty.
func withRemarks(t span.Text, remarks ...span.Text) span.Text {
	joined := span.Join(", ", remarks...)
	if joined.IsZero() {
		return t
	}
	return span.Join(" ", t, span.Format("(%s)", joined))
}

const incompleteNotice = "This report is incomplete: rows may be missing or wrong."

func incompleteParagraph() doc.Paragraph {
	return doc.Paragraph{Text: span.Words(incompleteNotice).Aside().Tone(span.Alarm)}
}

// useWord names a use in a column.
func useWord(use moddiff.Use) span.Text {
	if use == "" {
		return span.Words("unknown")
	}
	return span.Name(string(use))
}
