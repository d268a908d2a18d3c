package cli

import (
	"strings"

	"github.com/spf13/cobra"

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
	with     []string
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
	formatTable    = string(report.FormatTable)
	formatMarkdown = string(report.FormatMarkdown)
	formatJSON     = string(report.FormatJSON)
)

const (
	defaultHeaderLevel = 2
	listNames          = "added,changed,removed"
)

func (a *app) addGlobalFlags(root *cobra.Command) {
	f := &a.flags
	set := root.PersistentFlags()
	f.scope = string(moddiff.ScopeAll)
	f.color = "auto"
	f.headerLevel = defaultHeaderLevel
	set.VarP(repositoryFlag{f}, "repository", "r",
		"a `path`, a URL or github.com/owner/repo (default: the repository here)")
	set.VarP(&repeated{values: &f.modules}, "module", "m",
		"a module's `dir`, or ./... for all; repeatable (default: the nearest)")
	set.Var(&repeated{values: &f.skip}, "skip", "leave this `dir`, a glob, out of -m ./...; repeatable")
	set.BoolVar(&f.workspace, "workspace", false, "resolve go.work as one build list")
	set.Var(&choice{&f.scope, []string{"all", "gomod", "direct", "built"}}, "scope",
		"the build list, go.mod's lines, its direct ones, or what is built")
	set.BoolVar(&f.offline, "offline", false, "use no network at all")
	set.BoolVar(&f.allowIncomplete, "allow-incomplete", false,
		"report although a go.mod or a zip is unavailable, marked as incomplete")
	set.IntVarP(&f.concurrency, "concurrency", "c", 0,
		"make at most `N` requests at once to proxies, or to a vulnerability database")
	set.BoolVarP(&f.debug, "debug", "d", false, "log each request and command on stderr")
	set.BoolVarP(&f.quiet, "quiet", "q", false, "print no warnings, notes or progress")
	set.Var(&choice{&f.color, []string{"auto", "always", "never"}}, "color",
		"when tables have colour; auto honours NO_COLOR")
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
	cmd.Flags().StringVar(&a.flags.release, "release", "",
		"treat TO as the release of this `name`, before its tag exists")
}

// addFormatFlag offers the three formats, and any others that the command writes itself.
func (a *app) addFormatFlag(cmd *cobra.Command, others ...string) {
	formats := append([]string{formatTable, formatMarkdown, formatJSON}, others...)
	cmd.Flags().VarP(&choice{&a.flags.format, formats}, "format", "o",
		"the output (default: table on a terminal, else markdown)")
	completeChoices(cmd, "format")
	cmd.Flags().StringVar(&a.flags.template, "template", "",
		"print the JSON document through the Go text/template in this `file`")
}

func (a *app) addMarkdownFlags(cmd *cobra.Command) {
	a.addLinkFlag(cmd, "link the versions; with =github, only those of github.com/ modules")
	a.addHeaderLevelFlag(cmd)
	cmd.Flags().BoolVar(&a.flags.withGo, "go", false, "add changes of the go and toolchain lines to the markdown section")
	cmd.Flags().BoolVar(&a.flags.fold, "fold", false, "put the markdown section's lists in <details>")
}

func (a *app) addHeaderLevelFlag(cmd *cobra.Command) {
	cmd.Flags().IntVarP(&a.flags.headerLevel, "header-level", "i", defaultHeaderLevel,
		"level `N` of the markdown heading")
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
	cmd.Flags().Var(&repeated{values: &a.flags.include, commas: true}, "include",
		"keep only modules that match these `patterns`, written as in GOPRIVATE")
	cmd.Flags().Var(&repeated{values: &a.flags.exclude, commas: true}, "exclude",
		"drop modules that match these `patterns`")
}

func (a *app) addExplainFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.flags.explain, "explain", false, "add each row's cause, commits and pull requests")
}

func (a *app) addExitCodeFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.flags.exitCode, "exit-code", false, "exit 1 if there is any row")
}
