package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/pathname"
	"github.com/moddiff/moddiff/internal/text"
)

// rangeHelp is in the help of every command that takes a range.
const rangeHelp = `RANGE is FROM TO, FROM..TO, FROM...TO (from their merge base) or FROM alone,
with any revisions that git accepts. Without TO, it is the working tree. Without
FROM, it is the previous release: on a checked-out tag, the one before that tag.
PATH@VERSION VERSION compares two published versions of a module. A side that
starts with ./ or ../, or is absolute, is the path of a go.mod or its directory.`

// programHelp follows rangeHelp in the commands that also read programs.
const programHelp = "\nSuch a path may also be a compiled Go program."

func (a *app) exists(name string) bool {
	_, err := os.Lstat(a.path(name))
	return err == nil
}

// findRange resolves the range in args, --from and --to, and finds which release TO is.
func (a *app) findRange(ctx context.Context, args []string) (compare.Range, error) {
	spec, err := a.rangeSpec(args)
	if err != nil {
		return compare.Range{}, err
	}
	spec.FindRelease = true
	return a.resolveRange(ctx, spec)
}

func (a *app) rangeSpec(args []string) (compare.RangeSpec, error) {
	spec, err := parseRange(args, a.flags.from, a.flags.to, a.exists)
	if err != nil {
		return spec, fmt.Errorf("%w\nWrite FROM TO, FROM..TO or FROM...TO.", err)
	}
	spec.Release = a.flags.release
	return a.addWith(spec)
}

// resolveRange tells the user what it chose on their behalf.
func (a *app) resolveRange(ctx context.Context, spec compare.RangeSpec) (compare.Range, error) {
	rng, err := a.repo.Range(ctx, spec, a.flags.options())
	if err != nil {
		return rng, err
	}
	a.noteTagOfAnotherModule(cmp.Or(spec.To, spec.From), rng)
	if spec.From != "" || len(spec.With) > 0 {
		return rng, nil
	}
	switch {
	case rng.Edited != "":
		a.console.notef("a release is checked out, but %s differs from it; "+
			"for the release itself, use --to HEAD", text.Name(rng.Edited))
	case rng.To.Name == rng.Release && spec.To != rng.Release:
		a.console.notef("%s is the release %s", cmp.Or(spec.To, "HEAD"), rng.Release)
	}
	a.console.notef("comparing with %s, the previous release", rng.From.Name)
	return rng, nil
}

// noteTagOfAnotherModule points to --module if name is a tag such as sub/v1.2.0, and the root module is compared.
func (a *app) noteTagOfAnotherModule(name string, rng compare.Range) {
	dir, version := path.Split(name)
	isModuleTag := dir != "" && !pathname.IsPath(dir) && semver.IsValid(version)
	if !isModuleTag || rng.Dir != "." || len(a.flags.modules) > 0 {
		return
	}
	dir = path.Clean(dir)
	modules, _ := rng.To.Modules()
	if modules[dir] != "" {
		a.console.notef("comparing the root module; for %s, add --module %s", modules[dir], dir)
	}
}

// compareArgs compares the range that the command line names.
func (a *app) compareArgs(ctx context.Context, args []string, opts compare.Options) (*compare.Result, error) {
	spec, err := a.rangeSpec(args)
	if err != nil {
		return nil, err
	}
	rng, err := a.resolveRange(ctx, spec)
	if err != nil {
		return nil, err
	}
	return a.compare(ctx, rng, opts)
}

// compare calls the engine, and prints its notes.
func (a *app) compare(ctx context.Context, rng compare.Range, opts compare.Options) (*compare.Result, error) {
	result, err := a.engine.Compare(ctx, rng, opts)
	if err != nil {
		return nil, err
	}
	for _, note := range result.Notes {
		a.console.notef("%s", note)
	}
	return result, nil
}
