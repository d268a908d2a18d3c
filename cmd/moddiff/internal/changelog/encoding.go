package changelog

import (
	"bytes"
	"errors"
	"strings"

	textencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// An encoding is how a file stores its text. It is known by its byte order mark.
type encoding string

const (
	noMark  encoding = "" // UTF-8, or any superset of ASCII
	utf8BOM encoding = "\xef\xbb\xbf"
	utf16LE encoding = "\xff\xfe" // what ">" writes in Windows PowerShell
	utf16BE encoding = "\xfe\xff"
)

// decode returns a text from which encode gives the same bytes again.
func decode(data []byte) (string, encoding, error) {
	enc := noMark
	for _, mark := range []encoding{utf8BOM, utf16LE, utf16BE} {
		if bytes.HasPrefix(data, []byte(mark)) {
			enc = mark
		}
	}
	content := string(data[len(enc):])
	if codec := enc.utf16(); codec != nil {
		// The decoder replaces what is invalid, which shows on the way back.
		if content, _ = codec.NewDecoder().String(content); !bytes.Equal(enc.encode(content), data) {
			return "", enc, errors.New("not valid UTF-16; save the file as UTF-8")
		}
	}
	if strings.Contains(content, "\x00") {
		return "", enc, errors.New("it holds NUL bytes; name a markdown file, saved as UTF-8")
	}
	return content, enc, nil
}

func (e encoding) encode(content string) []byte {
	if codec := e.utf16(); codec != nil {
		content, _ = codec.NewEncoder().String(content) // UTF-16 has every character
	}
	return []byte(string(e) + content)
}

// utf16 returns the codec of a file that is UTF-16, and otherwise nil.
func (e encoding) utf16() textencoding.Encoding {
	if e != utf16LE && e != utf16BE {
		return nil
	}
	return unicode.UTF16(e == utf16LE, unicode.IgnoreBOM)
}
