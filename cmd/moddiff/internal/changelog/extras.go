package changelog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/report"
)

// Extras are what a section may tell beyond its rows, and a report has only on request.
type Extras struct {
	Imports bool // the part What is built
	Inspect bool // and in it, what changes inside the modules
	Causes  bool
	Vulns   bool
}

// ExtrasOf returns those that a report has.
func ExtrasOf(r *report.Report) Extras {
	return Extras{Imports: r.Imports, Inspect: r.Inspected, Causes: r.Explained, Vulns: r.VulnsChecked}
}

// Without returns those of x that are not in y.
func (x Extras) Without(y Extras) Extras {
	return Extras{
		Imports: x.Imports && !y.Imports,
		Inspect: x.Inspect && !y.Inspect,
		Causes:  x.Causes && !y.Causes,
		Vulns:   x.Vulns && !y.Vulns,
	}
}

// Parts returns the names of the parts that hold x.
func (x Extras) Parts() []string {
	var names []string
	if x.Imports || x.Inspect {
		names = append(names, whatIsBuilt)
	}
	if x.Causes {
		names = append(names, causes)
	}
	if x.Vulns {
		names = append(names, vulnerabilities)
	}
	return names
}

// hide returns a copy of r that lacks x.
func (x Extras) hide(r *report.Report) *report.Report {
	left := ExtrasOf(r).Without(x)
	hidden := *r
	hidden.Imports = left.Imports
	hidden.Inspected = left.Inspect
	hidden.Explained = left.Causes
	hidden.VulnsChecked = left.Vulns
	return &hidden
}

// Extras returns those that moddiff wrote into the sections of the report's modules.
// [Notes.Update] needs a report that has them, and [Notes.Check] checks them if it gets one.
func (n *Notes) Extras(e Evidence) (Extras, error) {
	_, sections, err := n.readSections(e)
	if err != nil {
		return Extras{}, err
	}
	var parts []part
	for _, s := range sections {
		if s != nil {
			parts = append(parts, s.parts...)
		}
	}
	return n.extrasIn(parts), nil
}

// extrasIn skips a part that has only its title in common with ours.
func (d *document) extrasIn(parts []part) Extras {
	var x Extras
	for _, p := range parts {
		if holdsRows(p.name) {
			continue
		}
		for _, i := range d.generated(p, nil) {
			text := d.line(i).text
			switch p.name {
			case whatIsBuilt:
				x.Imports = true
				x.Inspect = x.Inspect || isInspectionItem(itemText(text))
			case causes:
				x.Causes = true
			case vulnerabilities:
				x.Vulns = x.Vulns || isNotice(text) || strings.Contains(text, ": `") // a person may write a bare item too
			}
		}
	}
	return x
}

// refuseStale returns an error if a write from r would leave a part of ours in s as it is.
func (n *Notes) refuseStale(s *section, r *report.Report) error {
	for _, p := range s.parts {
		if n.extrasIn([]part{p}).Without(ExtrasOf(r)) != (Extras{}) {
			return text.Errorf("%s: the part %s would go stale, since this run did not work it out",
				n.place(p.heading.start), p.name).
				Advise("Run again, or delete the part.")
		}
	}
	return nil
}

// generated returns the lines that moddiff wrote in a part that has no rows.
func (d *document) generated(p part, fresh []string) (lines []int) {
	isFresh := map[string]bool{}
	for _, text := range fresh {
		isFresh[text] = true
	}
	inOurItem := false
	for i := p.heading.end; i < p.end; i++ {
		l := d.line(i)
		_, bulleted := cutBullet(l.text)
		isOurSentence := false
		switch {
		case l.blank():
			continue
		case bulleted && l.outer():
			inOurItem = isFresh[l.text] || isGeneratedItem(p.name, itemText(l.text))
		case bulleted && l.kind == nested: // it goes with the item above
		default:
			inOurItem = false
			isOurSentence = l.isOuterSentence() && (isFresh[l.text] || isPlaceholder(l.text) || isNotice(l.text))
		}
		if inOurItem || isOurSentence {
			lines = append(lines, i)
		}
	}
	return lines
}

