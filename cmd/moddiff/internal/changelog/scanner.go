package changelog

import (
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
	all := []string{sc.version()}
	if !sc.arrow() && (!hasDigit(all[0]) || !sc.take("to ")) && (!looksLikeVersion(all[0]) || !sc.garbledArrow()) {
		return all
	}
	all = append(all, sc.version())
	for ahead := *sc; ahead.arrow(); *sc = ahead {
		next := ahead.word()
		if !looksLikeVersion(next) {
			break
		}
		all = append(all, next)
	}
	return all
}

func (sc *scanner) arrow() bool {
	return sc.take("→", "-->", "->", "=>", "⇒", "⟶", "➔", "➜", "➡\ufe0f", "➡", "–>", "—>", `-\>`, "-&gt;", "&rarr;", "&#8594;", "...", "..")
}

// garbledArrow consumes what a wrong encoding has left of an arrow before a version: a sign for each of its bytes, or fewer.
func (sc *scanner) garbledArrow() bool {
	isSign := func(c rune) bool { return c >= utf8.RuneSelf && c < '\u2e80' || strings.ContainsRune(" ?>\ufffd", c) }
	rest := strings.TrimLeftFunc(sc.rest, isSign)
	signs := strings.TrimSpace(strings.TrimSuffix(sc.rest, rest))
	ahead := scanner{rest: rest}
	next := ahead.word()
	// A space, a dash or an emoji may also set off a remark, such as a commit.
	setsOff := signs == "–" || signs == "—" || !strings.HasPrefix(next, "v") && !strings.ContainsAny(signs, "?>\ufffd") && !strings.ContainsFunc(signs, unicode.IsLetter)
	if utf8.RuneCountInString(signs) > len("→") || setsOff || !isGoVersion(next) || (row{remark: ahead.rest}).goesOn() {
		return false
	}
	sc.rest = rest
	return true
}

// version is word, or else what a program prints for a value that it lacks, such as "<nil>" or "(devel)".
func (sc *scanner) version() string {
	word := sc.word()
	if token, rest, _ := strings.Cut(sc.rest, " "); word == "" && token != "" && strings.ContainsAny(token[:1], "<(?%") {
		word, sc.rest = token, strings.TrimRight(" "+rest, " ")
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
