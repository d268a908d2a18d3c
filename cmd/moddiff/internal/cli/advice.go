package cli

import (
	"cmp"
	"strings"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// advise words the way out of a warning, by the flag that takes it.
func advise(d compare.Doubt) string {
	switch {
	case d.Code == moddiff.WarnPrevious && d.Likelier != "":
		return "the likelier one is --from " + d.Likelier
	case d.Code == moddiff.WarnPrevious:
		return "name the revision to compare with in --from"
	case d.Code == moddiff.WarnIdentical && d.ToWorkTree:
		return "if the release has its tag, use --to TAG"
	case d.Code == moddiff.WarnOtherModules && len(d.Modules) == 1:
		return "for it, use --module " + text.Name(d.Modules[0])
	case d.Code == moddiff.WarnOtherModules:
		return "for all, use --module " + patternFor(d.Modules)
	}
	return ""
}

// patternFor returns the nearest of ./..., ../... and so on that matches all the directories.
func patternFor(dirs []string) string {
	up := 0
	for _, dir := range dirs {
		up = max(up, strings.Count(dir+"/", "../"))
	}
	return cmp.Or(strings.Repeat("../", up), "./") + "..."
}

// describeNeed names the flag that an unchecked rule needs.
func describeNeed(need report.Need) string {
	switch need {
	case report.NeedNetwork:
		return "needs the network, and --offline is set"
	case report.NeedVulns:
		return "needs --vulns"
	case report.NeedGraph:
		return "needs --scope all"
	case report.NeedModules:
		return "needs several modules: --module ./..."
	case report.NeedImports:
		return "needs --imports"
	case report.NeedInspection:
		return "needs --inspect"
	}
	return "needs " + string(need)
}
