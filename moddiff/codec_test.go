package moddiff

import (
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/moddiff/moddiff/internal/doc/span"
)

// fill sets every exported field that a cached list has, so that one which the codec lacks is noticed.
func fill(v reflect.Value, s string, n int) {
	if v.Type() == reflect.TypeFor[span.Text]() {
		v.Set(reflect.ValueOf(span.Format("about %s", span.File(s))))
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(s)
	case reflect.Int:
		v.SetInt(int64(n))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), s+"0", n)
		fill(v.Index(1), s+"1", n+1)
	default:
		for field, value := range v.Fields() {
			switch {
			case field.Name == "Revision":
				value.SetString("rev")
			case field.Name == "Failure": // only an incomplete list has one
			case field.Name == "Edited": // it comes from the tree, and not from the cache
			case field.IsExported() && field.Name != "Missing" && field.Name != "Usage": // a list with those is not cached
				fill(value, s+field.Name, n)
			}
		}
	}
}

// An entry comes back whole, a truncated one is rejected, and no bytes make decoding panic.
func FuzzDecodeEntry(f *testing.F) {
	f.Add("example.com/a", 300, []byte("999999999999\x00"))
	f.Add("a\x00b", 0, []byte{})
	f.Add("\xff\n", -1, []byte("-1\x00"))
	f.Fuzz(func(t *testing.T, s string, n int, junk []byte) {
		roundTrip := func(want *entry) []byte {
			data, _ := encodeEntry(want)
			got, ok := decodeEntry(data, "rev")
			if diff := cmp.Diff(want, got, cmp.AllowUnexported(entry{}), cmpopts.IgnoreUnexported(BuildList{})); !ok || diff != "" {
				t.Fatalf("decoded: %t\n%s", ok, diff)
			}
			return data
		}
		if e, ok := decodeEntry(junk, "rev"); ok {
			roundTrip(e)
		}
		e := &entry{more: []string{s}}
		fill(reflect.ValueOf(&e.list).Elem(), s, n)
		if _, ok := encodeEntry(e); ok == strings.Contains(s, "\x00") {
			t.Fatalf("encoded %q: %t", s, ok)
		} else if !ok {
			return
		}
		data := roundTrip(e)
		if _, ok := decodeEntry(data[:uint(n)%uint(len(data))], "rev"); ok {
			t.Error("a truncated entry was accepted")
		}
	})
}
