package changelog

import (
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

// Evidence is what is known to be true of a range.
type Evidence struct {
	Report *report.Report
	Lists  []Lists // as Report.Modules
}

// Lists are a module's build lists. One is nil at an end that lacks the module.
type Lists struct{ From, To *moddiff.BuildList }
