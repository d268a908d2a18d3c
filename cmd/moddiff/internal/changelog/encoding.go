package changelog

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/unicode"

	"github.com/moddiff/moddiff/internal/textfile"
)

// decode returns a file's text, from which [encodeLike] gives the same bytes again.
// Bytes that are not UTF-8 stay as they are.
func decode(data []byte) (string, error) {
	content := textfile.Decode(data)
	// The decoder replaces what is invalid, which shows on the way back.
	if isUTF16(data) && !bytes.Equal(encodeLike(data, content), data) {
		return "", errors.New("not valid UTF-16; save the file as UTF-8")
	}
	if bytes.Contains(content, []byte{0}) {
		return "", errors.New("it holds NUL bytes; name a markdown file, saved as UTF-8")
	}
	return string(content), nil
}

// The byte order marks, which say how to write a file back.
const (
	markUTF8    = "\xef\xbb\xbf"
	markUTF16LE = "\xff\xfe" // what ">" writes in Windows PowerShell
	markUTF16BE = "\xfe\xff"
)

// encodeLike returns content in the encoding of the file original.
func encodeLike(original, content []byte) []byte {
	switch {
	case bytes.HasPrefix(original, []byte(markUTF8)):
		return append([]byte(markUTF8), content...)
	case bytes.HasPrefix(original, []byte(markUTF16LE)):
		content, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(content) // UTF-16 has every character
	case bytes.HasPrefix(original, []byte(markUTF16BE)):
		content, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(content)
	}
	return content
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte(markUTF16LE)) || bytes.HasPrefix(data, []byte(markUTF16BE))
}
