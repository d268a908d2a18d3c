package cli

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
	"github.com/moddiff/moddiff/report"
)

const latest = "latest"

// isPublished reports whether name is PATH@VERSION, and not a revision of the repository here.
func (a *app) isPublished(ctx context.Context, name string) bool {
	path, version, ok := strings.Cut(name, "@")
	if !ok || module.CheckPath(path) != nil || version == "" || strings.HasPrefix(version, "{") {
		return false
	}
	if a.openRepository(ctx) != nil {
		return a.flags.repository == "" // one that was asked for by name must open
	}
	_, err := a.repo.ResolveLocal(ctx, name)
	return err != nil
}

func (a *app) publishedSpan(ctx context.Context, spec rangeSpec) (span, error) {
	path, _, _ := strings.Cut(spec.from, "@")
	switch {
	case spec.to == "":
		return span{}, fmt.Errorf("%s is a published version, and there is none to compare it with\nAdd one: moddiff %s %s.", spec.from, spec.from, latest)
	case spec.mergeBase:
		return span{}, errors.New("published versions have no merge base\nWrite PATH@VERSION VERSION.")
	case !strings.Contains(spec.to, "@"):
		spec.to = pathForMajor(path, spec.to) + "@" + spec.to
	}
	names := []string{spec.from, spec.to}
	ends, err := inOrder(ctx, names, a.publishedRevision)
	if err != nil {
		return span{}, err
	}
	return span{ends[0], ends[1]}, nil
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

// publishedRevision gives PATH@VERSION as a tree that holds its go.mod.
func (a *app) publishedRevision(ctx context.Context, name string) (*revision, error) {
	if len(a.flags.modules) > 0 || a.flags.workspace {
		return nil, fmt.Errorf("%s is one published module\nLeave out --module and --workspace, or compare revisions of its repository.", name)
	}
	var m module.Version
	m.Path, m.Version, _ = strings.Cut(name, "@")
	var gomod []byte
	var err error
	switch {
	case m.Version == latest:
		m.Version, gomod, err = a.source.Latest(ctx, m.Path)
	case m.Version == "" || module.CanonicalVersion(m.Version) != m.Version:
		return nil, fmt.Errorf("%s: %q is not a whole version\nWrite it as in go.mod, such as v1.4.0, or write %s.", name, m.Version, latest)
	default:
		gomod, err = a.source.GoMod(ctx, m, "")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get the go.mod of %s\n  %s\nCheck the path and the version. If the module is private, add it to GOPRIVATE.",
			name, strings.ReplaceAll(err.Error(), "\n", "\n  "))
	}
	if declared := modfile.ModulePath(gomod); declared != m.Path {
		return nil, fmt.Errorf("the go.mod of %s declares its path as %q\nAsk for it by that path, or compare revisions of its repository.", name, declared)
	}
	tree := &moddiff.Tree{Name: m.String(), FS: fstest.MapFS{"go.mod": {Data: gomod}}, Published: true}
	return &revision{Revision: report.Revision{Name: m.String()}, tree: tree}, nil
}
