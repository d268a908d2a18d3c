package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/policy"
	"github.com/moddiff/moddiff/compare/internal/vulndb"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/textfile"
	"github.com/moddiff/moddiff/moddiff"
)

const goVersionFile = ".go-version"

// builtWith returns the Go that counts as building a side. The first of these that names one decides:
// the options, the revision's config, its .go-version, the working tree's config, and its go.mod.
// A revision cannot be mended, so a faulty file of its own is skipped with a warning.
func (e *Engine) builtWith(ctx context.Context, s side, opts Options) (moddiff.GoRelease, []moddiff.Warning, error) {
	requested := opts.Build.GoVersion
	if s.list == nil {
		return moddiff.GoRelease{}, nil, nil
	}
	if requested != "" && !version.IsValid(requested) {
		return moddiff.GoRelease{}, nil, fmt.Errorf("%q is not a version of Go, such as go1.24.9", requested)
	}

	var warnings []moddiff.Warning
	orSkip := func(release moddiff.GoRelease, err error) moddiff.GoRelease {
		if err != nil {
			warnings = append(warnings, moddiff.Warning{
				Code: moddiff.WarnGoVersion,
				What: span.Format("%s; the file is skipped in telling which Go builds the module",
					span.Foreign(text.Summary(err))),
			})
		}
		return release
	}
	firstOf := func(all ...moddiff.GoRelease) moddiff.GoRelease {
		stated := cmp.Or(all...)
		release := vulndb.GoOf(s.list, stated)
		if stated.Version != "" && release.Source != stated.Source {
			warnings = union(warnings, []moddiff.Warning{skippedGo(stated.Version, s.list.Go)})
		}
		return release
	}
	if requested != "" {
		release := firstOf(moddiff.GoRelease{Version: strings.TrimPrefix(requested, "go"), Source: moddiff.GoFromRequest})
		return release, warnings, nil
	}
	inFile := orSkip(s.source.goOfVersionFile(s.list.Dir))
	check := cmp.Or(opts.Check, &Check{})
	if check.ConfigFile != "" {
		config, err := e.readConfig(check.ConfigFile)
		release := firstOf(goOfConfig(config, moddiff.Position{}), inFile)
		return release, warnings, err
	}
	own := orSkip(s.source.goOfConfig(s.list.Dir))
	if check.ConfigFrom != nil {
		// A pull request's own config can bring a vulnerability to light, but not hide one.
		base, err := check.ConfigFrom.goOfConfig(s.list.Dir)
		release := olderGo(firstOf(own, inFile), firstOf(base, inFile))
		return release, warnings, err
	}
	if cmp.Or(own, inFile).Version != "" {
		release := firstOf(own, inFile)
		return release, warnings, ctx.Err()
	}
	here, err := s.source.checkout(ctx)
	if err != nil {
		return moddiff.GoRelease{}, nil, err
	}
	if here == nil {
		return firstOf(), warnings, ctx.Err()
	}
	release := firstOf(orSkip(here.goOfConfig(s.list.Dir)))
	return release, warnings, ctx.Err()
}

// skippedGo warns that a Go which was stated does not count. It has no position, so that many releases share it.
func skippedGo(stated, goLine string) moddiff.Warning {
	return moddiff.Warning{
		Code: moddiff.WarnGoVersion,
		What: span.Format("Go %s is below the go line, %s, so it is not taken to build the module",
			span.Version(stated), span.Version(cmp.Or(goLine, "1.16"))),
	}
}

// olderGo returns a, unless b is older.
func olderGo(a, b moddiff.GoRelease) moddiff.GoRelease {
	if a.Version == "" || b.Version != "" && goversion.Compare(b.Version, a.Version) < 0 {
		return b
	}
	return a
}

// goOfConfig returns the Go that the source's config names for the module in dir, if any.
func (s *Source) goOfConfig(dir string) (moddiff.GoRelease, error) {
	config, file, err := policy.FindConfig(s.tree.FS, dir, s.Name+": ")
	if err != nil {
		return moddiff.GoRelease{}, err
	}
	return goOfConfig(config, moddiff.Position{Revision: s.tree.Name, File: file}), nil
}

func goOfConfig(config *policy.Config, pos moddiff.Position) moddiff.GoRelease {
	name := config.Build().Go
	if name == "" {
		return moddiff.GoRelease{}
	}
	return moddiff.GoRelease{Version: strings.TrimPrefix(name, "go"), Source: moddiff.GoFromConfig, Pos: pos}
}

// goOfVersionFile returns the Go of the .go-version in dir, or else of that at the root, if any.
func (s *Source) goOfVersionFile(dir string) (moddiff.GoRelease, error) {
	for _, name := range []string{path.Join(dir, goVersionFile), goVersionFile} {
		pos := moddiff.Position{Revision: s.tree.Name, File: name}
		content, err := readStart(s.tree.FS, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return moddiff.GoRelease{}, text.Errorf("%s: %w", pos, text.WithoutPath(err))
		}
		word := firstWord(content)
		number := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(word, "go"), "v"), ".x")
		if !version.IsValid("go"+number) || !strings.Contains(number, ".") {
			return moddiff.GoRelease{}, text.Errorf("%s: %.40q is not a version of Go, such as 1.24.9", pos, word)
		}
		return moddiff.GoRelease{Version: number, Source: moddiff.GoFromVersionFile, Pos: pos}, nil
	}
	return moddiff.GoRelease{}, nil
}

// readStart returns as much of a file as may come before a version: a few lines of comment.
func readStart(fsys fs.FS, name string) (string, error) {
	const most = 4096
	f, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, most))
	return string(textfile.Decode(data)), err
}

// firstWord skips blank lines and # comments, as goenv does.
func firstWord(content string) string {
	for line := range strings.Lines(content) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 {
			return words[0]
		}
	}
	return ""
}
