package compare

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// firstEdit returns a file that keeps rng.To from standing for commit, on which it is based, or "".
//
// Only what may change an answer is an edit. A release job writes notes and
// reports between its runs, also into tracked files, and is still at its release.
func (r *Repository) firstEdit(ctx context.Context, rng *Range, commit string, opts Options) (string, error) {
	if !rng.To.IsWorkTree() {
		return "", nil
	}
	// The file that was asked about counts even if git ignores it, as it often does a go.work.
	name := path.Join(rng.Dir, "go.mod")
	if opts.Workspace {
		name = path.Join(rng.Dir, "go.work")
	}
	id, err := r.git.FileID(ctx, commit, name)
	if err != nil {
		return "", err
	}
	if _, err := fs.Stat(rng.To.tree.FS, name); err == nil && id == "" {
		return name, nil
	}
	return r.git.FirstEdit(ctx, commit, func(name string) bool { return bearsOnBuild(name, opts.Workspace) })
}

// bearsOnBuild reports whether the go command may read a file for a build.
func bearsOnBuild(name string, workspace bool) bool {
	base := path.Base(name)
	switch {
	case strings.HasPrefix(name, "vendor/") || strings.Contains(name, "/vendor/"):
		return true
	case base == "go.work":
		return workspace
	case base == "go.mod" || base == "go.sum" || base == ".go-version":
		return true
	}
	// These are the extensions that go/build knows.
	return slices.Contains([]string{
		".go", ".c", ".cc", ".cpp", ".cxx", ".m", ".h", ".hh", ".hpp", ".hxx",
		".f", ".F", ".for", ".f90", ".s", ".S", ".sx", ".swig", ".swigcxx", ".syso",
	}, path.Ext(name))
}
