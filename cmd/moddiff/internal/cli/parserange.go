package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/pathname"
)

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
		rest := s[i:]
		atDots := strings.HasPrefix(rest, "..")
		followsOperator := i > 0 && (s[i-1] == '^' || s[i-1] == '@')
		startsElement := i == 0 || os.IsPathSeparator(s[i-1])
		switch {
		case s[i] == '{' && (depth > 0 || followsOperator):
			depth++
		case s[i] == '}' && depth > 0:
			depth--
		case depth > 0:
		case atDots && startsElement && pathname.IsPath(rest):
			i++
		case atDots && pathname.IsPath(s[i+2:]) && s[i+2:] != ".":
			return s[:i], s[i+2:], ".."
		case strings.HasPrefix(rest, "..."):
			return s[:i], s[i+3:], "..."
		case atDots:
			return s[:i], s[i+2:], ".."
		}
	}
	return s, "", ""
}
