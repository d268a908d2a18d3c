package license

import (
	"strings"
	"sync"

	"github.com/google/licensecheck"
)

// nameOfURL returns the licence that a URL is that of, or "".
func nameOfURL(url string) string {
	url = bareURL(url)
	for _, index := range []string{
		"spdx.org/licenses/", "opensource.org/licenses/", "opensource.org/license/",
		"gnu.org/licenses/", "gnu.org/licenses/old-licenses/",
	} {
		id, ok := strings.CutPrefix(url, index)
		if name := spdxName(strings.TrimSuffix(id, "-license")); ok && name != "" {
			return name
		}
	}
	if id, ok := strings.CutPrefix(url, "creativecommons.org/licenses/"); ok {
		return spdxName("CC-" + strings.ReplaceAll(id, "/", "-"))
	}
	return namesByURL()[url]
}

var namesByURL = sync.OnceValue(func() map[string]string {
	names := map[string]string{
		"mariadb.com/bsl11":                    businessSource,
		"elastic.co/licensing/elastic-license": "Elastic-2.0",
		"mozilla.org/mpl/2.0":                  "MPL-2.0",
	}
	for _, l := range licensecheck.BuiltinLicenses() {
		if l.URL != "" {
			names[bareURL(l.URL)] = spdxName(l.ID)
		}
	}
	return names
})

// bareURL strips what the URLs of one licence differ in.
func bareURL(url string) string {
	url = strings.ToLower(url)
	for _, prefix := range []string{"http://", "https://", "www."} {
		url = strings.TrimPrefix(url, prefix)
	}
	for _, suffix := range []string{".html", ".txt", ".php", ".en", "/legalcode", "/deed"} {
		url = strings.TrimSuffix(url, suffix)
	}
	return url
}
