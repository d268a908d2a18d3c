package changelog

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A scanner reads words, and skips the markup around them.
type scanner struct {
	rest   string
	linked bool // it has passed a link's target
}

// take consumes the first of tokens that comes next, after any space.
func (sc *scanner) take(tokens ...string) bool {
	for _, token := range tokens {
		if rest, ok := strings.CutPrefix(strings.TrimLeftFunc(sc.rest, unicode.IsSpace), token); ok {
			sc.rest = rest
			return true
		}
	}
	return false
}

// versions consumes one version, or several with arrows between them.
func (sc *scanner) versions() []string {
	sc.take("from ")
	first := sc.version()
	leadsOn := sc.arrow() || hasDigit(first) && sc.take("to ") || looksLikeVersion(first) && sc.gapBeforeVersion()
	if !leadsOn {
		return []string{first}
	}
	all := []string{first, sc.version()}
	for ahead := *sc; ahead.arrow(); *sc = ahead {
		next := ahead.word()
		if !looksLikeVersion(next) {
			break
		}
		all = append(all, next)
	}
	return all
}

// arrow consumes a run of signs that points, or has the two dots of a range. Anything may follow it.
func (sc *scanner) arrow() bool {
	rest := strings.TrimLeftFunc(sc.rest, unicode.IsSpace)
	found := strings.HasPrefix(rest, "..")
	for rest != "" {
		c, size := firstChar(rest)
		if !points(c) && !isShaft(c) {
			break
		}
		found = found || points(c)
		rest = rest[size:]
	}
	if found {
		sc.rest = rest
	}
	return found
}

// points reports whether c may be the head of an arrow. Unicode has arrows among the mathematical signs and the dingbats.
func points(c rune) bool {
	return c == '>' || c >= utf8.RuneSelf && unicode.Is(unicode.Sm, c) || '➔' <= c && c <= '➾'
}

// isShaft reports whether c may be in an arrow beside its head.
func isShaft(c rune) bool {
	return unicode.In(c, unicode.Pd, unicode.Mn) || strings.ContainsRune(`=.\`, c)
}

// firstChar returns the first character of s, which may be written as an HTML entity, and its size in s.
func firstChar(s string) (c rune, size int) {
	if strings.HasPrefix(s, "&") {
		entity := s[:strings.IndexByte(s, ';')+1]
		if char := []rune(html.UnescapeString(entity)); len(char) == 1 {
			return char[0], len(entity)
		}
	}
	return utf8.DecodeRuneInString(s)
}

// gapBeforeVersion consumes the few characters that stand between a version and a
// second one which ends the row. Whatever they are, two versions make it a move.
func (sc *scanner) gapBeforeVersion() bool {
	const (
		longest   = 3        // characters: a wrong encoding makes one of each byte of an arrow
		ideograms = '\u2e80' // from here on, so few characters are a word
	)
	rest := strings.TrimLeftFunc(sc.rest, func(c rune) bool {
		return c == ' ' || c == '?' || c == utf8.RuneError || utf8.RuneSelf <= c && c < ideograms
	})
	gap := strings.TrimSpace(strings.TrimSuffix(sc.rest, rest))
	ahead := scanner{rest: rest}
	next := ahead.word()
	if utf8.RuneCountInString(gap) > longest || !isGoVersion(next) || goesOn(ahead.rest) || setsOffRemark(gap, next) {
		return false
	}
	sc.rest = rest
	return true
}

// setsOffRemark reports whether gap is a dash, or else no more than a space or an emoji before a commit.
func setsOffRemark(gap, next string) bool {
	if c, size := utf8.DecodeRuneInString(gap); size == len(gap) && unicode.Is(unicode.Pd, c) {
		return true
	}
	isDamage := func(c rune) bool { return c == '?' || c == utf8.RuneError || unicode.IsLetter(c) }
	return !strings.HasPrefix(next, "v") && !strings.ContainsFunc(gap, isDamage)
}

// version is word, or else what a program prints for a value that it lacks, such as "<nil>" or "(devel)".
func (sc *scanner) version() string {
	word := sc.word()
	if token, rest, _ := strings.Cut(sc.rest, " "); word == "" && token != "" && strings.ContainsAny(token[:1], "<(?%") {
		word = token
		sc.rest = strings.TrimRight(" "+rest, " ")
	}
	return word
}

// word consumes a module's path or a version.
func (sc *scanner) word() string {
	s := strings.TrimLeftFunc(sc.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("[*_`~", r) })
	end := strings.IndexFunc(s, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(`-._~/+\`, r) })
	if end < 0 {
		end = len(s)
	}
	word, _, _ := strings.Cut(s[:end], "..")
	word = strings.TrimRight(word, `-._~\`) // the start of an arrow, a full stop, or emphasis
	for sc.rest = s[len(word):]; ; {
		sc.rest = strings.TrimLeft(sc.rest, "*_`~")
		if !strings.HasPrefix(sc.rest, "]") {
			return strings.ReplaceAll(word, `\`, "")
		}
		sc.rest = sc.rest[1:]
		sc.linked = true
		for _, pair := range []string{"()", "[]"} {
			if strings.HasPrefix(sc.rest, pair[:1]) {
				_, sc.rest, _ = strings.Cut(sc.rest, pair[1:])
				break
			}
		}
	}
}
