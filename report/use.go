package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

const unknownUse = "unknown"

// DescribeUse names a row's use, or both of them if its sides differ: "test→built".
func DescribeUse(row *moddiff.Row) string {
	var words []string
	for _, side := range []moddiff.Side{row.From, row.To} {
		if side.Version != "" {
			words = append(words, cmp.Or(string(side.Use), unknownUse))
		}
	}
	return strings.Join(slices.Compact(words), "→")
}

func withUse(rows []*moddiff.Row, use moddiff.Use) []*moddiff.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row *moddiff.Row) bool { return row.Use() != use })
}

// UseTotals counts the rows that are built on either side, and those that may be: "2 built".
func UseTotals(modules ...*moddiff.Drift) string {
	var rows []*moddiff.Row
	for _, d := range modules {
		rows = append(rows, d.Rows()...)
	}
	s := fmt.Sprintf("%d built", len(withUse(rows, moddiff.UseBuilt)))
	if n := len(withUse(rows, "")); n > 0 {
		s += fmt.Sprintf(", %d of %s use", n, unknownUse)
	}
	return s
}

// programsOf returns the programs that link any of the rows, on either side.
func programsOf(rows ...*moddiff.Row) []string {
	var programs []string
	for _, row := range rows {
		programs = append(append(programs, row.Programs.From...), row.Programs.To...)
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}

// namePrograms lists the first few, each written by name.
func namePrograms(programs []string, name func(string) string) string {
	const most = 6
	names := each(programs[:min(len(programs), most)], func(dir string) string {
		if dir == "." {
			return "the main package at the root"
		}
		return name(dir)
	})
	if rest := len(programs) - most; rest > 0 {
		names = append(names, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(names, ", ")
}

// uses lists the rows by their use.
func (m *markdown) uses(rows []*moddiff.Row) {
	if len(rows) == 0 {
		m.line("_No module moves._") // code may change all the same
		return
	}
	for _, kind := range []struct {
		use   moddiff.Use
		title string
	}{
		{moddiff.UseBuilt, "Built"}, {"", "Unknown, as code is unavailable"}, {moddiff.UseTest, "Only in tests"}, {moddiff.UseTool, "Only in tools"},
		{moddiff.UseOther, "Only in other packages, on other platforms or under other tags"}, {moddiff.UseUnused, "Unused"},
	} {
		some := withUse(rows, kind.use)
		if len(some) == 0 && kind.use != moddiff.UseBuilt {
			continue
		}
		m.line(fmt.Sprintf("- %s: %d of %s", kind.title, len(some), text.Count(len(rows), "row")))
		slices.SortStableFunc(some, func(a, b *moddiff.Row) int { return strings.Compare(a.Path, b.Path) })
		for _, row := range some {
			line := "  - " + row.Path
			if programs := programsOf(row); len(programs) > 0 {
				line += ", in " + namePrograms(programs, text.Code)
			}
			if from, to, differs := strings.Cut(DescribeUse(row), "→"); differs {
				line += fmt.Sprintf(" (%s → %s)", from, to)
			}
			m.line(line)
		}
	}
}

type (
	jsonUse struct {
		Use      moddiff.Use `json:"use,omitempty"`
		Programs []string    `json:"programs,omitzero"`
	}
	jsonImports struct {
		Chain     []string `json:"chain"`
		Platforms []string `json:"platforms,omitempty"`
		Cgo       *bool    `json:"cgo,omitempty"`
	}
)

// newJSONUse gives a built side a list of programs, even if it is empty.
func newJSONUse(use moddiff.Use, programs []string) jsonUse {
	if use != moddiff.UseBuilt {
		return jsonUse{Use: use}
	}
	return jsonUse{use, append([]string{}, programs...)}
}

func newJSONImports(c moddiff.ImportChain) *jsonImports {
	if len(c.Packages) == 0 {
		return nil
	}
	return &jsonImports{c.Packages, c.Limits.Platforms, c.Limits.Cgo}
}
