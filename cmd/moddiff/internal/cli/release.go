package cli

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/changelog"
	"github.com/moddiff/moddiff/moddiff"
)

// releaseSpan is span, and the name of the release that TO is or is to be.
// That is "" unless --release or TO's own name says so.
func (a *app) releaseSpan(ctx context.Context, args []string) (span, string, error) {
	if v := "v" + a.flags.release; semver.Canonical(v) == v {
		a.flags.release = v // as Keep a Changelog spells it
	}
	s, err := a.span(ctx, args)
	if err != nil || a.flags.release != "" {
		return s, a.flags.release, err
	}
	return s, s.to.release(), nil
}

// release returns the tag or the published version by which the revision was named, or "".
func (r *revision) release() string {
	name := strings.TrimPrefix(strings.TrimPrefix(r.Name, "refs/"), "tags/")
	name = name[strings.LastIndexByte(name, '@')+1:]
	if !changelog.IsVersion(name) {
		return ""
	}
	return name
}

// identical reports whether both ends have the same bytes in every file that a
// build list depends on, line ends aside.
func (c *comparison) identical() bool {
	read := func(rev *revision, name string) []byte {
		data, _ := fs.ReadFile(rev.tree.FS, name) // what mattered was read before
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return !slices.ContainsFunc(c.modules, func(m comparedModule) bool {
		return m.from == nil || m.to == nil || len(m.drift.Rows()) > 0 || !slices.Equal(m.from.Files, m.to.Files) ||
			slices.ContainsFunc(m.to.Files, func(name string) bool { return !bytes.Equal(read(c.from, name), read(c.to, name)) })
	})
}

func (c *comparison) identicalWarning() moddiff.Warning {
	message := fmt.Sprintf("%s and %s have the same go.mod files", c.from.Name, c.to.Name)
	if c.to.isWorkingTree() {
		message += "; if the release has its tag, use --to TAG"
	}
	return moddiff.Warning{Code: moddiff.WarnIdentical, Message: message}
}
