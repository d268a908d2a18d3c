package report

import (
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

// mostInSentence is how many capabilities or tags the sentence names.
const mostInSentence = 7

// leastSavingInSentence is the fewest lines of comments and layout for which the sentence counts the lines to read.
const leastSavingInSentence = 10

// sentence sums up what changes in the built code, without a full stop.
// The program that edits release notes knows it by how it begins.
func (t *tally) sentence() span.Text {
	clauses := []span.Text{
		t.codeClause(),
		t.sameCodeClause(),
		t.languageClause(),
		howMany(t.maybe, span.Words(mayBeBuiltClause), span.Words(mayBeBuiltClause)),
		howMany(t.licenses, span.Words("licence changes"), span.Words("licences change")),
		t.gainsClause(),
		howMany(t.removers, span.Words("module removes exported names"), span.Words("modules remove exported names")),
		t.unknownClause(),
	}
	if t.verdict == moddiff.Changed {
		clauses = append(clauses, t.filtersClause())
	}
	return span.Join("; ", append(clauses, t.tagsClause())...)
}

const mayBeBuiltClause = "of the changed files only may be built"

func modulesAre(n int, what span.Text) span.Text {
	return howMany(n, span.Format("module is %s", what), span.Format("modules are %s", what))
}

// sameCodeClause keeps the count of built modules from being read as one of modules that change.
func (t *tally) sameCodeClause() span.Text {
	if t.packages == 0 {
		return span.Text{}
	}
	return howMany(t.sameCode, span.Words("built module keeps its code"), span.Words("built modules keep their code"))
}

// languageClause counts all modules whose language changes, if that is worth a look for any.
func (t *tally) languageClause() span.Text {
	if !t.languageMatters {
		return span.Text{}
	}
	return modulesAre(t.languages, span.Words("compiled as another version of the language"))
}

func (t *tally) gainsClause() span.Text {
	gains := someNames(mostInSentence, sets.Sorted(t.gains))
	return howMany(t.gainers, span.Format("module gains %s", gains), span.Format("modules gain %s", gains))
}

func (t *tally) unknownClause() span.Text {
	if t.uninspected > 0 || len(t.gaps) == 0 {
		return modulesAre(t.uninspected, span.Words("not inspected"))
	}
	reason := span.Words("some code cannot be read")
	if reasons := sets.Sorted(t.gaps); len(reasons) == 1 {
		reason = span.Foreign(reasons[0])
	}
	return span.Format("more may be built than was inspected, as %s", reason)
}

func (t *tally) filtersClause() span.Text {
	if t.leftOut == 0 {
		return span.Text{}
	}
	modules := howMany(t.leftOut, span.Words("built module that moves"), span.Words("built modules that move"))
	return span.Format("the filters leave out %s", modules)
}

func (t *tally) tagsClause() span.Text {
	if len(t.otherTags) == 0 {
		return span.Text{}
	}
	assumed := span.Words("no build tags")
	if len(t.tags) > 0 {
		assumed = span.Format("the build tags %s", someNames(mostInSentence, sets.Sorted(t.tags)))
	}
	others := someNames(mostInSentence, sets.Sorted(t.otherTags))
	return span.Format("that is with %s, and built code changes depending on %s", assumed, others)
}

func (t *tally) codeClause() span.Text {
	switch {
	case t.verdict == moddiff.Unchanged:
		return span.Words("No code that is built changes")
	case t.verdict == moddiff.Unknown && len(t.gaps) == 0:
		return span.Format("No code that is built changes in the modules that are listed; %s", t.filtersClause())
	case t.verdict == moddiff.Unknown && t.rows == 0:
		return span.Words("Whether code that is built changes is not known")
	case t.verdict == moddiff.Unknown && t.built == 0:
		return span.Format("What is built of %s is not known", span.Count(t.rows, "module"))
	}
	clause := t.modulesClause()
	if t.packages == 0 {
		return clause
	}
	return span.Format("%s: %s, %s", clause, span.Count(t.packages, "package"), t.lines.text(leastSavingInSentence))
}

// modulesClause counts the modules that are built: first those that have rows, and then the others.
func (t *tally) modulesClause() span.Text {
	left := howMany(t.left, span.Words("no longer is"), span.Words("no longer are"))
	clause := span.Join(", and ", t.rowsClause(), left)
	for fate := range fates {
		for standing := range standings {
			n := t.rowless[rowless{standing, fate}]
			words := standing.words().followedBy(fate.words(clause.IsZero()))
			switch {
			case n == 0:
			case !clause.IsZero():
				clause = span.Join(", and ", clause, howMany(n, words.singular, words.plural))
			case n == 1:
				clause = span.Format("One module %s", words.singular)
			default:
				clause = span.Format("%s modules %s", span.Int(n), words.plural)
			}
		}
	}
	return clause
}

// verbs say the same of one module and of several.
type verbs struct{ singular, plural span.Text }

func (v verbs) followedBy(next verbs) verbs {
	return verbs{span.Join(" ", v.singular, next.singular), span.Join(" ", v.plural, next.plural)}
}

func (s standing) words() verbs {
	switch s {
	case isNew:
		return verbs{span.Words("that is new"), span.Words("that are new")}
	case isRemoved:
		return verbs{span.Words("that was removed"), span.Words("that were removed")}
	case moved:
		return verbs{span.Words("that moved"), span.Words("that moved")}
	}
	return verbs{span.Words("that kept its version"), span.Words("that kept their versions")}
}

// words are shorter after a clause that has the word "built".
func (f fate) words(opensSentence bool) verbs {
	switch {
	case f == otherCode:
		return verbs{span.Words("has other built code"), span.Words("have other built code")}
	case f == nowBuilt && opensSentence:
		return verbs{span.Words("is now built"), span.Words("are now built")}
	case f == nowBuilt:
		return verbs{span.Words("now is"), span.Words("now are")}
	case opensSentence:
		return verbs{span.Words("is no longer built"), span.Words("are no longer built")}
	}
	return verbs{span.Words("no longer is"), span.Words("no longer are")}
}

func (t *tally) rowsClause() span.Text {
	if t.rows == 0 {
		return span.Text{}
	}
	verb := span.Words("are")
	if t.built == 1 {
		verb = span.Words("is")
	}
	clause := span.Format("%s of %s %s built", span.Int(t.built), span.Count(t.rows, "module"), verb)
	return span.Join(" into ", clause, span.Some(3, t.programs...))
}
