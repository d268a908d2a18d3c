package license

import (
	"path"
	"slices"
	"strings"
)

const (
	stems    vocabulary = " license licence licenses licences licensing copying unlicense unlicence eula "
	families vocabulary = " agpl apache apl bsd busl commons edl epl gpl isc lgpl mit mpl ofl sspl "
	helpers  vocabulary = " header headers template check checker test "
	programs vocabulary = " .go .s .c .h .cc .cpp .py .js .ts .sh .bash .ps1 .rb .pl .proto .json .yaml .yml" +
		" .toml .xml .csv .tmpl .tpl .gotmpl .golden .png .svg .gz .bzl .mk "
)

// nameParts returns the runs of letters of a file's name, in lower case.
func nameParts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
}

// isTooling reports whether a name is that of code, of settings, or of what a tool for licences uses.
func isTooling(name string) bool {
	isProgram := programs.has(strings.ToLower(path.Ext(name)))
	return name[0] == '.' || isProgram || slices.ContainsFunc(nameParts(name), helpers.has)
}

// isLicenseName accepts such names as LICENSE, COPYING3, MIT-LICENSE.txt, EULA.md, GPLv3 and BUSL-1.1.txt.
func isLicenseName(name string) bool {
	if isTooling(name) {
		return false
	}
	if slices.ContainsFunc(nameParts(name), stems.has) || strings.HasPrefix(name, "COPYRIGHT") {
		return true
	}
	// In lower case and without a version, such a name is more likely that of a page, as in bsd.txt.
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".txt"), ".md")
	unversioned := strings.TrimSuffix(strings.ToLower(stem), "-clause")
	family := strings.TrimRight(unversioned, "v0123456789.-_")
	return families.has(family) && (family != unversioned || stem == strings.ToUpper(stem))
}

// isCollectionName accepts such names of directories as LICENSES, license and THIRD_PARTY_LICENSES.
func isCollectionName(name string) bool {
	const collections vocabulary = " license licence licenses licences "
	parts := nameParts(name)
	return len(parts) > 0 && collections.has(parts[len(parts)-1]) && !isTooling(name)
}

// isCollected reports whether a file in a directory of licences is one. Any text there is, as
// it may be named after a licence of the author's own, unless it could be the data of a package.
func isCollected(name string, isInPackage bool) bool {
	extension := path.Ext(name)
	isText := extension == ".txt" || extension == ".md"
	isUsual := isText || extension == "" || strings.HasPrefix(name, "LICEN")
	if isUsual && isLicenseName(name) {
		return true
	}
	if isInPackage || isTooling(name) || slices.Contains(nameParts(name), "readme") {
		return false
	}
	return isText || spdxName(name) != ""
}
