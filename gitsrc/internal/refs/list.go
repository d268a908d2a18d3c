package refs

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
)

// A Ref is a reference, with as much as a listing tells of it at no further cost.
type Ref struct {
	Name   string
	ID     object.ID // "" if it has to be looked up
	Peeled object.ID // the object behind any annotated tags; "" if that has to be read
}

// A Lister is a Store that can give many references at once.
type Lister interface {
	// List is [Store.Names], with what each name leads to.
	List(ctx context.Context, prefix string) ([]Ref, error)
}

// List implements Lister.
func (f Files) List(_ context.Context, prefix string) ([]Ref, error) {
	var list []Ref
	err := fs.WalkDir(os.DirFS(f.path(prefix)), ".", func(name string, d fs.DirEntry, err error) error {
		if absent(err) {
			return nil
		}
		if err == nil && !d.IsDir() && ValidName(name) {
			list = append(list, Ref{Name: name})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path(prefix), err)
	}
	err = f.scanPacked(prefix, func(ref Ref) bool {
		ref.Name = ref.Name[len(prefix):]
		list = append(list, ref)
		return true
	})
	// A loose reference comes first, and so hides a packed one.
	slices.SortStableFunc(list, func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(list, func(a, b Ref) bool { return a.Name == b.Name }), err
}

// List implements Lister.
func (g Git) List(ctx context.Context, prefix string) ([]Ref, error) {
	out, err := g.run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", prefix)
	var list []Ref
	for line := range strings.Lines(out) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, _ := object.ParseID(hash)
		list = append(list, Ref{Name: strings.TrimPrefix(name, prefix), ID: id})
	}
	return list, err
}

// Names implements Store.
func (f Files) Names(ctx context.Context, prefix string) ([]string, error) {
	list, err := f.List(ctx, prefix)
	return NamesOf(list), err
}

// Names implements Store.
func (g Git) Names(ctx context.Context, prefix string) ([]string, error) {
	list, err := g.List(ctx, prefix)
	return NamesOf(list), err
}

// NamesOf returns the name of each reference.
func NamesOf(list []Ref) []string {
	var names []string
	for _, ref := range list {
		names = append(names, ref.Name)
	}
	return names
}
