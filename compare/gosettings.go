package compare

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/goenv"
)

// goSetting returns one of Go's settings, as go env would.
func (e *Engine) goSetting(key string) string { return goenv.New(e.config.Environ).Get(key) }

// goFlag returns the last value that GOFLAGS gives a flag of the go command.
func (e *Engine) goFlag(name string) (value string, ok bool) {
	for _, word := range slices.Backward(splitQuoted(e.goSetting("GOFLAGS"))) {
		if value, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// splitQuoted splits at spaces, as the go command does with GOFLAGS: a word may be in quotes as a whole.
func splitQuoted(s string) (words []string) {
	for s = strings.TrimSpace(s); s != ""; s = strings.TrimSpace(s) {
		var word string
		if quote := s[:1]; quote == `"` || quote == "'" {
			word, s, _ = strings.Cut(s[1:], quote)
		} else {
			word = strings.Fields(s)[0]
			s = s[len(word):]
		}
		words = append(words, word)
	}
	return words
}
