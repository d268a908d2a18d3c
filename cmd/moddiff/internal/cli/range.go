package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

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
starts with ./ or ../, or is absolute, is a go.mod or its directory. Neither
needs a repository.`

// programHelp follows rangeHelp in the commands that also read programs.
const programHelp = "\nSuch a path may also be a compiled Go program."

// parseRange combines the arguments with --from and --to.
// A path that exists is one side, whatever dots it has.
func parseRange(args []string, fromFlag, toFlag string, exists func(path string) bool) (compare.RangeSpec, error) {
	var spec compare.RangeSpec
	cut := func(arg string) (from, to, dots string) {
		from, to, dots = cutRange(arg)
		if dots != "" && pathname.IsPath(arg) && exists(arg) {
			return arg, "", ""
		}
		return from, to, dots
	}
	for _, arg := range args {
		if arg == "" {
			return spec, errors.New("a revision is empty")
		}
		if _, _, dots := cut(arg); dots != "" && len(args) > 1 {
			return spec, fmt.Errorf("%s is a whole range, but there is another revision beside it", arg)
		}
	}
	switch len(args) {
	case 0:
	case 1:
		from, to, dots := cut(args[0])
		switch {
		case dots == "":
			spec.From = from
		case from == "" && to == "":
			return spec, fmt.Errorf("the range %s has no revision", dots)
		default: // as for git, an open end is HEAD
			spec = compare.RangeSpec{From: cmp.Or(from, "HEAD"), To: cmp.Or(to, "HEAD"), MergeBase: dots == "..."}
		}
	case 2:
		spec.From, spec.To = args[0], args[1]
	default:
		return spec, fmt.Errorf("a range has two ends, but there are %d revisions", len(args))
	}
	if spec.From != "" && fromFlag != "" {
		return spec, fmt.Errorf("FROM is given twice: as %s, and as --from %s", spec.From, fromFlag)
	}
	if spec.To != "" && toFlag != "" {
		return spec, fmt.Errorf("TO is given twice: as %s, and as --to %s", spec.To, toFlag)
	}
	spec.From, spec.To = cmp.Or(spec.From, fromFlag), cmp.Or(spec.To, toFlag)
	return spec, nil
}

// cutRange splits s around its first ".." or "...". Dots in braces, as in
// HEAD^{/wait...}, and in a search such as :/wait... belong to the revision.
// Those of ../ belong to a path, on either side.
func cutRange(s string) (from, to, dots string) {
	depth := 0
	for i := 0; i < len(s) && !strings.HasPrefix(s, ":/"); i++ {
		switch {
		case s[i] == '{' && (depth > 0 || i > 0 && (s[i-1] == '^' || s[i-1] == '@')):
			depth++
		case s[i] == '}' && depth > 0:
			depth--
		case depth > 0:
		case (i == 0 || os.IsPathSeparator(s[i-1])) && strings.HasPrefix(s[i:], "..") && pathname.IsPath(s[i:]):
			i++
		case strings.HasPrefix(s[i:], "..") && pathname.IsPath(s[i+2:]) && s[i+2:] != ".":
			return s[:i], s[i+2:], ".."
		case strings.HasPrefix(s[i:], "..."):
			return s[:i], s[i+3:], "..."
		case strings.HasPrefix(s[i:], ".."):
			return s[:i], s[i+2:], ".."
		}
	}
	return s, "", ""
}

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
	return spec, nil
}

// resolveRange tells the user what it chose on their behalf.
func (a *app) resolveRange(ctx context.Context, spec compare.RangeSpec) (compare.Range, error) {
	rng, err := a.repo.Range(ctx, spec, a.flags.options())
	if err != nil {
		return rng, err
	}
	a.noteTagOfAnotherModule(cmp.Or(spec.To, spec.From), rng)
	if spec.From != "" {
		return rng, nil
	}
	switch {
	case rng.Edited != "":
		a.console.notef("a release is checked out, but %s differs from it; for the release itself, use --to HEAD", text.Name(rng.Edited))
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
