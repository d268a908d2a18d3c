package inspect

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/moddiff"
)

func TestFilesThatAreNotShown(t *testing.T) {
	many, wide := strings.Repeat("a\n", maxLines+1), strings.Repeat("x", maxFile+1)
	from := mapFS(map[string]string{"binary": "\x00a\n", "huge": many + "b\n", "huge-same": many, "huge-line": wide, "one-line": "a\n", "same": "a\n"})
	to := mapFS(map[string]string{
		"binary": "\x00b\n", "empty": "", "huge": many + "c\nd\n", "huge-same": many, "huge-line": wide + "y",
		"long": strings.Repeat("0123456789\n", 50_000), "one-line": strings.Repeat("x", maxLine+1), "same": "a\n",
	})
	got, err := PatchAll(t.Context(), Code{FS: from}, Code{FS: to})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]moddiff.FileDiff{
		{Name: "binary", Omitted: moddiff.OmittedBinary},
		{Name: "empty", New: true},
		{Name: "huge", Added: 2, Removed: 1, Omitted: moddiff.OmittedHugeFile},
		{Name: "huge-line", Added: 1, Removed: 1, Omitted: moddiff.OmittedHugeFile},
		{Name: "long", New: true, Added: 50_000, Omitted: moddiff.OmittedLongDiff},
		{Name: "one-line", Added: 1, Removed: 1, Omitted: moddiff.OmittedLongLine},
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEqualCRCsHideNoChange(t *testing.T) {
	side := func(content string) Code {
		data := proxytest.Zip(proxytest.Files{"m@v1.0.0/a": content})
		z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		files, err := ZipFS(z, module.Version{Path: "m", Version: "v1.0.0"})
		if err != nil {
			t.Fatal(err)
		}
		return Code{FS: files}
	}
	// Any text that ends in its own CRC has the same one.
	withCRC := func(s string) string {
		return string(binary.LittleEndian.AppendUint32([]byte(s), crc32.ChecksumIEEE([]byte(s))))
	}
	if got, err := PatchAll(t.Context(), side(withCRC("good")), side(withCRC("evil"))); err != nil || len(got) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestGains(t *testing.T) {
	pkg := func(path, file string, imported ...string) imports.Package {
		return imports.Package{Path: path, Files: []imports.File{{Name: file, Imports: imported}}}
	}
	got := gains([]imports.Package{pkg("m/old", "a.go", "net", "golang.org/x/sys/unix")}, []imports.Package{
		pkg("m", "a.go", "net/http", "syscall", "os/exec", "net/url", "os"),
		pkg("m/a", "a.go", "C", "unsafe", "plugin", "os/exec"),
		pkg("m/b", "a_amd64.s"),
	})
	var lines []string
	for _, g := range got {
		lines = append(lines, g.Capability+" "+g.Package)
	}
	if diff := cmp.Diff([]string{"assembly m/b", "cgo m/a", "exec m", "exec m/a", "plugin m/a", "unsafe m/a"}, lines); diff != "" {
		t.Error(diff)
	}
}
