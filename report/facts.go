package report

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/moddiff"
)

// A fact is one thing that was found about a row: a sentence without its full stop.
type fact struct {
	text    span.Text // empty if there is nothing to say
	notable bool
}

// rowFacts makes the facts of a row, in the order in which the table, the release notes and the comment show them.
// A row that was not inspected has an empty inspection.
var rowFacts = []func(*moddiff.Row, *moddiff.Inspection) fact{
	notInspectedFact,
	originFact,
	codeFact,
	languageFact,
	mayBeBuiltFact,
	otherTagsFact,
	binaryFact,
	generatedFact,
	newlyMarkedFact,
	licenseFact,
	gainsFact,
	routineGainsFact,
	removedNamesFact,
}

func factsOf(row *moddiff.Row) []fact {
	in := row.Inspection
	if in == nil {
		in = &moddiff.Inspection{}
	}
	var facts []fact
	for _, produce := range rowFacts {
		if f := produce(row, in); !f.text.IsZero() {
			facts = append(facts, f)
		}
	}
	return facts
}

// joinedFacts returns a row's facts on one line, without the last full stop.
func joinedFacts(row *moddiff.Row) span.Text {
	return span.Join(". ", each(factsOf(row), func(f fact) span.Text { return f.text })...)
}

// rowsWithFacts returns the rows of which there is something to say, the most severe first.
func rowsWithFacts(d *moddiff.Drift) []*moddiff.Row {
	built, rest := splitBuilt(d)
	return keepRows(slices.Concat(built, rest), func(row *moddiff.Row) bool { return len(factsOf(row)) > 0 })
}

func plainFact(text span.Text) fact   { return fact{text: text} }
func notableFact(text span.Text) fact { return fact{text: text, notable: true} }

func notInspectedFact(_ *moddiff.Row, in *moddiff.Inspection) fact {
	switch {
	case in.Unavailable != "":
		return notableFact(span.Format("Not inspected: %s", span.Foreign(in.Unavailable)))
	case in.Own:
		return plainFact(span.Words("Built from a directory of the project's own"))
	}
	return fact{}
}

// originFact says what was compared, where the row does not.
func originFact(row *moddiff.Row, in *moddiff.Inspection) fact {
	from, to := in.From.Published(), in.To.Published()
	isRows := func(o moddiff.Origin, side moddiff.Side) bool {
		return o.Path == "" || o == moddiff.Origin{Path: row.Path, Version: side.Version}
	}
	showsFrom := isRows(from, row.From) || from.Path == row.MovedFrom
	showsTo := isRows(to, row.To)
	vendored := in.From.Vendored || in.To.Vendored
	builtOnBothSides := in.BuiltBefore && in.Packages > 0
	switch {
	case !in.BuiltBefore && in.Packages == 0:
		return fact{}
	case from == to && vendored && builtOnBothSides && len(in.Files) > 0:
		return notableFact(span.Words("Its built files in vendor/ differ, although its version does not"))
	case !showsTo && (from == to || from.Path == ""):
		return plainFact(span.Format("Built from %s", originText(to)))
	case !showsTo:
		return notableFact(span.Format("Now built from %s, compared with %s", originText(to), originText(from)))
	case !showsFrom:
		return plainFact(span.Format("Compared with %s", originText(from)))
	}
	return fact{}
}

func originText(o moddiff.Origin) span.Text {
	if o.Dir != "" {
		return span.Format("the directory %s", span.File(o.Dir))
	}
	return span.File(o.Path + " " + versionText(o.Version).String())
}

func codeFact(row *moddiff.Row, in *moddiff.Inspection) fact {
	changed := span.Count(len(in.Changed), "package")
	lines := inspectedLines(in)
	switch {
	case in.Packages == 0 && !in.BuiltBefore:
		return fact{}
	case in.Packages == 0:
		return plainFact(span.Format("No longer built: %s, %s", changed, lines))
	case !in.BuiltBefore:
		return plainFact(span.Format("Newly built: %s, %s", span.Count(in.Packages, "package"), lines))
	case len(in.Changed) == 0:
		return plainFact(span.Format("No change in %s", span.Count(in.Packages, "built package")))
	case len(in.Files) == 0 && in.Language.Changed():
		return plainFact(span.Format("No file differs, but the language of %s does", changed))
	}
	names := span.Some(4, each(in.Changed, packageNamer(row))...)
	text := span.Format("%s, %s: %s", changedPackagesText(in), lines, names)
	if in.Language.Changed() && !in.LanguageMatters() {
		text = span.Format("%s; language %s", text, languageText(in))
	}
	return plainFact(text)
}

// changedPackagesText counts the changed packages among those that are built, and then those that no longer are.
func changedPackagesText(in *moddiff.Inspection) span.Text {
	left := 0
	for _, path := range in.Changed {
		if _, isBuilt := slices.BinarySearch(in.Built, path); !isBuilt {
			left++
		}
	}
	if len(in.Built) < in.Packages { // some are only included by C or assembly, and have no name here
		left = max(len(in.Changed)-in.Packages, 0)
	}
	changed := span.Format("%s changed (%s built)", span.Count(len(in.Changed)-left, "package"), span.Int(in.Packages))
	if left == 0 {
		return changed
	}
	return span.Format("%s and %s no longer built", changed, span.Int(left))
}

