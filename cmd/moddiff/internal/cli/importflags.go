package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/moddiff"
)

// importFlags say whether to read imports, and what is built.
type importFlags struct {
	imports, inspect          bool
	packages, platforms, tags []string
	cgo                       string
}

func (f *importFlags) add(root *cobra.Command) {
	set := root.PersistentFlags()
	set.BoolVar(&f.imports, "imports", false, "tell each module's use: built, test, tool, other or unused")
	set.BoolVar(&f.inspect, "inspect", false, "as --imports, and tell what changes inside: code, licences, capabilities")
	set.Var(&repeated{values: &f.packages}, "packages",
		"build this `pattern`, from the module's directory; repeatable (default: ./...)")
	set.Var(&repeated{values: &f.platforms}, "platform", "build for this `GOOS/GOARCH`; repeatable (default: every port)")
	set.Var(&repeated{values: &f.tags}, "tags", "build with this `list` of tags (default: those of GOFLAGS)")
	set.Var(&choice{&f.cgo, []string{"true", "false"}}, "cgo", "build only with cgo, or only without (default: both)")
	common := []string{"linux/amd64", "linux/arm64", "darwin/arm64", "windows/amd64"}
	complete(root, "platform", cobra.FixedCompletions(common, cobra.ShellCompDirectiveNoFileComp))
	completeChoices(root, "cgo")
}

// apply adds the flags to opts. To say what is built implies --imports, unless the scope uses it.
func (f *importFlags) apply(opts *compare.Options) {
	opts.Build = compare.Build{Packages: f.packages}
	if len(f.tags) > 0 { // even an empty list overrules the config and GOFLAGS
		opts.Build.Tags = append([]string{}, splitLists(f.tags)...)
	}
	for _, list := range f.platforms {
		platforms := splitLists([]string{list})
		if len(platforms) == 0 {
			platforms = []string{list} // an unset variable in a script must not bring in the default
		}
		opts.Build.Platforms = append(opts.Build.Platforms, platforms...)
	}
	if f.cgo != "" {
		opts.Build.Cgo = new(f.cgo == "true")
	}
	described := f.cgo != "" || len(slices.Concat(f.packages, f.platforms, f.tags)) > 0
	opts.Inspect = f.inspect
	opts.Imports = f.imports || f.inspect || described && opts.Scope != moddiff.ScopeBuilt
}

// splitLists splits at commas and at spaces, as the go command does for -tags.
func splitLists(lists []string) []string {
	return strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
