// Dist builds moddiff's release archives. Run it at the root of the checkout,
// as "make dist" does. The same source, version and Go release give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A release is what to build, and where.
type release struct {
	source  string // the root of the checkout
	out     string
	version string
	ldflags string
	targets []string // such as linux/amd64
	date    time.Time
}

func main() {
	r := release{source: "."}
	flag.StringVar(&r.out, "out", "dist", "the `directory` for the archives")
	flag.StringVar(&r.version, "version", "", "the version, for the archives' names")
	flag.StringVar(&r.ldflags, "ldflags", "", "the linker's `flags`")
	targets := flag.String("targets", "darwin/amd64 darwin/arm64 linux/amd64 linux/arm64 windows/amd64 windows/arm64",
		"what to build for")
	flag.Parse()
	r.targets = strings.Fields(*targets)

	var err error
	if r.date, err = sourceDate(os.Getenv("SOURCE_DATE_EPOCH")); err == nil {
		err = r.build()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// sourceDate returns the time of every file in the archives: the one given,
// else the commit's, and never one before a zip file can hold.
func sourceDate(epoch string) (time.Time, error) {
	if epoch == "" {
		epoch = "0"
		if out, err := exec.Command("git", "log", "-1", "--no-show-signature", "--format=%ct").Output(); err == nil {
			epoch = strings.TrimSpace(string(out))
		}
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH must be a number of seconds, not %q", epoch)
	}
	return time.Unix(max(seconds, time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC).Unix()), 0).UTC(), nil
}

const checksums = "SHA256SUMS"

func (r release) build() error {
	if r.version == "" {
		return errors.New("give the version with -version")
	}
	work, err := os.MkdirTemp("", "moddiff-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	common, err := r.commonFiles(filepath.Join(work, "manual"))
	if err != nil {
		return err
	}
	if err := r.clean(); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range r.targets {
		name, data, err := r.archive(work, target, common)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(r.out, name), data, 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(r.out, name))
	}
	return os.WriteFile(filepath.Join(r.out, checksums), []byte(sums.String()), 0o666)
}

// clean removes an earlier run's files, and no others.
func (r release) clean() error {
	if err := os.MkdirAll(r.out, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(r.out)
	for _, e := range entries {
		archive := strings.HasSuffix(e.Name(), ".tar.gz") || strings.HasSuffix(e.Name(), ".zip")
		if e.Name() == checksums || archive && strings.HasPrefix(e.Name(), "moddiff_") {
			err = errors.Join(err, os.Remove(filepath.Join(r.out, e.Name())))
		}
	}
	return err
}

// commonFiles returns what every archive holds beside the program.
func (r release) commonFiles(dir string) ([]file, error) {
	date := r.date.Format(time.DateOnly)
	if err := r.goCommand("", "", "run", "./cmd/moddiff/internal/manual", dir, r.version, date); err != nil {
		return nil, err
	}
	var files []file
	sets := []struct{ root, pattern string }{
		{dir, "*/*"},
		{r.source, "README.md"},
		{r.source, "LICENSE*"},
		{r.source, "docs/*.*"},
	}
	for _, set := range sets {
		fsys := os.DirFS(set.root)
		names, err := fs.Glob(fsys, set.pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			data, err := fs.ReadFile(fsys, name)
			if err != nil {
				return nil, err
			}
			files = append(files, file{name, 0o644, data})
		}
	}
	return files, nil
}

// archive builds for one target.
func (r release) archive(work, target string, common []file) (name string, data []byte, err error) {
	goos, goarch, _ := strings.Cut(target, "/")
	program, pack, extension := "moddiff", tarball, ".tar.gz"
	if goos == "windows" {
		program, pack, extension = "moddiff.exe", zipFile, ".zip"
	}
	built := filepath.Join(work, program)
	if err := r.goCommand(goos, goarch, "build", "-ldflags", r.ldflags, "-o", built, "./cmd/moddiff"); err != nil {
		return "", nil, err
	}
	if data, err = os.ReadFile(built); err != nil {
		return "", nil, err
	}
	dir := strings.Join([]string{"moddiff", strings.ReplaceAll(r.version, "/", "-"), goos, goarch}, "_")
	data, err = pack(dir, slices.Concat([]file{{program, 0o755, data}}, common), r.date)
	return dir + extension, data, err
}

// goCommand runs the go command without the settings that would change its output.
func (r release) goCommand(goos, goarch string, args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = r.source, os.Stderr
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0",
		"GOFLAGS=-mod=readonly -trimpath -buildvcs=false", "GOWORK=off", "GOEXPERIMENT=", "GOFIPS140=off")
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
	}
	return nil
}
