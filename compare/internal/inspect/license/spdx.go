package license

import (
	"cmp"
	"slices"
	"strings"

	"github.com/github/go-spdx/v2/spdxexp"
	"github.com/github/go-spdx/v2/spdxexp/spdxlicenses"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/moddiff"
)

const only, orLater = "-only", "-or-later"

// Known returns every name of SPDX's list, and [moddiff.UnknownLicense]. It loads no pattern.
func Known() []string {
	return slices.Concat(spdxlicenses.GetLicenses(), spdxlicenses.GetDeprecated(), []string{moddiff.UnknownLicense})
}

// IsKnown reports whether a name is one of [Known], or one that an author makes up, such as LicenseRef-Acme.
// An expression is none: [Accepts] would take a licence with an exception for the licence alone.
func IsKnown(name string) bool {
	if strings.Contains(name, " ") {
		return false
	}
	isMadeUp := strings.HasPrefix(strings.ToLower(name), "licenseref-")
	return isMadeUp || slices.ContainsFunc(Known(), func(known string) bool { return Accepts(name, known) })
}

// spdxName returns the SPDX name that s is in any case, or "".
func spdxName(s string) string {
	for _, lookup := range []func(string) (bool, string){spdxlicenses.IsActiveLicense, spdxlicenses.IsDeprecatedLicense} {
		if ok, name := lookup(s); ok {
			return name
		}
	}
	return ""
}

// Accepts reports whether a name that a person listed lets a module's licence pass. The text of a GNU licence
// does not say whether later versions apply, so that counts only where they are needed and the module rules them out.
func Accepts(listed, name string) bool {
	needsLater := strings.HasSuffix(strings.ToLower(listed), orLater) || strings.HasSuffix(listed, "+")
	if needsLater && strings.HasSuffix(name, only) {
		return false
	}
	return bare(listed) == bare(name)
}

// bare returns a name in lower case, without what it says of later versions and exceptions.
func bare(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), " with ")
	for _, suffix := range []string{only, orLater, "+"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// Unaccepted returns the licences that keep a condition of [Terms.Conditions] from being met.
// An exception only adds permissions, so the licence alone decides.
func Unaccepted(condition string, accepts func(name string) bool) (names []string) {
	var accepted []string
	for _, operand := range operands(condition) {
		name, _, _ := strings.Cut(operand, " WITH ")
		if accepts(name) {
			accepted = append(accepted, operand)
		} else {
			names = append(names, name)
		}
	}
	if ok, err := spdxexp.Satisfies(condition, accepted); ok && err == nil {
		return nil
	}
	return names
}

// operands returns the licences of an expression, each with its exception.
func operands(expression string) []string {
	all, err := spdxexp.ExtractLicenses(expression)
	if err != nil || !strings.Contains(expression, " ") {
		return []string{expression}
	}
	return all
}

var token = lazy(`[^\s()]+`)

// parseExpression returns an SPDX expression in one spelling for all that mean the same, and its licences.
// Both are empty if it is none.
func parseExpression(written string) (expression string, names []string) {
	const maxTokens = 32 // go-spdx multiplies an expression out
	if len(strings.Fields(written))+strings.Count(written, "(") > maxTokens {
		return "", nil
	}
	written = token().ReplaceAllStringFunc(strings.Join(strings.Fields(written), " "), func(token string) string {
		if upper := strings.ToUpper(token); vocabulary(" AND OR WITH ").has(upper) {
			return upper
		}
		if isException, _ := spdxlicenses.IsException(token); isException {
			return token
		}
		// SPDX has replaced GPL-2.0 by GPL-2.0-only, and GPL-2.0+ by GPL-2.0-or-later.
		base, isOrLater := strings.CutSuffix(token, "+")
		if isOrLater {
			token = cmp.Or(spdxName(base+orLater), token)
		}
		names = append(names, cmp.Or(spdxName(token), spdxName(base), token))
		return cmp.Or(spdxName(token+only), token)
	})
	valid, _ := spdxexp.ValidateAndNormalizeLicensesWithOptions([]string{written}, spdxexp.ValidateLicensesOptions{})
	if len(valid) == 0 {
		return "", nil
	}
	if strings.Contains(valid[0], "(") {
		return valid[0], names
	}
	return strings.Join(sets.Sorted(strings.Split(valid[0], " OR ")), " OR "), names
}
