package license

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/moddiff/moddiff/internal/sets"
	"github.com/moddiff/moddiff/internal/testkit/licensetest"
)

func find(t *testing.T, files map[string]string, dirs ...string) []File {
	t.Helper()
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	found, err := Find(fsys, dirs)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func names(t *testing.T, n *Namer, files []File) string {
	t.Helper()
	return strings.Join(terms(t, n, files).Names(), " ")
}

func terms(t *testing.T, n *Namer, files []File) Terms {
	t.Helper()
	got, err := n.Terms(files)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func compare(t *testing.T, n *Namer, from, to []File) Difference {
	t.Helper()
	return Compare(terms(t, n, from), terms(t, n, to), []string{"x/y"})
}

func TestOneFile(t *testing.T) {
	edit := func(text, pattern, with string) string {
		edited := regexp.MustCompile(pattern).ReplaceAllString(text, with)
		if edited == text {
			t.Fatalf("%q matches nothing", pattern)
		}
		return edited
	}
	const noticeLine = `(?m)^Copyright .*$`
	mit := edit(licensetest.Text(t, "MIT"), noticeLine, "Copyright (c) 2020 Acme Inc.")
	bsd, apache := licensetest.Text(t, "BSD-3-Clause"), licensetest.Text(t, "Apache-2.0")
	withNotice := func(line string) string { return edit(mit, noticeLine, line) }
	const own = "Copyright 2020 Acme Inc.\n\nAcme Inc. lets you run this until 2030, on 5 machines.\n"
	// The licences that licensecheck lacks are written out from their patterns.
	literal := func(pattern string) string {
		return regexp.MustCompile(`(?s)//\*\*.*?\*\*//|\(\(|\)\)(\?\?)?|__\d+__`).ReplaceAllString(pattern, "")
	}
	busl := "Parameters\n\nThe work is (c) 2023 Acme, Inc.\nRun it on five machines.\n\n" + literal(businessSourceTerms)
	fsl := edit(literal(functionalSource), `FUTURE`, "MIT") + mit
	mpl := licensetest.Text(t, "MPL-2.0")
	const apacheNotice = "Copyright 2014 Acme\n\nLicensed under the Apache License, Version 2.0.\n"
	fullApache := func(holder string) string { // with its appendix
		return edit(licensetest.Text(t, "Apache-2.0 with appendix"), `(?m)Copyright \d+.*$`, "Copyright "+holder)
	}
	spdx := func(expression string) string {
		return "Copyright 2020 Acme\nSPDX-License-Identifier: " + expression + "\n"
	}
	cc := func(kind string) string {
		return "Copyright 2020 Acme\nhttps://creativecommons.org/licenses/" + kind + "/4.0/\n"
	}
	namer := &Namer{}
	for _, c := range []struct {
		name, from, to string
		changed        bool
		names          string
	}{
		{"years", mit, withNotice("Copyright (c) 2020-2024, 2026 Acme Inc."), false, "MIT"},
		{"holder", mit, withNotice("Copyright © 2021 The Widget Authors. All rights reserved."), false, "MIT"},
		{"holder without a year", mit, withNotice("Copyright Widget Works and its affiliates"), false, "MIT"},
		{"holder in lower case", mit, withNotice("Copyright (c) 2021 jane doe <jane@example.com> (https://example.com/jane)"), false, "MIT"},
		{"holder in another script", mit, withNotice("Copyright (c) 2021 示例公司"), false, "MIT"},
		{"more holders", mit, withNotice("Copyright (c) 2020 Acme Inc.\nCopyright (c) 2022 go-widget contributors\n(c) 2023 Widget B.V.,\n  Gadget Co., Ltd."), false, "MIT"},
		{"holders named like legal words", mit, withNotice("Copyright (c) 2021 Will Smith, Brian May\nCopyright 2022 Acme Pay Ltd."), false, "MIT"},
		{"a holder after an abbreviation", mit, withNotice("Copyright Example.com, Inc. or its affiliates. All Rights Reserved."), false, "MIT"},
		{"a community", mit, withNotice("Copyright (c) 2020 Acme Inc. and the Widget community"), false, "MIT"},
		{"a holder on each line", mit, withNotice("Copyright (c) 2020 Jane Doe\nbob42 <bob@example.com>\nThe Widget Works Company."), false, "MIT"},
		{"notices that say what for", mit, withNotice("Original work Copyright (c) 2020 Acme Inc.\nModified work Copyright (c) 2024 Bob"), false, "MIT"},
		{"two notices on a line", mit, withNotice("Copyright (c) 2012 Jane Doe. Portions Copyright (c) 2009 Acme"), false, "MIT"},
		{"an SPDX notice", mit, withNotice("SPDX-FileCopyrightText: 2020 Acme Inc."), false, "MIT"},
		{"no notice", mit, withNotice(""), false, "MIT"},
		{"CRLF and a BOM", mit, "\uFEFF" + edit(mit, "\n", "\r\n"), false, "MIT"},
		{"one line", mit, edit(withNotice("Copyright 2024 Widget"), `\s+`, " "), false, "MIT"},
		{"a word on each line", bsd, edit(bsd, ` +`, "\n"), false, "BSD-3-Clause"},
		{"another title", mit, edit(mit, `^MIT License`, "# The MIT License (MIT)"), false, "MIT"},
		{"a title above the project's name", edit(mit, `^MIT License`, "Widget"), edit(mit, `^MIT License`, "$0\n\nWidget"), false, "MIT unknown"},
		{"a wrapped notice", mit, withNotice("Copyright (c) 2020\nAcme Inc. All rights\nreserved."), false, "MIT"},
		{"a notice above a licence that has none", mpl, "Copyright (c) 2014 Acme, Inc.\n\n" + mpl, false, "MPL-2.0"},
		{"a short notice for the text", apacheNotice, apache, false, "Apache-2.0"},
		{"an SPDX line for the text", "// SPDX-License-Identifier: mit\r\n", mit, false, "MIT"},
		{"a URL in braces", "{https://spdx.org/licenses/MIT.html}", mit, false, "MIT"},
		{"a URL for the text", "Copyright 2020 Acme\nhttps://opensource.org/license/MIT\n", mit, false, "MIT"},
		{"an SPDX line beside the text", mit, "SPDX-License-Identifier: MIT\n" + mit, false, "MIT"},
		{"a holder in the appendix", fullApache("[yyyy] [name of copyright owner]"), fullApache("2022 Jane Doe (@jdoe)"), false, "Apache-2.0"},
		{"rights reserved in the appendix", fullApache("2020 Acme"), fullApache("(c) 2020-2024 Acme Inc. All rights reserved."), false, "Apache-2.0"},
		{"leftover text, wrapped", own, strings.ToUpper(edit(own, `, on`, "\non")), false, "unknown"},
		{"https in leftover text", own + "Ask http://example.com/a", own + "Ask https://example.com/a", false, "unknown"},
		{"a year in a newer licence", busl, edit(busl, `2023`, "2024"), false, "BUSL-1.1"},
		{"the work's name above its notice", mit, withNotice("widget v2\nCopyright 2020 Acme"), false, "MIT"},
		{"UTF-16", mit, "\xff\xfe" + edit(edit(mit, `[^\x00-\x7f]|$`, " "), `(?s).`, "$0\x00"), false, "MIT"},
		{"CR", mit, edit(mit, "\n", "\r"), false, "MIT"},
		{"a choice in other words", spdx("isc or GPL-2.0+"), spdx("GPL-2.0-or-later OR ISC"), false, "GPL-2.0-or-later ISC"},
		{"a sentence for a title", mit, edit(mit, `^MIT License`, "This project is licensed under the MIT license."), false, "MIT"},
		{"no title", mit, edit(mit, `^MIT License`, ""), false, "MIT"},
		{"holder in a clause", bsd, edit(bsd, `Google LLC`, "the copyright holder"), false, "BSD-3-Clause"},
		{"holder in the disclaimer", bsd, edit(bsd, `THE COPYRIGHT\s+OWNER OR CONTRIBUTORS`, "ACME INC."), false, "BSD-3-Clause"},
		{"numbers for bullets", bsd, edit(bsd, `\* `, "1. "), false, "BSD-3-Clause"},
		{"https", apache, edit(apache, `http:`, "https:"), false, "Apache-2.0"},

		{"another URL", cc("by"), cc("by-nc"), true, "CC-BY-NC-4.0"},
		{"a URL on the notice's line", mit, withNotice("Copyright 2020 Acme https://creativecommons.org/licenses/by-nc/4.0/"), true, "CC-BY-NC-4.0 MIT"},
		{"a URL of other terms", mit, withNotice("Copyright 2020 Acme https://example.com/eula"), true, "MIT unknown"},
		{"another SPDX line", spdx("MIT"), spdx("AGPL-3.0"), true, "AGPL-3.0"},
		{"a choice no more", spdx("MIT OR ISC"), spdx("MIT AND ISC"), true, "ISC MIT"},
		{"later versions no more", spdx("GPL-2.0-or-later"), spdx("GPL-2.0-only"), true, "GPL-2.0-only"},
		{"an exception less", spdx("Apache-2.0 WITH LLVM-exception"), spdx("Apache-2.0"), true, "Apache-2.0"},
		{"more than an SPDX line", spdx("MIT"), spdx("MIT for friends"), true, "unknown"},
		{"a parameter", busl, edit(busl, `five`, "two"), true, "BUSL-1.1"},
		{"a sentence after a newer licence", busl, busl + "\nNo banks.\n", true, "BUSL-1.1 unknown"},
		{"a parameter less", busl, edit(busl, `Run it.*`, ""), true, "BUSL-1.1"},
		{"a licence that quotes another", mit, edit(fsl, noticeLine, ""), true, "FSL-1.1-MIT"},
		{"Elastic", mit, literal(elastic), true, "Elastic-2.0"},
		{"Elastic, edited", literal(elastic), edit(literal(elastic), `\nPatents`, " No banks.$0"), true, "Elastic-2.0 unknown"},
		{"the Commons Clause", apache, "“Commons Clause” License Condition v1.0\n\n" + apache, true, "Apache-2.0 unknown"},
		{"a licence as a second holder", mit, withNotice("Copyright 2020 Acme, AGPL"), true, "MIT unknown"},
		{"a passage of the licence", mpl, "Copyright 2020 Acme\nThis Source Code Form is Incompatible With Secondary Licenses.\n\n" + mpl, true, "MPL-2.0 unknown"},
		{"a link in the text", mit, edit(mit, `conditions:`, "[conditions](https://example.com/more):"), true, "MIT unknown"},
		{"a word in a blank", bsd, edit(bsd, `and use in`, "and use of this documentation in"), true, "BSD-3-Clause unknown"},
		{"an optional word less", bsd, edit(bsd, `with or without`, "with or"), true, "unknown"},
		{"later versions no more, by an old name", spdx("GPL-2.0+"), spdx("GPL-2.0"), true, "GPL-2.0"},
		{"a sentence in the appendix", fullApache("2020 Acme"), fullApache("2020 Acme. Banks need our blessing."), true, "Apache-2.0 unknown"},
		{"a sentence in a clause", bsd, edit(bsd, `Google LLC`, "Acme, who forbids all sale,"), true, "BSD-3-Clause unknown"},
		{"a sentence in angle brackets", mit, edit(mit, `THE SOFTWARE IS PROVIDED`, "<Not for banks>\n$0"), true, "MIT unknown"},
		{"capitals after a holder", mit, withNotice("Copyright 2020 Acme Research Purposes"), true, "MIT unknown"},
		{"capitals after a company", mit, withNotice("Copyright 2020 Acme Inc Governments Keep Out"), true, "MIT unknown"},
		{"capitals as a second holder", mit, withNotice("Copyright 2020 Acme, Modification Disallowed"), true, "MIT unknown"},
		{"capitals in brackets", mit, withNotice("Copyright 2020 Acme (Source Available)"), true, "MIT unknown"},
		{"Chinese after a holder", mit, withNotice("Copyright 2021 示例公司 禁止商业使用"), true, "MIT unknown"},
		{"a sentence at the end", mit, mit + "\nIt must be used for good.\n", true, "MIT unknown"},
		{"a short sentence", mit, mit + "\nNo resale.\n", true, "MIT unknown"},
		{"a sentence in capitals", mit, withNotice("Copyright (c) 2020 Acme Inc.\nNOT FOR MILITARY USE"), true, "MIT unknown"},
		{"a sentence on the notice's line", mit, withNotice("Copyright (c) 2020 Acme Inc. Commercial use needs our consent."), true, "MIT unknown"},
		{"a sentence below the notice", mit, withNotice("Copyright (c) 2020 Acme\nPay us ten dollars yearly."), true, "MIT unknown"},
		{"a sentence that starts like a notice", mit, mit + "\nCopyright holders may revoke this at any time.\n", true, "MIT unknown"},
		{"a sentence below a holder in lower case", withNotice("Copyright 2020 jdoe"), withNotice("Copyright 2020 jdoe\n\nBanks need our blessing."), true, "MIT unknown"},
		{"other words in capitals", mit, withNotice("Copyright (c) 2020 Acme Inc.\nBANKS NEED OUR BLESSING."), true, "MIT unknown"},
		{"capitals at the end", mit, mit + "\nBANKS NEED OUR BLESSING.\n", true, "MIT unknown"},
		{"a sentence in title case", mit, withNotice("Copyright (c) 2020 Acme Inc. Free For Academic Research."), true, "MIT unknown"},
		{"a sentence in Chinese", withNotice("Copyright 2021 示例公司"), withNotice("Copyright 2021 示例公司\n\n禁止商业使用。"), true, "MIT unknown"},
		{"a sentence in Russian", withNotice("Copyright 2020 ivan"), withNotice("Copyright 2020 ivan\nКоммерческое использование запрещено."), true, "MIT unknown"},
		{"some rights reserved", mit, mit + "\nAll rights reserved for training language models.\n", true, "MIT unknown"},
		{"a notice that goes on as a sentence", mit, mit + "\nCopyright 2024 Acme, who takes back everything above.\n", true, "MIT unknown"},
		{"a condition in the holder's place", mit, edit(mit, `HOLDERS\s+BE LIABLE`, "HOLDERS, ABSENT FRAUD, BE LIABLE"), true, "unknown"},
		{"a sentence within", mit, edit(mit, `THE SOFTWARE IS PROVIDED`, "Banks are to pay a fee for each copy.\n\n$0"), true, "unknown"},
		{"a word less", mit, edit(mit, `sublicense, `, ""), true, "unknown"},
		{"a year in the terms", own, edit(own, `2030`, "2025"), true, "unknown"},
		{"a number in the terms", own, edit(own, `5`, "2"), true, "unknown"},
		{"only a title", "Copyright 2020 Acme\n\nMIT License\n", "Copyright 2020 Acme\n\nISC License\n", true, "unknown"},
		{"a clause less", bsd, edit(bsd, `(?s)   \* Neither.*permission\.`, ""), true, "BSD-2-Clause"},
		{"a rare licence", mit, edit(mit, `(?s), subject to the following.*portions of the Software`, ""), true, "MIT-0"},
		{"another licence", mit, licensetest.Text(t, "MPL-2.0"), true, "MPL-2.0"},
		{"which of two applies", "Licensed under MIT.\n\n" + mit + mpl, "Licensed under MPL-2.0.\n\n" + mit + mpl, true, "MIT MPL-2.0 unknown"},
		{"two in one file", mit, mit + "\n---\n" + apache, true, "Apache-2.0 MIT"},
		{"huge", mit, mit + strings.Repeat(" ", maxText), true, "unknown"},
		{"only signs", mit, strings.Repeat("copyright ", 50_000), true, "unknown"},
		{"emptied", mit, "\n", true, ""},
	} {
		from, to := find(t, map[string]string{"LICENSE": c.from}), find(t, map[string]string{"LICENSE": c.to})
		if compare(t, namer, from, to).Changed != c.changed || compare(t, namer, to, from).Changed != c.changed {
			t.Errorf("%s: changed is not %v", c.name, c.changed)
		}
		if got := names(t, namer, to); got != c.names {
			t.Errorf("%s: names are %q, want %q", c.name, got, c.names)
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	type files = map[string]string
	namer := &Namer{}
	const a, b = "You may run it.\n", "You may not sell it.\n"
	const mit, gpl = "SPDX-License-Identifier: MIT\n", "SPDX-License-Identifier: GPL-3.0-only\n"
	for _, c := range []struct {
		name     string
		from, to files
		changed  bool
	}{
		{"renamed", files{"LICENSE": a}, files{"LICENSE.md": a}, false},
		{"a second copy", files{"LICENSE": a}, files{"LICENSE": a, "x/y/COPYING": a}, false},
		{"one joins above a package", files{"LICENSE": a}, files{"LICENSE": a, "x/LICENSE": b}, true},
		{"one joins elsewhere", files{"LICENSE": a}, files{"LICENSE": a, "docs/LICENSE": b, "x/y/z/LICENSE": b}, false},
		{"two swap places", files{"LICENSE": a, "x/LICENSE": b}, files{"LICENSE": b, "x/LICENSE": a}, true},
		{"the root loses its own", files{"LICENSE": a, "x/LICENSE": a}, files{"x/LICENSE": a}, true},
		{"one joins in LICENSES", files{"LICENSE": a}, files{"LICENSE": a, "LICENSES/Zlib.txt": b}, true},
		{"relicensed to one that it had", files{"LICENSE": mit, "licenses/all.txt": mit + gpl}, files{"LICENSE": gpl, "licenses/all.txt": mit + gpl}, true},
		{"two swap files", files{"LICENSE": mit, "LICENSE.docs": gpl}, files{"LICENSE": gpl, "LICENSE.docs": mit}, true},
		{"a package loses its own", files{"LICENSE": gpl, "x/LICENSE": mit, "x/y/LICENSE": gpl}, files{"LICENSE": gpl, "x/LICENSE": mit}, true},
		{"a package gets its own", files{"LICENSE": gpl, "x/LICENSE": mit}, files{"LICENSE": gpl, "x/LICENSE": mit, "x/y/LICENSE": gpl}, true},
		{"a package loses a copy", files{"LICENSE": gpl, "x/LICENSE": mit, "x/y/LICENSE": mit}, files{"LICENSE": gpl, "x/LICENSE": mit}, false},
		{"split", files{"LICENSE": mit + gpl}, files{"LICENSE": mit, "COPYING": gpl}, false},
		{"joined", files{"LICENSE": mit, "COPYING": gpl}, files{"LICENSE": mit + gpl}, false},
		{"moved to LICENSES", files{"LICENSE": mit}, files{"LICENSES/MIT.txt": mit}, false},
		{"the first", files{}, files{"LICENSE": a}, true},
	} {
		if got := compare(t, namer, find(t, c.from, "x/y"), find(t, c.to, "x/y")).Changed; got != c.changed {
			t.Errorf("%s: changed is %v", c.name, got)
		}
	}
}

func TestLeftoverText(t *testing.T) {
	namer := &Namer{}
	mit := licensetest.Text(t, "MIT")
	const remarks = "\nPlease tell your friends. Do not sell it.\n"
	for _, c := range []struct {
		name, to string
		want     Difference
	}{
		{"all goes", mit, Difference{Changed: true, OnlyRemoved: true}},
		{"a sentence goes", mit + "\nDo not sell it.\n", Difference{Changed: true, OnlyRemoved: true}},
		{"a word goes", mit + "\nPlease tell your friends. Do sell it.\n", Difference{Changed: true, NewText: "Do sell it."}},
		{"a sentence comes", mit + remarks + "Pay\nus.", Difference{Changed: true, NewText: "Pay us."}},
		{"a link comes", mit + remarks + "Ask http://example.com", Difference{Changed: true, NewText: "Ask http://example.com"}},
		{"the licence goes too", "Do not sell it.\n", Difference{Changed: true}},
	} {
		from, to := find(t, map[string]string{"LICENSE": mit + remarks}), find(t, map[string]string{"LICENSE": c.to})
		if got := compare(t, namer, from, to); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestUnaccepted(t *testing.T) {
	type files = map[string]string
	const tag = "SPDX-License-Identifier: "
	const offer = tag + "MIT OR GPL-2.0-only\n"
	const gpl = "https://www.gnu.org/licenses/gpl-2.0.txt"
	namer := &Namer{}
	for _, c := range []struct {
		files        files
		listed, want string
	}{
		{files{"LICENSE": tag + "MIT AND ISC"}, "MIT", "ISC"},
		{files{"LICENSE": tag + "MIT OR ISC AND Zlib"}, "ISC", "MIT Zlib"},
		{files{"LICENSE": tag + "(MIT OR ISC) AND Zlib"}, "isc zlib", ""},
		{files{"LICENSE": tag + "MIT OR LicenseRef-Acme"}, "MIT", ""},
		{files{"LICENSE": tag + "MIT AND LicenseRef-Acme"}, "MIT", "LicenseRef-Acme"},
		{files{"LICENSE": tag + "Apache-2.0 WITH LLVM-exception"}, "Apache-2.0", ""},
		{files{"LICENSE": tag + "Apache-2.0 WITH Commons-Clause"}, "Apache-2.0", "unknown"},
		{files{"LICENSE": tag + strings.Repeat("(MIT OR ISC) AND ", 40) + "MIT"}, "MIT", "unknown"},
		{files{"LICENSE": tag + "GPL-2.0"}, "GPL-2.0-or-later", "GPL-2.0-only"},
		{files{"LICENSE": tag + "GPL-2.0+"}, "GPL-2.0-only", ""},
		{files{"LICENSE": gpl}, "GPL-2.0-or-later", ""},
		{files{"LICENSE": offer, "COPYING": gpl}, "MIT", ""},
		{files{"LICENSE": offer, "x/COPYING": gpl}, "MIT", "GPL-2.0"},
		{files{"LICENSE": offer + tag + "GPL-2.0-only"}, "MIT", "GPL-2.0-only"},
		{files{"LICENSE": offer + "No banks.\n"}, "MIT", "unknown"},
		{files{"LICENSE": offer, "x/COPYRIGHT": "Copyright 2020 Acme"}, "MIT", ""},
	} {
		accepts := func(name string) bool {
			return slices.ContainsFunc(strings.Fields(c.listed), func(listed string) bool { return Accepts(listed, name) })
		}
		var got []string
		for _, condition := range terms(t, namer, find(t, c.files, "x")).Conditions() {
			got = append(got, Unaccepted(condition, accepts)...)
		}
		if strings.Join(sets.Sorted(got), " ") != c.want {
			t.Errorf("%v under %s: got %q, want %q", c.files, c.listed, got, c.want)
		}
	}
}

func TestFind(t *testing.T) {
	want := []string{
		"APLv2", "BUSL-1.1.txt", "COMMONS-CLAUSE.md", "COPYING.LESSER", "COPYING3", "COPYRIGHT",
		"COPYRIGHT-MUSL", "EULA.txt", "GPLv3",
		"LICENCE", "LICENSE-APACHE", "LICENSE-GO", "LICENSE.MPL-2.0", "LICENSES/LicenseRef-Acme.md", "LICENSES/Zlib",
		"LICENSING.md", "MIT-LICENSE.txt", "THIRD_PARTY_LICENSES/Acme-LICENSE", "UNLICENSE", "license.md",
		"license/LICENSE", "licenses/ELASTIC-LICENSE.txt", "licenses/LICENSE.MPL", "licenses/acme.txt",
	}
	others := []string{
		"license.go", "license_test.go", ".licenserc.yaml", "license-header.txt", "NOTICE", "PATENTS", "bsd.txt", "mit.go",
		"LICENSES/OWNERS", "license/a.go", "license/data.txt", "license-server/a.txt", "licenses/README.md",
		"licenses/Unlicense.lre", "licenses/acme_header.txt", "test-licenses/MIT.txt",
	}
	files := map[string]string{}
	for _, name := range slices.Concat(want, others) {
		files[name] = "text"
	}
	var got []string
	for _, f := range find(t, files) {
		got = append(got, f.Name)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

type mapStore map[string][]byte

func (s mapStore) Get(key string) ([]byte, bool) { value, ok := s[key]; return value, ok }
func (s mapStore) Put(key string, value []byte)  { s[key] = value }

func TestCachedNamesLoadNoPatterns(t *testing.T) {
	store, files := mapStore{}, find(t, map[string]string{"LICENSE": licensetest.Text(t, "MIT")})
	names(t, &Namer{Store: store}, files)
	again := &Namer{Store: store}
	if got := names(t, again, files); got != "MIT" || again.common.compiled != nil {
		t.Errorf("names are %q; patterns loaded: %v", got, again.common.compiled != nil)
	}
}
