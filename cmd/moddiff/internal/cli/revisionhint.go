package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/internal/text"
)

func isLinkStyle(word string) bool { return word == "github" || word == "all" || word == "none" }

// linkHint is for "--link STYLE", whose style is parsed as an argument.
func linkHint(style string) string { return "To choose a style of link, write --link=" + style + "." }

// revisionHint guesses what was meant, or returns "" if the error says enough.
func (a *app) revisionHint(ctx context.Context, unknown *gitsrc.UnknownRevisionError) string {
	name := unknown.Revision
	if a.flags.link == "all" && isLinkStyle(name) {
		return linkHint(name)
	}
	if a.running == "plan" && isEntryID(name) {
		return "To plan for one vulnerability, write --only " + text.ShellWord(name) + "."
	}
	if a.exists(name) && name != "" {
		return "To compare the file or directory of that name, write ./" + name + "."
	}
	var commands []string
	for _, cmd := range Command("").Commands() {
		commands = append(commands, cmd.Name())
	}
	if near := text.Nearest(name, commands, 1); len(near) > 0 && len(name) > 2 && !strings.ContainsAny(name, "0123456789~^@") {
		return fmt.Sprintf("Did you mean the command 'moddiff %s'?", near[0])
	}
	git, err := a.repo.Git(ctx)
	if err != nil {
		return ""
	}
	tags, err := git.Tags(ctx)
	if err != nil {
		tags, _ = git.LocalTags(ctx) // a suggestion is worth no second error
	}
	if near := text.Nearest(name, tags, 3); len(near) > 0 && !slices.Contains(tags, name) {
		return "The nearest tags are " + strings.Join(near, ", ") + "."
	}
	if unknown.Err != nil {
		return ""
	}
	hint := "Name a tag, a branch or a commit."
	here, _ := a.repo.Range(ctx, compare.RangeSpec{From: "HEAD"}, a.flags.options())
	if releases, _ := git.Releases(ctx, here.Dir); len(releases) > 0 {
		hint += " The newest release is " + releases[len(releases)-1].Tag + "."
	}
	if !gitsrc.IsURL(a.location(a.flags.repository)) {
		hint += " If it is new, run git fetch --tags."
	}
	return hint
}