// splitQuiet takes out the rows of which there is only to say that their built code stays, if there are several.
func splitQuiet(rows []*moddiff.Row) (rest, quiet []*moddiff.Row) {
	isQuiet := func(row *moddiff.Row) bool {
		in := row.Inspection
		staysBuilt := in != nil && in.BuiltBefore && in.Packages > 0
		return staysBuilt && rankOf(in) == rankSame && len(factsOf(row)) == 1 && !changeOf(row).notable
	}
	quiet = keepRows(rows, isQuiet)
	if len(quiet) < 2 {
		return rows, nil
	}
	return slices.DeleteFunc(slices.Clone(rows), isQuiet), quiet
}

// quietText is one line for the rows that [splitQuiet] takes out.
func quietText(rows []span.Text) span.Text {
	return span.Format("No change in the built packages of %s: %s", span.Count(len(rows), "module"), span.Join("; ", rows...))
}

// packageNamer returns a function that writes a package of the row's module as "./dir".
func packageNamer(row *moddiff.Row) func(importPath string) span.Text {
	return func(importPath string) span.Text {
		if dir, ok := strings.CutPrefix(importPath, row.Required()+"/"); ok {
			return span.File("./" + dir)
		}
		return span.File(importPath)
	}
}

func languageFact(_ *moddiff.Row, in *moddiff.Inspection) fact {
	if !in.LanguageMatters() {
		return fact{}
	}
	return notableFact(span.Format("Compiled as another language: %s", languageText(in)))
}

func languageText(in *moddiff.Inspection) span.Text {
	return span.Format("go %s → %s", span.Version(in.Language.From), span.Version(in.Language.To))
}

func mayBeBuiltFact(_ *moddiff.Row, in *moddiff.Inspection) fact {
	files := in.MayBeBuilt()
	if len(files) == 0 {
		return fact{}
	}
	return plainFact(span.Format("May be built, as an include in %s cannot be followed: %s",
		span.File(in.Unfollowed), someNames(4, files)))
}

func otherTagsFact(_ *moddiff.Row, in *moddiff.Inspection) fact {
	if len(in.OtherTags) == 0 {
		return fact{}
	}
	return plainFact(span.Format("Its built code changes under other tags: %s", someNames(4, in.OtherTags)))
}

func generatedFact(_ *moddiff.Row, in *moddiff.Inspection) fact {
	files := in.GeneratedFiles()
	if len(files) == 0 || in.Packages == 0 {
		return fact{}
	}
	return plainFact(span.Format("Marked as generated: %s", someNames(3, files)))
}

// newlyMarkedFact is notable since the mark takes a file out of the lines to read, and anyone can add it.
func newlyMarkedFact(_ *moddiff.Row, in *moddiff.Inspection) fact {
	var names []string
	for _, f := range in.Files {
		if f.NewlyMarked {
			names = append(names, f.Name)
		}
	}
	if len(names) == 0 {
		return fact{}
	}
	return notableFact(span.Format("Not marked as generated before: %s", someNames(3, names)))
}

func binaryFact(_ *moddiff.Row, in *moddiff.Inspection) fact {
	var names []string
	for _, f := range in.Files {
		if isBinary(f) && !f.Deleted {
			names = append(names, f.Name)
		}
	}
	if len(names) == 0 {
		return fact{}
	}
	return plainFact(span.Format("Binary, so no lines are counted: %s", someNames(3, names)))
}

func licenseFact(_ *moddiff.Row, in *moddiff.Inspection) fact {
	to := phrase.Licenses(in.ToLicenses)
	switch {
	case in.LicenseChanged && slices.Equal(in.FromLicenses, in.ToLicenses):
		return notableFact(span.Format("The licence's text changes (%s)", to))
	case in.LicenseChanged:
		return notableFact(span.Format("The licence changes: %s → %s", phrase.Licenses(in.FromLicenses), to))
	case in.Packages > 0 && len(in.ToLicenses) == 0:
		return notableFact(span.Format("Licence: %s", to))
	case in.Packages > 0 && !in.BuiltBefore:
		return plainFact(span.Format("Licence: %s", to))
	}
	return fact{}
}

func gainsFact(row *moddiff.Row, in *moddiff.Inspection) fact {
	gains := in.NotableGains()
	if len(gains) == 0 {
		return fact{}
	}
	return fact{text: span.Format("Gains %s", phrase.Gains(gains, packageNamer(row))), notable: in.BuiltBefore}
}

func routineGainsFact(row *moddiff.Row, in *moddiff.Inspection) fact {
	gains := slices.DeleteFunc(slices.Clone(in.Gains), func(g moddiff.Gain) bool { return !g.Routine })
	if len(gains) == 0 {
		return fact{}
	}
	return plainFact(span.Format("Only in files marked as generated, gains %s", phrase.Gains(gains, packageNamer(row))))
}

func removedNamesFact(row *moddiff.Row, in *moddiff.Inspection) fact {
	if len(in.RemovedNames) == 0 {
		return fact{}
	}
	const mostPackages, mostNames = 4, 6
	count := 0
	var lists []span.Text
	for _, removed := range in.RemovedNames {
		count += len(removed.Names)
		names := someNames(mostNames, removed.Names)
		lists = append(lists, span.Format("%s from %s", names, packageNamer(row)(removed.Package)))
	}
	if rest := len(lists) - mostPackages; rest > 0 {
		lists = append(lists[:mostPackages], span.Format("others from %s", span.Count(rest, "more package")))
	}
	title := span.Format("Removes %s:", span.Count(count, "exported name")).Strong()
	return plainFact(span.Join(" ", title, span.Join("; ", lists...)))
}

// someNames lists the first few names of files, tags or the like.
func someNames(most int, names []string) span.Text { return span.Some(most, each(names, span.File)...) }
