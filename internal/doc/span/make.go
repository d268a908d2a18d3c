package span

import (
	"strconv"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
)

// A constant is a string that is spelled out in our source. As the type is not
// exported, other packages can pass an untyped constant for it, but no variable.
type constant string

// Words returns our own words. They are no markup: a "*" is shown as one.
func Words(words constant) Text { return newText(KindWords, string(words)) }

// Foreign returns prose from a repository, a server or an error. In markdown,
// each word that a forge could act on becomes code.
func Foreign(prose string) Text { return newText(KindForeign, prose) }

// Name returns a tag, a revision, a hash or an identifier. In markdown, an unusual one is code as a whole.
func Name(name string) Text { return newText(KindName, name) }

// Path returns the path of a module or a package. In markdown it is code if it has a character that none can have.
func Path(path string) Text { return newText(KindPath, path) }

// Version returns a version, as it is given. In markdown it is code if it has a character that none can have.
func Version(version string) Text { return newText(KindVersion, version) }

// Reference returns "#12", which a forge may link to that pull request.
func Reference(number int) Text { return newText(KindReference, "#"+strconv.Itoa(number)) }

// Code returns text that is code in markdown, and plain in a terminal.
func Code(code string) Text { return newText(KindCode, code) }

// File is [Code] for the name of a file or a directory. As plain text it is
// quoted as in Go if it could not be shown exactly otherwise.
func File(name string) Text { return newText(KindFile, name) }

// Int returns a number.
func Int(n int) Text { return newText(KindWords, strconv.Itoa(n)) }

// Count returns "1 row" or "2 rows".
func Count(n int, noun constant) Text { return newText(KindWords, text.Count(n, string(noun))) }

// Repeat returns n copies of our own words.
func Repeat(words constant, n int) Text { return newText(KindWords, strings.Repeat(string(words), n)) }

// Format returns our own words with the next of args in place of each "%s".
// There is no other verb. A "%s" too many stays, and an argument too many follows the rest.
func Format(format constant, args ...Text) Text {
	size := len(format) + headerSize
	for _, arg := range args {
		size += len(arg.encoded) + headerSize
	}
	var b builder
	b.Grow(size)
	rest := string(format)
	for _, arg := range args {
		var words string
		words, rest, _ = strings.Cut(rest, "%s")
		b.writeWords(words)
		b.WriteString(arg.encoded)
	}
	b.writeWords(rest)
	return Text{b.String()}
}

// A builder makes the encoding of a [Text] without copying it at the end.
type builder struct{ strings.Builder }

func (b *builder) writeWords(words string) {
	if words != "" {
		var buffer [128]byte
		b.Write(Span{Value: words}.appendTo(buffer[:0]))
	}
}

// Concat returns the texts one after the other.
func Concat(texts ...Text) Text { return Join("", texts...) }

// Join returns those of texts that are not empty, with separator between them.
func Join(separator constant, texts ...Text) Text {
	var last Text
	count, size := 0, 0
	for _, t := range texts {
		if !t.IsZero() {
			last = t
			count++
			size += len(t.encoded)
		}
	}
	if count <= 1 {
		return last
	}
	if separator != "" {
		size += (count - 1) * (headerSize + len(separator))
	}
	var b builder
	b.Grow(size)
	for _, t := range texts {
		if b.Len() > 0 && !t.IsZero() {
			b.writeWords(string(separator))
		}
		b.WriteString(t.encoded)
	}
	return Text{b.String()}
}

// Some lists the first of texts and counts the rest: "a, b and 3 more".
func Some(most int, texts ...Text) Text {
	if len(texts) <= most {
		return Join(", ", texts...)
	}
	return Format("%s %s", Join(", ", texts[:most]...), More(len(texts)-most))
}
