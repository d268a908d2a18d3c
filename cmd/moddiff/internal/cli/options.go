package cli

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func (f *flags) validate(cmd *cobra.Command) error {
	for _, name := range []string{"repository", "from", "to", "release", "template", "vulndb"} {
		// An unset variable in a script must not bring in the default.
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	if f.headerLevel < 1 || f.headerLevel > 5 {
		return fmt.Errorf("--header-level is %d, but must be from 1 to 5: "+
			"markdown has six levels, and the lists need one", f.headerLevel)
	}
	if slices.Contains(f.skip, "") {
		return errors.New("--skip is empty")
	}
	coversTouched := cmd.Name() == "comment" && len(f.modules) == 0
	if len(f.skip) > 0 && !coversTouched && !f.hasWildcard() {
		return errors.New("--skip leaves directories out of ./..., so it needs --module ./...")
	}
	if f.template != "" && f.format != "" && f.format != formatJSON {
		return fmt.Errorf("--template is a format of its own: leave out --format %s", f.format)
	}
	if f.concurrency < 0 {
		return errors.New("--concurrency cannot be negative")
	}
	for _, name := range f.filter {
		if !slices.ContainsFunc(allLists, func(list report.List) bool { return isList(name, list) }) {
			return fmt.Errorf("--filter has %q, but takes any of %s", name, listNames)
		}
	}
	for _, pattern := range slices.Concat(f.include, f.exclude) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("the module pattern %q is malformed", pattern)
		}
	}
	return nil
}

// hasWildcard reports whether a --module is a pattern such as ./...
func (f *flags) hasWildcard() bool {
	return slices.ContainsFunc(f.modules, func(dir string) bool { return strings.HasSuffix(dir, "...") })
}

// options returns what the flags ask of the engine. A command adds to its own copy.
func (f *flags) options() compare.Options {
	opts := compare.Options{
		Modules:         f.modules,
		Skip:            f.skip,
		Merge:           f.merge,
		Workspace:       f.workspace,
		Scope:           moddiff.Scope(f.scope),
		AllowIncomplete: f.allowIncomplete,
		Include:         modulePatterns(f.include),
		Exclude:         modulePatterns(f.exclude),
		Commits:         f.explain,
		Vulns:           f.vulns || f.vulndb != "",
	}
	f.build.apply(&opts)
	opts.Build.GoVersion = string(f.toolchain)
	for _, list := range allLists {
		if len(f.filter) > 0 && !slices.ContainsFunc(f.filter, func(name string) bool { return isList(name, list) }) {
			opts.Omit = append(opts.Omit, list)
		}
	}
	return opts
}

var allLists = []report.List{report.Added, report.Changed, report.Removed}

func isList(name string, list report.List) bool {
	return strings.EqualFold(strings.TrimSpace(name), string(list))
}

// modulePatterns drops "/...": a pattern covers the paths below it already.
func modulePatterns(typed []string) (patterns []string) {
	for _, pattern := range typed {
		patterns = append(patterns, strings.TrimSuffix(strings.TrimSpace(pattern), "/..."))
	}
	return patterns
}
