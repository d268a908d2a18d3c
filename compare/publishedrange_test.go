package compare

import "testing"

func TestPathForMajor(t *testing.T) {
	for _, c := range [][3]string{
		{"a.com/x", "v2.0.0", "a.com/x/v2"},
		{"a.com/x", "v2.0.0+incompatible", "a.com/x"},
		{"a.com/x/v2", "v1.0.0", "a.com/x"},
		{"a.com/x/v2", "latest", "a.com/x/v2"},
		{"gopkg.in/x.v2", "v3.0.0", "gopkg.in/x.v3"},
	} {
		if got := pathForMajor(c[0], c[1]); got != c[2] {
			t.Errorf("%s at %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
