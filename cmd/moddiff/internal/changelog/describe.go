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
	for _, v := range verdicts {
		of := ""
		if len(verdicts) > 1 {
			of = " of " + v.Module
		}
		v.describeDifferences(&b, name)
		rows := text.Count(v.Rows, "row")
		switch {
		case v.Line == 0:
			fmt.Fprintf(&b, "%s: the notes have no Dependencies section%s; %s has %s.\n", name, of, against, rows)
		case v.True():
			fmt.Fprintf(&b, "%s:%d: the section%s is true to %s: %s.\n", name, v.Line, of, against, rows)
		default:
			missing := len(v.Missing) + len(v.MissingStatements)
			extra := len(v.Extra) + len(v.ExtraStatements)
			fmt.Fprintf(&b, "The section%s differs from %s: %d missing, %d extra, %d wrong.\n",
				of, against, missing, extra, len(v.Wrong))
		}
	}
	return b.String()
}

func (v Verdict) describeDifferences(b *strings.Builder, name string) {
	for _, d := range v.Missing {
		fmt.Fprintf(b, "%s:%d: missing from %s: %s: %s\n", name, d.Line, d.Due.List, d.Path, d.Due.Versions)
	}
	for _, d := range v.Extra {
		list := cmp.Or(d.Written.List, "the section")
		fmt.Fprintf(b, "%s:%d: extra in %s: %s: %s\n", name, d.Line, list, d.Path, d.Written.Versions)
	}
	for _, d := range v.Wrong {
		list := cmp.Or(d.Written.List, "the section")
		due := d.Due.Versions
		if d.Due.List != d.Written.List && d.Written.List != "" {
			due += " under " + d.Due.List
		}
		fmt.Fprintf(b, "%s:%d: wrong in %s: %s: %s, should be %s\n", name, d.Line, list, d.Path, d.Written.Versions, due)
	}
	for _, s := range v.MissingStatements {
		fmt.Fprintf(b, "%s:%d: missing from %s: %s\n", name, s.Line, s.Part, text.Line(s.Text))
	}
	for _, s := range v.ExtraStatements {
		fmt.Fprintf(b, "%s:%d: extra in %s: %s\n", name, s.Line, s.Part, text.Line(s.Text))
	}
}
