package policy

import (
	"testing"
	"time"
)

func TestAllowsVuln(t *testing.T) {
	// It is already the next day in UTC.
	today := time.Date(2030, time.January, 31, 23, 59, 0, 0, time.FixedZone("west", -8*60*60))
	for entry, want := range map[string]bool{
		"id: GO-1":                              true,
		"id: ghsa-AAAA":                         true,
		"id: GO-11":                             false,
		"id: GO-1, rule: vulnerability":         true,
		"id: GO-1, module: x.io/b":              false,
		"id: GO-1, version: v1.0.1":             false,
		"id: GO-1, until: 2030-01-31":           true,
		"id: GO-1, until: '2030-01-30'":         false,
		"rule: open, module: x.io":              true,
		"rule: vulnerability, module: x.io":     false,
		"rule: open, module: x.io/a, id: CVE-2": false,
	} {
		c := mustParse(t, "allow: [{reason: r, "+entry+"}]")
		if got := c.AllowsVuln("GO-1", []string{"CVE-1", "GHSA-aaaa"}, "x.io/a", "v1.0.0", today); got != want {
			t.Errorf("%s: got %t", entry, got)
		}
	}
	if (*Config)(nil).AllowsVuln("GO-1", nil, "x.io/a", "v1.0.0", today) {
		t.Error("no config allows an entry")
	}
}
