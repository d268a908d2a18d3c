package compare

import (
	"context"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/text"
)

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
		return nil, nil, text.Errorf("%s is a published version, and there is none to compare it with", spec.From).
			Advise("Add one: moddiff %s %s.", spec.From, latest)
	case spec.MergeBase:
		return nil, nil, text.Errorf("published versions have no merge base").
			Advise("Write PATH@VERSION VERSION.")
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
