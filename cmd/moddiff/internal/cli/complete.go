package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/layout"
	"github.com/moddiff/moddiff/moddiff"
)

// Completion never uses the network, and offers nothing where it cannot read.

func complete(cmd *cobra.Command, flag string, f cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, f)) // fails only for a flag that is not defined
}

func completeChoices(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		options := cmd.Flag(name).Value.(*choice).options
		complete(cmd, name, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp))
	}
}

func offer(words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return slices.DeleteFunc(words, func(w string) bool { return !strings.HasPrefix(w, typed) }), cobra.ShellCompDirectiveNoFileComp
}

// completing opens the repository for a completion, and returns its working tree or HEAD.
func (a *app) completing(cmd *cobra.Command) (*revision, bool) {
	a.flags.offline = true
	if a.start(cmd) != nil || a.openRepository(cmd.Context()) != nil {
		return nil, false
	}
	rev, err := a.revision(cmd.Context(), "")
	return rev, err == nil
}

// completeRevisions offers tags, also after the dots of a range.
func (a *app) completeRevisions(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if _, ok := a.completing(cmd); !ok {
		return offer(nil, typed)
	}
	_, to, dots := cutRange(typed)
	before := ""
	if dots != "" {
		before = strings.TrimSuffix(typed, to)
	}
	tags, _ := a.repo.LocalTags(cmd.Context())
	words := make([]string, len(tags))
	for i, tag := range tags {
		words[i] = before + tag
	}
	return offer(words, typed)
}

func (a *app) completeModules(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	rev, ok := a.completing(cmd)
	if !ok {
		return offer(nil, typed)
	}
	words := []string{"./..."}
	found, _ := layout.Below(rev.tree.FS, a.base.relativeTo)
	for _, m := range found {
		dir := a.base.typed(m.Dir)
		if strings.HasPrefix(typed, ".") && dir != "." {
			dir = "./" + dir
		}
		words = append(words, dir)
	}
	return offer(words, typed)
}

// completeDependencies offers the build list if it can be had offline, and else what go.mod requires.
func (a *app) completeDependencies(cmd *cobra.Command, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	rev, ok := a.completing(cmd)
	if !ok {
		return offer(nil, typed)
	}
	targets, _ := a.targets(cmd.Context(), span{to: rev})
	var words []string
	for _, t := range targets {
		list, _ := a.resolver.Resolve(cmd.Context(), rev.tree, t.To.Dir, moddiff.Options{Workspace: t.To.Workspace, AllowIncomplete: true})
		if list != nil {
			for _, m := range list.Modules {
				words = append(words, m.Path)
			}
		}
	}
	slices.Sort(words)
	return offer(slices.Compact(words), typed)
}
