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

// flags holds the flags that several commands have. Each command offers only
// the groups that it uses.
type flags struct {
	repository      string
	repositories    []string // every value of --repository
	modules         []string
	skip            []string
	workspace       bool
	scope           string
	offline         bool
	allowIncomplete bool
	concurrency     int
	debug, quiet    bool
	color           string

	from, to string
	release  string

	format       string
	link         string
	headerLevel  int
	withGo, fold bool
	template     string

	filter, include, exclude []string

	merge   bool
	explain bool
	vulns   bool
	vulndb  string

	toolchain goVersionFlag

	exitCode bool

	build importFlags
}

// Output formats.
const (
	formatTable    = "table"
	formatMarkdown = "markdown"
	formatJSON     = "json"
)

const (
	defaultHeaderLevel = 2
	listNames          = "added,changed,removed"
)

func (a *app) addGlobalFlags(root *cobra.Command) {
	f, set := &a.flags, root.PersistentFlags()
	f.scope, f.color, f.headerLevel = string(moddiff.ScopeAll), "auto", defaultHeaderLevel
	set.VarP(repositoryFlag{f}, "repository", "r", "a `path`, a URL or github.com/owner/repo (default: the repository here)")
	set.VarP(&repeated{values: &f.modules}, "module", "m", "a module's `dir`, or ./... for all; repeatable (default: the nearest)")
	set.Var(&repeated{values: &f.skip}, "skip", "leave this `dir`, a glob, out of -m ./...; repeatable")
	set.BoolVar(&f.workspace, "workspace", false, "resolve go.work as one build list")
	set.Var(&choice{&f.scope, []string{"all", "gomod", "direct", "built"}}, "scope", "the build list, go.mod's lines, its direct ones, or what is built")
	set.BoolVar(&f.offline, "offline", false, "use no network at all")
	set.BoolVar(&f.allowIncomplete, "allow-incomplete", false, "report although a go.mod or a zip is unavailable, marked as incomplete")
	set.IntVarP(&f.concurrency, "concurrency", "c", 0, "make at most `N` requests at once to proxies, or to a vulnerability database")
	set.BoolVarP(&f.debug, "debug", "d", false, "log each request and command on stderr")
	set.BoolVarP(&f.quiet, "quiet", "q", false, "print no warnings, notes or progress")
	set.Var(&choice{&f.color, []string{"auto", "always", "never"}}, "color", "when tables have colour; auto honours NO_COLOR")
	f.build.add(root)
	complete(root, "module", a.completeModules)
	completeChoices(root, "scope", "color")
}

func (a *app) addRangeFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&a.flags.from, "from", "f", "", "the older `revision` (default: the previous release)")
	cmd.Flags().StringVarP(&a.flags.to, "to", "t", "", "the newer `revision` (default: the working tree)")
	complete(cmd, "from", a.completeRevisions)
	complete(cmd, "to", a.completeRevisions)
}

func (a *app) addReleaseFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.flags.release, "release", "", "treat TO as the release of this `name`, before its tag exists")
}

// addFormatFlag offers the three formats, and any others that the command writes itself.
func (a *app) addFormatFlag(cmd *cobra.Command, others ...string) {
	formats := append([]string{formatTable, formatMarkdown, formatJSON}, others...)
	cmd.Flags().VarP(&choice{&a.flags.format, formats}, "format", "o", "the output (default: table on a terminal, else markdown)")
	completeChoices(cmd, "format")
	cmd.Flags().StringVar(&a.flags.template, "template", "", "print the JSON document through the Go text/template in this `file`")
}

func (a *app) addMarkdownFlags(cmd *cobra.Command) {
	a.addLinkFlag(cmd, "link the versions; with =github, only those of github.com/ modules")
	a.addHeaderLevelFlag(cmd)
	cmd.Flags().BoolVar(&a.flags.withGo, "go", false, "add changes of the go and toolchain lines to the markdown section")
	cmd.Flags().BoolVar(&a.flags.fold, "fold", false, "put the markdown section's lists in <details>")
}

func (a *app) addHeaderLevelFlag(cmd *cobra.Command) {
	cmd.Flags().IntVarP(&a.flags.headerLevel, "header-level", "i", defaultHeaderLevel, "level `N` of the markdown heading")
}

func (a *app) addLinkFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().VarPF(&choice{&a.flags.link, []string{"all", "github", "none"}}, "link", "l", usage).NoOptDefVal = "all"
	completeChoices(cmd, "link")
}

// addRowFlags offers --filter, --merge and the patterns.
func (a *app) addRowFlags(cmd *cobra.Command) {
	cmd.Flags().Var(&repeated{values: &a.flags.filter, commas: true}, "filter", "show only these `lists`: any of "+listNames)
	complete(cmd, "filter", cobra.FixedCompletions(strings.Split(listNames, ","), cobra.ShellCompDirectiveNoFileComp))
	a.addMergeFlag(cmd)
	a.addPatternFlags(cmd)
}

func (a *app) addMergeFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.flags.merge, "merge", false, "give one section for all modules, with each distinct row once")
}

func (a *app) addPatternFlags(cmd *cobra.Command) {
	cmd.Flags().Var(&repeated{values: &a.flags.include, commas: true}, "include", "keep only modules that match these `patterns`, written as in GOPRIVATE")
	cmd.Flags().Var(&repeated{values: &a.flags.exclude, commas: true}, "exclude", "drop modules that match these `patterns`")
}

func (a *app) addExplainFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.flags.explain, "explain", false, "add each row's cause, commits and pull requests")
}

func (a *app) addExitCodeFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.flags.exitCode, "exit-code", false, "exit 1 if there is any row")
}

func (f *flags) validate(cmd *cobra.Command) error {
	for _, name := range []string{"repository", "from", "to", "release", "template", "vulndb"} {
		// An unset variable in a script must not bring in the default.
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	if f.headerLevel < 1 || f.headerLevel > 5 {
		return fmt.Errorf("--header-level is %d, but must be from 1 to 5: markdown has six levels, and the lists need one", f.headerLevel)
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
		Modules: f.modules, Skip: f.skip, Merge: f.merge, Workspace: f.workspace, Scope: moddiff.Scope(f.scope), AllowIncomplete: f.allowIncomplete,
		Include: modulePatterns(f.include), Exclude: modulePatterns(f.exclude),
		Commits: f.explain, Vulns: f.vulns || f.vulndb != "",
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
