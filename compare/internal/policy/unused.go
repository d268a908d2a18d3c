package policy

import (
	"cmp"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// discountUnused makes a hit at most a warning, and says why, if the imports show that nothing uses its module.
// That does not excuse an edit of go.sum or vendor/: even an unused module's go.mod selects versions.
func (s *subject) discountUnused(r rule, h hit) hit {
	if r.ignoresUse {
		return h
	}
	path := cmp.Or(h.required, h.module)
	list := s.To
	if s.selected(path).Path == "" {
		list = s.From
	}
	if list != nil && list.Usage.Of(path).Use == moddiff.UseUnused {
		h.discount(span.Words("the module is unused: no package, test or tool imports it"))
	}
	return s.discountUnlisted(h)
}

// discountUnimported does the same for a vulnerability, in a module that has some use.
func (s *subject) discountUnimported(h hit, v moddiff.Vuln) hit {
	if v.Imported != nil && !*v.Imported && s.To.Usage.Of(h.required).Use != moddiff.UseUnused {
		h.discount(span.Words("it is not imported: no package that the entry names is built"))
	}
	return h
}
