package compare

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/revfs"
	"github.com/moddiff/moddiff/moddiff"
)

// A workTree is the kind of a repository's working tree.
type workTree struct {
	inRepository
	files fs.FS
}

// IsWorkTree reports whether the source is a repository's working tree.
func (s *Source) IsWorkTree() bool {
	_, ok := s.kind.(workTree)
	return ok
}

func (r *Repository) workingTree(ctx context.Context) (*Source, error) {
	files, err := r.git.WorkTreeFS(ctx)
	if err != nil {
		return nil, err
	}
	root := r.git.WorkTree()
	leaves := func(dir string) bool {
		_, inside := r.inWorkTree(filepath.Join(root, filepath.FromSlash(dir)))
		return !inside
	}
	tree := &moddiff.Tree{Name: "working tree", FS: files, Outside: outsideOf(root), Leaves: leaves}
	return newSource(workTree{inRepository: inRepository{repo: r}, files: files}, tree), nil
}

func (workTree) release() string           { return "" }
func (k workTree) history() gitHistory     { return k }
func (workTree) filePrefix(*Source) string { return "" }

func (workTree) lostModuleNotes(dir string) []string {
	return []string{"the working tree has no go.mod in " + dir + ", so every dependency counts as removed"}
}

func (workTree) workingTree(_ context.Context, s *Source) (*Source, error) { return s, nil }

func (k workTree) lastCause(ctx context.Context) (string, error) { return k.head(ctx) }

func (k workTree) head(ctx context.Context) (string, error) { return k.repo.git.Resolve(ctx, "HEAD") }

func (k workTree) tracks(name string) (bool, error) {
	if tree, ok := k.files.(revfs.WorkTree); ok {
		return tree.Tracked(name)
	}
	return true, nil
}

// firstEdit takes for an edit only what may change an answer. A release job writes notes
// and reports between its runs, also into tracked files, and is still at its release.
func (k workTree) firstEdit(ctx context.Context, head, dir string, workspace bool) (string, error) {
	// The file that was asked about counts even if git ignores it, as it often does a go.work.
	name := path.Join(dir, "go.mod")
	if workspace {
		name = path.Join(dir, "go.work")
	}
	committed, err := k.repo.git.FileID(ctx, head, name)
	if err != nil {
		return "", err
	}
	if committed == "" && exists(k.files, name) {
		return name, nil
	}
	return k.repo.git.FirstEdit(ctx, head, func(name string) bool { return bearsOnBuild(name, workspace) })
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

// movedSince does not walk the working tree. Of the uncommitted edits, it
// sees those to the go.mod and vendor/modules.txt of HEAD's modules.
func (k workTree) movedSince(ctx context.Context, older modfind.End, q modfind.Query) ([]string, error) {
	commit, err := k.head(ctx)
	if err != nil {
		return nil, err
	}
	head := k.repo.Commit(ctx, commit).end()
	dirs, err := k.repo.touched(older, head, q)
	if err != nil {
		return nil, err
	}
	all, err := k.repo.touched(modfind.End{}, head, modfind.Query{Edits: modfind.GoMod, Except: q.Except})
	if err != nil {
		return nil, err
	}
	for _, dir := range all {
		edited := func(name string) bool { return modfind.FileDiffers(head.FS, k.files, path.Join(dir, name)) }
		if !slices.Contains(dirs, dir) && (edited("go.mod") || edited("vendor/modules.txt")) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs, nil
}
