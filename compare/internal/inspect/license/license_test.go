package license

import (
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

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
	got, err := n.Names(files)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(got, " ")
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
		{"a title above the project's name", edit(mit, `^MIT License`, "Widget"), edit(mit, `^MIT License`, "$0\n\nWidget"), false, "MIT"},
		{"no title", mit, edit(mit, `^MIT License`, ""), false, "MIT"},
		{"holder in a clause", bsd, edit(bsd, `Google LLC`, "the copyright holder"), false, "BSD-3-Clause"},
		{"holder in the disclaimer", bsd, edit(bsd, `THE COPYRIGHT\s+OWNER OR CONTRIBUTORS`, "ACME INC."), false, "BSD-3-Clause"},
		{"numbers for bullets", bsd, edit(bsd, `\* `, "1. "), false, "BSD-3-Clause"},
		{"https", apache, edit(apache, `http:`, "https:"), false, "Apache-2.0"},
		{"holder throughout", own, edit(own, `Acme Inc.`, "Widget Works LLC"), false, "unknown"},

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
		{"a word less", mit, edit(mit, `sublicense, `, ""), true, "MIT"},
		{"a year in the terms", own, edit(own, `2030`, "2025"), true, "unknown"},
		{"a number in the terms", own, edit(own, `5`, "2"), true, "unknown"},
		{"only a title", "Copyright 2020 Acme\n\nMIT License\n", "Copyright 2020 Acme\n\nISC License\n", true, "unknown"},
		{"a clause less", bsd, edit(bsd, `(?s)   \* Neither.*permission\.`, ""), true, "BSD-2-Clause"},
		{"a rare licence", mit, edit(mit, `(?s), subject to the following.*portions of the Software`, ""), true, "MIT-0"},
		{"another licence", mit, licensetest.Text(t, "MPL-2.0"), true, "MPL-2.0"},
		{"two in one file", mit, mit + "\n---\n" + apache, true, "Apache-2.0 MIT"},
		{"huge", mit, mit + strings.Repeat(" ", maxText), true, "unknown"},
		{"emptied", mit, "\n", true, ""},
	} {
		from, to := find(t, map[string]string{"LICENSE": c.from}), find(t, map[string]string{"LICENSE": c.to})
		if Changed(from, to) != c.changed || Changed(to, from) != c.changed {
			t.Errorf("%s: changed is not %v", c.name, c.changed)
		}
		if got := names(t, namer, to); got != c.names {
			t.Errorf("%s: names are %q, want %q", c.name, got, c.names)
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	type files = map[string]string
	const a, b = "You may run it.\n", "You may not sell it.\n"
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
		{"the first", files{}, files{"LICENSE": a}, true},
	} {
		if got := Changed(find(t, c.from, "x/y"), find(t, c.to, "x/y")); got != c.changed {
			t.Errorf("%s: changed is %v", c.name, got)
		}
	}
}

func TestFind(t *testing.T) {
	want := []string{"COPYING.LESSER", "LICENCE", "LICENSE-APACHE", "LICENSE.MPL-2.0", "MIT-LICENSE.txt", "UNLICENSE", "license.md"}
	files := map[string]string{}
	for _, name := range append([]string{"license.go", "license_test.go", ".licenserc.yaml", "license-header.txt", "NOTICE", "PATENTS", "license/a.txt"}, want...) {
		files[name] = "text"
	}
	var got []string
	for _, f := range find(t, files) {
		got = append(got, f.Name)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := find(t, map[string]string{"LICENSES/MIT.txt": "text"}); len(got) != 1 {
		t.Errorf("found %v in LICENSES", got)
	}
}

type mapStore map[string][]byte

func (s mapStore) Get(key string) ([]byte, bool) { value, ok := s[key]; return value, ok }
func (s mapStore) Put(key string, value []byte)  { s[key] = value }

func TestCachedNamesLoadNoPatterns(t *testing.T) {
	store, files := mapStore{}, find(t, map[string]string{"LICENSE": licensetest.Text(t, "MIT")})
	names(t, &Namer{Store: store}, files)
	again := &Namer{Store: store}
	if got := names(t, again, files); got != "MIT" || again.common != nil {
		t.Errorf("names are %q; patterns loaded: %v", got, again.common != nil)
	}
}
