package report

import (
	"strings"

	"github.com/moddiff/moddiff/moddiff"
)

// The names of the parts that may follow a section's lists.
const (
	PartGo              = "Go"
	PartWhatIsBuilt     = "What is built"
	PartCauses          = "Causes"
	PartVulnerabilities = "Vulnerabilities"
	PartIncomplete      = "Incomplete"
)

// A Part is what [Markdown] writes under one heading of a module's section.
type Part struct {
	Name  string   // that of a [List], or such as [PartGo]
	Lines []string // of markdown, without the heading
}

// Parts returns the section of d, which is a module of r, for a program that edits release notes.
func Parts(r *Report, d *moddiff.Drift, opts Options) []Part {
	var parts []Part
	m := markdown{opts: opts}
	m.parts(r, d, func(name string, write func()) {
		m.Reset()
		write()
		lines := strings.Split(strings.TrimSuffix(m.String(), "\n"), "\n")
		parts = append(parts, Part{Name: name, Lines: lines})
	})
	return parts
}
