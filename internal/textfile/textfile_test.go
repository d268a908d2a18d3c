package textfile

import "testing"

func TestDecodeAndSkipBOM(t *testing.T) {
	for _, tt := range []struct{ name, data, decoded, skipped string }{
		{"empty", "", "", ""},
		{"plain", "a\r\n", "a\r\n", "a\r\n"},
		{"only a mark", "\ufeff", "", ""},
		{"UTF-8", "\ufeffé\ufeff", "é\ufeff", "é\ufeff"},
		{"Latin-1", "\ufeff\xe9", "\xe9", "\xe9"},
		{"UTF-16LE", "\xff\xfe\xe9\x00", "é", "\xff\xfe\xe9\x00"},
		{"UTF-16BE", "\xfe\xff\x00\xe9", "é", "\xfe\xff\x00\xe9"},
		{"UTF-16, cut", "\xff\xfea\x00b", "a\ufffd", "\xff\xfea\x00b"},
	} {
		if got := string(Decode([]byte(tt.data))); got != tt.decoded {
			t.Errorf("%s: Decode = %q, want %q", tt.name, got, tt.decoded)
		}
		if got := string(SkipBOM([]byte(tt.data))); got != tt.skipped {
			t.Errorf("%s: SkipBOM = %q, want %q", tt.name, got, tt.skipped)
		}
	}
}
