package prcomment

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/moddiff/moddiff/internal/text"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

// clip keeps one text from taking the room of the whole comment.
func clip(s string) string {
	n := 1000
	if len(s) <= n {
		return s
	}
	for !utf8.RuneStart(s[n]) && n > 0 {
		n--
	}
	return s[:n] + "…"
}

func code(s string) string { return text.Code(clip(s)) }

func prose(s string) string { return text.Prose(clip(s)) }

func only(s, allowed string) bool { return strings.Trim(s, allowed) == "" }

// htmlCode is [code] for a line of HTML, in which markdown is not read.
func htmlCode(s string) string {
	var b strings.Builder
	for _, r := range text.Line(clip(s)) {
		if r >= utf8.RuneSelf || strings.ContainsRune(letters+digits+" ./-+=(),_", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "&#%d;", r)
		}
	}
	return "<code>" + b.String() + "</code>"
}

// link links versions. Both they and the URL come from a go.mod.
func link(versions, url string) string {
	if !only(versions, letters+digits+" .+-→") {
		versions = code(versions)
	}
	var b strings.Builder
	for _, c := range []byte(url) {
		if strings.IndexByte(letters+digits+":/@.+-_~%", c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return "[" + versions + "](" + b.String() + ")"
}
