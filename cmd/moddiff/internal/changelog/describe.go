package changelog

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/report"
)

// Describe words the verdicts on the named file, which was checked against r.
// Each difference has a line that starts with its place, as a compiler's errors do.
func Describe(name string, verdicts []Verdict, r *report.Report) string {
	var b strings.Builder
	against := r.From.Name + " → " + r.To.Name
	if !r.Complete() {
		against += " (incomplete)"
	}
	place := func(line int) string { return fmt.Sprintf("%s:%d", name, line) }
	for _, v := range verdicts {
		of := ""
		if len(verdicts) > 1 {
			of = " of " + v.Module
		}
		for _, d := range v.Missing {
			fmt.Fprintf(&b, "%s: missing from %s: %s: %s\n", place(d.Line), d.Due.List, d.Path, d.Due.Versions)
		}
		for _, d := range v.Extra {
			fmt.Fprintf(&b, "%s: extra in %s: %s: %s\n", place(d.Line), cmp.Or(d.Written.List, "the section"), d.Path, d.Written.Versions)
		}
		for _, d := range v.Wrong {
			due := d.Due.Versions
			if d.Due.List != d.Written.List && d.Written.List != "" {
				due += " under " + d.Due.List
			}
			fmt.Fprintf(&b, "%s: wrong in %s: %s: %s, should be %s\n", place(d.Line), cmp.Or(d.Written.List, "the section"), d.Path, d.Written.Versions, due)
		}
		switch {
		case v.Line == 0:
			fmt.Fprintf(&b, "%s: the notes have no Dependencies section%s; %s has %s.\n", name, of, against, text.Count(v.Rows, "row"))
		case v.True():
			fmt.Fprintf(&b, "%s: the section%s is true to %s: %s.\n", place(v.Line), of, against, text.Count(v.Rows, "row"))
		default:
			fmt.Fprintf(&b, "The section%s differs from %s: %d missing, %d extra, %d wrong.\n", of, against, len(v.Missing), len(v.Extra), len(v.Wrong))
		}
	}
	return b.String()
}
