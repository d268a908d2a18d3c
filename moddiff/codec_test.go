package moddiff

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Whatever a Store returns, decoding neither panics nor loses anything on a second trip.
func FuzzDecodeEntry(f *testing.F) {
	seed, _ := encodeEntry(&entry{more: []string{"sub/go.mod"}, list: BuildList{
		Modules: []Module{{Path: "a", Version: "v1.0.0"}}, Requires: []Requirement{{Indirect: true}},
		Replaces: []Replacement{{Outside: true}}, Warnings: []Warning{{Pos: Position{Line: 3}}},
	}})
	f.Add(seed)
	f.Add([]byte("999999999999\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, ok := decodeEntry(data, "rev")
		if !ok {
			return
		}
		data, _ = encodeEntry(first)
		second, _ := decodeEntry(data, "rev")
		if diff := cmp.Diff(first, second, cmp.AllowUnexported(entry{}), cmpopts.IgnoreUnexported(BuildList{})); diff != "" {
			t.Error(diff)
		}
	})
}
