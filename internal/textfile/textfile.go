// Package textfile turns the bytes of a file into text.
package textfile

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 without a byte order mark. UTF-16 is known by its mark.
// Any other bytes stay as they are, even if they are not UTF-8.
func Decode(data []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces faulty UTF-16, and never fails
	return decoded
}

// SkipBOM is for the files of the Go compiler and of git, which skip
// the mark of UTF-8 and decode nothing. The result is a part of data.
func SkipBOM(data []byte) []byte {
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}
