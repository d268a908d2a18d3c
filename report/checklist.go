package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

const identicalNotice = "Both ends of the range are the same files as far as dependencies go, so there was nothing to compare."

// An outcome is the result of one rule. The most severe comes first.
type outcome int

const (
	failed outcome = iota
	warned
	unchecked
	allowed
	uncompared // both ends are identical, so it had nothing to check
	passed
	off
)

// An item is a rule with what it found.
type item struct {
	Rule
	outcome  outcome
	findings []Finding
	reason   string // why it was not checked, or not for every module
}

// items returns the checklist's rules, the most severe outcome first.
func (c *Checklist) items() []item {
	items := each(c.Rules, func(rule Rule) item {
		it := item{Rule: rule, outcome: passed}
		if rule.Level == LevelOff {
			it.outcome = off
		} else if c.Identical {
			it.outcome = uncompared
		}
		for _, n := range c.NotChecked {
			if n.Rule == rule.Name {
				it.outcome, it.reason = unchecked, n.Text().String()
			}
		}
		for _, f := range c.Findings {
			if f.Rule == rule.Name {
				it.outcome, it.findings = min(it.outcome, f.outcome()), append(it.findings, f)
			}
		}
		return it
	})
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.outcome, b.outcome) })
	return items
}

func (f Finding) outcome() outcome {
	switch f.Level {
	case LevelError:
		return failed
	case LevelWarning:
		return warned
	}
	return allowed
}

// place returns the finding's file and line. The revision is always TO.
func (f Finding) place() string {
	f.Pos.Revision = ""
	return f.Pos.String()
}

// totals returns "1 error, 2 warnings, 1 rule not checked".
func (c *Checklist) totals() string {
	count := map[outcome]int{}
	for _, f := range c.Findings {
		count[f.outcome()]++
	}
	if c.Identical && len(c.Findings) == 0 {
		return "nothing to check"
	}
	s := text.Count(count[failed], "error") + ", " + text.Count(count[warned], "warning")
	if count[allowed] > 0 {
		s += fmt.Sprintf(", %d allowed", count[allowed])
	}
	if len(c.NotChecked) > 0 {
		s += ", " + text.Count(len(c.NotChecked), "rule") + " not checked"
	}
	return s
}

// subject names what was checked.
func (r *Report) subject() string {
	what := text.Count(len(r.Modules), "module")
	if len(r.Modules) == 1 {
		what = r.Modules[0].Path
	}
	return text.Line(fmt.Sprintf("%s %s → %s", what, r.From.Name, r.To.Name))
}

// doubts returns the warnings that qualify a checklist but belong to no rule.
// A file that is passed on has no stderr to say them.
func (r *Report) doubts() (messages []string) {
	for _, w := range r.AllWarnings() {
		switch w.Code {
		case moddiff.WarnPrevious, moddiff.WarnVulnUnknown, moddiff.WarnOtherModules, moddiff.WarnTags, moddiff.WarnEdited, moddiff.WarnWorkspace:
			messages = append(messages, w.Text().String())
		}
	}
	return messages
}

// ChecklistTable writes r.Checklist, which must be set, for a person at a terminal.
func ChecklistTable(w io.Writer, r *Report, opts Options) error {
	c, g := r.Checklist, grid{opts: opts}
	g.paragraph("", bold, fmt.Sprintf("%s, as a %s release", r.subject(), c.Preset))
	if c.Identical {
		g.paragraph("", yellow, identicalNotice)
	}
	if !r.Complete() {
		g.paragraph("", alarm, incompleteNotice)
	}
	g.line("")
	g.row("RESULT", "RULE", "DETAIL")
	room := opts.Width - len("not checked") - len("local-replace") - 2*gap
	for _, it := range c.items() {
		word, st := it.outcome.word()
		detail, reasonShown := "", false
		switch {
		case len(it.findings) > 0:
			detail = text.Count(len(it.findings), "finding")
		case it.outcome == passed:
			detail = it.Summary
		case it.outcome == unchecked && len(it.reason) <= max(room, len("needs --inspect")):
			detail, reasonShown = text.Line(it.reason), true
		}
		cells := []string{opts.paint(st, word), it.Name}
		for _, line := range wrap(detail, room) {
			g.row(cells[0], cells[1], line)
			cells = []string{"", ""}
		}
		for _, f := range GroupFindings(it.findings) {
			message := f.Message
			if f.Pos.File == "" && f.Module == "" {
				g.paragraph("  ", plain, text.Line(message))
				continue
			}
			if f.outcome() != it.outcome {
				message = f.Level + ": " + message
			}
			g.paragraph("  ", plain, text.Line(f.place()+": "+message))
		}
		if it.reason != "" && len(it.findings) > 0 {
			g.paragraph("  ", plain, "Partly not checked: "+text.Line(it.reason))
		} else if it.reason != "" && !reasonShown {
			g.paragraph("  ", plain, text.Line(it.reason))
		}
	}
	g.line("")
	g.paragraph("", bold, c.totals())
	return g.writeTo(w)
}

// word names an outcome. Capitals make it stand out without colour.
func (o outcome) word() (string, style) {
	switch o {
	case failed:
		return "ERROR", alarm
	case warned:
		return "WARNING", yellow
	case unchecked:
		return "not checked", yellow
	case allowed:
		return "allowed", plain
	case uncompared:
		return "-", faint
	case passed:
		return "ok", green
	}
	return "off", faint
}

// ChecklistMarkdown writes r.Checklist, which must be set, as a task list for a
// release issue. A box is ticked only if its rule was checked and holds.
func ChecklistMarkdown(w io.Writer, r *Report, opts Options) error {
	c, m := r.Checklist, markdown{opts: opts}
	m.heading(cmp.Or(opts.HeaderLevel, 2), "Dependency checklist")
	m.line()
	m.line(text.Prose(r.subject()), ", as a ", c.Preset, " release: ", c.totals(), ".")
	if c.Identical {
		m.line()
		m.line("**", identicalNotice, "**")
	}
	if !r.Complete() {
		m.line()
		m.line("**", incompleteNotice, "**")
	}
	for _, doubt := range r.doubts() {
		m.line()
		m.line("**Warning:** ", text.Prose(doubt), ".")
	}
	m.line()
	var disabled []string
	for _, it := range c.items() {
		box, about := "[ ]", it.Summary
		switch it.outcome {
		case off:
			disabled = append(disabled, text.Code(it.Name))
			continue
		case unchecked:
			about = "not checked: " + text.Prose(it.reason)
		case uncompared:
			about = "nothing to compare"
		case passed:
			box = "[x]"
		case allowed:
			box, about = "[x]", text.Count(len(it.findings), "allowed finding")
		default:
			about = text.Count(len(it.findings), "finding")
		}
		m.line("- ", box, " ", text.Code(it.Name), ": ", about)
		for _, f := range GroupFindings(it.findings) {
			if f.Pos.File == "" && f.Module == "" {
				m.line("  - ", text.Prose(f.Message))
			} else {
				m.line("  - **", f.Level, "** at ", text.Code(f.place()), ": ", text.Prose(f.Message))
			}
		}
		if it.reason != "" && it.outcome != unchecked {
			m.line("  - Partly not checked: ", text.Prose(it.reason))
		}
	}
	if len(disabled) > 0 {
		m.line()
		m.line("Off: ", strings.Join(disabled, ", "), ".")
	}
	_, err := m.WriteTo(w)
	return err
}
