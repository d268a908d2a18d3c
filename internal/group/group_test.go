package group

import (
	"slices"
	"strings"
	"testing"
)

func texts(messages []Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

// about makes a message for each path from a template, in which $ is the path.
func about(template, paths string) (messages []Message) {
	for path := range strings.FieldsSeq(paths) {
		messages = append(messages, Message{Module: path, Text: strings.ReplaceAll(template, "$", path)})
	}
	return messages
}

func TestMessages(t *testing.T) {
	whole := about("$ fell.", "k.io/a k.io/b k.io/c k.io/d k.io/e k.io/f")
	whole[0].Whole = true
	for _, c := range []struct {
		name string
		in   []Message
		want []string
	}{
		{"two stay apart", about("$ fell", "k.io/a k.io/b"), []string{"k.io/a fell", "k.io/b fell"}},
		{"owners on a forge are no family", about("$", "github.com/a/x github.com/b/x github.com/c/x"), []string{"github.com/a/x", "github.com/b/x", "github.com/c/x"}},
		{
			"another version stays apart", slices.Concat(about("$ is v1. Look.", "k.io/a k.io/b"), about("$ is v2. Look.", "k.io/c"), about("$ is v1. Look.", "k.io/d")),
			[]string{"k.io/a is v1 (3 modules alike: also k.io/b, k.io/d). Look.", "k.io/c is v2. Look."},
		},
		{
			"each has its own directory", slices.Concat(about("$ is in ../a.", "k.io/a"), about("$ is in ./x/b.", "k.io/b"), about("$ is in ../c.", "k.io/c k.io/d")),
			[]string{"k.io/a is in ../a (3 modules alike: also k.io/b, k.io/c).", "k.io/d is in ../c."},
		},
		{"many are counted", about("$ fell.", "k.io/a k.io/b k.io/c k.io/d k.io/e k.io/f"), []string{"k.io/a fell (6 modules alike: also k.io/b, k.io/c, k.io/d and 2 more)."}},
		{"or all named", whole, []string{"k.io/a fell (6 modules alike: also k.io/b, k.io/c, k.io/d, k.io/e, k.io/f)."}},
	} {
		if got := texts(Messages(c.in)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFindingsShareOnlyWholeSentences(t *testing.T) {
	joined, advice := Findings(about("$ fell. Raise $ again. Then tidy.", "a.io b.io c.io"))
	if want := []string{"a.io fell. Raise a.io again.", "b.io fell. Raise b.io again.", "c.io fell. Raise c.io again."}; !slices.Equal(texts(joined), want) || advice != "Then tidy." {
		t.Errorf("got %q and %q", texts(joined), advice)
	}
	if joined, advice = Findings(about("$ fell. Raise $ again.", "a.io b.io c.io")); advice != "" || joined[2].Text != "c.io fell. Raise c.io again." {
		t.Errorf("got %q and %q", texts(joined), advice)
	}
}
