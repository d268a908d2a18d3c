package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// TestRelease builds for this machine alone, since each further target takes a minute.
func TestRelease(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it links moddiff twice, and unpacks a tar file")
	}
	r := release{
		source: checkout, out: t.TempDir(), version: "v1.2.3", ldflags: "-s -w -X main.version=v1.2.3",
		targets: []string{runtime.GOOS + "/" + runtime.GOARCH}, date: time.Date(2024, 5, 6, 7, 8, 10, 0, time.UTC),
	}
	name := fmt.Sprintf("moddiff_v1.2.3_%s_%s", runtime.GOOS, runtime.GOARCH)
	build := func() []byte {
		r.source = t.TempDir()
		copySource(t, r.source)
		must(t, r.build())
		data, err := os.ReadFile(filepath.Join(r.out, name+".tar.gz"))
		must(t, err)
		return data
	}
	archive := build()
	if !bytes.Equal(archive, build()) {
		t.Error("a build in another directory gives other bytes")
	}
	sums, err := os.ReadFile(filepath.Join(r.out, checksums))
	if want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name); err != nil || string(sums) != want {
		t.Errorf("the checksums are %q, %v; want %q", sums, err, want)
	}

	dir := filepath.Join(unpack(t, archive), name)
	for name, want := range map[string]string{
		"man/moddiff.1": `"May 2024" "moddiff v1.2.3"`, "man/moddiff-comment.1": "--dry-run", "docs/install.md": "make dist",
		"completions/moddiff.bash": "__complete", "completions/_moddiff": "#compdef moddiff",
		"completions/moddiff.fish": "complete -c moddiff", "completions/moddiff.ps1": "Register-ArgumentCompleter",
	} {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %q (%v)", name, want, err)
		}
	}
	program := filepath.Join(dir, "moddiff")
	wantVersion(t, run(t, dir, nil, program, "--version"), "v1.2.3")
	runMainJob(t, program)
	if runtime.GOOS == "linux" {
		f, err := elf.Open(program)
		must(t, err)
		defer f.Close()
		if f.Section(".interp") != nil {
			t.Error("the program is not static")
		}
	}
}

func unpack(t *testing.T, archive []byte) string {
	dir := t.TempDir()
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	must(t, err)
	for r := tar.NewReader(plain); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		must(t, err)
		data, err := io.ReadAll(r)
		must(t, err)
		name := filepath.Join(dir, header.Name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		must(t, os.WriteFile(name, data, header.FileInfo().Mode()))
	}
}

func TestZipFile(t *testing.T) {
	date, err := sourceDate("1")
	must(t, err)
	data, err := zipFile("top", []file{{"moddiff.exe", 0o755, []byte("program")}}, date)
	must(t, err)
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	if got, err := fs.ReadFile(r, "top/moddiff.exe"); string(got) != "program" || r.File[0].Modified.Year() != 1980 {
		t.Errorf("got %q of %v, %v", got, r.File[0].Modified, err)
	}
}
