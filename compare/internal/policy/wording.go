package policy

import (
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/sets"
)

// versioned returns "PATH VERSION", or the path alone if there is no version.
func versioned(path, version string) span.Text {
	return span.Join(" ", span.Path(path), span.Version(version))
}

// query returns "PATH@VERSION", as the go command takes it.
func query(path, version string) span.Text {
	return span.Format("%s@%s", span.Path(path), span.Version(version))
}

// texts makes each of values a text of one kind.
func texts(values []string, kind func(string) span.Text) []span.Text {
	all := make([]span.Text, len(values))
	for i, value := range values {
		all[i] = kind(value)
	}
	return all
}

// nameSome names a few modules, and counts many. kind writes one name.
func nameSome(names []string, kind func(string) span.Text) span.Text {
	names = sets.Sorted(names)
	if len(names) <= 3 {
		return span.Join(", ", texts(names, kind)...)
	}
	return span.Format("%s and %s other modules", kind(names[0]), span.Int(len(names)-1))
}

// quoted returns foreign words in quotes and parentheses, after a space. It is empty if they are.
func quoted(words string) span.Text {
	excerpt := brief(strings.TrimSuffix(strings.TrimSpace(words), "."))
	if excerpt.IsZero() {
		return span.Text{}
	}
	return span.Format(` ("%s")`, excerpt)
}

// brief returns foreign words on one line of bounded length.
func brief(words string) span.Text {
	const most = 300
	runes := []rune(strings.Join(strings.Fields(words), " "))
	if len(runes) > most {
		return span.Foreign(string(runes[:most]) + "…")
	}
	return span.Foreign(string(runes))
}
