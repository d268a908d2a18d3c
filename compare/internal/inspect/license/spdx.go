package license

import (
	_ "embed"
	"strings"

	"github.com/google/licensecheck"

	"github.com/moddiff/moddiff/moddiff"
)

// These have a name on each line. TestSPDXNames writes them from github.com/github/go-spdx,
// which is not linked in because it fills 48 kB of maps at the start of every run.
var (
	//go:embed spdx_licenses.txt
	spdxNames string
	//go:embed spdx_exceptions.txt
	spdxExceptions string
)

// spdxName returns the SPDX name that s is in any case.
func spdxName(s string) (string, bool) { return findName(spdxNames, s) }

func spdxException(s string) (string, bool) { return findName(spdxExceptions, s) }

func findName(names, s string) (string, bool) {
	for name := range strings.FieldsSeq(names) {
		if strings.EqualFold(name, s) {
			return name, true
		}
	}
	return "", false
}

// Known returns every name that a [Namer] can give. It loads no pattern.
func Known() []string {
	return append(strings.Fields(spdxNames), moddiff.UnknownLicense)
}

// Matches reports whether a name that a person wrote means one that a [Namer] gave. The text of a
// GNU licence does not say whether later versions apply, so "-only" and "-or-later" do not count.
func Matches(written, name string) bool { return bare(written) == bare(name) }

func bare(name string) string {
	name = strings.ToLower(name)
	for _, suffix := range []string{"-only", "-or-later", "+"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

func isLicenseURL(w word) bool { return nameOfURL(w) != "" }

// nameOfURL returns the licence that a word is the URL of, or "".
func nameOfURL(w word) string {
	if !w.isAddress() {
		return ""
	}
	url := bareURL(w.text)
	for _, index := range []string{"spdx.org/licenses/", "opensource.org/licenses/", "opensource.org/license/"} {
		if id, ok := strings.CutPrefix(url, index); ok {
			if name, ok := spdxName(strings.TrimSuffix(id, "-license")); ok {
				return name
			}
		}
	}
	if id, ok := strings.CutPrefix(url, "gnu.org/licenses/"); ok {
		if name, ok := spdxName(strings.TrimPrefix(id, "old-licenses/")); ok {
			return name
		}
	}
	if id, ok := strings.CutPrefix(url, "creativecommons.org/licenses/"); ok {
		name, _ := spdxName("CC-" + strings.ReplaceAll(id, "/", "-"))
		return name
	}
	more := []licensecheck.License{
		{ID: "BUSL-1.1", URL: "mariadb.com/bsl11"},
		{ID: "Elastic-2.0", URL: "elastic.co/licensing/elastic-license"},
		{ID: "MPL-2.0", URL: "mozilla.org/mpl/2.0"},
	}
	for _, l := range append(licensecheck.BuiltinLicenses(), more...) {
		if l.URL != "" && bareURL(l.URL) == url {
			name, _ := spdxName(l.ID)
			return name
		}
	}
	return ""
}

// bareURL strips what the URLs of one licence differ in.
func bareURL(url string) string {
	url = strings.TrimPrefix(strings.TrimPrefix(url, "http://"), "www.")
	for _, suffix := range []string{".html", ".txt", ".php", ".en", "/legalcode", "/deed"} {
		url = strings.TrimSuffix(url, suffix)
	}
	return url
}
