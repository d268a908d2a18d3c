package config

import (
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/internal/textfile"
)

// An entry is one setting. Its key is "section.name" or "section.subsection.name",
// in lower case but for the subsection. A name that stands alone has the value "true".
type entry struct {
	key, value string
	local      bool // from the repository's own files
}

// parse reads the text of a config file. go-git's decoder refuses files that git writes,
// and loses the order of entries, which decides what an include overrides.
func parse(text string) ([]entry, error) {
	text = string(textfile.SkipBOM([]byte(text)))
	text = strings.ReplaceAll(text, "\r\n", "\n")
	p := parser{rest: text}
	var entries []entry
	section := ""
	for {
		p.skip(" \t\r\n")
		if p.rest == "" {
			return entries, nil
		}
		start := len(text) - len(p.rest)
		ok := true
		switch {
		case p.take("#") || p.take(";"):
			p.skipLine()
		case p.take("["):
			section, ok = p.section()
		default:
			var e entry
			e, ok = p.entry(section)
			entries = append(entries, e)
		}
		if !ok {
			// The line is not quoted, since it may hold a token.
			return nil, fmt.Errorf("%d: bad line in git's settings", 1+strings.Count(text[:start], "\n"))
		}
	}
}

type parser struct{ rest string }

func (p *parser) skip(chars string) { p.rest = strings.TrimLeft(p.rest, chars) }

func (p *parser) skipLine() { _, p.rest, _ = strings.Cut(p.rest, "\n") }

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// next returns the next byte. The end of the text counts as the end of a line.
func (p *parser) next() byte {
	if p.rest == "" {
		return '\n'
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *parser) word(extra string) string {
	start := p.rest
	p.skip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-" + extra)
	return strings.ToLower(start[:len(start)-len(p.rest)])
}

// section reads a header after its "[", and returns the prefix of the keys below it.
func (p *parser) section() (string, bool) {
	name := p.word(".")
	if p.take("]") {
		return name + ".", name != ""
	}
	p.skip(" \t")
	if !p.take(`"`) {
		return "", false
	}
	var sub []byte
	for !p.take(`"`) {
		p.take(`\`)
		c := p.next()
		if c == '\n' {
			return "", false
		}
		sub = append(sub, c)
	}
	return name + "." + string(sub) + ".", p.take("]")
}

func (p *parser) entry(section string) (entry, bool) {
	name := p.word("")
	if name == "" || name[0] < 'a' {
		return entry{}, false
	}
	p.skip(" \t")
	switch p.next() {
	case '\n':
		return entry{key: section + name, value: "true"}, true
	case '=':
		value, ok := p.value()
		return entry{key: section + name, value: value}, ok
	}
	return entry{}, false
}

func (p *parser) value() (string, bool) {
	var value []byte
	quoted, end := false, 0 // end leaves out trailing space that is not quoted
	for {
		switch c := p.next(); {
		case c == '\n':
			return string(value[:end]), !quoted
		case !quoted && (c == '#' || c == ';'):
			p.skipLine()
			return string(value[:end]), true
		case !quoted && (c == ' ' || c == '\t' || c == '\r'):
			if len(value) > 0 {
				value = append(value, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\':
			c = p.next()
			if c != '\n' {
				i := strings.IndexByte(`ntb"\`, c)
				if i < 0 {
					return "", false
				}
				value = append(value, "\n\t\b\"\\"[i])
			}
		default:
			value = append(value, c)
		}
		end = len(value)
	}
}

// parseParameters reads GIT_CONFIG_PARAMETERS, in which "git -c" hands settings to hooks and
// aliases: words quoted for a shell, each 'key'='value' or 'key=value'.
func parseParameters(text string) []entry {
	var entries []entry
	for p := (parser{text}); ; {
		p.skip(" ")
		if !strings.HasPrefix(p.rest, "'") {
			return entries
		}
		key := p.shellWord()
		value := ""
		hasValue := false
		if p.take("=") {
			hasValue = strings.HasPrefix(p.rest, "'")
			value = p.shellWord()
		} else {
			key, value, hasValue = strings.Cut(key, "=")
		}
		if !hasValue {
			value = "true"
		}
		entries = append(entries, entry{key: canonicalKey(key), value: value})
	}
}

func (p *parser) shellWord() string {
	var word strings.Builder
	for {
		switch {
		case p.take("'"):
			var part string
			part, p.rest, _ = strings.Cut(p.rest, "'")
			word.WriteString(part)
		case p.take(`\`):
			word.WriteByte(p.next())
		default:
			return word.String()
		}
	}
}

func canonicalKey(key string) string {
	first := strings.IndexByte(key, '.')
	last := strings.LastIndexByte(key, '.')
	if first < 0 {
		return strings.ToLower(key)
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}
