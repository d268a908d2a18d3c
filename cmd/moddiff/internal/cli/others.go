package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// warnOfOtherModules names the modules that moved and were not compared. The warning is
// part of the report, since JSON or a checklist that is passed on has no stderr.
func warnOfOtherModules(ctx context.Context, result *compare.Result) error {
	dirs, err := result.OtherModules(ctx)
	var message string
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		message = "cannot tell whether other modules moved too: " + text.Line(err.Error())
	case len(dirs) == 0:
		return nil
	default:
		message = otherModulesMessage(dirs)
	}
	result.Report.Warnings = append(result.Report.Warnings, moddiff.Warning{Code: moddiff.WarnOtherModules, Message: message})
	return nil
}

func otherModulesMessage(dirs []string) string {
	const maxNamed = 10
	var names []string
	up := 0 // how far above the working directory a pattern must start to find them all
	for _, dir := range dirs {
		names = append(names, text.Name(dir))
		up = max(up, strings.Count(dir+"/", "../"))
	}
	if len(dirs) == 1 {
		return fmt.Sprintf("the module in %s has changes that are not compared; for it, use --module %[1]s", names[0])
	}
	list := strings.Join(names[:min(len(names), maxNamed)], ", ")
	if len(names) > maxNamed {
		list += fmt.Sprintf(" and %d more", len(names)-maxNamed)
	}
	all := cmp.Or(strings.Repeat("../", up), "./") + "..."
	return fmt.Sprintf("the modules in %s have changes that are not compared; for all, use --module %s", list, all)
}
