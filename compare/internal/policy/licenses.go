package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/inspect/license"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/phrase"
	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

func licenseProblems(s *subject) (hits []hit) {
	for _, row := range s.builtAtTo() {
		if len(row.Inspection.ToLicenses) == 0 {
			hits = append(hits, s.missingLicense(row))
		} else if h, ok := s.termsToRead(row); ok {
			hits = append(hits, h)
		}
	}
	return hits
}

func (s *subject) missingLicense(row *moddiff.Row) hit {
	h := movedHit(row, span.Words("is built, but has no licence file"))
	h.adviseByFixes(s.fixedByInspected(row),
		span.Format("Ask its authors for one, or do without it%s.", s.unlessAFixNeedsIt()),
		span.Words("Ask its authors for one."))
	return h
}

// termsToRead returns a hit if a module's terms changed, or are not among those that the config lists.
func (s *subject) termsToRead(row *moddiff.Row) (h hit, ok bool) {
	in := row.Inspection
	from, to := phrase.Licenses(in.FromLicenses), phrase.Licenses(in.ToLicenses)
	unlisted := s.Config.unlisted(in)
	hasNewTerms := in.LicenseChanged && !in.LicenseTextRemoved
	showsText := in.LicenseText != ""
	switch {
	case hasNewTerms && slices.Equal(in.FromLicenses, in.ToLicenses):
		h = movedHit(row, span.Format("has other terms in its licence files (%s)", to))
	case hasNewTerms:
		h = movedHit(row, span.Format("has other licence terms: %s → %s", from, to))
	case !in.BuiltBefore && len(unlisted) > 0:
		const what = "is newly built, under terms that the config's licenses do not list: %s"
		h = movedHit(row, span.Format(what, phrase.Licenses(unlisted)))
		showsText = showsText && slices.Contains(unlisted, moddiff.UnknownLicense)
	case in.LicenseChanged:
		h = movedHit(row, span.Format("has less text beside its licence (%s)", to))
		h.discount(span.Words("no licence comes or goes, and no text is new"))
		showsText = false
	default:
		return h, false
	}
	h.terms = termsDigest(in)
	if showsText {
		h.advise(quotedTerms(in))
	}
	h.advise(s.fixedByInspected(row).sentence(), span.Format("Read them with moddiff show %s.", span.Path(in.To.Path)))
	if showsText {
		h.howToAllow = span.Format("To accept them, add this under allow: %s", span.Code(allowEntry(h)))
	}
	return h, true
}

// quotedTerms quotes the leftover text or, if there is none, the parameters that are new.
func quotedTerms(in *moddiff.Inspection) span.Text {
	if slices.Contains(in.ToLicenses, moddiff.UnknownLicense) {
		return span.Format("No known licence accounts for this: “%s”", span.Foreign(in.LicenseText))
	}
	return span.Format("This is new in its parameters: “%s”", span.Foreign(in.LicenseText))
}

// termsDigest returns a short hash of the licence files at TO. Configs store it, so it must not change.
func termsDigest(in *moddiff.Inspection) string {
	const length = 6 // bytes
	sum := sha256.Sum256([]byte(strings.Join(in.LicenseHashes, "")))
	return hex.EncodeToString(sum[:length])
}

// allowEntry returns the entry of allow for one hit. A version alone would let other terms in: those
// of a directory that is edited, of a package that is built later, and of the modules below this one.
func allowEntry(h hit) string {
	fields := []string{"rule: license", "module: " + h.module}
	if h.version != "" {
		fields = append(fields, "version: "+h.version)
	}
	return fmt.Sprintf("- {%s, terms: %s, reason: we read its terms}", strings.Join(fields, ", "), h.terms)
}

// unlisted returns the licences at TO that the config's list lacks. Without a list there are none.
// Of a choice, one side is enough.
func (c *Config) unlisted(in *moddiff.Inspection) (names []string) {
	if c == nil || c.licenses == nil {
		return nil
	}
	isListed := func(name string) bool {
		return slices.ContainsFunc(c.licenses, func(listed string) bool { return license.Accepts(listed, name) })
	}
	for _, condition := range in.LicenseConditions {
		names = append(names, license.Unaccepted(condition, isListed)...)
	}
	return sets.Sorted(names)
}
