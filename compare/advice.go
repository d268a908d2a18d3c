package compare

import (
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A Doubt has the facts behind a warning whose way out is a choice of the
// caller's, such as another range. [Config.Advise] words that way out.
type Doubt struct {
	Code moddiff.WarningCode // WarnPrevious, WarnIdentical or WarnOtherModules

	Likelier   string   // for WarnPrevious, as in [Range]
	ToWorkTree bool     // for WarnIdentical: the range ends at the working tree
	Modules    []string // for WarnOtherModules, as from [Result.OtherModules]
}

// advice returns what the caller advises about a doubt, if anything.
func (e *Engine) advice(d Doubt) span.Text {
	if e.config.Advise == nil {
		return span.Text{}
	}
	return span.Foreign(e.config.Advise(d))
}
