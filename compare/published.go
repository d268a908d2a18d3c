package compare

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing/fstest"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/modsource"
	"github.com/moddiff/moddiff/report"
)

const latest = "latest"

// isPublished reports whether name is PATH@VERSION, and not a revision of the repository here.
func (r *Repository) isPublished(ctx context.Context, name string) bool {
	path, version, ok := strings.Cut(name, "@")
	if !ok || module.CheckPath(path) != nil || version == "" || strings.HasPrefix(version, "{") {
		return false
	}
	git, err := r.Git(ctx)
	if err != nil {
		return r.location == "" // one that was asked for by name must open
	}
	_, err = git.ResolveLocal(ctx, name)
	return err != nil
}

func (e *Engine) publishedRange(ctx context.Context, spec RangeSpec) (from, to *Source, err error) {
	path, _, _ := strings.Cut(spec.From, "@")
	switch {
	case spec.To == "":
		return nil, nil, fmt.Errorf("%s is a published version, and there is none to compare it with\nAdd one: moddiff %s %s.", spec.From, spec.From, latest)
	case spec.MergeBase:
		return nil, nil, errors.New("published versions have no merge base\nWrite PATH@VERSION VERSION.")
	case !strings.Contains(spec.To, "@"):
		spec.To = pathForMajor(path, spec.To) + "@" + spec.To
	}
	ends, err := inOrder(ctx, []string{spec.From, spec.To}, e.published)
	if err != nil {
		return nil, nil, err
	}
	return ends[0], ends[1], nil
}

// pathForMajor returns the path under which a module publishes the given version.
func pathForMajor(path, version string) string {
	prefix, major, _ := module.SplitPathVersion(path)
	switch want := semver.Major(version); {
	case want == "" || module.CheckPathMajor(version, major) == nil:
		return path
	case strings.HasPrefix(major, "."):
		return prefix + "." + want
	case want == "v0" || want == "v1":
		return prefix
	default:
		return prefix + "/" + want
	}
}

// A publishedError reports that the go.mod of PATH@VERSION is unavailable, or cannot be trusted.
type publishedError struct {
	name string
	err  error
}

func (e *publishedError) Unwrap() error { return e.err }

func (e *publishedError) Error() string {
	_, mismatch := errors.AsType[*moddiff.ChecksumError](e.err)
	_, unverified := errors.AsType[*modsource.UnverifiedError](e.err)
	verb, hint := "get", "\nCheck the path and the version. If the module is private, add it to GOPRIVATE."
	switch {
	case mismatch:
		verb, hint = "use", "\nThe file or the answer was altered. Find out which before you trust either."
	case unverified:
		hint = "" // the way on depends on the caller's options
	case errors.Is(e.err, modsource.ErrForbidden):
		hint = "\nThe proxy refuses it: choose another version, or ask those who run the proxy."
	}
	causes := strings.ReplaceAll(e.err.Error(), "\n", "\n  ")
	return fmt.Sprintf("cannot %s the go.mod of %s\n  %s%s", verb, e.name, causes, hint)
}

// published returns PATH@VERSION, whose only file is its go.mod.
func (e *Engine) published(ctx context.Context, name string) (*Source, error) {
	var m module.Version
	m.Path, m.Version, _ = strings.Cut(name, "@")
	var gomod []byte
	var err error
	switch {
	case m.Version == latest:
		m.Version, gomod, err = e.source.Latest(ctx, m.Path)
	case m.Version == "" || module.CanonicalVersion(m.Version) != m.Version:
		return nil, fmt.Errorf("%s: %q is not a whole version\nWrite it as in go.mod, such as v1.4.0, or write %s.", name, m.Version, latest)
	default:
		gomod, err = e.source.GoMod(ctx, m, "")
	}
	if err != nil {
		return nil, &publishedError{name, err}
	}
	if declared := modfile.ModulePath(gomod); declared != m.Path {
		return nil, fmt.Errorf("the go.mod of %s declares its path as %q\nAsk for it by that path, or compare revisions of its repository.", name, declared)
	}
	tree := &moddiff.Tree{Name: m.String(), FS: fstest.MapFS{"go.mod": {Data: gomod}}, Published: true}
	return &Source{Revision: report.Revision{Name: tree.Name}, tree: tree, published: m}, nil
}
