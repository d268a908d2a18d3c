package policy

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A hit is a finding before the config is applied.
type hit struct {
	module   string
	version  string   // at TO, for an allowance to match
	required string   // the path that go.mod has for module; "" if that is no dependency
	aliases  []string // further names that an allowance may use
	id       string   // of the vulnerability, if it is about one
	terms    string   // the digest of the licence files, if it is about those

	vulns      []moddiff.Vuln // those that it is about, for an allowance to name
	openBefore bool           // FROM had and imported all of them too

	what   span.Text   // one sentence, without its period
	advice []span.Text // whole sentences; see [hit.advise]

	howToAllow span.Text // the last advice, unless it is allowed already

	unproven bool             // it is a warning even if the rule is an error
	pos      moddiff.Position // by default, the line that decides on required
}

func rowHit(row *moddiff.Row) hit {
	return hit{module: row.Path, version: row.To.Version, required: row.Required()}
}

func byModule(a, b hit) int { return strings.Compare(a.module, b.module) }

// advise adds sentences, less the empty ones. Each is one text, so that those which findings share are shown once.
func (h *hit) advise(sentences ...span.Text) {
	h.advice = slices.DeleteFunc(slices.Concat(h.advice, sentences), span.Text.IsZero)
}

// discount makes a hit at most a warning, and says why.
func (h *hit) discount(why span.Text) {
	h.unproven = true
	h.advise(span.Format("It is at most a warning, as %s.", why))
}