// itemText returns a line without its bullet.
func itemText(line string) string {
	text, _ := cutBullet(line)
	return strings.TrimSpace(text)
}

// The functions below tell what [report.Parts] writes from what people add. A file holds
// nothing but the words, also those of earlier releases of moddiff, so no form may be dropped.

func isGeneratedItem(part, item string) bool {
	switch part {
	case causes:
		return strings.HasSuffix(item, " row)") || strings.HasSuffix(item, " rows)")
	case whatIsBuilt:
		count := item[strings.LastIndexByte(item, ':')+1:]
		return startsWithShare(count, "row") || isInspectionItem(item)
	case vulnerabilities:
		_, ok := parseVulnItem(item)
		return ok
	}
	return strings.HasPrefix(item, "`") && strings.HasSuffix(item, "`")
}

// isInspectionItem reports whether an item sums up what changes inside the modules.
func isInspectionItem(item string) bool {
	return startsWithShare(item, "module") && strings.Contains(item, " built") ||
		hasAnyPrefix(item, "No code that is built changes", "Whether code that is built changes") ||
		hasAnyPrefix(item, "No built module moves", "What is built of ", "One module that kept its version") ||
		strings.Contains(item, " modules that kept their versions ") ||
		countsMovesWithoutRows(item)
}

// countsMovesWithoutRows reports whether an item begins as "One module that is new is now built" does.
func countsMovesWithoutRows(item string) bool {
	rest := strings.TrimLeft(strings.TrimPrefix(item, "One"), "0123456789")
	for _, subject := range []string{
		" module that is new ", " module that was removed ", " module that moved ",
		" modules that are new ", " modules that were removed ", " modules that moved ",
	} {
		if verb, ok := strings.CutPrefix(rest, subject); ok {
			return hasAnyPrefix(verb, "is now built", "are now built", "is no longer built", "are no longer built",
				"has other built code", "have other built code")
		}
	}
	return false
}

// startsWithShare reports whether s begins as "2 of 5 rows" does.
func startsWithShare(s, noun string) bool {
	var some, all int
	_, err := fmt.Sscanf(strings.TrimSpace(s), "%d of %d "+noun, &some, &all)
	return err == nil
}

// isNotice reports whether a line is one of the sentences in italics.
func isNotice(s string) bool {
	return hasAnyPrefix(undecorated(s),
		"No module moves", "None is fixed or introduced", "A match is by version", "This report is incomplete")
}

// A vulnItem is what an item of the part Vulnerabilities states.
type vulnItem struct{ status, id, module string }

// parseVulnItem reads "Fixed: ID (`aliases`) in module: `summary` (details)", which may end after any of these.
func parseVulnItem(item string) (vulnItem, bool) {
	status, rest, _ := strings.Cut(item, ": ")
	if !hasAnyPrefix(status, "Fixed", "Introduced") || !hasAnyPrefix(rest, "GO-", "[GO-", "`") {
		return vulnItem{}, false
	}
	about, _, hasSummary := strings.Cut(rest, ": `")
	words := strings.Fields(visible(withoutParentheses(about)))
	switch {
	case len(words) == 3 && words[1] == "in":
		return vulnItem{status: status, id: words[0], module: words[2]}, true
	case len(words) == 1 && (hasSummary || !strings.HasPrefix(rest, "`")):
		return vulnItem{status: status, id: words[0]}, true
	}
	return vulnItem{}, false // a person's sentence
}

func withoutParentheses(s string) string {
	depth := 0
	return strings.Map(func(c rune) rune {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth = max(depth-1, 0)
		case depth == 0:
			return c
		}
		return -1
	}, s)
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
