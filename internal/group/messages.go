package group

import (
	"fmt"
	"path"
	"strings"

	"golang.org/x/mod/modfile"
)

// A Message is a warning or a finding.
type Message struct {
	Kind   string // only messages of one kind are joined
	Module string // the path that it is about, or ""
	Text   string
	Whole  bool // its family's line must name every module

	Index int // for the caller; a joined message has that of its first
}

// template returns the text without what is particular to its module: the path,
// and a directory that is named after it.
func (m Message) template() string {
	words := strings.Split(m.Text, " ")
	for i, word := range words {
		if modfile.IsDirectoryPath(word) && path.Base(strings.TrimRight(word, ".,")) == path.Base(m.Module) {
			words[i] = "\x01"
		}
	}
	return strings.ReplaceAll(strings.Join(words, " "), m.Module, "\x00")
}

// Messages joins those that say the same about modules of one family.
func Messages(messages []Message) (joined []Message) {
	type key struct{ kind, family, template string }
	for _, same := range by(messages, func(m Message) key {
		if m.Module == "" || !strings.Contains(m.Text, m.Module) {
			return key{}
		}
		return key{m.Kind, family(m.Module), m.template()}
	}) {
		first := same[0]
		var others []string
		named := map[string]bool{first.Module: true}
		for _, m := range same {
			if !named[m.Module] {
				named[m.Module], others = true, append(others, m.Module)
			}
		}
		if len(others) > 0 {
			most := 3
			if first.Whole {
				most = len(others)
			}
			statement, rest, more := strings.Cut(first.Text, ". ")
			statement, period := strings.CutSuffix(statement, ".")
			first.Text = fmt.Sprintf("%s (%d modules alike: also %s)", statement, len(others)+1, some(others, most))
			if more || period {
				first.Text = strings.TrimSpace(first.Text + ". " + rest)
			}
		}
		joined = append(joined, first)
	}
	return joined
}

// SharedAdvice introduces the advice that [Findings] cuts off.
const SharedAdvice = "For each of these: "

// Findings is [Messages] for the findings of one rule at one level. If several
// are left and all end with the same sentences, those are cut off and returned once.
func Findings(findings []Message) (joined []Message, advice string) {
	if joined = Messages(findings); len(findings) < least || len(joined) == 1 {
		return joined, ""
	}
	_, advice, _ = strings.Cut(joined[0].Text, ". ")
	for _, m := range joined {
		for advice != "" && !strings.HasSuffix(m.Text, ". "+advice) {
			_, advice, _ = strings.Cut(advice, ". ")
		}
	}
	for i, m := range joined {
		joined[i].Text = strings.TrimSuffix(m.Text, " "+advice)
	}
	return joined, advice
}
