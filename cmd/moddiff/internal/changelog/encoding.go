package changelog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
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
	if order := enc.order(); order != nil {
		units := make([]uint16, len(content)/2)
		for i := range units {
			units[i] = order.Uint16(data[len(enc)+2*i:])
		}
		if content = string(utf16.Decode(units)); !bytes.Equal(enc.encode(content), data) {
			return "", enc, errors.New("not valid UTF-16; save the file as UTF-8")
		}
	}
	if strings.Contains(content, "\x00") {
		return "", enc, errors.New("it holds NUL bytes; name a markdown file, saved as UTF-8")
	}
	return content, enc, nil
}

func (e encoding) encode(content string) []byte {
	data, order := []byte(e), e.order()
	if order == nil {
		return append(data, content...)
	}
	for _, unit := range utf16.Encode([]rune(content)) {
		data = append(data, 0, 0)
		order.PutUint16(data[len(data)-2:], unit)
	}
	return data
}

func (e encoding) order() binary.ByteOrder {
	switch e {
	case utf16LE:
		return binary.LittleEndian
	case utf16BE:
		return binary.BigEndian
	}
	return nil
}
