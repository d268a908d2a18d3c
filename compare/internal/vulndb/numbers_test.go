package vulndb

import (
	"strings"
	"testing"
)

func TestProjectNumbers(t *testing.T) {
	const commit = "0.0.0-20250101000000-abcdefabcdef"
	for name, tt := range map[string]struct{ ranges, custom, affected, fixed, unknown string }{
		"the fix is a commit, and numbers": {
			ranges:   "introduced:0 fixed:" + commit,
			custom:   "introduced:2.10.0 fixed:2.10.9 introduced:2.11.0 fixed:2.11.5",
			affected: "v2.10.8 v2.11.4",
			fixed:    "v2.9.0 v2.10.9 v2.11.5 v2.12.0 v1.0.0",
		},
		"no version of the module is fixed": {
			ranges:   "introduced:" + commit,
			custom:   "introduced:0 fixed:1.9.2-0.20250101000000-abcdefabcdef introduced:12.0.0 fixed:12.0.7",
			affected: "v12.0.6 v1.9.9",
			fixed:    "v11.0.0 v12.0.7",
		},
		"a range is split between the two": {
			ranges:   "introduced:0 fixed:3.1.3+incompatible",
			custom:   "introduced:2.6.1",
			affected: "v2.6.1 v3.1.2",
			fixed:    "v2.6.0 v3.1.3",
		},
		"they overlap": {
			ranges:   "introduced:20.10.0+incompatible fixed:25.0.6+incompatible",
			custom:   "introduced:19.0.0 fixed:19.03.16 introduced:23.0.0 fixed:23.0.15",
			affected: "v19.3.15 v20.10.1 v23.0.14 v25.0.5",
			fixed:    "v19.3.16 v23.0.15 v25.0.6",
		},
		"numbers alone":      {ranges: "introduced:0 fixed:2.5.0+incompatible", affected: "v2.4.0", fixed: "v2.5.0"},
		"no fix at all":      {ranges: "introduced:0", affected: "v2.4.0"},
		"only a commit":      {ranges: "introduced:0 fixed:" + commit, unknown: "v2.4.0"},
		"a start, a commit":  {ranges: "introduced:0 fixed:" + commit, custom: "introduced:2.0.0", unknown: "v2.4.0"},
		"bounds of its own":  {ranges: "introduced:0", custom: "introduced:0 fixed:edge-24.6.2", unknown: "v2.4.0"},
		"a short number too": {ranges: "introduced:0", custom: "introduced:0 fixed:6.6", affected: "v6.5.9", fixed: "v6.6.0"},
	} {
		part := block("x.io/m", tt.ranges)
		if tt.custom != "" {
			_, ranges, _ := strings.Cut(block("", tt.custom), `"ranges"`)
			part = strings.TrimSuffix(part, "}") + `,"ecosystem_specific":{"custom_ranges"` + ranges + "}"
		}
		e, err := decodeEntry([]byte(record("GO-1", part)), "GO-1")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		q := Query{entry: *e}
		for want, tags := range map[string]string{"affected": tt.affected, "fixed": tt.fixed, "unknown": tt.unknown} {
			for tag := range strings.FieldsSeq(tags) {
				if got := q.JudgeOwn(OwnModule{Path: "x.io/m", Version: tag}, nil).Status; string(got) != want {
					t.Errorf("%s: %s is %s, want %s", name, tag, got, want)
				}
			}
		}
	}
}

func TestUnreleasedCommits(t *testing.T) {
	e, err := decodeEntry([]byte(record("GO-1", block("x.io/m", "introduced:1.2.1 fixed:1.2.8 introduced:1.3.0 fixed:1.3.3"))), "GO-1")
	if err != nil {
		t.Fatal(err)
	}
	q := Query{entry: *e}
	for after, want := range map[string]string{
		"v1.1.4": "fixed", "v1.2.0": "unknown", "v1.2.7": "unknown", "v1.2.8": "fixed", "v1.3.0": "unknown", "v1.4.0": "fixed",
	} {
		if got := q.JudgeOwn(OwnModule{Path: "x.io/m", Version: after, Unreleased: true}, nil).Status; string(got) != want {
			t.Errorf("a commit after %s is %s, want %s", after, got, want)
		}
	}
}
